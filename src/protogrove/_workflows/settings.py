"""What a user can set for any workflow. This module loads no numerical library."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

FORMATS = ("csv", "xlsx", "parquet")


class Source(NamedTuple):
    """A table in a file that can be read more than once."""

    path: Path
    title: str
    stem: str  # for the name of the folder of results
    origin: Path  # which the results must not replace
    amended: Callable[[Any], Any] | None = None  # from the file's table to the one to work on

    @classmethod
    def of(cls, path: Path) -> "Source":
        title = path.absolute().name
        return cls(path, title, Path(title.removesuffix(".gz")).stem, path)


@dataclass(frozen=True)
class Settings:
    out: Path | None = None
    format: str | None = None
    force: bool = False
    json: bool = False
    seed: int = 0
    columns: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    use: str | None = None  # "numeric", or "all" if that leaves no column
    categorical: tuple[str, ...] = ()
    scale: str | None = None  # "auto" with all columns, and else "standard"
    text: tuple[str, ...] = ()
    embedder: str | None = None
    text_weight: float = 1.0
    sep: str | None = None
    decimal: str | None = None
    header: int | None = None
    sheet: str | None = None
    encoding: str | None = None
    na: tuple[str, ...] = ()
    dates: str | None = None
    workers: int | None = None
    scheduler: str | None = None
    audit: int = 0
    accept: float | None = None

    @property
    def dayfirst(self) -> bool | None:
        return None if self.dates is None else self.dates == "day-first"
