"""Free text through a sentence model, of which the model file holds the name and no weights."""

import re
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd

from ..._core.fields import Value, is_count, is_text
from ..._core.progress import track
from ..codec import Wishes
from .embedder import embedder_for
from .free_text import FreeText, distinct_texts
from .model_files import Origin, Recipe, at_hand, fetch, recipe_of
from .tokens import without_markup
from .vector_cache import VectorCache

_KEPT_EVERY = 2_000  # texts, so that a run that is stopped loses little


def _is_digest(value: Any) -> bool:
    return is_text(value) and bool(re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", value))


class Sentences(FreeText):
    source: Annotated[str, Value(is_text)]  # a name on the hub, or the full path of a folder
    revision: Annotated[str | None, Value(_is_digest)] = None  # the hub's commit
    fingerprint: Annotated[str, Value(_is_digest)]
    length: Annotated[int, Value(is_count)]

    @classmethod
    def fit(cls, column: pd.Series, wishes: Wishes) -> Self | None:
        if wishes.text is None or wishes.text.embedder is None:
            return None
        if not len(distinct_texts(column, wishes.spelling)[0]):
            raise ValueError(f"Column {column.name!r} was named as text, but has no words.")
        source, revision, folder = fetch(wishes.text.embedder)
        embedder = embedder_for(recipe := recipe_of(folder, source))
        ((_, probe),) = embedder.batches(["text"])
        return cls(
            name=str(column.name),
            weight=wishes.text.weight,
            source=source,
            revision=revision,
            fingerprint=recipe.fingerprint,
            length=embedder.run(probe).shape[1],
        )

    @property
    def width(self) -> int:
        return self.length

    def moved_to(self, named: str) -> Self:
        """With the same model from where the user says it is, which may download it."""
        same_name = named == self.source and self.revision
        origin = fetch(f"{named}@{self.revision}" if same_name else named)
        self._recipe(origin)
        return replace(self, source=origin.source, revision=origin.revision)

    def embed(self, texts: Any) -> np.ndarray:
        folder = at_hand(self.source, self.revision)
        if folder is None:
            raise ValueError(self._lacking())
        recipe = self._recipe(Origin(self.source, self.revision, folder))
        plain, cache = without_markup(texts).to_pylist(), VectorCache(self.fingerprint)
        vectors = np.empty((len(plain), self.length), np.float16)
        new = np.flatnonzero(~cache.fill(plain, vectors))
        if not len(new):
            return vectors
        embedder, waiting = embedder_for(recipe), []
        batches = embedder.batches([plain[at] for at in new])
        for batch in track(batches, "Embedding", total=len(batches)):
            places, ids = batch
            vectors[new[places]] = embedder.run(ids)
            waiting += new[places].tolist()
            if len(waiting) >= _KEPT_EVERY or batch is batches[-1]:
                cache.keep([plain[at] for at in waiting], vectors[waiting])
                waiting = []
        return vectors

    def summary(self) -> str:
        return f"{self.name} (text, by {self.source})"

    def _recipe(self, origin: Origin) -> Recipe:
        recipe = recipe_of(origin.folder, origin.source)
        if recipe.fingerprint != self.fingerprint:
            raise ValueError(
                f"The files of the embedder {origin.source!r} are not those that the model was "
                f"fitted with ({self.source}, {self.revision or 'as it was then'})."
            )
        return recipe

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
