"""Run a sentence model through ONNX."""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
from sklearn.preprocessing import normalize

from ..._rows.threads import thread_count
from .model_files import Recipe, optional

_BATCH_TOKENS = 1_024
_WHOLE = "sentence_embedding"  # the output of a graph that holds its own pooling
_INPUTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "input_ids": lambda ids: ids,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.indices(ids.shape)[1],
}
# From texts by tokens by elements to texts by elements.
_POOL: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "cls": lambda tokens: tokens[:, 0],
    "lasttoken": lambda tokens: tokens[:, -1],
    "max": lambda tokens: tokens.max(axis=1),
    "mean": lambda tokens: tokens.mean(axis=1),
    "mean_sqrt_len_tokens": lambda tokens: tokens.sum(axis=1) / tokens.shape[1] ** 0.5,
    "weightedmean": lambda tokens: np.average(tokens, 1, np.arange(tokens.shape[1]) + 1),
}


class Embedder:
    def __init__(self, recipe: Recipe) -> None:
        runtime, tokenizers = optional("onnxruntime"), optional("tokenizers")
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = thread_count(None), 4
        cut = {"max_length": recipe.most_tokens, "direction": "Right", "stride": 0}
        try:
            rules = json.loads(recipe.tokenizer.read_bytes())
            rules |= {"padding": None, "truncation": {**cut, "strategy": "LongestFirst"}}
            tokenizer = tokenizers.Tokenizer.from_str(json.dumps(rules))
            # From version 1 on, a tokenizer is compiled before it encodes.
            self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
            self._session = runtime.InferenceSession(
                recipe.graph, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # Both libraries raise plain exceptions.
            folder = str(recipe.tokenizer.parent)
            raise ValueError(f"The embedder in {folder!r} cannot be loaded: {error}") from error
        self._recipe = recipe
        self._inputs = [given.name for given in self._session.get_inputs()]
        outputs = {given.name: len(given.shape) for given in self._session.get_outputs()}
        self._output = _WHOLE if _WHOLE in outputs else next(iter(outputs))
        if unknown := set(self._inputs) - set(_INPUTS):
            raise ValueError(f"The embedder is no sentence model: it asks for {min(unknown)!r}.")
        if self._output != _WHOLE and outputs[self._output] != 3:
            raise ValueError(f"The embedder is no sentence model: it gives {self._output!r}.")
        if self._output != _WHOLE and recipe.more_layers:
            raise ValueError("The embedder has layers after its pooling that its ONNX file lacks.")

    def batches(self, texts: list[str]) -> list[tuple[np.ndarray, np.ndarray]]:
        """Places and token ids. A batch has one length, so that no text is padded.

        That wastes no work, and a text's vector does not depend on which others come along.
        """
        ids = [np.array(one, np.int32) for one in self._ids(texts)]
        lengths = np.array([len(one) for one in ids])
        found = []
        for length in np.unique(lengths):
            same, size = np.flatnonzero(lengths == length), max(_BATCH_TOKENS // length, 1)
            for places in np.split(same, range(size, len(same), size)):
                found.append((places, np.stack([ids[at] for at in places])))
        # Long and short ones mixed, so that the progress bar moves evenly.
        return sorted(found, key=lambda batch: batch[0][0])

    def run(self, ids: np.ndarray) -> np.ndarray:
        """Vectors of length 1, in the precision in which they are kept."""
        inputs = {name: _INPUTS[name](ids).astype(np.int64) for name in self._inputs}
        (found,) = self._session.run([self._output], inputs)
        if self._output != _WHOLE:
            found = np.hstack([_POOL[mode](found) for mode in self._recipe.pooling])
        return normalize(found).astype(np.float16)

    def _ids(self, texts: list[str]) -> Iterator[list[int]]:
        for text in texts:
            yield self._tokenizer.encode(self._recipe.prompt + text).ids or [0]


embedder_for = lru_cache(1)(Embedder)
