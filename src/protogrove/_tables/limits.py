"""How large an input may be. docs/tables.md lists these figures."""

COLUMNS = 20_000
LINE_CHARACTERS = 2_000_000
DOCUMENT_CHARACTERS = 2**28  # of JSON that is one array, which is held in memory
WORKBOOK_BYTES = 2**30  # unpacked
WORKBOOK_CELLS = 50_000_000  # in the rectangle from A1 to the last cell in use
# Past its first bytes, a compressed file may grow so many times. Real tables grow 2 to 100.
GZIP_FREE_BYTES = 2**24
GZIP_RATIO = 400
PARQUET_ROW_BYTES = 2**24  # unpacked
CATEGORIES = 1_000  # of a text column that is one-hot encoded
CLASSES = 2_000


def check_columns(count: int) -> None:
    if count > COLUMNS:
        raise ValueError(f"The table has {count:,} columns; the limit is {COLUMNS:,}.")
