"""Find a sentence model's files, read its settings, and run it through ONNX Runtime."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partialmethod
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from ..._rows.threads import thread_count

_GRAPHS = ("onnx/model.onnx", "model.onnx")
_FILES = [
    *(f"{graph}{data}" for graph in _GRAPHS for data in ("", "_data*", ".data")),
    *("tokenizer.json", "tokenizer_config.json", "modules.json", "*_Pooling/config.json"),
    *("sentence_bert_config.json", "config_sentence_transformers.json", "config.json"),
]
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(@[\w./-]+)?")
_MOST_TOKENS = 512
# The lengths that the authors use, which copies in ONNX form do not declare.
_AUTHORS_TOKENS = {
    r"all-MiniLM-L6-v2": 256,
    r"all-MiniLM-L12-v2|paraphrase-(multilingual-)?MiniLM|paraphrase-multilingual-mpnet": 128,
    r"all-mpnet-base-v2": 384,
}
_E5 = re.compile(r"(?i)(^|/)(multilingual-)?e5-(small|base|large)(?!.*instruct)")
_INTEGERS = {"tensor(int32)": np.int32, "tensor(bool)": np.bool_, "tensor(float)": np.float32}
_POOLINGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}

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


class ModelSource(NamedTuple):
    source: str  # a name on the hub, or the full path of a folder
    revision: str | None  # the hub's commit
    folder: Path


class EmbedderConfig(NamedTuple):
    graph: Path
    tokenizer: Path
    pooling: tuple[str, ...]  # whose results stand side by side
    more_layers: bool  # whether any follow the pooling
    prompt: str
    most_tokens: int
    fingerprint: str  # of all this, wherever the files lie
    lower_case: bool = False
    pool_prompt: bool = True  # whether the prompt's tokens count in the pooling
    most_elements: int | None = None


# The fields of `EmbedderConfig` that a model file may set, each with its type.
ADJUSTABLE = {
    "prompt": str,
    "most_tokens": int,
    "lower_case": bool,
    "pool_prompt": bool,
    "most_elements": int,
}


def optional(module: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reads this when it is imported.
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"A sentence model needs {error.name}: pip install 'protogrove[text]'"
        ) from None


def fetch(named: str) -> ModelSource:
    """The model that the user named: a folder, or NAME or NAME@REVISION on the hub."""
    if (folder := Path(named).expanduser()).is_dir():
        return ModelSource(str(folder.resolve()), None, folder.resolve())
    if not _HUB_NAME.fullmatch(named):
        raise ValueError(
            f"The embedder {named!r} is neither a folder nor a model's name on the Hugging Face "
            "hub, such as Xenova/all-MiniLM-L6-v2."
        )
    hub, (name, _, revision) = optional("huggingface_hub"), named.partition("@")
    # No progress bar for files that are here already.
    bar = optional("huggingface_hub.utils").tqdm
    patient = type("Bar", (bar,), {"__init__": partialmethod(bar.__init__, delay=2, leave=False)})
    options = {"revision": revision or None, "allow_patterns": _FILES, "tqdm_class": patient}
    try:
        folder = Path(hub.snapshot_download(name, **options))
    except Exception as error:  # The hub's own, and those of whichever HTTP client it uses.
        raise ValueError(
            f"The embedder {named!r} is no folder, and could not be fetched from the Hugging Face "
            f"hub: {str(error).strip().partition(chr(10))[0]}"
        ) from error
    return ModelSource(name, folder.name, folder)


def local_folder(source: str, revision: str | None) -> Path | None:
    """The folder of a model that a model file names, with no download."""
    if revision is None:
        return Path(source) if Path(source).is_dir() else None
    found = optional("huggingface_hub").try_to_load_from_cache(
        source, "tokenizer.json", revision=revision
    )
    return Path(found).parent if isinstance(found, str) else None


def config_of(folder: Path, source: str) -> EmbedderConfig:
    graph = next((folder / name for name in _GRAPHS if (folder / name).is_file()), None)
    tokenizer = folder / "tokenizer.json"
    if graph is None:
        raise ValueError(
            f"The embedder {source!r} has no {' or '.join(_GRAPHS)}, and weights in other forms "
            "cannot be run. Convert it with `optimum-cli export onnx --model NAME FOLDER`, and "
            "name that folder."
        )
    if not tokenizer.is_file():
        raise ValueError(f"The embedder {source!r} has no tokenizer.json.")
    declared = _pooling_settings(folder)
    modes = declared.get("pooling_mode") or [m for k, m in _POOLINGS.items() if declared.get(k)]
    pooling = (modes,) if isinstance(modes, str) else tuple(modes) or ("mean",)
    if unknown := set(pooling) - set(_POOLINGS.values()):
        raise ValueError(f"The embedder {source!r} asks for the unknown pooling {min(unknown)!r}.")
    layers = {step["type"].split(".")[-1] for step in _settings(folder / "modules.json")}
    more_layers = bool(layers - {"Transformer", "Pooling", "Normalize"})
    usage = _settings(folder / "config_sentence_transformers.json")
    prompt = (usage.get("prompts") or {}).get(usage.get("default_prompt_name")) or ""
    longest = _settings(folder / "sentence_bert_config.json").get("max_seq_length")
    longest = longest or _settings(folder / "tokenizer_config.json").get("model_max_length")
    rules = pooling, more_layers, prompt, int(min(longest or _MOST_TOKENS, _MOST_TOKENS))
    files = [*sorted(graph.parent.glob(f"{graph.name}*")), tokenizer]
    digests = [_digest(path, path.stat().st_mtime_ns) for path in files]
    fingerprint = hashlib.sha256(json.dumps([digests, rules]).encode()).hexdigest()
    return EmbedderConfig(graph, tokenizer, *rules, fingerprint)


def adjustments(folder: Path, source: str, config: EmbedderConfig) -> dict[str, Any]:
    """What else sentence-transformers, or the model's authors, would do with a text."""
    own = _settings(folder / "sentence_bert_config.json")
    names = [Path(source).name, str(_settings(folder / "config.json").get("_name_or_path"))]
    lengths = [n for name, n in _AUTHORS_TOKENS.items() if any(re.search(name, s) for s in names)]
    wanted = {
        "prompt": config.prompt or "query: " * any(map(_E5.search, names)),
        "most_tokens": min([config.most_tokens, *([] if own.get("max_seq_length") else lengths)]),
        "lower_case": bool(own.get("do_lower_case")),
        "pool_prompt": bool(_pooling_settings(folder).get("include_prompt", True)),
        "most_elements": _settings(folder / "config_sentence_transformers.json").get(
            "truncate_dim"
        ),
    }
    return {name: value for name, value in wanted.items() if value != getattr(config, name)}


def _pooling_settings(folder: Path) -> Any:
    return _settings(min(folder.glob("*_Pooling/config.json"), default=folder / "none"))


def _settings(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise ValueError(f"The embedder's file {str(path)!r} is damaged: {error}") from None


@lru_cache(16)
def _digest(path: Path, changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Embedder:
    def __init__(self, config: EmbedderConfig) -> None:
        runtime, tokenizers = optional("onnxruntime"), optional("tokenizers")
        runtime.disable_telemetry_events()  # Windows does not read the environment for this.
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = thread_count(None), 4
        cut = {"max_length": config.most_tokens, "direction": "Right", "stride": 0}
        try:
            rules = json.loads(config.tokenizer.read_bytes())
            rules |= {"padding": None, "truncation": {**cut, "strategy": "LongestFirst"}}
            tokenizer = tokenizers.Tokenizer.from_str(json.dumps(rules))
            # From version 1 on, a tokenizer is compiled before it encodes.
            self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
            with _as_real_files(config.graph) as graph:
                self._session = runtime.InferenceSession(
                    graph, options, providers=["CPUExecutionProvider"]
                )
        except Exception as error:  # Both libraries raise plain exceptions.
            folder = str(config.tokenizer.parent)
            raise ValueError(f"The embedder in {folder!r} cannot be loaded: {error}") from error
        self._config = config
        model = rules["model"]
        vocabulary = model["vocab"] if isinstance(model.get("vocab"), dict) else {}
        self._unknown = model.get("unk_id", vocabulary.get(model.get("unk_token")))
        # With no text, there are the prompt's tokens and those that mark the start and the end.
        self._n_added = len(self._tokenizer.encode(config.prompt).ids)
        ends = len(self._tokenizer.encode("").ids) > 0
        self._n_unpooled = 0 if config.pool_prompt or not config.prompt else self._n_added - ends
        inputs = self._session.get_inputs()
        self._inputs = {given.name: _INTEGERS.get(given.type, np.int64) for given in inputs}
        outputs = {given.name: len(given.shape) for given in self._session.get_outputs()}
        self._output = _WHOLE if _WHOLE in outputs else next(iter(outputs))
        if unknown := set(self._inputs) - set(_INPUTS):
            raise ValueError(f"The embedder is no sentence model: it asks for {min(unknown)!r}.")
        if self._output != _WHOLE and outputs[self._output] != 3:
            raise ValueError(f"The embedder is no sentence model: it gives {self._output!r}.")
        if self._output != _WHOLE and config.more_layers:
            raise ValueError("The embedder has layers after its pooling that its ONNX file lacks.")

    def batches(self, texts: list[str]) -> list[tuple[np.ndarray, np.ndarray]]:
        """Indices and token ids. A batch has one length, so that no text is padded.

        That wastes no work, and a text's vector does not depend on which others come along.
        """
        ids = [np.array(one, np.int32) for one in self._ids(texts)]
        lengths = np.array([len(one) for one in ids])
        found = []
        for length in np.unique(lengths):
            same, size = np.flatnonzero(lengths == length), max(_BATCH_TOKENS // length, 1)
            for indices in np.split(same, range(size, len(same), size)):
                found.append((indices, np.stack([ids[at] for at in indices])))
        # Long and short ones mixed, so that the progress bar moves evenly.
        return sorted(found, key=lambda batch: batch[0][0])

    def run(self, ids: np.ndarray) -> np.ndarray:
        """Vectors of length 1, in the precision in which they are kept."""
        inputs: dict[str, np.ndarray] = {
            name: _INPUTS[name](ids).astype(kind) for name, kind in self._inputs.items()
        }
        (found,) = self._session.run([self._output], inputs)
        if self._output != _WHOLE:
            own = found[:, min(self._n_unpooled, found.shape[1] - 1) :]
            found = np.hstack(
                [_POOL[m](found if m == "cls" else own) for m in self._config.pooling]
            )
        return normalize(found[:, : self._config.most_elements]).astype(np.float16)

    def unknown_share(self, texts: list[str]) -> float:
        """Of the texts' own tokens, the share that the model does not know."""
        ids = list(self._ids(texts))
        unknown = sum(own.count(self._unknown) for own in ids)
        return unknown / max(sum(len(own) - self._n_added for own in ids), 1)

    def _ids(self, texts: list[str]) -> Iterator[list[Any]]:
        for text in texts:
            text = self._config.prompt + text
            yield self._tokenizer.encode(text.lower() if self._config.lower_case else text).ids or [
                0
            ]


@contextmanager
def _as_real_files(graph: Path) -> Iterator[Path]:
    """The hub's cache holds symbolic links, and ONNX Runtime follows none to external weights."""
    files = sorted(graph.parent.glob(f"{graph.name}*"))
    if len(files) == 1 or not any(file.is_symlink() for file in files):
        yield graph
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for file in files:
            shutil.copyfile(file, Path(folder, file.name))
        yield Path(folder, graph.name)


embedder_for = lru_cache(1)(Embedder)
