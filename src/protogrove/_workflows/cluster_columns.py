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
    count = len(model.prototypes)
    by_leaf = [pa.array(column) for column in (model.unit_groups, np.arange(count), model.paths())]
    titles: tuple[str, ...] = names.CLUSTER_COLUMNS
    if cluster_names:
        by_leaf.append(pa.array(cluster_names).take(model.unit_groups))
        titles += ("name",)

    def columns(verdicts: Verdicts) -> list[pa.Array]:
        return [by_unit(column, verdicts.unit) for column in by_leaf]

    task = partial(_place, model)
    writing = Writing(count, task, titles, columns, model.unit_groups)
    return write_results(job, features, writing)


def _place(model: Grouping, block: Block) -> Verdicts:
    return model.verdicts(block.X)
