"""The folder of results, whose files appear all together or not at all."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path


def check_free(out: Path, names: Sequence[str], inputs: Sequence[Path], force: bool) -> None:
    """Refuse, before any work, to replace what must stay."""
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
    if folders := [path for path in taken if path.is_dir()]:
        raise ValueError(f"{folders[0]} is a folder. Choose another --out.")
    if taken and not force:
        raise ValueError(f"{taken[0]} exists. Replace it with --force, or choose another --out.")


@contextmanager
def staged(out: Path) -> Iterator[Path]:
    """A folder for drafts, which move into `out` if the block ends well."""
    new = [folder for folder in (out, *out.parents) if not folder.exists()]
    try:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".drafts-", dir=out) as stage:
            yield Path(stage)
            drafts = list(Path(stage).iterdir())
            for draft in drafts:  # A full disk may show only now, so before any file moves.
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
            try:
                _move(drafts, out)
            except KeyboardInterrupt:  # Too late to stop: old and new files must not mix.
                _move([draft for draft in drafts if draft.exists()], out)
    finally:
        for folder in new:
            with suppress(OSError):  # It holds the results.
                folder.rmdir()


def _move(drafts: list[Path], out: Path) -> None:
    for draft in drafts:
        draft.replace(out / draft.name)
