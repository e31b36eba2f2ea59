"""The text of a file, plain or compressed, in blocks of whole lines."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from .._core.errors import Message, Option, OptionError
from . import limits
from .names import listed

_BLOCK = 2**22  # characters


def _only_member(raw: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(raw)
    hidden = re.compile(r"(^|/)(__MACOSX|\.)|/$").search
    parts = [part for part in archive.infolist() if not hidden(part.filename)]
    tables = [p for p in parts if re.search(r"(?i)\.(csv|tsv|jsonl?)$", p.filename)] or parts
    if len(tables) != 1 or re.search(r"(?i)\.(xlsx?|ods|parquet|dta|pdf)$", tables[0].filename):
        held = listed(part.filename for part in parts) or "nothing"
        raise ValueError(f"The zip archive holds {held}. Unpack it, and give one table.")
    if tables[0].flag_bits & 1:
        raise ValueError("The zip archive has a password. Unpack it first.")
    return archive.open(tables[0])


_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"PK\x03\x04": _only_member,
}


class TextFile:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        self.encoding = codecs.lookup(encoding or self._detect_encoding()).name
        self.encoding_notes: list[tuple[str, str]] = []
        if not (encoding or self.encoding.startswith("utf")):
            line = self._first_bad_line("utf-8")
            hint = Message("if letters look wrong, mend that line or give ", Option("encoding"))
            self.encoding_notes.append((f"{self.encoding}, since line {line:,} is not UTF-8", hint))

    @contextmanager
    def _bytes(self) -> Iterator[tuple[Any, IO[bytes]]]:
        with self.path.open("rb") as raw:
            magic = raw.peek(10)
            unpack = next(
                (own for start, own in _UNPACKERS.items() if re.match(start, magic)), None
            )
            try:
                yield unpack(raw) if unpack else raw, raw
            except (lzma.LZMAError, zipfile.BadZipFile, NotImplementedError) as error:
                raise ValueError(f"The file cannot be unpacked ({error}).") from error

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
            raise self._undecodable("utf-8", "text in UTF-8, UTF-16 or Windows-1252")
        return match.encoding

    def start(self) -> str:
        """Enough of the text to tell its format."""
        with self._bytes() as (stream, _):
            return str(stream.read(2**16).decode(self.encoding, "ignore").removeprefix("\ufeff"))

    def blocks(self, whole: bool = False) -> Iterator[str]:
        """The text, in blocks of whole lines. With `whole`, a line may be a document."""
        longest = limits.DOCUMENT_CHARACTERS if whole else limits.LINE_CHARACTERS
        with self._bytes() as (stream, raw):
            text = io.TextIOWrapper(stream, self.encoding.replace("utf-8-sig", "utf-8"))
            first = True
            try:
                while block := text.read(_BLOCK) + text.readline(longest + 1):
                    _check_lines(block, longest)
                    if whole and stream.tell() > longest:
                        raise ValueError(
                            f"The JSON document is larger than {longest >> 20} MB, the limit. "
                            "Save it as JSON Lines."
                        )
                    if stream.tell() > max(limits.GZIP_FREE_BYTES, limits.GZIP_RATIO * raw.tell()):
                        raise ValueError(
                            f"The file unpacks to more than {limits.GZIP_RATIO} times its size, "
                            "which is the limit. If it is a real table, unpack it first."
                        )
                    yield block.removeprefix("\ufeff") if first else block
                    first = False
            except UnicodeError as error:
                raise self._undecodable(self.encoding, f"{self.encoding} throughout") from error

    def _undecodable(self, encoding: str, what: str) -> OptionError:
        return OptionError(
            f"The file is not {what}: see line {self._first_bad_line(encoding):,}. Mend that line, "
            "or give the file's ",
            Option("encoding"),
            ".",
        )

    def _first_bad_line(self, encoding: str) -> int:
        decoder, line = codecs.getincrementaldecoder(encoding)("replace"), 1
        with self._bytes() as (stream, _):
            while data := stream.read(_BLOCK):
                good, bad, _ = decoder.decode(data).partition("\ufffd")
                line += good.count("\n")
                if bad:
                    break
        return line


def _check_lines(block: str, longest: int) -> None:
    start = 0
    while len(block) - start > longest:
        start = block.rfind("\n", start, start + longest + 1) + 1
        if not start:
            raise ValueError(f"A line is longer than {longest:,} characters, the limit.")
