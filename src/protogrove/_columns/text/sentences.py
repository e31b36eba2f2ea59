"""Free text through a sentence model, of which the model file holds the name and no weights.

Vectors are cached in an SQLite file of digests and vectors. docs/text.md gives the format.
"""

import hashlib
import json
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

from ..._core.errors import Option, OptionError
from ..._core.progress import track
from ..._core.records import Value, is_count, is_text
from ..codec import ColumnOptions
from .embedder import (
    ADJUSTABLE,
    EmbedderConfig,
    ModelSource,
    adjustments,
    config_of,
    embedder_for,
    fetch,
    local_folder,
    optional,
)
from .tokens import without_markup
from .words import FreeText, distinct_texts

_KEPT_EVERY = 2_000  # texts, so that a run that is stopped loses little
_MOST_UNKNOWN, _PROBED_TEXTS = 0.5, 200  # a share of the tokens of so many texts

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


def _are_adjustments(value: Any) -> bool:
    return isinstance(value, dict) and all(
        type(own) is ADJUSTABLE.get(name) and (type(own) is not int or own > 0)
        for name, own in value.items()
    )


class Sentences(FreeText):
    source: Annotated[str, Value(is_text)]  # a name on the hub, or the full path of a folder
    revision: Annotated[str | None, Value(_is_digest)] = None  # the hub's commit
    fingerprint: Annotated[str, Value(_is_digest)]
    length: Annotated[int, Value(is_count)]
    adjusted: Annotated[dict[str, Any] | None, Value(_are_adjustments)] = None

    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self | None:
        if options.text is None or options.text.embedder is None:
            return None
        if not len(texts := distinct_texts(column, options.parsing)[0]):
            raise ValueError(f"Column {column.name!r} was named as text, but has no words.")
        source, revision, folder = fetch(options.text.embedder)
        adjusted = adjustments(folder, source, config := config_of(folder, source))
        embedder = embedder_for(config._replace(**adjusted))
        probed = without_markup(texts[:: len(texts) // _PROBED_TEXTS + 1]).to_pylist()
        if (unknown := embedder.unknown_share(probed)) > _MOST_UNKNOWN:
            raise OptionError(
                f"The embedder {source!r} does not know {unknown:.0%} of the tokens in column "
                f"{column.name!r}. Name one for that language, or leave out ",
                *(Option("embedder"), " to read the texts by their words."),
            )
        ((_, probe),) = embedder.batches(["text"])
        return cls(
            name=str(column.name),
            weight=options.text.weight,
            named=options.text.named,
            adjusted=adjusted or None,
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
            raise self._lacking()
        config = self._config(ModelSource(self.source, self.revision, folder))
        plain, cache = without_markup(texts).to_pylist(), VectorCache(self._cache_key)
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
        return config._replace(**self.adjusted or {})

    @property
    def _cache_key(self) -> str:
        if not self.adjusted:
            return self.fingerprint
        described = json.dumps([self.fingerprint, self.adjusted], sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()

    def _lacking(self) -> OptionError:
        if self.revision is None:
            return OptionError(
                f"The model needs the embedder in the folder {self.source!r}, which is not there. "
                "Say where it is now with ",
                *(Option("embedder"), "."),
            )
        return OptionError(
            f"The model needs the embedder {self.source} at revision {self.revision}, which is not "
            "on this computer. To download it, give ",
            Option("embedder", self.source),
            f", or run `hf download {self.source} --revision {self.revision}`.",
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
