"""Find the groups in a table."""

from dataclasses import dataclass
from math import isqrt
from tempfile import TemporaryFile
from typing import Any

from sklearn.pipeline import make_pipeline

import protogrove

from .._cluster.base import grouping_of
from .._cluster.grouping import Grouping
from .._core.estimator import Schema, learn
from .._core.wording import counted
from .._describe.outline import Outline
from .._describe.profile import profile_of
from .._describe.sample import Sample
from .._describe.topics import Topics
from .._describe.traits import parted
from .._tables.output import write_csv
from .choosing import features_of
from .cluster_columns import units_of, write_clusters
from .features import Features
from .job import LABELS, MODEL, REPORT, start
from .keeping import keep
from .request import Request
from .result import Result
from .settings import Settings, Source

PROFILE = "profile.csv"


@dataclass(frozen=True, eq=False)
class Clustered(Result):
    request: Request
    outline: Outline

    def findings(self) -> dict[str, Any]:
        clusters = [
            {
                "cluster": cluster,
                "rows": self.outline.size(node),
                "strength": node.strength,
                "traits": [trait.facts() for trait in self.outline.cluster_traits[cluster]],
                "name": self.outline.names[cluster],
                "stability": node.stability,
            }
            | self._topic(cluster)
            for cluster, node in self.outline.clusters.items()
        ]
        return {
            "method": self.request.method,
            "n_clusters": len(clusters),
            "n_leaves": len(self.outline.model.prototypes),
            "clusters": clusters,
            "levels": self.outline.levels,
            "noise": self.outline.noise,
        }

    def _topic(self, cluster: int) -> dict[str, list[str]]:
        outline = self.outline
        if not outline.sample.topics:
            return {}
        keywords = [word.phrase for word in parted(outline.cluster_traits[cluster])[0]]
        return {"keywords": keywords, "typical_texts": outline.texts(outline.clusters[cluster])}


def cluster(source: Source, settings: Settings, request: Request) -> Clustered:
    with start("cluster", source, settings, [LABELS, REPORT, MODEL, PROFILE]) as job:
        features, encoder = features_of(job)
        with TemporaryFile(dir=job.drafts) as scratch:
            rows = features.rows(scratch)
            model = _estimator(request, rows.n_rows).set_params(random_state=settings.seed)
            learn(model, rows, Schema(len(features.names)))
        del rows
        outcome = write_clusters(job, features, grouping := grouping_of(model))
        outline = Outline(grouping, outcome.sizes, _sample(features, grouping))
        write_csv([profile_of(outline)], job.drafts / PROFILE)
        keep(job, features, make_pipeline(encoder, model), outcome, names=outline.names)
        return Clustered(job, features, request, outline)


def _sample(features: Features, model: Grouping) -> Sample:
    cells, encoding = features.survey.fair_rows, features.encoding
    reading = features.reader.read(features.table.respelled(cells))
    cells, values = cells[reading.usable], reading.values[reading.usable]
    X, topics = encoding.features(values), Topics.of(encoding, cells, values)
    leaf = units_of(model, X, model.leaves(X))
    return Sample(cells, values, encoding.layout.aspects, leaf, topics)


def _estimator(request: Request, n_rows: int) -> Any:
    fewest = request.clusters[0] if isinstance(request.clusters, tuple) else request.clusters
    if fewest and fewest > n_rows:
        raise ValueError(f"--clusters asks for {fewest:,}, but there are only {n_rows:,} rows.")
    size = request.min_size or 0
    if (fewest or 1) * (size * n_rows if size < 1 else size) > n_rows:
        raise ValueError(
            f"{n_rows:,} rows are too few for {counted(fewest or 1, 'cluster')} of that --min-size."
        )
    match request.method:
        case "scent":
            return protogrove.SCENT()
        case "cent":
            return protogrove.CENT()
        case "gas":
            return protogrove.NeuralGas(fewest) if fewest else protogrove.NeuralGas()
        case "som":
            return protogrove.SelfOrganizingMap(_grid(fewest, n_rows))
    return protogrove.TreeClustering(
        request.clusters, min_cluster_size=request.min_size, noise=request.noise
    )


def _grid(units: int | None, n_rows: int) -> tuple[int, int]:
    """The squarest grid of so many units; or else of about 5 sqrt(rows), and at most 100."""
    if units is None:
        side = min(isqrt(5 * isqrt(n_rows)), 10)
        return side, side
    rows = max(size for size in range(1, isqrt(units) + 1) if units % size == 0)
    return rows, units // rows
