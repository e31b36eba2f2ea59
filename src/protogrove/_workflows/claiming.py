"""One run at a time in a folder. The system lifts a lock when its process dies."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_LOCK = ".protogrove.lock"


@contextmanager
def claimed(out: Path) -> Iterator[None]:
    """Make the folder if need be, and unmake it if it stays empty."""
    new, path = [folder for folder in (out, *out.parents) if not folder.exists()], out / _LOCK
    try:
        with _locked(path):
            yield
    finally:
        for folder in new:
            with suppress(OSError):  # It holds the results.
                folder.rmdir()


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    busy = f"Another run is writing to {path.parent}. Wait for it, or choose another --out."
    path.parent.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        with suppress(PermissionError):  # Only a file that no process has open can be deleted.
            path.unlink(missing_ok=True)
        try:
            handle = os.open(path, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        except FileExistsError:
            raise ValueError(busy) from None
        with os.fdopen(handle):
            yield
    else:
        import fcntl

        with path.open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ValueError(busy) from None
            except OSError:
                pass  # Some network drives have no locks.
            if not os.fstat(file.fileno()).st_nlink:  # Its holder has deleted it just now.
                raise ValueError(busy)
            try:
                yield
            finally:
                path.unlink(missing_ok=True)
