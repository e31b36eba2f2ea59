"""A sample made ready for testing: what would only look like structure is taken out."""

from typing import NamedTuple, Self

import numpy as np

from .._geometry.components import Components
from .categories import as_foretold, categories_in
from .graph import Graph
from .resolution import maybe_rounded, spread_over_steps, without_copies

COMPONENTS = 50  # Wider rows are tested on this many.
LEADING = 0.2  # A component with this share of their variance leads the others.
WILD = 8  # A row is wild if it lies this many times farther from others than its neighbors do.
COPY_GAP = 2  # Past a row's near copies, the next neighbor lies this many times farther.
_FEWEST_ORIGINALS = 30


class Cloud(NamedTuple):
    graph: Graph
    source: np.ndarray  # where each of its rows stands in the sample
    clumped: bool  # whether most rows came in tight clumps of a few

    @classmethod
    def of(cls, sample: np.ndarray, n_jobs: int | None) -> Self:
        """From rows in a frame (float32). Copies and wild rows are left out."""
        source = without_copies(sample)
        graph = Graph.of(_prepared(sample[source]), n_jobs)
        originals = _originals(graph)
        kept = originals & ~_is_wild(graph)
        if not kept.all():
            source = source[kept]
            graph = Graph.of(_prepared(sample[source]), n_jobs)
        return cls(graph, source, not originals.all())


def _prepared(X: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(0)  # The same rows then give the same groups, whatever the seed.
    categories = categories_in(X)
    rounded = np.setdiff1d(maybe_rounded(X), [j for own in categories for j in own])
    X = as_foretold(X, categories, rng) if categories else X.copy()
    X[:, rounded] = spread_over_steps(X[:, rounded], rng)
    return X if X.shape[1] <= COMPONENTS else _narrowed(X)


def _narrowed(X: np.ndarray) -> np.ndarray:
    # The first component left out shows the noise, and the others keep what they have beyond it.
    components = Components.of(X, COMPONENTS + 1)
    variance, centered = components.variance.clip(min=1e-30), X - components.center
    signal = (variance - variance[-1])[:-1]
    inside = centered @ (components.axes[:, :-1] * np.sqrt(signal / variance[:-1]))
    if signal[0] >= LEADING * signal.sum():
        return inside
    # Rows that the components miss, such as texts on rare topics, would all fall to the middle and
    # bridge every group. So each keeps its length, unless that could tear a leading axis in two.
    whole, kept = (np.einsum("ij,ij->i", rows, rows) for rows in (centered, inside))
    return inside * np.sqrt(whole / kept.clip(min=1e-30))[:, None]


def _originals(graph: Graph) -> np.ndarray:
    """Which rows to keep: all, or the first of each clump if most rows have near copies."""
    rows, count = np.arange(len(graph.X)), graph.linked.shape[1]
    gap = graph.lengths[:, 1:] > COPY_GAP * graph.lengths[:, :-1]
    n_copies = (gap * np.arange(1, count)).max(axis=1, initial=0)
    if np.mean(copied := n_copies > 2) <= 0.5:
        return np.ones(len(rows), bool)
    reach = np.median(graph.lengths[copied, n_copies[copied] - 1])
    is_copy = (np.arange(count) < n_copies[:, None]) | (graph.lengths < 2 * reach)
    first = ~(is_copy & (graph.linked < rows[:, None])).any(axis=1)
    return first | (np.count_nonzero(first) < _FEWEST_ORIGINALS)


def _is_wild(graph: Graph) -> np.ndarray:
    near = graph.linked.shape[1] // 4
    around = np.sort(graph.lengths[:, -1][graph.linked], axis=1)[:, near]
    return (graph.lengths[:, near] > WILD * around) & (around > 1e-9)
