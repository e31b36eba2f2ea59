"""The text with which a report opens, in plain words."""

from typing import NamedTuple

import numpy as np

from .._classify.view import ClassifierView
from .._cluster.view import ClustererView, ClusterEvidence
from .._core.wording import SEPARATIONS, counted, share, stability_word, strength_word
from .data import ReportData

_ENOUGH_LABELS = 30
_NAMED_CLUSTERS = 4


class Opening(NamedTuple):
    headline: str
    summary: str
    method: str  # how the result came about, for a reader who has never heard of the method


def of_found_clusters(
    report: ReportData, evidence: ClusterEvidence, noise: int, known_as: np.ndarray
) -> Opening:
    opening = _of_clusters(report, evidence, known_as)
    more = [_how_stable(evidence.stability, known_as)] if len(evidence.strength) > 1 else []
    if noise:
        lie = "lies" if noise == 1 else "lie"
        more.append(f"{counted(noise, 'row')} ({share(noise, report.n_rows)}) {lie} in no cluster.")
    return opening._replace(summary=" ".join(filter(None, [opening.summary, *more])))


def _of_clusters(report: ReportData, evidence: ClusterEvidence, known_as: np.ndarray) -> Opening:
    rows, count = counted(report.n_rows, "row"), len(evidence.strength)
    method = (
        "TreeClustering groups the rows in several ways: by where they thin out, by which are each "
        "other's neighbors, and as a mixture of bell curves. The clusters are the grouping that "
        "those agree on most. Each is made of small groups of similar rows, the leaves of the tree."
    )
    if evidence.by_hand:
        summary = "These clusters were chosen by hand, so their separation was not measured."
        method = (
            "TreeClustering made small groups of similar rows, the leaves of the tree. A person "
            "chose which of them make a cluster."
        )
        return Opening(f"{rows}, divided into {counted(count, 'cluster')}", summary, method)
    if count == 1 and not evidence.asked:
        summary = "The rows form one cloud, with no gap that would part it."
        if parts := evidence.best_division:
            summary += f" Its best division, under Worth a look, has {parts} parts. "
            summary += SEPARATIONS["none"]
        return Opening(f"No separate groups in {rows}", summary, method)
    clarities = list(map(strength_word, evidence.strength))
    verdict = f"{SEPARATIONS[evidence.separation]} {_how_clear(clarities, known_as)}"
    if not evidence.asked:
        return Opening(f"{count:,} clusters in {rows}", verdict, method)
    summary = "This number of clusters was asked for, not found. " + verdict * (count > 1)
    return Opening(f"{rows}, divided into {counted(count, 'cluster')}", summary.strip(), method)


def _how_clear(clarities: list[str], known_as: np.ndarray) -> str:
    meanings = {
        "clear": "there is strong evidence that the rows thin out around {it}",
        "likely": "there is fair evidence that the rows thin out around {it}",
        "weak": "there is little evidence that the rows thin out around {it}",
    }
    sentences = []
    for word, meaning in meanings.items():
        if numbers := [str(number) for number, own in zip(known_as, clarities) if own == word]:
            meaning = meaning.format(it="them" if numbers[1:] else "it")
            sentences.append(f"{_who(numbers, len(clarities))} {word}: {meaning}.")
    return " ".join(sentences)


def _how_stable(stability: np.ndarray | None, known_as: np.ndarray) -> str:
    if stability is None:
        return ""
    words = list(map(stability_word, stability))
    if shaky := [str(number) for number, word in zip(known_as, words) if word == "unstable"]:
        return f"{_who(shaky, len(words))} unstable: with other rows, the borders would move."
    how = "almost unchanged" if set(words) == {"stable"} else "for the most part"
    return f"Every cluster comes back {how} when some of the rows are left out."


def _who(numbers: list[str], out_of: int) -> str:
    if len(numbers) == out_of:
        return "Both are" if out_of == 2 else f"All {out_of:,} are"
    if len(numbers) == 1:
        return f"Cluster {numbers[0]} is"
    if len(numbers) <= _NAMED_CLUSTERS:
        return f"Clusters {', '.join(numbers[:-1])} and {numbers[-1]} are"
    return f"{len(numbers):,} of them are"


def of_division(report: ReportData, model: ClustererView, count: int, explained: float) -> Opening:
    name, rows = model.method, counted(report.n_rows, "row")
    if model.tree:
        method = (
            f"{name} grows a tree. Each row goes down it, always to the most similar branch, and a "
            "branch splits as long as that describes its rows better. The tips are the clusters."
        )
    else:
        method = (
            "Neural Gas moves a set number of model rows until they cover the data, and each row "
            "joins the most similar one. The tree is added for this page: it joins the clusters "
            "that are most alike."
        )
    if count == 1:
        return Opening(f"{rows} in one cluster", f"{name} did not divide the rows.", method)
    summary = (
        f"The clusters account for {explained:.0%} of the variation between rows. {name} divides "
        "rows whether or not there are gaps between them, so some clusters may be slices of one "
        "natural group."
    )
    return Opening(f"{rows}, divided into {count:,} clusters", summary, method)


def of_map(report: ReportData, regions: int, sizes: np.ndarray) -> Opening:
    summary = (
        f"Similar rows lie close together on the map, and {np.count_nonzero(sizes):,} of its units "
        f"hold any. To make it easier to read, this page gathers the units into "
        f"{counted(regions, 'region')}. Where a dark ridge runs along a border, the regions differ "
        "sharply; elsewhere they blend."
    )
    method = (
        "A self-organizing map is a grid of model rows, its units, that is stretched through the "
        "data until neighboring units are alike. Each row joins the most similar unit. The tree "
        "and the regions are added for this page: they join the units that are most alike."
    )
    headline = f"{counted(report.n_rows, 'row')} on a map of {counted(len(sizes), 'unit')}"
    return Opening(headline, summary, method)


def of_labels(report: ReportData, model: ClassifierView, right: np.ndarray) -> Opening:
    given, diagnostics = 0 if report.given is None else len(report.given), report.diagnostics
    given = report.n_rows - diagnostics.n_blank if diagnostics else given
    classes = counted(len(model.classes), "class", "classes")
    if 0 < given < report.n_rows:
        headline = (
            f"{counted(report.n_rows - given, 'row')} labelled from {counted(given, 'example')}"
        )
        opening = f"Every row now has one of {classes}. "
    else:
        headline, opening = f"{counted(report.n_rows, 'row')} in {classes}", ""
    method = (
        f"{model.method} sums up each class in model rows, called prototypes; here there "
        f"are {len(model.prototypes):,}. A row gets the class of the prototypes that it resembles "
        "most, and the less a rival class resembles it, the higher the confidence."
    )
    accuracy = "".join(diagnostics.headline()) + "." if diagnostics else _how_accurate(right)
    if (
        diagnostics
        and diagnostics.n_blank
        and diagnostics.evaluation.accuracy
        and not diagnostics.evaluation.audited
    ):
        accuracy += " With no audit rows, the accuracy on the other rows is unknown."
    return Opening(headline, opening + accuracy, method)


def _how_accurate(right: np.ndarray) -> str:
    if not len(right):
        return "There are no labels to check against, so the accuracy is unknown."
    percent = min(int(100 * right.mean() + 0.5), 100 if right.all() else 99)
    score = f"{right.sum():,} of {len(right):,} ({percent}%)"
    text = (
        f"Of the known labels, the model agrees with {score}. If it learned from those same "
        "rows, expect less on new ones."
    )
    few = " With so few labels, that figure is only a rough guide."
    return text + few * (len(right) < _ENOUGH_LABELS)
