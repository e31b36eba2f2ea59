"""Find the groups in a table."""

from dataclasses import dataclass
from math import isqrt
from typing import Any

from sklearn.pipeline import make_pipeline

import protogrove

from .._cluster.base import grouping_of
from .._cluster.grouping import Grouping
from .._core.estimator import Schema, learn
from .._describe.outline import Outline
from .choosing import features_of
from .cluster_columns import write_clusters
from .features import Features
from .job import LABELS, MODEL, REPORT, start
from .keeping import keep, shown_rows
from .result import Result
from .settings import Settings, Source
from .verdicts import Outcome


@dataclass(frozen=True, eq=False)
class Clustered(Result):
    method: str
    outline: Outline

    def findings(self) -> dict[str, Any]:
        clusters = [
            {
                "cluster": cluster,
                "rows": self.outline.size(node),
                "strength": node.strength,
                "traits": [trait.facts() for trait in self.outline.traits(node)],
            }
            for cluster, node in self.outline.clusters.items()
        ]
        return {
            "method": self.method,
            "n_clusters": len(clusters),
            "n_leaves": len(self.outline.model.prototypes),
            "clusters": clusters,
        }


def cluster(
    source: Source, settings: Settings, method: str = "tree", clusters: int | None = None
) -> Clustered:
    with start("cluster", source, settings, [LABELS, REPORT, MODEL]) as job:
        features, encoder = features_of(job)
        rows = features.rows()
        model = _estimator(method, clusters, rows.n_rows).set_params(random_state=settings.seed)
        learn(model, rows, Schema(len(features.names)))
        del rows
        outcome = write_clusters(job, features, grouping := grouping_of(model))
        keep(job, features, make_pipeline(encoder, model), outcome)
        return Clustered(job, features, method, _outline(features, grouping, outcome))


def _outline(features: Features, model: Grouping, outcome: Outcome) -> Outline:
    reading = features.reader.read(features.table.respelled(shown_rows(features)))
    values = reading.values[reading.usable]
    leaf = model.leaves(features.encoding.features(values))
    return Outline(model, outcome.sizes, values, features.encoding.layout.aspects, leaf)


def _estimator(method: str, clusters: int | None, n_rows: int) -> Any:
    if clusters and clusters > n_rows:
        raise ValueError(f"--clusters asks for {clusters:,}, but there are only {n_rows:,} rows.")
    match method:
        case "scent":
            return protogrove.SCENT()
        case "cent":
            return protogrove.CENT()
        case "gas":
            return protogrove.NeuralGas(clusters) if clusters else protogrove.NeuralGas()
        case "som":
            return protogrove.SelfOrganizingMap(_grid(clusters, n_rows))
    return protogrove.TreeClustering(n_clusters=clusters)


def _grid(units: int | None, n_rows: int) -> tuple[int, int]:
    """The squarest grid of so many units; or else of about 5 sqrt(rows), and at most 100."""
    if units is None:
        side = min(isqrt(5 * isqrt(n_rows)), 10)
        return side, side
    rows = max(size for size in range(1, isqrt(units) + 1) if units % size == 0)
    return rows, units // rows
