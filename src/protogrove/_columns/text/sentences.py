"""Free text through a sentence model, of which the model file holds the name and no weights.

Vectors are cached in an SQLite file of digests and vectors. docs/text.md gives the format.
"""

import hashlib
import os
import re
import sqlite3
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd

from ..._core.progress import track
from ..._core.records import Value, is_count, is_text
from ..codec import ColumnOptions
from .embedder import (
    EmbedderConfig,
    ModelSource,
    config_of,
    embedder_for,
    fetch,
    local_folder,
    optional,
)
from .tokens import without_markup
from .words import FreeText, distinct_texts

_KEPT_EVERY = 2_000  # texts, so that a run that is stopped loses little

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


def _is_digest(value: Any) -> bool:
    return is_text(value) and bool(re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", value))


class Sentences(FreeText):
    source: Annotated[str, Value(is_text)]  # a name on the hub, or the full path of a folder
    revision: Annotated[str | None, Value(_is_digest)] = None  # the hub's commit
    fingerprint: Annotated[str, Value(_is_digest)]
    length: Annotated[int, Value(is_count)]

    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self | None:
        if options.text is None or options.text.embedder is None:
            return None
        if not len(distinct_texts(column, options.parsing)[0]):
            raise ValueError(f"Column {column.name!r} was named as text, but has no words.")
        source, revision, folder = fetch(options.text.embedder)
        embedder = embedder_for(config := config_of(folder, source))
        ((_, probe),) = embedder.batches(["text"])
        return cls(
            name=str(column.name),
            weight=options.text.weight,
            source=source,
            revision=revision,
            fingerprint=config.fingerprint,
            length=embedder.run(probe).shape[1],
        )

    @property
    def width(self) -> int:
        return self.length

    def moved_to(self, named: str) -> Self:
        """With the same model from where the user says it is, which may download it."""
        same_name = named == self.source and self.revision
        origin = fetch(f"{named}@{self.revision}" if same_name else named)
        self._config(origin)
        return replace(self, source=origin.source, revision=origin.revision)

    def embed(self, texts: Any) -> np.ndarray:
        folder = local_folder(self.source, self.revision)
        if folder is None:
            raise ValueError(self._lacking())
        config = self._config(ModelSource(self.source, self.revision, folder))
        plain, cache = without_markup(texts).to_pylist(), VectorCache(self.fingerprint)
        vectors = np.empty((len(plain), self.length), np.float16)
        new = np.flatnonzero(~cache.fill(plain, vectors))
        if not len(new):
            return vectors
        embedder, waiting = embedder_for(config), []
        batches = embedder.batches([plain[at] for at in new])
        for batch in track(batches, "Embedding", total=len(batches)):
            indices, ids = batch
            vectors[new[indices]] = embedder.run(ids)
            waiting += new[indices].tolist()
            if len(waiting) >= _KEPT_EVERY or batch is batches[-1]:
                cache.keep([plain[at] for at in waiting], vectors[waiting])
                waiting = []
        return vectors

    def summary(self) -> str:
        return f"{self.name} (text, by {self.source})"

    def _config(self, origin: ModelSource) -> EmbedderConfig:
        config = config_of(origin.folder, origin.source)
        if config.fingerprint != self.fingerprint:
            raise ValueError(
                f"The files of the embedder {origin.source!r} are not those that the model was "
                f"fitted with ({self.source}, {self.revision or 'as it was then'})."
            )
        return config

    def _lacking(self) -> str:
        if self.revision is None:
            return (
                f"The model needs the embedder in the folder {self.source!r}, which is not there. "
                "Say where it is now with --embedder, or with the encoder's parameter `embedder`."
            )
        return (
            f"The model needs the embedder {self.source} at revision {self.revision}, which is not "
            f"on this computer. To download it, give --embedder {self.source}, or run "
            f"`hf download {self.source} --revision {self.revision}`."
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
