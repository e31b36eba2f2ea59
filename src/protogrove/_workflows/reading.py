"""What was read and what was left out: for the terminal, the report and JSON."""

import shlex
from collections.abc import Iterator
from typing import Any

from .._columns.choosing import prose_columns
from .._columns.scale import bent
from .._core.wording import counted, places, shortened
from .._tables.names import listed
from .._tables.table import Tally
from .features import Features
from .flaws import OddCells

_MOST_COLUMNS = 5  # that get a line each for their odd cells


def facts(features: Features) -> dict[str, Any]:
    table, flaws = features.table, features.flaws
    found = {
        "rows": features.survey.n_rows,
        "features": features.names,
        "ignored": features.encoding.ignored,
        "missing": flaws.missing.total(),
        "missing_by_column": dict(+flaws.missing),
        "odd_cells": [
            {"column": name, "count": odd.count, "read_as": how, "examples": odd.examples}
            for how, kind in [
                ("number", flaws.bounds),
                ("missing", flaws.words),
                ("other", flaws.new),
            ]
            for name, odd in kind.items()
        ],
        "rows_without_features": flaws.empty_rows.count,
        "rows_left_out": {reason: tally.count for reason, tally in table.left_out.items()},
        "short_rows": table.short_rows.count,
        "columns": features.encoding.columns,
        "transforms": _transforms(features),
        "use_all_adds": features.further,
        "prose": _prose(features),
        "wild_cells": [
            {"column": name, "count": odd.count, "examples": odd.examples}
            for name, odd in flaws.wild.items()
        ],
    }
    if target := features.target:
        found |= {"target": target.name, "labelled": int(target.counts.sum())}
        found |= {"merged_labels": target.merged, "not_labels": dict(target.not_labels)}
    return found


def notes(features: Features) -> list[tuple[str, str]]:
    """Remarks, each under a heading."""
    return [
        *_on_columns(features),
        *_on_cells(features),
        *_on_rows(features),
        *_on_labels(features),
    ]


def sentences(features: Features) -> list[str]:
    """The same for the report."""
    read = f"Read {counted(features.survey.n_rows, 'row')} from {features.table.form}."
    return [read, *(f"{heading}: {text}." for heading, text in notes(features))]


def _on_columns(features: Features) -> Iterator[tuple[str, str]]:
    yield "Features", listed((codec.summary() for codec in features.encoding.codecs), 20)
    for how, columns in _by_value(_transforms(features)).items():
        yield "Long tails", f"{listed(columns)}: {how}"
    for reason, columns in _by_value(features.encoding.ignored).items():
        yield "Left out", f"{listed(columns)}: {reason}"
    if features.further:
        yield "More", f"--use all would add {listed(features.further)}"
    yield from _on_text(features)


def _on_text(features: Features) -> Iterator[tuple[str, str]]:
    texts = features.encoding.texts
    if 0 < len(texts) < len(features.encoding.codecs):
        weight = texts[0].weight
        times = "as much as" if weight == 1 else f"{weight:g} times as much as"
        who = texts[0].name if len(texts) == 1 else "each text"
        yield (
            "Weight",
            f"{who} counts {times} the other columns together; --text-weight changes that",
        )
    for name in _prose(features)[:_MOST_COLUMNS]:
        yield "Prose", f"{name} looks like free text; --text {shlex.quote(name)} would use it"


def _prose(features: Features) -> list[str]:
    return prose_columns(features.survey.fair_rows, features.encoding.ignored)


def _transforms(features: Features) -> dict[str, str]:
    """The columns that `--scale auto` bent, and how."""
    aspects, owners = features.encoding.layout.aspects, features.encoding.layout.owners
    return {
        aspects[owners[feature]].name: "tails drawn in" if origin else "logarithm"
        for feature, origin, _ in bent(features.encoding.scale.bends)
    }


def _by_value(words: dict[str, str]) -> dict[str, list[str]]:
    return {word: [n for n in words if words[n] == word] for word in dict.fromkeys(words.values())}


def _on_cells(features: Features) -> Iterator[tuple[str, str]]:
    flaws, place = features.flaws, features.table.place
    if missing := +flaws.missing:
        where = listed((f"{count:,} in {name}" for name, count in missing.most_common()), 5)
        cells = counted(missing.total(), "cell")
        if missing.total() == flaws.empty_rows.count * len(features.encoding.codecs):
            yield "Missing", f"{cells}, all in rows that get no result"
        else:
            yield "Missing", f"{cells}, {features.encoding.gap_rule} ({where})"
    texts = {codec.name for codec in features.encoding.texts}
    wordless = {name: odd for name, odd in flaws.new.items() if name in texts}
    unknown = {name: odd for name, odd in flaws.new.items() if name not in texts}
    usual = {codec.name: codec.noun for codec in features.encoding.codecs}
    for kind, noun, outcome in [
        (flaws.bounds, "bound", "read as the number"),
        (flaws.words, "non-{}", "taken as missing"),
        (unknown, "unknown value", "taken as none of the usual ones"),
        (wordless, "text", "with no known word, so the result says little"),
        (flaws.wild, "wild value", "far beyond the rest; --na makes a code missing"),
    ]:
        for name, odd in list(kind.items())[:_MOST_COLUMNS]:
            what = f"{counted(odd.count, noun.format(usual[name]))} in {name}"
            yield "Odd cells", f"{what}, {outcome}: {_examples(odd, place)}"
        if others := list(kind)[_MOST_COLUMNS:]:
            yield "Odd cells", f"likewise in {listed(others)}"


def _examples(odd: OddCells, place: str) -> str:
    return ", ".join(f"{shortened(cell)!r} ({place} {at})" for cell, at in odd.examples.items())


def _on_rows(features: Features) -> Iterator[tuple[str, str]]:
    table = features.table

    def where(tally: Tally) -> str:
        return places(table.place, tally.first, tally.count)

    for reason, tally in table.left_out.items():
        yield "Skipped", f"{counted(tally.count, table.place)}: {reason} ({where(tally)})"
    if (short := table.short_rows).count:
        yield "Short rows", f"{short.count:,}, whose last cells count as empty ({where(short)})"
    if (empty := features.flaws.empty_rows).count:
        yield "No result", f"{counted(empty.count, 'row')} with no feature at all ({where(empty)})"


def _on_labels(features: Features) -> Iterator[tuple[str, str]]:
    if (target := features.target) and (labelled := int(target.counts.sum())):
        classes = listed(f"{name}: {n:,}" for name, n in zip(target.classes, target.counts))
        kinds = counted(len(target.classes), "class", "classes")
        yield "Labels", f"{labelled:,} in {kinds} ({classes})"
        for name, spellings in list(target.merged.items())[:_MOST_COLUMNS]:
            yield "Merged", f"{listed(map(repr, spellings))} are one class, {name!r}"
        for spelling, count in target.not_labels.most_common(_MOST_COLUMNS):
            cells = counted(count, "cell")
            yield "No label", f"{cells} with {spelling!r}; rename it if it is a class"
