"""The folder for the work on a table, and the copies of tables that were dropped on the page."""

import hashlib
import os
import re
import tempfile
from collections.abc import AsyncIterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool

from .._core.errors import USER_ERRORS, OptionError
from .._tables.table import stem_of
from .._workflows.dataset import as_table
from .._workflows.options import Options
from .keys import keys_of
from .settings import last_file_options
from .store import STORE, Store

SOURCE = "source"  # the note with the file that was read last, and its column of labels
UPLOAD_BYTES = 500 * 10**6
TOO_LARGE = (
    f"The page takes files of up to {UPLOAD_BYTES // 10**6} MB. Open a larger one from the "
    "terminal, with `protogrove app FILE`."
)
_UNSAFE = re.compile(r"[^\w.,()+ -]")
_NAME_BYTES = 120


class TableFolder(NamedTuple):
    source: Path
    folder: Path  # of its session


def folder_for(source: Path, home: Path) -> Path:
    """Of `wine-app`, `wine-2-app` and so on, the first that holds no other table's work."""
    names = (f"{stem_of(source)}{f'-{n}' * (n > 1)}-app" for n in count(1))
    return next(home / name for name in names if _may_hold(home / name, source))


def _may_hold(folder: Path, source: Path) -> bool:
    """Another file is the same table if it has most of its rows, or most of its own are those."""
    if not (folder / STORE).exists():
        return True
    with closing(Store(folder / STORE)) as store:
        path, target = store.note(SOURCE, [None, ""])
        if path in (None, str(source.resolve())) or not (known := store.known_rows(target)):
            return True
        options = last_file_options(store)
    try:
        keys = keys_of(as_table(source, options), known).keys
    except USER_ERRORS:
        return False
    return 2 * keys.isin(known.keys).sum() > min(len(keys), len(known.keys))


class Uploads:
    """A later copy of the same table takes over its folder. Earlier copies stay."""

    def __init__(self, home: Path) -> None:
        self._home = home

    def tables(self) -> list[TableFolder]:
        """One for each session, the last used first."""
        copies = sorted(
            self._home.glob("*-app/dropped/*/[!.]*"), key=lambda path: path.stat().st_mtime
        )
        latest = {path.parents[2]: path for path in copies}
        return [
            TableFolder(path, path.parents[2]) for path in copies[::-1] if path in latest.values()
        ]

    async def add(self, name: str, pieces: AsyncIterator[bytes]) -> TableFolder:
        name, digest, size = _file_name(name), hashlib.sha256(), 0
        self._home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".upload-", dir=self._home) as scratch:
            with (draft := Path(scratch, name)).open("wb") as file:
                async for piece in pieces:
                    if (size := size + len(piece)) > UPLOAD_BYTES:
                        raise ValueError(TOO_LARGE)
                    digest.update(piece)
                    file.write(piece)
                file.flush()
                await run_in_threadpool(os.fsync, file.fileno())
            await run_in_threadpool(_check_is_table, draft)
            folder = await run_in_threadpool(folder_for, draft, self._home)
            place = folder / "dropped" / digest.hexdigest()[:12]
            place.mkdir(parents=True, exist_ok=True)
            return TableFolder(draft.replace(place / name), folder)


def _check_is_table(path: Path) -> None:
    """What an option can mend is left to the screen that has the options."""
    try:
        with suppress(OptionError):
            as_table(path, Options())
    except ValueError as error:
        raise ValueError(f"{path.name} was not opened. {error}") from error


def _file_name(given: str) -> str:
    """Safe as one part of a path, whatever was sent."""
    name = _UNSAFE.sub("_", re.split(r"[/\\]", given)[-1])
    return name.encode()[-_NAME_BYTES:].decode(errors="ignore").strip(". ") or "table"
