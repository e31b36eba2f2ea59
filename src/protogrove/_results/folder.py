"""The folder of results. Its files appear all together or not at all, and edited ones are kept."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple, Self

from filelock import FileLock, Timeout

from .._core.errors import Option, OptionError
from .._core.progress import track
from .formats import FORMATS

LEDGER, _LOCK, _STAGING = ".protogrove.json", ".protogrove.lock", ".drafts"
_LEDGER_VERSION = 1
_FOLDER = Option("folder")


class Saved(NamedTuple):
    files: list[Path]
    kept: dict[Path, Path]  # where each earlier file went that someone had edited


@dataclass(frozen=True)
class Ledger:
    """What protogrove wrote into a folder. A file that differs from it is someone's work."""

    digests: dict[str, str] = field(default_factory=dict)  # by the file's name
    target: str | None = None  # the column of labels in the table that `suggest` wrote

    @classmethod
    def of(cls, folder: Path) -> Self:
        """One that is missing, damaged or of a later version vouches for no file."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads((folder / LEDGER).read_bytes())
            if stored["version"] == _LEDGER_VERSION:
                return cls(dict(stored["sha256"]), stored["target"])
        return cls()

    def write(self, folder: Path) -> None:
        stored = {"version": _LEDGER_VERSION, "sha256": self.digests, "target": self.target}
        (folder / LEDGER).write_text(json.dumps(stored, indent=1, sort_keys=True) + "\n")

    def may_be_edited(self, path: Path) -> bool:
        """With no entry, any table may be: people type in those."""
        if not path.is_file():
            return False
        if path.name in self.digests:
            return _digest(path) != self.digests[path.name]
        return path.suffix[1:] in FORMATS


class ResultsFolder:
    """A locked folder. Files are written to `staging`, and `publish` moves them into place."""

    def __init__(self, path: Path) -> None:
        self.path, self.staging = path, path / _STAGING

    def publish(self, names: Sequence[str], target: str | None = None) -> Saved:
        """`target` goes into the ledger."""
        before, digests = Ledger.of(self.path), {}
        for name in track(names, "Saving"):
            # A full disk may show only now, before any file moves.
            with (self.staging / name).open("rb+") as file:
                os.fsync(file.fileno())
            digests[name] = _digest(self.staging / name)
        Ledger(before.digests | digests, target or before.target).write(self.staging)
        kept = {
            path: _unused_name(path)
            for name, new in digests.items()
            if before.may_be_edited(path := self.path / name) and _digest(path) != new
        }
        # An edited file is never in `staging`, which the next run would clear after a kill.
        self._move_into_place(
            {
                self.path / name: kept.get(self.path / name, self.staging / f"{name}.earlier")
                for name in [*sorted(names), LEDGER]
            }
        )
        return Saved([self.path / name for name in names], kept)

    def _move_into_place(self, backups: dict[Path, Path]) -> None:
        try:
            for path, backup in backups.items():
                if path.exists():
                    _duplicate(path, backup)
            for path in backups:
                _replace(self.staging / path.name, path)
        except BaseException:
            for path, backup in backups.items():
                if (self.staging / path.name).exists():
                    backup.unlink(missing_ok=True)
                elif backup.exists():
                    backup.replace(path)
                else:
                    path.unlink()
            raise


@contextmanager
def open_folder(
    path: Path, names: Sequence[str], inputs: Sequence[Path], force: bool
) -> Iterator[ResultsFolder]:
    """Check that files of these `names` can be written there, and replace none of the `inputs`."""
    check_outside(path, inputs)
    files = [file for name in names if (file := path / name).exists()]
    for source in filter(Path.exists, inputs):
        if any(file.samefile(source) for file in files):
            raise OptionError(
                f"The results would replace the input, {source}. Choose another ", _FOLDER, "."
            )
    with locked(path):
        for name in names:
            _check_replaceable(path / name, force)
        folder = ResultsFolder(path)
        for stale in [folder.staging, *path.glob(f"{_STAGING}-{'?' * 8}")]:  # of killed runs
            shutil.rmtree(stale, ignore_errors=True)
        try:
            # Not by `tempfile`, whose private folders pass their permissions on to their files.
            folder.staging.mkdir()
            yield folder
        finally:
            shutil.rmtree(folder.staging, ignore_errors=True)


def check_outside(path: Path, inputs: Sequence[Path]) -> None:
    if path.exists() and not path.is_dir():
        raise OptionError(f"{path} is a file, but ", _FOLDER, " names a folder.")
    if any(one.is_dir() and path.resolve().is_relative_to(one.resolve()) for one in inputs):
        raise OptionError(f"{path} lies inside the input folder. Choose another ", _FOLDER, ".")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """One run at a time. Makes the folder if need be, and removes it if it stays empty."""
    new = [folder for folder in (path, *path.parents) if not folder.exists()]
    path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / _LOCK, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise OptionError(
            f"Another run is writing to {path}. Wait for it, or choose another ", _FOLDER, "."
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows deletes it on release.
            (path / _LOCK).unlink()
        lock.release()
        for folder in new:
            with suppress(OSError):  # It holds the results.
                folder.rmdir()


def _check_replaceable(path: Path, force: bool) -> None:
    if path.is_dir():
        raise OptionError(f"{path} is a folder. Choose another ", _FOLDER, ".")
    if path.exists() and not force:
        replace = Option("force", True)
        raise OptionError(
            f"{path} exists. Replace it with ", replace, ", or choose another ", _FOLDER, "."
        )
    if path.exists():
        _replace(path, path)  # This changes nothing, but fails now if it would fail at the end.


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unused_name(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem}-kept-{number}") for number in count(1))
    return next(other for other in numbered if not os.path.lexists(other))


def _duplicate(path: Path, copy: Path) -> None:
    try:
        copy.hardlink_to(path.resolve())
    except OSError:  # as on a memory stick
        shutil.copy2(path, copy)


def _replace(draft: Path, path: Path) -> None:
    try:
        draft.replace(path)
    except PermissionError as error:
        raise ValueError(
            f"{path} cannot be replaced, so nothing was written. If a spreadsheet has it open, "
            "close it and run again."
        ) from error
