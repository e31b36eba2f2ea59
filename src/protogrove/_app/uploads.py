"""Copies of the tables that were dropped on the page, so that the same command finds them again."""

import hashlib
import os
import re
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool

from .._tables.table import stem_of

UPLOAD_BYTES = 500 * 10**6
TOO_LARGE = (
    f"The page takes files of up to {UPLOAD_BYTES // 10**6} MB. Open a larger one from the "
    "terminal, with `protogrove app FILE`."
)
_UNSAFE = re.compile(r"[^\w.,()+ -]")
_NAME_BYTES = 120


class Upload(NamedTuple):
    source: Path
    folder: Path  # of its session


class Uploads:
    """A later table of the same name takes over the session. Earlier copies stay."""

    def __init__(self, home: Path) -> None:
        self._home = home

    def tables(self) -> list[Upload]:
        """One for each session, the last used first."""
        copies = sorted(
            self._home.glob("*-app/dropped/*/[!.]*"), key=lambda path: path.stat().st_mtime
        )
        latest = {path.parents[2]: path for path in copies}
        return [Upload(path, path.parents[2]) for path in copies[::-1] if path in latest.values()]

    def take(self, folder_name: str) -> Upload:
        for table in self.tables():
            if table.folder.name == folder_name:
                table.source.touch()
                return table
        raise ValueError("That table is no longer there. Drop it on the page again.")

    async def add(self, name: str, pieces: AsyncIterator[bytes]) -> Upload:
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
            folder = self._home / f"{stem_of(draft)}-app"
            place = folder / "dropped" / digest.hexdigest()[:12]
            place.mkdir(parents=True, exist_ok=True)
            return Upload(draft.replace(place / name), folder)


def _file_name(given: str) -> str:
    """Safe as one part of a path, whatever was sent."""
    name = _UNSAFE.sub("_", re.split(r"[/\\]", given)[-1])
    return name.encode()[-_NAME_BYTES:].decode(errors="ignore").strip(". ") or "table"
