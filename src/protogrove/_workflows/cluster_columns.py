"""The columns that a clusterer adds to a table."""

from functools import partial

import numpy as np
import pyarrow as pa

from .._cluster.grouping import Grouping
from .._core.judge import Verdicts
from .._rows.source import Block
from .._tables import names
from .features import Features
from .job import Job
from .verdicts import Outcome, Writing, by_unit, write_results


def write_clusters(
    job: Job, features: Features, model: Grouping, cluster_names: list[str] | None = None
) -> Outcome:
    count, clusters = len(model.prototypes), model.unit_groups
    leaf = np.arange(count)
    if model.findings and model.findings.is_noise:
        leaf, clusters = np.tile(leaf, 2), np.append(clusters, np.full(count, -1))
    added = [pa.array(clusters), pa.array(leaf), pa.array(model.paths()).take(leaf)]
    titles: tuple[str, ...] = names.CLUSTER_COLUMNS
    if cluster_names:
        added.append(pa.array(np.array([*cluster_names, "noise"], object)[clusters]))
        titles += ("name",)

    def columns(verdicts: Verdicts) -> list[pa.Array]:
        return [by_unit(column, verdicts.unit) for column in added]

    writing = Writing(len(leaf), partial(_place, model), titles, columns, clusters)
    return write_results(job, features, writing)


def units_of(model: Grouping, X: np.ndarray, leaf: np.ndarray) -> np.ndarray:
    """Each row's leaf or, for noise, that plus the number of leaves."""
    is_noise = model.findings and model.findings.is_noise
    return leaf + len(model.prototypes) * is_noise(X) if is_noise else leaf


def _place(model: Grouping, block: Block) -> Verdicts:
    leaf, oddness = model.verdicts(block.X)
    return Verdicts(units_of(model, block.X, leaf), oddness)
