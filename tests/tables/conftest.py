from typing import NamedTuple

import pandas as pd
import pytest

from protogrove import TableEncoder
from protogrove._columns.encoder import reader_of
from protogrove._tables.grid import ReadOptions
from protogrove._tables.opening import open_table
from protogrove._tables.table import Table


class Read(NamedTuple):
    table: Table
    cells: pd.DataFrame

    def features(self, **parameters):
        """The numeric columns in the table's units, with NaN for what is missing."""
        frame = self.table.respelled(self.cells)
        encoder = TableEncoder(**{"use": "numeric"} | parameters).fit(frame)
        reader = reader_of(encoder)
        names = [variable.name for variable in reader.encoding.layout.variables]
        return pd.DataFrame(reader.read(frame).values, columns=names)

    def left_out(self):
        return {reason: tally.first for reason, tally in self.table.left_out.items()}


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read text, bytes or a file as the commands do."""
    scratch = tmp_path_factory.mktemp("tables") / "table"

    def read(source, **options):
        if isinstance(source, str | bytes):
            scratch.write_bytes(source.encode() if isinstance(source, str) else source)
            source = scratch
        table = open_table(source, ReadOptions(**options))
        return Read(table, pd.concat(table.chunks()))

    return read
