"""Which new rows are unlike those that a model learned from, and which groups they form.

The model keeps a reference sample of its rows' features, blurred by noise. A row is unfamiliar if
it lies farther from that sample than 99% of the sample's own rows lie from the others. A group is
new if, among new and reference rows together, its neighborhood holds far more new ones than chance
would put there: a scan statistic on nearest neighbors.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.stats import binom, hypergeom

from .._core.view import ModelNotes, ModelView
from .._geometry.neighbors import nearest_others
from .._kernels.frame import Frame
from .._kernels.nearest import Codebook

_CELLS, _ROWS = 2**19, (500, 2_000)  # of the reference sample
_NOISE = 0.3  # its length, as a part of the usual distance to the nearest row
_LARGEST = float(np.finfo(np.float32).max)
_FALSE_MARKS = 0.01
_ALARM, _STANDING_OUT = 0.03, 1e-3  # bounds on the chance of a false group
_TOO_MANY = 0.005  # the same for a false excess of unfamiliar rows
_SIZES = np.array([3, 5, 8, 12, 17, 24, 34, 48])  # of the neighborhoods
_VOTERS = 5
_DENSER = 4  # times than before, for rows to be a new group
_LEAST_SHARE = 0.01  # of the new rows, for a group or for an excess of unfamiliar ones


def reference_size(n_features: int) -> int:
    return int(np.clip(_CELLS // n_features, *_ROWS))


def with_reference(notes: ModelNotes, samples: list[np.ndarray]) -> ModelNotes:
    """`samples` has the features of some random rows.

    Where an encoder treats its training rows differently, they come twice: as they are, and then as
    if it had not seen them.
    """
    X = samples[-1]
    if len(X) < _SIZES[0]:
        return notes
    gaps = np.sqrt(Codebook(X).neighbors(X, 2).squared[:, 1])
    noise = _NOISE * float(np.median(gaps[gaps > 0]) if gaps.any() else 1) / np.sqrt(X.shape[1])
    # The reference is kept in float32, so the noise must exceed its rounding.
    noise = max(noise, float(np.abs(X.mean(axis=0)).max()) * 1e-6)
    reference = np.array(samples) + np.random.default_rng(0).normal(0, noise, X.shape)
    index, squared = Codebook(reference[-1]).neighbors(X, 2)
    others = np.sqrt(np.where(index[:, 0] == np.arange(len(X)), squared[:, 1], squared[:, 0]))
    # A conformal quantile, which for a few rows is their largest distance
    reach = float(np.sort(others)[min(int((1 - _FALSE_MARKS) * (len(X) + 1)), len(X) - 1)])
    share = max(float(np.mean(others > reach)), 1 / (len(X) + 1))
    return replace(
        notes,
        reference=reference.clip(-_LARGEST, _LARGEST).astype(np.float32),
        noise=noise,
        reach=reach,
        far_share=share,
    )


class NewGroups(NamedTuple):
    """Some new rows, whose nearest gives any other row its group."""

    rows: np.ndarray
    group: np.ndarray  # from 0, or -1 for none
    radius: float  # within which a row belongs with one of those


class Novelty:
    """A model with no reference sample goes by its prototypes, and finds no new groups."""

    def __init__(self, notes: ModelNotes, model: ModelView, X: np.ndarray) -> None:
        """X is a sample of the new rows, in random order."""
        self._notes, self.groups = notes, _new_groups(notes, model, X)
        prototypes = model.prototypes
        self._known = Codebook(
            prototypes if notes.reference is None else notes.reference[-1].astype(float)
        )
        self._new = Codebook(self.groups.rows) if self.groups else None

    def assess(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whether each row is unfamiliar, and its new group or -1."""
        distance, group = np.sqrt(self._known.nearest(X).squared), np.full(len(X), -1)
        if self._new and self.groups:
            at, squared = self._new.nearest(X)
            belongs = np.sqrt(squared) <= np.minimum(distance, self.groups.radius)
            group[belongs] = self.groups.group[at[belongs]]
        return (distance > (self._notes.reach or np.inf)) | (group >= 0), group

    def are_too_many(self, n_unfamiliar: int, n_rows: int) -> bool:
        notes = self._notes
        before = sum(notes.sizes or ()) if notes.reference is None else notes.reference.shape[1]
        total = round(notes.far_share * before) + n_unfamiliar
        chance = hypergeom.sf(n_unfamiliar - 1, before + n_rows, total, n_rows)
        return bool(chance < _TOO_MANY and n_unfamiliar > (notes.far_share + _LEAST_SHARE) * n_rows)


def _new_groups(notes: ModelNotes, model: ModelView, X: np.ndarray) -> NewGroups | None:
    if notes.reference is None or len(X) < _SIZES[0]:
        return None
    X = X[: max(notes.reference.shape[1], _ROWS[0])]
    blurred = X + np.random.default_rng(1).normal(0, notes.noise, X.shape)
    # Against every form of the reference, so that neither its own rows nor fresh ones look new.
    links = [_dense_neighborhoods(blurred, reference) for reference in notes.reference]
    in_all = np.all([(own + own.T).sum(axis=1)[: len(X)] > 0 for own in links], axis=0)
    component = connected_components(links[-1][: len(X), : len(X)], directed=False)[1]
    sizes = np.bincount(component, in_all)
    large = np.argsort(-sizes, kind="stable")
    large = large[sizes[large] >= max(_SIZES[0], _LEAST_SHARE * len(X))]
    if len(large):
        known = model.leaf_groups[model.predict(np.vstack([X, notes.reference[-1]])).leaf]
        large = large[[_stands_out(links[-1], component == one, known) for one in large]]
    rank = np.full(len(sizes), -1)
    rank[large] = np.arange(len(large))
    group = _cores(blurred, notes.reference[-1], np.where(in_all, rank[component], -1))
    if not len(rows := X[group >= 0]):
        return None
    radius = np.sqrt(Codebook(rows).neighbors(rows, 2).squared[:, -1].max()) + notes.noise
    return NewGroups(X, group, float(radius))


def _cores(X: np.ndarray, reference: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The groups, less the rows of the old kind that their neighborhoods took in.

    One that is then too small is dropped.
    """
    if (group < 0).all():
        return group
    near = Codebook(np.vstack([X, reference])).neighbors(X, _VOTERS + 1).prototype[:, 1:]
    for _ in range(2):
        votes = np.append(group, [-1] * len(reference))[near] >= 0
        group = np.where(votes.mean(axis=1) > 0.5, group, -1)
    group[np.bincount(group + 1)[group + 1] <= max(_SIZES[0], _LEAST_SHARE * len(X))] = -1
    return np.where(
        group >= 0, np.unique(np.append(group, -1), return_inverse=True)[1][:-1] - 1, -1
    )


def _dense_neighborhoods(X: np.ndarray, reference: np.ndarray) -> csr_array:
    """Among new and then reference rows: links to the neighbors of a row with too many new ones."""
    pooled = np.vstack([X, reference])
    sizes, rate = _SIZES[len(pooled) > _SIZES], len(X) / len(pooled)
    near = nearest_others(Frame.around(pooled).enter(pooled), sizes[-1]).prototype[: len(X)]
    new = (near < len(X)).cumsum(axis=1)[:, sizes - 1] + 1
    chance = binom.sf(new - 1, sizes + 1, rate)
    chance[new * (1 - rate) < _DENSER * rate * (sizes + 1 - new)] = 1
    # Neighborhoods overlap, so they make fewer tests than there are rows.
    size = np.where(chance.min(axis=1) < _ALARM / len(pooled), sizes[chance.argmin(axis=1)], 0)
    rows, ranks = np.nonzero(np.arange(sizes[-1]) < size[:, None])
    return csr_array((np.ones(len(rows)), (rows, near[rows, ranks])), (len(pooled),) * 2)


def _stands_out(links: csr_array, members: np.ndarray, known: np.ndarray) -> bool:
    """Against the rest of their `known` cluster or class, which may merely have grown."""
    n_new, around = len(members), links[np.flatnonzero(members)].sum(axis=0) > 0
    around[:n_new] = members
    host = known == np.bincount(known[:n_new][members]).argmax()
    if 2 * (around & host)[n_new:].sum() > host[n_new:].sum():
        return False
    rest = host & ~around
    rate = (rest[:n_new].sum() + 0.5) / (rest.sum() + 1)
    return bool(binom.sf(members.sum() - 1, around.sum(), rate) < _STANDING_OUT)
