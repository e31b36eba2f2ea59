"""Vectors kept on disk, so that a text is embedded once over all passes and runs.

It is an SQLite file of digests and vectors, with no text. docs/text.md gives the format.
"""

import hashlib
import os
import sqlite3
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from .model_files import optional

VERSION = 1  # in the file's name. Raise it whenever a text would get another vector.
MOST_BYTES = 2**31
_TABLE = "CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE NOT NULL, vector BLOB NOT NULL)"
_USED = (
    "SELECT page_size * (page_count - freelist_count) "
    "FROM pragma_page_size, pragma_page_count, pragma_freelist_count"
)
_DROP_OLDEST = (
    "DELETE FROM vectors WHERE rowid <= (SELECT (9 * min(rowid) + max(rowid)) / 10 FROM vectors)"
)


class VectorCache:
    def __init__(self, fingerprint: str) -> None:
        """For the model with that fingerprint."""
        self._model = bytes.fromhex(fingerprint)
        folder = os.environ.get("PROTOGROVE_CACHE")
        folder = folder or optional("platformdirs").user_cache_dir("protogrove", appauthor=False)
        self._path = None if folder == "off" else Path(folder, f"vectors-{VERSION}.sqlite")

    def fill(self, texts: Sequence[str], vectors: np.ndarray) -> np.ndarray:
        """Copy in the vectors that are kept, and tell which those are."""
        known = np.zeros(len(texts), bool)
        query = "SELECT vector FROM vectors WHERE key = ? AND length(vector) = ?"

        def read(store: sqlite3.Connection) -> None:
            for at, text in enumerate(texts):
                for (kept,) in store.execute(query, (self._key(text), 2 * vectors.shape[1])):
                    vectors[at], known[at] = np.frombuffer(kept, "<f2"), True

        self._transact(read)
        return known

    def keep(self, texts: Sequence[str], vectors: np.ndarray) -> None:
        rows = zip(map(self._key, texts), (vector.tobytes() for vector in vectors.astype("<f2")))

        def write(store: sqlite3.Connection) -> None:
            store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
            while store.execute(_USED).fetchone()[0] > MOST_BYTES:
                if not store.execute(_DROP_OLDEST).rowcount:
                    break

        self._transact(write)

    def _key(self, text: str) -> bytes:
        return hashlib.blake2b(text.encode(), digest_size=16, key=self._model).digest()

    def _transact(self, work: Callable[[sqlite3.Connection], None]) -> None:
        """A cache that fails costs time, and never the result."""
        if self._path is None:
            return
        try:
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=30)) as store, store:
                store.execute(_TABLE)
                store.execute("BEGIN")
                work(store)
        except (OSError, sqlite3.Error) as error:
            warnings.warn(
                f"Vectors cannot be kept in {str(self._path)!r} ({error}), so texts are embedded "
                "anew. Delete that file, or set PROTOGROVE_CACHE to another folder.",
                stacklevel=2,
            )
            self._path = None
