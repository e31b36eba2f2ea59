"""The report on a clusterer."""

from typing import Any

import numpy as np
import pandas as pd

from .._cluster.view import ClustererView, ClusterEvidence
from .._core.wording import distinct_texts, stability_word, strength_word
from .._describe.outline import GroupDescriber, Outline
from . import headlines
from .columns import rounded, short
from .data import PredictedRows, ReportData, highest, topics_of
from .explorer import Explorer
from .headlines import Opening
from .hierarchy import Hierarchy


def of_clusters(report: ReportData, model: ClustererView) -> tuple[Opening, dict[str, Any]]:
    sample = PredictedRows.of_report(report)
    if not model.evidence:
        # On the scale of `outlier_score`, where a typical row has 1.
        distances = sample.score[sample.fair & (sample.score > 0)]
        sample = sample._replace(
            score=sample.score / (np.median(distances) if len(distances) else 1)
        )
    hierarchy = Hierarchy.of_clusterer(model, report.predicted.sizes.astype(float))
    explorer = Explorer(report, sample, hierarchy, highest(sample.score))
    data: dict[str, Any] = explorer.data() | {
        "noun": "region" if model.grid else "cluster",
        "leafNoun": "unit" if model.grid else "leaf",
        "outliers": _outliers(explorer),
    }
    count = len(hierarchy.groups)
    if model.grid:
        data["map"] = {
            "positions": [rounded(axis, 5) for axis in model.grid.positions.T],
            "gaps": rounded(model.grid.gaps, 3),
            "hexagonal": model.grid.hexagonal,
        }
        return headlines.of_map(report, count, hierarchy.leaf_sizes), data
    names = report.names or _default_names(model, sample, explorer)
    data["names"] = [short(names.get(cluster, ""), 200) for cluster in model.numbers.tolist()]
    data["numbers"] = model.numbers.tolist()
    if model.evidence:
        noise = report.predicted.n_noise
        data |= _evidence_data(model.evidence) | {"noise": noise}
        return headlines.of_found_clusters(report, model.evidence, noise, model.numbers), data
    return headlines.of_division(report, model, count, _explained(model, sample)), data


def _evidence_data(evidence: ClusterEvidence) -> dict[str, Any]:
    stability = [] if evidence.stability is None else evidence.stability.tolist()
    return {
        "clarity": None if evidence.by_hand else list(map(strength_word, evidence.strength)),
        "stability": [(stability_word(share), round(share, 2)) for share in stability],
        "levels": [] if evidence.levels is None else sorted(evidence.levels.tolist()),
    }


def _default_names(
    model: ClustererView, sample: PredictedRows, explorer: Explorer
) -> dict[int, str]:
    fair = sample.take(np.flatnonzero(sample.without_noise().fair))
    topics = topics_of(explorer.report, fair)
    described = GroupDescriber(fair.rows, fair.values, explorer.variables, fair.leaf, topics)
    return Outline(model, explorer.hierarchy.leaf_sizes, described).names


def _explained(model: ClustererView, sample: PredictedRows) -> float:
    """The share of the variance that lies between the prototypes."""
    X, leaf = sample.X[sample.fair], sample.leaf[sample.fair]
    whole = ((X - X.mean(axis=0)) ** 2).sum()
    return max(1 - float(((X - model.prototypes[leaf]) ** 2).sum() / whole), 0) if whole else 0


def _outliers(explorer: Explorer) -> list[dict[str, Any]]:
    sample = explorer.sample
    rows = highest(sample.score)
    return [
        {"row": row, "score": score, "why": _most_unusual_feature(explorer, row)}
        for row, score in zip(rows.tolist(), rounded(sample.score[rows], 3))
    ]


def _most_unusual_feature(explorer: Explorer, row: int) -> list[str]:
    """The feature in which a row lies farthest from the others of its group, and the values."""
    sample = explorer.sample
    group = explorer.hierarchy.leaf_groups[sample.leaf]
    peers = np.flatnonzero(group == group[row])
    peers = peers if len(peers) > 2 else np.arange(len(group))
    gaps = abs(sample.X[row] - np.median(sample.X[peers[:: len(peers) // 500 + 1]], axis=0))
    at = np.where(
        np.isnan(sample.values[row]), -1, explorer.by_variable(gaps.clip(max=1e100) ** 2)
    ).argmax()
    if explorer.topics and explorer.variables[at].kind == "element":
        return [explorer.names[at], "unusual wording"]
    variable, others = explorer.variables[at], sample.values[peers, at]
    typical = pd.Series(others).mode()[0] if variable.levels else np.nanmedian(others)
    own, usual = distinct_texts(sample.values[row, at], typical, describe=variable.describe)
    return [explorer.names[at], f"{short(own)} (usually {short(usual)})"] if own != usual else []
