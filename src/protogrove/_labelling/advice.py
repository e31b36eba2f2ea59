"""What an evaluation means, in the same words for the summary, the report and the app."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.wording import counted, line_numbers, share
from .acceptance import Acceptance
from .evaluation import Evaluation

_MOST_NAMED = 5
_RARER = 3  # times, than the label that was meant


class UnlabelledCluster(NamedTuple):
    """A cluster with no label."""

    rows: int
    traits: list[str]
    examples: list[int]  # by their place in the file


@dataclass(frozen=True, eq=False)
class Diagnostics:
    evaluation: Evaluation
    classes: np.ndarray
    index: pd.Index  # the place in the file of each of the evaluation's rows
    place: str  # "line" or "row"
    n_blank: int
    skipped: int  # audit rows that were given no label
    clusters: list[UnlabelledCluster]
    acceptance: Acceptance | None = None
    n_accepted: int = 0

    @property
    def advice(self) -> str:
        return self.evaluation.advice(self.classes.tolist(), len(self.clusters))

    def guesses(self) -> pd.DataFrame:
        """What the model made of each labelled row while its label was hidden."""
        found, names = self.evaluation, self.classes
        columns = {"given": names[found.given], "predicted": names[found.predicted]}
        return pd.DataFrame({**columns, "confidence": found.confidence}, self.index)

    def suspects(self) -> pd.DataFrame:
        return self.guesses().iloc[self.evaluation.suspects()]

    def headline(self) -> tuple[str, str]:
        """The figure, and the rest of its sentence."""
        if not (accuracy := self.evaluation.accuracy):
            return "Accuracy unknown", ""
        figure, low, high = accuracy.percents()
        if not self.evaluation.audited:
            how = f", cross-validated on {counted(accuracy.tried, 'label')}"
            return f"Accuracy {figure}", f"{how} (95% interval {low} to {high})"
        rows = f" on the {counted(self.n_blank, 'unlabelled row')}" if self.n_blank else ""
        return f"Accuracy {figure}", f"{rows} (95% interval {low} to {high})"

    def on_accuracy(self) -> Iterator[str]:
        accuracy, audited = self.evaluation.accuracy, self.evaluation.audited
        if accuracy and audited:
            score = f"{accuracy.right:,} of {counted(accuracy.tried, 'audit row')}"
            yield f"The model got {score} right, each while its label was hidden."
        elif accuracy and self.n_blank:
            yield (
                "That is how often the model finds a hidden label again. It is not the accuracy "
                f"on the {counted(self.n_blank, 'unlabelled row')}, which can lie far outside that "
                "interval unless the labelled rows were drawn at random. An audit measures it."
            )
        if accuracy and (audited or not self.n_blank):
            largest = share(self.evaluation.largest_share, 1)
            yield f"Always naming the largest class would get {largest}."
        if self.skipped:
            have = "has" if self.skipped == 1 else "have"
            risk = ""
            if accuracy and audited:
                least = share(accuracy.right, accuracy.tried + self.skipped)
                risk = f" If hard rows were skipped, the accuracy may be as low as {least}."
            yield f"{counted(self.skipped, 'audit row')} {have} no label (skipped).{risk}"

    def on_acceptance(self) -> tuple[str, str]:
        """A heading and a sentence."""
        rule = self.acceptance
        assert rule
        level = f"{100 * rule.level:g}%"
        if rule.threshold is not None:
            rows = (
                f"{counted(self.n_accepted, 'prediction')} ({share(self.n_accepted, self.n_blank)})"
            )
            which = f"those with a confidence of {rule.threshold:g} or more"
            rest = self.n_blank - self.n_accepted
            return f"{rows} accepted at {level} accuracy", (
                f"They are {which}. The other {rest:,} go to the next round."
                if rest
                else "The audit supports that accuracy for all of them together."
            )
        more = counted(rule.needed, "more audit row" if self.evaluation.audited else "audit row")
        if not self.n_blank:
            why = "Every row has a label."
        elif rule.in_reach:
            why = f"The labels cannot support that promise yet. It needs about {more}."
        else:
            why = (
                "Even the surest predictions fall short of it so far. It needs a better model, "
                f"from more suggested rows, and probably {more}."
            )
        return f"No prediction accepted at {level} accuracy", why

    def on_last_round(self) -> Iterator[str]:
        if changed := self.evaluation.changed:
            count, part = round(changed.share * self.n_blank), share(changed.share, 1)
            yield (
                f"The last round's {counted(changed.labels, 'suggested label')} changed "
                f"{counted(count, 'prediction')} ({part})."
            )

    def warnings(self) -> Iterator[str]:
        for cluster in self.clusters[:_MOST_NAMED]:
            traits = f": {', '.join(cluster.traits)}" if cluster.traits else ""
            where = line_numbers(self.place, cluster.examples, cluster.rows)
            yield f"A cluster of {counted(cluster.rows, 'row')} has no label ({where}){traits}."
        if others := self.clusters[_MOST_NAMED:]:
            yield f"The same goes for {counted(len(others), 'smaller cluster')}."
        yield from typo_warnings(self.classes, self.evaluation.counts)

    def facts(self) -> dict[str, Any]:
        found, accuracy = self.evaluation, self.evaluation.accuracy
        names, suspects = list(map(str, self.classes)), self.suspects().round(4)
        facts = {
            "accuracy": accuracy.share if accuracy else None,
            "accuracy_interval": (accuracy.low, accuracy.high) if accuracy else None,
            "too_few_labels": found.too_few_labels,
            "suspect_labels": suspects.reset_index(names=self.place).to_dict("records"),
            "accuracy_from": accuracy and ("audit" if found.audited else "cross-validation"),
            "audit": {"labelled": int(found.scored.sum()) * found.audited, "skipped": self.skipped},
            "largest_class_share": found.largest_share if accuracy else None,
            "recall": {
                name: right / n if n else None for name, right, n in zip(names, *found.recall)
            },
            "learning_curve": [{"labels": n, "accuracy": value} for n, value in found.curve],
            "last_round": found.changed
            and {"labels": found.changed.labels, "changed": found.changed.share},
            "unlabelled_clusters": [cluster._asdict() for cluster in self.clusters],
            "typing_slips": {names[a]: names[b] for a, b in typos(names, found.counts).items()},
            "advice": self.advice,
        }
        if rule := self.acceptance:
            facts["accept"] = {
                "accuracy": rule.level,
                "accepted": self.n_accepted,
                "share": self.n_accepted / (self.n_blank or 1),
                "least_confidence": rule.threshold,
                "audit_rows_needed": rule.needed,
            }
        return facts


def typo_warnings(classes: np.ndarray, counts: np.ndarray) -> Iterator[str]:
    for slip, meant in list(typos(classes.tolist(), counts).items())[:_MOST_NAMED]:
        rare, common = (
            f"{str(classes[at])!r} ({counted(counts[at], 'row')})" for at in (slip, meant)
        )
        yield f"The label {rare} looks like a typing slip of {common}."


def typos(classes: Sequence[Any], counts: np.ndarray) -> dict[int, int]:
    """The place of each such class, with that of the one that was probably meant."""
    names = [str(name).casefold() for name in classes]
    meant: dict[str, int] = {}  # the commonest class that gives each variant
    found = {}
    for place in np.argsort(-counts, kind="stable").tolist():
        variants = _variants(names[place])
        near = sorted({meant[v] for v in variants if v in meant}, key=lambda at: (-counts[at], at))
        for other in near:
            rare = counts[other] >= min(_RARER * counts[place], counts[place] ** 2 + 1)
            if rare and _is_slip(names[place], names[other]):
                found[place] = other
                break
        for variant in variants:
            meant.setdefault(variant, place)
    return found


def _variants(name: str) -> set[str]:
    """Two names share one if a letter is missing, added, wrong or out of place."""
    return {name, *(name[:at] + name[at + 1 :] for at in range(min(len(name), 100)))}


def _is_slip(name: str, other: str) -> bool:
    """Not where they differ in a number or a very short word, as `type A` and `type B` do."""
    if re.findall(r"\d+|[-+]+$", name) != re.findall(r"\d+|[-+]+$", other):
        return False
    words, known = (set(re.findall(r"[^\W\d_]+", text)) for text in (name, other))
    return max(map(len, words ^ known or known), default=0) > 2
