"""`protogrove cluster`: find the groups."""

from collections.abc import Sequence
from math import isqrt
from pathlib import Path
from typing import Any

import protogrove

from .._rows.array import ArrayRows
from .choosing import features_of
from .job import LABELS, MODEL, REPORT, start
from .keeping import keep
from .options import Settings
from .outline import Outline
from .printing import summarize
from .results import write_results


def run(
    file: Path,
    settings: Settings,
    method: str = "tree",
    clusters: int | None = None,
    leaves: bool = False,
    advice: Sequence[str] = (),
) -> None:
    with start("cluster", file, settings, [LABELS, REPORT, MODEL]) as job:
        features = features_of(job)
        rows = features.rows()
        model = _estimator(method, clusters, rows.n_rows)
        # Rows from a file show their own progress.
        model.set_params(random_state=settings.seed, verbose=isinstance(rows, ArrayRows))
        model.n_features_in_ = len(features.names)
        model._fit_rows(rows).set_params(verbose=False)
        del rows
        outcome = write_results(job, features, model)
        keep(job, features, model, outcome)
        outline = Outline(model, features, outcome.sizes)
    facts = {"method": method, **outline.facts()}
    summarize(job, features, facts, lambda printer: outline.show(printer, leaves), advice)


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
