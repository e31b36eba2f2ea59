"""The commands that a summary offers next, to be pasted into sh, cmd or PowerShell."""

import re
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath
from typing import Any

from .._core.errors import Option
from .._results.folder import Saved
from .._results.formats import TO_LABEL
from .._workflows.cluster import ClusterResult
from .._workflows.dataset import Dataset
from .._workflows.features import encoder_for
from .._workflows.label import LabelResult
from .._workflows.options import FILE_OPTIONS, Options
from .._workflows.suggest import SuggestResult
from .options import Settings, flag_words

Words = list[str | Path]

_AUDIT_ROWS = 100  # They give an interval of about 20 points at the most.
_BARE = re.compile(r"--?[a-z][a-z-]*|[\w./][\w./:-]*")


def after_cluster(
    result: ClusterResult, saved: Saved, file: Path, asked: dict[str, Any]
) -> list[str]:
    """Where no groups were found, the command for the best division."""
    count = next((level for level in result.outline.levels if level > 1), None)
    if len(result.outline.clusters) > 1 or asked.get("n_clusters") or not count:
        return []
    more = {
        "random_state": result.dataset.options.random_state or None,
        "min_cluster_size": asked.get("min_cluster_size"),
        "n_clusters": count,
    }
    words = [*_same_features(result.dataset), *_same_reading(result.dataset), *_flags(more)]
    return [
        f"for the best segmentation, into {count} parts with no gaps between them, run",
        *command_lines("cluster", file, *words, "--out", next_round(saved.files[0].parent)),
    ]


def after_suggest(result: SuggestResult, saved: Saved, settings: Settings) -> list[str]:
    sheet, target = saved.files[0], result.columns.label
    again = _going_on_with(sheet, result.dataset, target, settings)
    labelled = Path(f"{sheet.stem}-label")
    elsewhere: Words = ["--out", next_round(labelled)] if labelled.exists() else []
    label = command_lines("label", *again, *elsewhere)
    suggest = command_lines("suggest", *again, "--out", next_round(sheet.parent))
    fill = f"fill in the column {target!r} of those rows in {sheet.name}, save the file, and run"
    if result.search and result.search.stop:
        return ["for the report,", *label]
    if result.search:
        return [fill, *suggest, "or, for the report,", *label]
    return [fill, *label, "or, for another round,", *suggest]


def after_label(result: LabelResult, saved: Saved, file: Path, settings: Settings) -> list[str]:
    found, dataset, target = result.diagnostics, result.dataset, result.target.name
    if found.n_accepted == found.n_blank or (found.search and found.search.stop):
        return []
    # Only the result says which rows were accepted, but its predictions will go out of date.
    if found.n_accepted or not (file.is_file() or file.is_dir()):
        table = _going_on_with(saved.files[0], dataset, target, settings)
    else:
        table = [file, "--target", target, *_same_features(dataset), *_same_reading(dataset)]
        table += _flags({"format": settings.format})
    out = next_round(file.parent if file.stem == TO_LABEL else saved.files[0].parent)
    words: Words = ["suggest", *table, "--out", out]
    steps = ["for another round,", *command_lines(*words)]
    if found.search and not found.acceptance:
        return steps
    needed = found.acceptance.needed if found.acceptance else 0
    if audit := min(max(needed, 0 if found.evaluation.audited else _AUDIT_ROWS), found.n_blank):
        audit_only = command_lines(*words, "-n", "0", "--audit", str(audit))
        steps += ["or, for rows drawn at random that measure the accuracy,", *audit_only]
    return steps


def _going_on_with(written: Path, dataset: Dataset, target: str, settings: Settings) -> Words:
    """A table that protogrove wrote, with the options that give its features again."""
    # Other formats have numbers as numbers.
    decimal = dataset.options.decimal if written.suffix == ".csv" else None
    more = _flags({"decimal": decimal, "format": settings.format})
    return [written, "--target", target, *_same_features(dataset), *more]


def _same_features(dataset: Dataset) -> list[str]:
    options, target = dataset.options, dataset.target
    encoder, _ = encoder_for(dataset.table, options, target, dataset.sample.rows)
    others = [*dataset.shown, *((*target.columns, target.draft) if target else ())]
    return _flags(
        {
            "columns": encoder.columns,
            "ignore": [name for name in encoder.ignore or () if name not in others],
            "show": dataset.shown,
            "use": options.use if options.use == "numeric" else None,
            "categorical": encoder.categorical,
            "text": encoder.text,
            "embedder": options.embedder,
            "text_weight": None if options.text_weight == 1 else options.text_weight,
            "scale": options.scale,
            "na_values": options.na_values,
            "dayfirst": options.dayfirst,
            "labels": options.labels,
            "find": options.find,
            "recall": None if options.recall == Options.recall else options.recall,
            "draft": options.draft,
        }
    )


def _same_reading(dataset: Dataset) -> list[str]:
    return _flags({name: getattr(dataset.options, name) for name in FILE_OPTIONS})


def _flags(given: dict[str, Any]) -> list[str]:
    lists = {name: v if isinstance(v, list | tuple) else [v] for name, v in given.items()}
    options = (Option(name, one) for name, own in lists.items() for one in own if one is not None)
    return [word for option in options for word in flag_words(option)]


def next_round(out: Path) -> Path:
    """`trees-suggest` is followed by `trees-suggest-2`, and `round-2` by `round-3`."""
    stem = str(out) if out.name not in ("", "..") else str(out / "round")
    numbered = re.fullmatch(r"(.*-)(\d+)", stem)
    folder = Path(f"{numbered[1]}{int(numbered[2]) + 1}" if numbered else f"{stem}-2")
    return next_round(folder) if folder.exists() else folder


def command_lines(*words: str | PurePath, windows: bool = sys.platform == "win32") -> list[str]:
    """One line that all three shells read alike or, where there is none, this system's."""
    plain = ["protogrove", *(w.as_posix() if isinstance(w, PurePath) else w for w in words)]
    if not any(re.search(r'["`!\\]|\$(?! |$)', word) for word in plain):
        return [_joined(plain, lambda word: f'"{word}"')]
    if not windows:
        return [shlex.join(plain)]
    return [
        _joined(plain, lambda word: '"' + re.sub(r'(\\*)("|$)', r"\1\1\2\2", word) + '"'),
        "or, in PowerShell,",
        _joined(plain, lambda word: "'" + word.replace("'", "''") + "'"),
    ]


def _joined(words: Sequence[str], quoted: Callable[[str], str]) -> str:
    return " ".join(word if _BARE.fullmatch(word) else quoted(word) for word in words)
