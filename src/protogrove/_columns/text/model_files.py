"""Where a sentence model's files are, and what they say of how to run it."""

import hashlib
import json
import re
from functools import lru_cache, partialmethod
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

_GRAPHS = ("onnx/model.onnx", "model.onnx")
_FILES = [
    *(f"{graph}{data}" for graph in _GRAPHS for data in ("", "_data")),
    *("tokenizer.json", "tokenizer_config.json", "modules.json", "*_Pooling/config.json"),
    *("sentence_bert_config.json", "config_sentence_transformers.json"),
]
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(@[\w./-]+)?")
_MOST_TOKENS = 512
_POOLINGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


class Origin(NamedTuple):
    source: str  # a name on the hub, or the full path of a folder
    revision: str | None  # the hub's commit
    folder: Path


class Recipe(NamedTuple):
    graph: Path
    tokenizer: Path
    pooling: tuple[str, ...]  # whose results stand side by side
    more_layers: bool  # whether any follow the pooling
    prompt: str
    most_tokens: int
    fingerprint: str  # of all this, wherever the files lie


def optional(module: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"A sentence model needs {error.name}: pip install 'protogrove[text]'"
        ) from None


def fetch(named: str) -> Origin:
    """The model that the user named: a folder, or NAME or NAME@REVISION on the hub."""
    if (folder := Path(named).expanduser()).is_dir():
        return Origin(str(folder.resolve()), None, folder.resolve())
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
    return Origin(name, folder.name, folder)


def at_hand(source: str, revision: str | None) -> Path | None:
    """The folder of a model that a model file names, with no download."""
    if revision is None:
        return Path(source) if Path(source).is_dir() else None
    found = optional("huggingface_hub").try_to_load_from_cache(
        source, "tokenizer.json", revision=revision
    )
    return Path(found).parent if isinstance(found, str) else None


def recipe_of(folder: Path, source: str) -> Recipe:
    graph = next((folder / name for name in _GRAPHS if (folder / name).is_file()), None)
    tokenizer = folder / "tokenizer.json"
    if graph is None or not tokenizer.is_file():
        lacking = tokenizer.name if graph else " or ".join(_GRAPHS)
        raise ValueError(
            f"The embedder {source!r} has no {lacking}. It must be a sentence model in ONNX form, "
            "such as Xenova/all-MiniLM-L6-v2."
        )
    declared = _settings(min(folder.glob("*_Pooling/config.json"), default=folder / "none"))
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
    return Recipe(graph, tokenizer, *rules, fingerprint)


def _settings(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise ValueError(f"The embedder's file {str(path)!r} is damaged: {error}") from None


@lru_cache(16)
def _digest(path: Path, changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
