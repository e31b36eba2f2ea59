"""numba's cache of machine code, made to notice changes in other files, and damage."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import caching, serialize


class KernelCache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        own: Any = self._impl
        stamp = own.locator.get_source_stamp(), _sources()
        self._cache_file = _CheckedFiles(self.cache_path, own.filename_base, stamp)

    def serve(self, dispatcher: Any) -> None:
        """What `cache=True` does with numba's own class. It has no public way to choose another."""
        vars(dispatcher).update(_cache=self)


class _CheckedFiles(caching.IndexDataCacheFile):
    """An entry that is unreadable, altered or another kernel's counts as absent."""

    def save(self, key: Any, data: Any) -> None:
        packed = serialize.dumps((self._source_stamp, key, data))
        with suppress(OSError):  # A full disk costs only the next run's time.
            super().save(key, (hashlib.sha256(packed).digest(), packed))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # Damaged pickles raise errors of any kind.
            digest, packed = super().load(key)
            if digest == hashlib.sha256(packed).digest():
                # numba writes the index first, so for a moment it points at an older entry.
                stamp, its_key, data = pickle.loads(packed)
                return data if (stamp, its_key) == (self._source_stamp, key) else None
        return None

    def _load_index(self) -> dict[Any, str]:
        with suppress(Exception):
            return super()._load_index()
        return {}


@cache
def _sources() -> bytes:
    """numba watches only a kernel's own file, but kernels inline steps from their neighbors."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
