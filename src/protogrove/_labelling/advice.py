"""What an evaluation means, in the same words for the summary, the report and the app."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.errors import Message, Option
from .._core.wording import counted, line_numbers, percent, share
from .._tables.names import listed
from .._tables.target import label_cells
from .acceptance import Acceptance
from .drafts import DraftQuality
from .evaluation import Decisions, Evaluation
from .finding import Search
from .intervals import Estimate, Proportion
from .typos import typo_warnings, typos

_MOST_NAMED = 5
_ENOUGH, _ENOUGH_A_CLASS = 30, 5  # labels, or scored rows
_GOOD_RECALL = 0.8
_SETTLED = 0.02  # of accuracy, or of the predictions: a round that moves less changed little
_RARE, _DOMINANT = 0.1, 0.67  # shares of all rows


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
    # These come from the pass over all rows.
    n_outside: int = 0  # unlabelled rows that the audit does not stand for
    filled: np.ndarray = field(default_factory=lambda: np.zeros(0))  # by the model, of each class
    shares: Estimate | None = None
    suspects: pd.DataFrame = field(default_factory=pd.DataFrame)  # as `comparison` gives them
    search: Search | None = None
    draft: DraftQuality | None = None

    @property
    def multilabel(self) -> bool:
        return self.evaluation.held_out.multilabel

    @property
    def too_few_labels(self) -> bool:
        if self.draft:
            return False
        counts = self.evaluation.counts
        return bool(self._has_one_class or counts.sum() < _ENOUGH or counts.min() < _ENOUGH_A_CLASS)

    @property
    def advice(self) -> str:
        """Whether to stop. Where a class is rare, it also offers a search."""
        if job := self.search or self.draft:
            return job.advice
        if self.rare_class is None:
            return self._by_weakest_class
        find = Option("find", str(self.rare_class))
        offer = f" The class {find.value!r} is rare: to find nearly all of its rows, use "
        return Message(self._by_weakest_class, offer, find, ".")

    @property
    def rare_class(self) -> Any:
        """The smallest, if it is rare beside one that most rows have. A typing slip is none."""
        counts = self.evaluation.counts
        if self.multilabel or not self.n_blank or counts.sum() < _ENOUGH or len(counts) < 2:
            return None
        rows = counts + self.filled if len(self.filled) else counts
        is_rare = rows < _RARE * rows.sum()
        is_rare[list(typos(self.classes.tolist(), counts))] = False
        if rows.max() < _DOMINANT * rows.sum() or not is_rare.any():
            return None
        return self.classes[np.where(is_rare, rows, np.inf).argmin()]

    @property
    def _by_weakest_class(self) -> str:
        found, counts = self.evaluation, self.evaluation.counts
        if self._has_one_class:
            return f"All labels are {self._named([0])}, so every row gets it: label other classes."
        if self.clusters:
            return "Go on: a cluster with no label may be a class that you have not met."
        if (total := counts.sum()) < _ENOUGH:
            return f"Too few labels to stop: there are {total}, and it takes about {_ENOUGH}."
        if len(rare := np.flatnonzero(counts < _ENOUGH_A_CLASS)):
            few = f"under {_ENOUGH_A_CLASS} of {self._named(rare)}"
            return f"Too few labels to stop: there are {few}."
        if self.n_outside > _SETTLED * self.n_blank:
            return "Go on: draw more audit rows, so that they stand for the added rows too."
        right, tried = found.recall
        recall = np.where(tried >= _ENOUGH_A_CLASS, right / np.maximum(tried, 1), 1)
        if recall[weakest := recall.argmin()] < _GOOD_RECALL:
            score = f"{right[weakest]:,} of {tried[weakest]:,} rows of {self._named([weakest])}"
            helps = self._why_labels_help() or "better features may help more than more labels"
            return f"Go on: the model finds {score}; {helps}."
        if found.audited and len(unknown := np.flatnonzero(tried < _ENOUGH_A_CLASS)):
            return (
                f"Go on if {self._named(unknown)} matter{'s' * (len(unknown) == 1)}: the audit has "
                "too few such rows to tell how many the model misses."
            )
        if found.accuracy and found.audited and found.accuracy.low >= 0.95:
            return "You can stop: every class is found well, and little accuracy is left to gain."
        if why := self._why_labels_help():
            return f"Go on if you need more: {why}."
        if not found.audited:
            return "Nothing here calls for more labels: measure the accuracy by an audit."
        return "You can stop: every class is found well, and more labels now add little."

    @property
    def _has_one_class(self) -> bool:
        return len(self.classes) == 1 and not self.multilabel

    def _why_labels_help(self) -> str | None:
        curve, changed = self.evaluation.curve, self.evaluation.changed
        if len(curve) > 1 and (gain := curve[-1][1] - curve[-2][1]) > _SETTLED:
            return f"doubling the labels gained {100 * gain:.0f} points"
        if changed and changed.share > 2 * _SETTLED:
            return f"the last round changed {share(changed.share, 1)} of the predictions"
        return None

    def _named(self, classes: Sequence[Any] | np.ndarray) -> str:
        return listed((repr(str(self.classes[at])) for at in classes), _MOST_NAMED)

    def comparison(self, index: pd.Index, given: np.ndarray, said: Decisions) -> pd.DataFrame:
        """For some labelled rows: `given`, `predicted`, and the `confidence` in the latter."""
        both = {"given": given, "predicted": said.chosen}
        columns = {n: label_cells(own, self.classes, self.multilabel) for n, own in both.items()}
        return pd.DataFrame({**columns, "confidence": said.confidence.astype(float)}, index)

    def guesses(self) -> pd.DataFrame:
        """What the model made of each labelled row while its label was hidden."""
        return self.comparison(self.index, self.evaluation.given, self.evaluation.held_out)

    @property
    def names_suspects(self) -> bool:
        """Not where rows were read for looking like finds, or like wrong drafts.

        Many right labels then go against the model.
        """
        return not (self.search or self.draft)

    def held_out_suspects(self) -> pd.DataFrame:
        found = self.evaluation
        rows = found.suspects()[: None if self.names_suspects else 0]
        return self.comparison(self.index[rows], found.given[rows], found.held_out.take(rows))

    def share_table(self) -> pd.DataFrame:
        assert self.shares
        columns = {name: one.round(6) for name, one in self.shares._asdict().items()}
        counts = {"given": self.evaluation.counts, "predicted": self.filled}
        return pd.DataFrame({"class": self.classes, **columns, **counts})

    def class_table(self, most: int) -> pd.DataFrame:
        """As text, for the `most` largest classes."""
        table, found = self.share_table(), self.evaluation
        largest = np.sort(np.argsort(-table["share"].to_numpy(), kind="stable")[:most])
        columns = {
            "label" if self.multilabel else "class": table["class"].map(str),
            "given": table["given"].map("{:,}".format),
            "predicted": table["predicted"].map("{:,}".format),
            "share": table["share"].map(percent),
        }
        if (table["high"] > table["low"]).any():
            pairs = zip(table["low"], table["high"])
            columns["95% interval"] = pd.Series([_range(*pair, percent) for pair in pairs])
        if self.draft:
            columns["of the drafts"] = pd.Series(self.draft.shares).map(percent)
        elif self.multilabel:
            scores = {at: self.label_scores(at) for at in largest}
            for name in ("precision", "recall"):
                columns[name] = pd.Series(
                    {at: self._score(own[name]) for at, own in scores.items()}
                )
        elif found.accuracy:
            texts = [f"{share(k, n)} ({k:,} of {n:,})" if n else "" for k, n in zip(*found.recall)]
            columns["recall in the audit" if found.audited else "recall"] = pd.Series(texts)
        return pd.DataFrame(columns).loc[largest]

    def _score(self, score: Proportion | None) -> str:
        if score is None:
            return ""
        if self.evaluation.audited or not self.n_blank:
            return f"{score.share:.0%} ({_range(score.low, score.high, '{:.0%}'.format)})"
        return f"{score.share:.0%}"

    def on_shares(self) -> str:
        assert self.shares
        if not np.isnan(self.shares.low).all():
            if not self.n_blank:
                return "Every row has a label, so the shares are exact."
            return "The shares are of all rows, corrected for the model's errors on the audit rows."
        return (
            "The shares count predictions, which favor large classes, and have no interval. An "
            "audit corrects them and gives one: label about 100 rows drawn at random."
        )

    def headline(self) -> tuple[str, str]:
        """The figure, and the rest of its sentence."""
        if not (accuracy := self.evaluation.accuracy):
            return "Accuracy unknown", ""
        figure, low, high = accuracy.percents()
        if not self.evaluation.audited:
            how = f", cross-validated on {counted(accuracy.tried, 'label')}"
            return f"Accuracy {figure}", f"{how} (95% interval {low} to {high})"
        inside = counted(self.n_blank - self.n_outside, "unlabelled row")
        which = " that the audit was drawn from" if self.n_outside else ""
        rows = f" on the {inside}{which}" if self.n_blank > self.n_outside else " on the audit rows"
        return f"Accuracy {figure}", f"{rows} (95% interval {low} to {high})"

    def on_accuracy(self) -> Iterator[str]:
        accuracy, audited = self.evaluation.accuracy, self.evaluation.audited
        if accuracy and self.multilabel:
            yield "A row counts as right only if all of its labels are."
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
            answer = "commonest set of labels" if self.multilabel else "largest class"
            yield f"Always naming the {answer} would get {largest}."
        if self.draft and accuracy:
            yield "The predictions use the drafts. The saved model has none, and may do worse."
        if self.n_outside:
            yield (
                f"The audit says nothing of {counted(self.n_outside, 'row')} that it was not drawn "
                "from, such as added or skipped ones. None of those is accepted."
            )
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
        elif self.n_outside == self.n_blank:
            why = "The audit stands for none of the unlabelled rows."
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
        yield from typo_warnings(self.classes, self._sizes)

    @property
    def _sizes(self) -> np.ndarray:
        """The labels of each class, with any drafts."""
        return self.evaluation.counts + (self.draft.counts if self.draft else 0)

    def facts(self) -> dict[str, Any]:
        found, accuracy = self.evaluation, self.evaluation.accuracy
        names, suspects = list(map(str, self.classes)), self.suspects.round(4)
        facts = {
            "accuracy": accuracy.share if accuracy else None,
            "accuracy_interval": (accuracy.low, accuracy.high) if accuracy else None,
            "too_few_labels": self.too_few_labels,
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
            "typing_slips": {names[a]: names[b] for a, b in typos(names, self._sizes).items()},
            "advice": self.advice,
            "rows_outside_audit": self.n_outside,
            "shares": {
                name: {"share": own, "interval": None if np.isnan(low) else (low, high)}
                for name, (own, low, high) in zip(names, self.share_table().iloc[:, 1:4].to_numpy())
            },
        }
        if self.multilabel:
            facts["labels"] = {name: self._label_facts(at) for at, name in enumerate(names)}
        if self.search:
            facts["find"] = self.search.facts()
        if self.draft:
            facts["draft"] = self.draft.facts()
        if rule := self.acceptance:
            facts["accept"] = {
                "accuracy": rule.level,
                "accepted": self.n_accepted,
                "share": self.n_accepted / (self.n_blank or 1),
                "least_confidence": rule.threshold,
                "audit_rows_needed": rule.needed,
            }
        return facts

    def label_scores(self, label: int) -> dict[str, Proportion | None]:
        found = self.evaluation
        pairs = {"precision": found.precision, "recall": found.recall}
        return {name: found.interval(k[label], n[label]) for name, (k, n) in pairs.items()}

    def _label_facts(self, label: int) -> dict[str, Any]:
        facts: dict[str, Any] = {}
        for name, score in self.label_scores(label).items():
            has_interval = score and (self.evaluation.audited or not self.n_blank)
            facts[name] = score and score.share
            facts[f"{name}_interval"] = score[2:4] if score and has_interval else None
        return facts


def _range(low: float, high: float, format: Callable[[float], str]) -> str:
    return "" if np.isnan(low) else f"{format(low)} to {format(high)}"
