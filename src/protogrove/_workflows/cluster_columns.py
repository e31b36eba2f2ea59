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


def write_clusters(job: Job, features: Features, model: Grouping) -> Outcome:
    count = len(model.prototypes)
    by_leaf = [pa.array(column) for column in (model.unit_groups, np.arange(count), model.paths())]

    def columns(verdicts: Verdicts) -> list[pa.Array]:
        return [by_unit(column, verdicts.unit) for column in by_leaf]

    task = partial(_place, model)
    return write_results(job, features, Writing(count, task, names.CLUSTER_COLUMNS, columns))


def _place(model: Grouping, block: Block) -> Verdicts:
    return model.verdicts(block.X)
