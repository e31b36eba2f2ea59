"""The groups of a session's table: found by `cluster`, and then cut and named by a person."""

import hashlib
import shutil
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._cluster.base import grouping_of
from ..._columns.encoder import reader_of
from ..._core.estimator import annotate, notes_of
from ..._model_file.models import load, save
from ..cluster import cluster
from ..cluster_columns import write_clusters
from ..features import Features
from ..job import LABELS, MODEL, REPORT, start
from ..request import Request
from .book import tidy
from .pool import Recipe
from .roles import without_labels
from .store import Store


class Group(NamedTuple):
    name: str
    leaves: list[int]


class Explored(NamedTuple):
    folder: Path
    tree: str  # a digest, since the number of a leaf means something in one tree only
    clusters: list[Group]
    leaves: np.ndarray  # of the rows of the pool; -1 where it is not known


def explore(recipe: Recipe, places: pd.Index, out: Path) -> Explored:
    settings = replace(without_labels(recipe.settings, recipe.seen), out=out, force=True)
    found = cluster(recipe.source, settings, Request())
    model, rows = found.outline.model, found.features.survey.rows
    rows, usable, block = found.features.of(rows[rows.index.isin(places)])
    leaves = pd.Series(model.leaves(block.X), rows.index[usable])
    shape = repr((model.paths(), model.prototypes.round(4).tolist()))
    return Explored(
        out,
        hashlib.sha256(shape.encode()).hexdigest()[:12],
        [
            Group(name, np.flatnonzero(model.unit_groups == number).tolist())
            for number, name in sorted(found.outline.names.items())
        ],
        leaves.reindex(places, fill_value=-1).to_numpy(),
    )


class Naming:
    """The level that was chosen in one tree, and the names that were given to its nodes."""

    def __init__(self, store: Store, explored: Explored) -> None:
        self._store, self.explored, self._note = store, explored, f"groups of {explored.tree}"
        kept = store.note(self._note, {"level": [], "names": []})
        self.level = [Group(*group) for group in kept["level"]] or explored.clusters
        self.names = [Group(*group) for group in kept["names"]]
        self.revision = 0

    def choose_level(self, groups: list[Group]) -> None:
        every = sorted(leaf for group in self.explored.clusters for leaf in group.leaves)
        given = sorted(leaf for group in groups for leaf in group.leaves)
        if given != every or not all(group.leaves for group in groups):
            raise ValueError("Those groups are of another tree. Reload the page.")
        self._keep([Group(tidy(name[:100]), sorted(leaves)) for name, leaves in groups], self.names)

    def name(self, leaves: list[int], name: str) -> None:
        """An empty name brings back the default."""
        group = Group(tidy(name), sorted(leaves))
        others = [other for other in self.names if other.leaves != group.leaves]
        self._keep(self.level, [*others, group] if group.name else others)
        if group.name:
            self._store.set_note("group names", sorted({*self.ever_used(), group.name}))

    def ever_used(self) -> list[str]:
        """Also in the trees of other columns or other rows."""
        return self._store.note("group names", [])

    def named(self, groups: list[Group]) -> list[Group]:
        given = {tuple(leaves): name for name, leaves in [*self.explored.clusters, *self.names]}
        return [Group(given.get(tuple(leaves), name), leaves) for name, leaves in groups]

    def _keep(self, level: list[Group], names: list[Group]) -> None:
        self._store.set_note(self._note, {"level": level, "names": names})
        self.revision += (level, names) != (self.level, self.names)
        self.level, self.names = level, names


def export_groups(
    recipe: Recipe, found: Path, level: list[Group], clusters: list[Group], out: Path, format: str
) -> list[Path]:
    """The table gets the groups of `level`. The model keeps the clusters that were found."""
    saved = load(found / MODEL)
    settings = replace(recipe.settings, out=out, format=format, force=True)
    with start("cluster", recipe.source, settings, [LABELS, REPORT, MODEL]) as job:
        features = Features(job.table, job.survey(), reader_of(saved[0]))
        model = grouping_of(saved[-1])
        groups = np.empty_like(model.unit_groups)
        for number, group in enumerate(level):
            groups[group.leaves] = number
        write_clusters(job, features, replace(model, unit_groups=groups), _names(level))
        annotate(saved[-1], replace(notes_of(saved[-1]), names=_names(clusters)))
        save(saved, job.drafts / MODEL)
        shutil.copyfile(found / REPORT, job.drafts / REPORT)
    return [out / name for name in job.files]


def _names(groups: list[Group]) -> list[str]:
    return [group.name for group in groups]
