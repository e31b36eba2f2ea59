"""The text of a file, plain or compressed, in blocks of whole lines."""

import codecs
import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from . import limits

_BLOCK = 2**22  # characters


class TextFile:
    def __init__(self, path: Path, encoding: str | None, gzipped: bool) -> None:
        self.path, self.gzipped = path, gzipped
        self.encoding = codecs.lookup(encoding or self._detect_encoding()).name

    @contextmanager
    def _bytes(self) -> Iterator[tuple[Any, IO[bytes]]]:
        with self.path.open("rb") as raw:
            yield gzip.GzipFile(fileobj=raw) if self.gzipped else raw, raw

    def _detect_encoding(self) -> str:
        with self._bytes() as (stream, _):
            head = stream.read(_BLOCK)
            head += stream.readline(limits.LINE_CHARACTERS)  # Do not end inside a character,
            head += stream.read(len(head) % 2)  # nor inside UTF-16's line end.
        # A table reads like no language, so only whether it decodes may count, not how it looks.
        match = charset_normalizer.from_bytes(
            head, steps=1, chunk_size=1, threshold=10, cp_isolation=["utf_8", "utf_16", "cp1252"]
        ).best()
        if match is None:
            raise ValueError(
                "The file is not text in UTF-8, UTF-16 or Windows-1252. "
                "If it is text, name its encoding with --encoding."
            )
        return match.encoding

    def blocks(self) -> Iterator[str]:
        """The text, in blocks of whole lines."""
        with self._bytes() as (stream, raw):
            text = io.TextIOWrapper(stream, self.encoding.replace("utf-8-sig", "utf-8"))
            first = True
            try:
                while block := text.read(_BLOCK) + text.readline(limits.LINE_CHARACTERS + 1):
                    _check_lines(block)
                    if stream.tell() > max(limits.GZIP_FREE_BYTES, limits.GZIP_RATIO * raw.tell()):
                        raise ValueError(
                            f"The file unpacks to more than {limits.GZIP_RATIO} times its size, "
                            "which is the limit. If it is a real table, unpack it first."
                        )
                    yield block.removeprefix("\ufeff") if first else block
                    first = False
            except UnicodeError as error:
                raise ValueError(
                    f"The file is not {self.encoding} throughout. Give its --encoding."
                ) from error


def _check_lines(block: str) -> None:
    start = 0
    while len(block) - start > limits.LINE_CHARACTERS:
        start = block.rfind("\n", start, start + limits.LINE_CHARACTERS + 1) + 1
        if not start:
            raise ValueError(
                f"A line is longer than {limits.LINE_CHARACTERS:,} characters, the limit."
            )
