"""The report on a clusterer."""

from typing import Any

import numpy as np
import pandas as pd

from .._cluster.grouping import Findings, Grouping
from .._core.wording import clarity, steadiness, told_apart
from .._describe.outline import Outline
from .._describe.sample import Sample as DescribedSample
from . import wording
from .columns import rounded, short
from .explorer import Explorer
from .hierarchy import Hierarchy
from .sample import Sample, highest, topics_of
from .study import Study
from .wording import Finding


def of_clusters(study: Study, model: Grouping) -> tuple[Finding, dict[str, Any]]:
    sample = Sample.of_study(study)
    if not model.findings:
        # On the scale of `outlier_score`, where a typical row has 1.
        distances = sample.oddness[sample.fair & (sample.oddness > 0)]
        sample = sample._replace(
            oddness=sample.oddness / (np.median(distances) if len(distances) else 1)
        )
    hierarchy = Hierarchy.of_clusterer(model, _sizes(study, model, sample))
    explorer = Explorer(study, sample, hierarchy, highest(sample.oddness))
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
        return wording.of_map(study, count, hierarchy.leaf_sizes), data
    names = study.names or _default_names(model, sample, explorer)
    data["names"] = [short(names.get(cluster, ""), 200) for cluster in range(count)]
    if model.findings:
        noise = 0 if study.sizes is None else int(study.sizes[len(model.prototypes) :].sum())
        data |= _verdicts(model.findings) | {"noise": noise}
        return wording.of_found_clusters(study, model.findings, noise), data
    return wording.of_division(study, model, count, _explained(model, sample)), data


def _verdicts(findings: Findings) -> dict[str, Any]:
    stability = [] if findings.stability is None else findings.stability.tolist()
    return {
        "clarity": list(map(clarity, findings.strength)),
        "stability": [(steadiness(share), round(share, 2)) for share in stability],
        "levels": [] if findings.levels is None else sorted(findings.levels.tolist()),
    }


def _sizes(study: Study, model: Grouping, sample: Sample) -> np.ndarray:
    count = len(model.prototypes)
    if study.sizes is not None:
        return np.asarray(study.sizes[:count], np.float64)
    if model.tree:
        return model.tree.weight[:count]
    return np.bincount(sample.leaf[sample.fair], minlength=count) * study.n_rows / sample.fair.sum()


def _default_names(model: Grouping, sample: Sample, explorer: Explorer) -> dict[int, str]:
    fair = sample.take(np.flatnonzero(sample.without_noise().fair))
    topics = topics_of(explorer.study, fair)
    described = DescribedSample(fair.rows, fair.values, explorer.aspects, fair.leaf, topics)
    return Outline(model, explorer.hierarchy.leaf_sizes, described).names


def _explained(model: Grouping, sample: Sample) -> float:
    """The share of the variance that lies between the prototypes."""
    X, leaf = sample.X[sample.fair], sample.leaf[sample.fair]
    whole = ((X - X.mean(axis=0)) ** 2).sum()
    return max(1 - float(((X - model.prototypes[leaf]) ** 2).sum() / whole), 0) if whole else 0


def _outliers(explorer: Explorer) -> list[dict[str, Any]]:
    sample = explorer.sample
    rows = highest(sample.oddness)
    return [
        {"row": row, "score": score, "why": _oddest_feature(explorer, row)}
        for row, score in zip(rows.tolist(), rounded(sample.oddness[rows], 3))
    ]


def _oddest_feature(explorer: Explorer, row: int) -> list[str]:
    """The feature in which a row lies farthest from the others of its group, and the values."""
    sample = explorer.sample
    group = explorer.hierarchy.leaf_groups[sample.leaf]
    peers = np.flatnonzero(group == group[row])
    peers = peers if len(peers) > 2 else np.arange(len(group))
    gaps = abs(sample.X[row] - np.median(sample.X[peers[:: len(peers) // 500 + 1]], axis=0))
    at = np.where(
        np.isnan(sample.values[row]), -1, explorer.by_aspect(gaps.clip(max=1e100) ** 2)
    ).argmax()
    if explorer.topics and explorer.aspects[at].kind == "element":
        return [explorer.names[at], "unusual wording"]
    aspect, others = explorer.aspects[at], sample.values[peers, at]
    typical = pd.Series(others).mode()[0] if aspect.levels else np.nanmedian(others)
    own, usual = told_apart(sample.values[row, at], typical, describe=aspect.describe)
    return [explorer.names[at], f"{short(own)} (usually {short(usual)})"] if own != usual else []
