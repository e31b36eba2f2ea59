"""The folder of results, whose files appear all together or not at all."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from .._core.progress import track
from .claiming import claimed
from .ledger import LEDGER, Ledger, digest

_DRAFTS = ".drafts"


@dataclass
class Stage:
    drafts: Path
    target: str | None = None  # for the ledger
    kept: dict[Path, Path] = field(default_factory=dict)  # where each edited file went


@contextmanager
def staged(out: Path, names: Sequence[str], inputs: Sequence[Path], force: bool) -> Iterator[Stage]:
    """Room for drafts, which move into `out` if the block ends well."""
    _check_place(out, names, inputs)
    with claimed(out):
        _check_free([out / name for name in names], force)
        for stale in [out / _DRAFTS, *out.glob(f"{_DRAFTS}-{'?' * 8}")]:  # of runs that were killed
            shutil.rmtree(stale, ignore_errors=True)
        stage = Stage(out / _DRAFTS)
        try:
            # Not by `tempfile`, whose private folders pass their permissions on to their files.
            stage.drafts.mkdir()
            yield stage
            _publish(stage, out)
        finally:
            shutil.rmtree(stage.drafts, ignore_errors=True)


def _check_place(out: Path, names: Sequence[str], inputs: Sequence[Path]) -> None:
    if out.exists() and not out.is_dir():
        raise ValueError(f"{out} is a file, but --out names a folder.")
    taken = [out / name for name in names if (out / name).exists()]
    for source in filter(Path.exists, inputs):
        if source.is_dir() and out.resolve().is_relative_to(source.resolve()):
            raise ValueError(f"{out} lies inside the input folder. Choose another with --out.")
        if any(path.samefile(source) for path in taken):
            raise ValueError(
                f"The results would replace the input, {source}. Choose another --out."
            )


def _check_free(paths: list[Path], force: bool) -> None:
    for path in filter(Path.exists, paths):
        if path.is_dir():
            raise ValueError(f"{path} is a folder. Choose another --out.")
        if not force:
            raise ValueError(f"{path} exists. Replace it with --force, or choose another --out.")
        _replace(path, path)  # This changes nothing, but fails now if it would fail at the end.


def _publish(stage: Stage, out: Path) -> None:
    before, digests = Ledger.of(out), {}
    for draft in track(sorted(stage.drafts.iterdir()), "Saving"):
        with draft.open("rb+") as file:  # A full disk may show only now, before any file moves.
            os.fsync(file.fileno())
        digests[draft.name] = digest(draft)
    Ledger(before.digests | digests, stage.target or before.target).write(stage.drafts)
    for name, new in digests.items():
        if before.may_be_edited(path := out / name) and digest(path) != new:
            stage.kept[path] = _unused_name(path)
    # An edited file is never among the drafts, which the next run would clear after a kill.
    backups = {
        out / name: stage.kept.get(out / name, stage.drafts / f"{name}.earlier")
        for name in [*digests, LEDGER]
    }
    try:
        for path, backup in backups.items():
            if path.exists():
                _duplicate(path, backup)
        for path in backups:
            _replace(stage.drafts / path.name, path)
    except BaseException:
        for path, backup in backups.items():
            if (stage.drafts / path.name).exists():
                backup.unlink(missing_ok=True)
            elif backup.exists():
                backup.replace(path)
            else:
                path.unlink()
        raise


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
