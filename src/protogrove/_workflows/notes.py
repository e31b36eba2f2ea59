"""What was read and what was left out: for the terminal, the report and JSON."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from .._columns.encoding import Encoding, ParsedTable
from .._columns.scaling import arcsinh_features
from .._columns.selection import prose_columns
from .._core.errors import Message, Option
from .._core.wording import counted, line_numbers, shortened
from .._tables.names import listed
from .._tables.table import Tally

if TYPE_CHECKING:
    from .dataset import Dataset

_EXAMPLES = 3
_MOST_COLUMNS = 5  # that get a line each for their odd cells


class Note(NamedTuple):
    heading: str
    text: str
    hint: str = ""  # on an option. The report, whose readers ran nothing, goes without.

    def with_hint(self) -> str:
        return Message(self.text, "; ", self.hint) if self.hint else self.text


class CellProblems:
    """What was wrong with the cells of the features, over one pass through a table."""

    def __init__(self) -> None:
        self.missing: Counter[str] = Counter()
        self.bounds: dict[str, OddCells] = {}
        self.words: dict[str, OddCells] = {}
        self.new: dict[str, OddCells] = {}  # categories that the model does not know
        self.wild: dict[str, OddCells] = {}
        self.empty_rows = Tally()

    def add(self, encoding: Encoding, parsed: ParsedTable, chunk: pd.DataFrame) -> None:
        gaps = np.isnan(parsed.values)
        self.empty_rows.add(chunk.index[gaps.all(axis=1)])
        wild = encoding.outliers(parsed.values)
        for codec, span in encoding.layout.value_spans:
            name = codec.name
            self.missing[name] += codec.count_gaps(gaps[:, span])
            if (odd := parsed.invalid.get(name)) is not None:
                own = encoding.column_of(codec, chunk).loc[odd.index]  # as the user spelled them
                _note(self.bounds, name, own[is_bound := codec.is_bound(odd)])
                _note(self.words, name, own[~is_bound])
            if name in parsed.new:
                _note(self.new, name, parsed.new[name])
            if (far := wild[:, span.start]).any():
                _note(self.wild, name, encoding.column_of(codec, chunk)[far])


def _note(kind: dict[str, "OddCells"], name: str, found: pd.Series) -> None:
    if len(found):
        kind.setdefault(name, OddCells()).add(found)


class OddCells:
    def __init__(self) -> None:
        self.count = 0
        self.examples: dict[str, int] = {}  # each with the place where it first stands

    def add(self, found: pd.Series) -> None:
        self.count += len(found)
        for place, cell in found.drop_duplicates().head(_EXAMPLES).items():
            if len(self.examples) < _EXAMPLES:
                self.examples.setdefault(str(cell), int(place))


def facts(dataset: "Dataset") -> dict[str, Any]:
    table, problems = dataset.table, dataset.problems
    found = {
        "rows": dataset.n_rows,
        "features": dataset.feature_names,
        "ignored": dataset.encoding.ignored,
        "missing": problems.missing.total(),
        "missing_by_column": dict(+problems.missing),
        "odd_cells": [
            {"column": name, "count": odd.count, "read_as": how, "examples": odd.examples}
            for how, kind in [
                ("number", problems.bounds),
                ("missing", problems.words),
                ("other", problems.new),
            ]
            for name, odd in kind.items()
        ],
        "rows_without_features": problems.empty_rows.count,
        "rows_left_out": {reason: tally.count for reason, tally in table.left_out.items()},
        "short_rows": table.short_rows.count,
        "columns": dataset.encoding.columns,
        "transforms": _transforms(dataset),
        "fill_values": dataset.encoding.fill_values,
        "use_all_adds": dataset.further,
        "prose": _prose(dataset),
        "wild_cells": [
            {"column": name, "count": odd.count, "examples": odd.examples}
            for name, odd in problems.wild.items()
        ],
    }
    if target := dataset.target:
        found |= {"target": target.name, "labelled": target.n_labelled}
        found |= {"merged_labels": target.merged, "not_labels": dict(target.not_labels)}
    return found


def notes(dataset: "Dataset") -> list[Note]:
    """Remarks, each under a heading."""
    return [
        *(Note("Encoding", *note) for note in dataset.table.encoding_notes),
        *_on_columns(dataset),
        *_on_cells(dataset),
        *_on_rows(dataset),
        *_on_labels(dataset),
    ]


def sentences(dataset: "Dataset") -> list[str]:
    """The same for the report."""
    read = f"Read {counted(dataset.n_rows, 'row')} from {dataset.table.form}."
    return [read, *(f"{heading}: {text}." for heading, text, _ in notes(dataset))]


def _on_columns(dataset: "Dataset") -> Iterator[Note]:
    yield Note("Features", listed((codec.summary() for codec in dataset.encoding.codecs), 20))
    for how, columns in _by_value(_transforms(dataset)).items():
        yield Note("Long tails", f"{listed(columns)}: {how}")
    for reason, columns in _by_value(dataset.encoding.ignored).items():
        yield Note("Left out", Message(f"{listed(columns)}: ", reason))
    if dataset.further:
        yield Note(
            "More",
            f"{listed(dataset.further)} could be used",
            Message(Option("use", "all"), " adds them"),
        )
    yield from _on_text(dataset)


def _on_text(dataset: "Dataset") -> Iterator[Note]:
    texts = dataset.encoding.texts
    for text in texts[:_MOST_COLUMNS] if len(texts) < len(dataset.encoding.codecs) else []:
        times = "as much as" if text.weight == 1 else f"{text.weight:g} times as much as"
        others = "the other columns together" if text.named else "one column"
        option = Option("text_weight") if text.named else Option("text", text.name)
        hint = Message(option, " changes that" if text.named else " gives it more weight")
        yield Note("Weight", f"{text.name} counts {times} {others}", hint)
    for name in _prose(dataset)[:_MOST_COLUMNS]:
        yield Note(
            "Prose", f"{name} looks like free text", Message(Option("text", name), " would use it")
        )


def _prose(dataset: "Dataset") -> list[str]:
    return prose_columns(dataset.sample.fair_rows, dataset.encoding.ignored)


def _transforms(dataset: "Dataset") -> dict[str, str]:
    """The columns whose long tails were transformed, and how."""
    variables, owners = dataset.encoding.layout.variables, dataset.encoding.layout.feature_variables
    return {
        variables[owners[feature]].name: "tails drawn in" if origin else "logarithm"
        for feature, origin, _ in arcsinh_features(dataset.encoding.scale.arcsinh)
    }


def _by_value(words: dict[str, str]) -> dict[str, list[str]]:
    return {word: [n for n in words if words[n] == word] for word in dict.fromkeys(words.values())}


def _on_cells(dataset: "Dataset") -> Iterator[Note]:
    problems, place = dataset.problems, dataset.table.place
    codes = {
        name: listed(f"{v:g}" for v in own) for name, own in dataset.encoding.fill_values.items()
    }
    for code, columns in _by_value(codes).items():
        yield Note(
            "Fill value",
            f"{code} recurs far from all other values, so it is a gap in {listed(columns)}",
        )
    if indicated := dataset.encoding.indicated:
        yield Note(
            "Empty cells",
            f"in {listed(indicated)} they go with the labels or with other columns, "
            "so being empty is a feature",
        )
    if missing := +problems.missing:
        where = listed((f"{count:,} in {name}" for name, count in missing.most_common()), 5)
        cells = counted(missing.total(), "cell")
        rule = (
            "marked as empty" if set(missing) <= set(indicated or ()) else dataset.encoding.gap_rule
        )
        if missing.total() == problems.empty_rows.count * len(dataset.encoding.codecs):
            yield Note("Missing", f"{cells}, all in rows that get no result")
        else:
            yield Note("Missing", f"{cells}, {rule} ({where})")
    texts = {codec.name for codec in dataset.encoding.texts}
    wordless = {name: odd for name, odd in problems.new.items() if name in texts}
    unknown = {name: odd for name, odd in problems.new.items() if name not in texts}
    usual = {codec.name: codec.noun for codec in dataset.encoding.codecs}
    for kind, noun, outcome in [
        (problems.bounds, "bound", "read as the number"),
        (problems.words, "non-{}", "taken as missing"),
        (unknown, "unknown value", "taken as none of the usual ones"),
        (wordless, "text", "with no known word, so the result says little"),
        (problems.wild, "wild value", "far beyond the rest"),
    ]:
        for name, odd in list(kind.items())[:_MOST_COLUMNS]:
            what = f"{counted(odd.count, noun.format(usual[name]))} in {name}"
            hint = (
                Message(Option("na_values"), " makes a code missing")
                if kind is problems.wild
                else ""
            )
            yield Note("Odd cells", f"{what}, {outcome}: {_examples(odd, place)}", hint)
        if others := list(kind)[_MOST_COLUMNS:]:
            yield Note("Odd cells", f"likewise in {listed(others)}")


def _examples(odd: OddCells, place: str) -> str:
    return ", ".join(f"{shortened(cell)!r} ({place} {at})" for cell, at in odd.examples.items())


def _on_rows(dataset: "Dataset") -> Iterator[Note]:
    table = dataset.table

    def where(tally: Tally) -> str:
        return line_numbers(table.place, tally.first, tally.count)

    for reason, tally in table.left_out.items():
        yield Note("Skipped", f"{counted(tally.count, table.place)}: {reason} ({where(tally)})")
    if (short := table.short_rows).count:
        yield Note(
            "Short rows", f"{short.count:,}, whose last cells count as empty ({where(short)})"
        )
    if (empty := dataset.problems.empty_rows).count:
        yield Note(
            "No result", f"{counted(empty.count, 'row')} with no feature at all ({where(empty)})"
        )


def _on_labels(dataset: "Dataset") -> Iterator[Note]:
    if (target := dataset.target) and (labelled := target.n_labelled):
        classes = listed(f"{name}: {n:,}" for name, n in zip(target.classes, target.counts))
        kinds = counted(len(target.classes), "class", "classes")
        yield Note("Labels", f"{labelled:,} in {kinds} ({classes})")
        for name, spellings in list(target.merged.items())[:_MOST_COLUMNS]:
            yield Note("Merged", f"{listed(map(repr, spellings))} are one class, {name!r}")
        for spelling, count in target.not_labels.most_common(_MOST_COLUMNS):
            cells = counted(count, "cell")
            yield Note("No label", f"{cells} with {spelling!r}; rename it if it is a class")
