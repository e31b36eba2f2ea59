"""The clusters as a short tree and as a profile: their sizes, traits and default names."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from .._cluster.view import ClustererView
from .._columns.codec import Variable
from .._core.wording import shortened
from .._rows.sampling import subset
from .._tables.names import unused
from .topics import Topics
from .traits import Profiler, Trait, split_keywords

_CELLS, _ROWS = 2_000_000, (1_000, 20_000)  # Of a larger sample, a part describes large groups.
_AMPLE = 200  # A group with fewer rows in that part is described by all that the sample has.
MOST_NESTED = 16  # More clusters than this are a list.
_DEEPEST = 6  # So is a tree that would leave no room beside it.
_FEW = 20  # Fewer rows than this say little of what a group is like.
_CHARACTERS = 50  # of each trait


class GroupDescriber:
    """Describes groups by a random sample of rows. A group is a mask over them.

    `leaf` is -1 for a row of noise.
    """

    def __init__(
        self,
        cells: pd.DataFrame,
        values: np.ndarray,
        variables: Sequence[Variable],
        leaf: np.ndarray,
        topics: Topics | None = None,
    ) -> None:
        self.topics = topics
        if topics:  # Keywords speak for the elements of a text's vector.
            values, variables = (
                values[:, ~topics.is_vector],
                list(compress(variables, ~topics.is_vector)),
            )
        self.cells, self.values, self.variables, self.leaf = cells, values, variables, leaf
        size = int(np.clip(_CELLS // max(len(variables), 1), *_ROWS))
        self._part = _some(np.arange(len(leaf)), size)

    def traits(self, inside: np.ndarray, rest: np.ndarray) -> list[Trait]:
        keywords = self.topics.keywords(inside, rest) if self.topics else []
        return keywords + (self._of_columns(inside, rest) if self.variables else [])

    def texts(self, inside: np.ndarray) -> list[str]:
        """The group's most typical texts, if the table has any."""
        return self.topics.typical(inside) if self.topics else []

    def _of_columns(self, inside: np.ndarray, rest: np.ndarray) -> list[Trait]:
        own, others = inside[self._part], rest[self._part]
        if len(self._part) == len(inside) or min(own.sum(), others.sum()) >= _AMPLE:
            return self._profiler.traits(own, None if (own | others).all() else others)
        rows = np.concatenate([_some(np.flatnonzero(side), 5 * _AMPLE) for side in (inside, rest)])
        return Profiler(self.values[rows], self.variables).traits(inside[rows])

    def typical(self, inside: np.ndarray) -> dict[str, str | None]:
        """For each column, the group's median number, or its commonest or middle value in words."""
        rows = self.values[_some(np.flatnonzero(inside), len(self._part))]
        # Each option of several choices stands for itself.
        names = [a.name if a.kind == "category" else a.column for a in self.variables]
        firsts = dict(reversed([*zip(names, zip(self.variables, rows.T))]))
        return {
            name: _typical(variable, column[~np.isnan(column)])
            for name, (variable, column) in reversed(firsts.items())
            if variable.kind != "element"
        }

    @cached_property
    def _profiler(self) -> Profiler:
        return Profiler(self.values[self._part], self.variables)


def _some(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[subset(len(rows), most, np.random.default_rng(0))]


def _typical(variable: Variable, known: np.ndarray) -> str | None:
    if not len(known):
        return None
    if variable.levels:
        return variable.describe(int(np.bincount(known.astype(np.intp)).argmax()), 3)
    middle = float(np.median(known))
    return f"{middle:.10g}" if variable.kind == "number" else variable.describe(middle, 3)


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    leaves: np.ndarray
    strength: float | None = None
    stability: float | None = None
    children: list["Node"] = field(default_factory=list)
    given_name: str | None = None

    @property
    def title(self) -> str:
        return f"{self.name}: {shortened(self.given_name, 24)}" if self.given_name else self.name

    @property
    def depth(self) -> int:
        return 1 + max((child.depth for child in self.children), default=-1)


class Outline:
    def __init__(
        self,
        model: ClustererView,
        sizes: np.ndarray,
        sample: GroupDescriber,
        noise: int = 0,
        given_names: Mapping[int, str] | None = None,
        kept_names: Mapping[int, str] | None = None,
        noun: str = "cluster",
    ) -> None:
        """`sizes` are the leaves' rows in the whole table, without the rows of `noise`.

        Clusters go by their numbers. `kept_names` are the default names of an earlier model.
        """
        self.model, self.sample, self._sizes, self.noise = model, sample, sizes, noise
        self._owner, self._names = (
            model.numbers[model.leaf_groups],
            {**(kept_names or {}), **(given_names or {})},
        )
        found, present = model.evidence, np.unique(model.leaf_groups[sizes > 0])
        self.levels: list[int] = [] if not found or found.levels is None else found.levels.tolist()
        self.clusters = {
            cluster: Node(
                f"{noun} {cluster}",
                np.flatnonzero(self._owner == cluster),
                float(found.strength[at]) if found and not found.by_hand else None,
                None if not found or found.stability is None else float(found.stability[at]),
                given_name=(given_names or {}).get(cluster),
            )
            for cluster, at in sorted(zip(model.numbers[present].tolist(), present))
        }

    @cached_property
    def best_division(self) -> "Outline | None":
        """The parts of the tree's best cut, where the rows were found to be one cloud."""
        model = self.model
        if not (model.tree and model.evidence and (count := model.evidence.best_division)):
            return None
        parts = replace(
            model, leaf_groups=model.tree.cut(count), evidence=None, tree=None, given_numbers=None
        )
        return Outline(parts, self._sizes, self.sample, self.noise, noun="part")

    @property
    def n_rows(self) -> int:
        return int(self._sizes.sum()) + self.noise

    def size(self, node: Node) -> int:
        return int(self._sizes[node.leaves].sum())

    def holds(self, node: Node) -> np.ndarray:
        """Which rows of the sample are the node's."""
        return np.isin(self.sample.leaf, node.leaves)

    def traits(self, node: Node, parent: Node | None = None) -> list[Trait]:
        """Against the rest of its parent; or of the table, if there is none or it adds few rows."""
        inside, size = self.holds(node), self.size(node)
        rivals = [(self.holds(parent), self.size(parent))] if parent else []
        for around, total in [*rivals, (np.ones_like(inside), self.n_rows)]:
            sides = (inside, size), (around & ~inside, total - size)
            # A side may have few rows in the sample only if those are all that it has.
            well_sampled = all(0 < min(_FEW, whole) <= rows.sum() for rows, whole in sides)
            if well_sampled and total - size >= min(_FEW, size / 4):
                return self.sample.traits(inside, around & ~inside)
        return []

    def texts(self, node: Node) -> list[str]:
        return self.sample.texts(self.holds(node))

    @cached_property
    def cluster_traits(self) -> dict[int, list[Trait]]:
        """Of each cluster, against the whole table."""
        return {cluster: self.traits(node) for cluster, node in self.clusters.items()}

    @cached_property
    def names(self) -> dict[int, str]:
        known = {
            cluster: self._names[cluster] for cluster in self.clusters if cluster in self._names
        }
        if len(known) == len(self.clusters):
            return known
        made, taken = default_names(self.cluster_traits), set(known.values())
        return {
            c: known.get(c, f"{name} {c}" if name in taken else name) for c, name in made.items()
        }

    def root(self) -> Node:
        """A tree that ends at the clusters."""
        clusters = sorted(self.clusters.values(), key=self.size, reverse=True)
        if len(clusters) == 1:
            return clusters[0]
        flat = Node(
            "clustered" if self.noise else "all rows",
            np.arange(len(self._owner)),
            children=clusters,
        )
        if len(clusters) > MOST_NESTED or self.model.tree is None:
            return flat
        nested = replace(flat, children=self._branches(self.model.tree.parent))
        return nested if nested.depth <= _DEEPEST else flat

    def with_leaves(self, node: Node) -> Node:
        """The same tree, with the leaves below each cluster."""
        if node.children or len(node.leaves) == 1:
            return replace(node, children=list(map(self.with_leaves, node.children)))
        ordered = sorted(node.leaves, key=lambda leaf: [*map(int, self._paths[leaf].split("/"))])
        return replace(node, children=[Node(f"leaf {leaf}", np.array([leaf])) for leaf in ordered])

    def _branches(self, parents: np.ndarray) -> list[Node]:
        """The children of the root."""
        below: list[list[Node]] = [[] for _ in parents]
        for node, parent in enumerate(parents.tolist()):
            if node < len(self._owner) and self._owner[node] in self.clusters:
                below[node] = [self.clusters[self._owner[node]]]
            parts = sorted(dict.fromkeys(below[node]), key=self.size, reverse=True)
            if parts[1:] and parent >= 0:
                parts = [Node("branch", np.concatenate([p.leaves for p in parts]), children=parts)]
            below[parent] += parts
        return parts[0].children if len(parts) == 1 else parts

    @cached_property
    def _paths(self) -> list[str]:
        return self.model.paths()


def default_names(traits: dict[int, list[Trait]]) -> dict[int, str]:
    """Two traits or three keywords, or more where that tells clusters apart. All names differ."""
    if len(traits) == 1:
        return dict.fromkeys(traits, "All rows")
    brief = {cluster: _name(_leading(own, 2)) for cluster, own in traits.items()}
    taken = Counter(brief.values())
    names = {
        c: name if taken[name] == 1 else _name(_leading(traits[c], 3)) for c, name in brief.items()
    }
    taken = Counter(names.values())
    return {
        cluster: name if name and taken[name] == 1 else f"{name or 'Cluster'} {cluster}"
        for cluster, name in names.items()
    }


def _leading(traits: list[Trait], count: int) -> list[Trait]:
    keywords, others = split_keywords(traits)
    return keywords[: count + 1] + others[: count - 1 if keywords else count]


def _name(traits: list[Trait]) -> str:
    return ", ".join(_without_its_middle(trait.phrase) for trait in traits)


def _without_its_middle(phrase: str) -> str:
    """Long names often begin alike, and a category's value comes last."""
    half = _CHARACTERS // 2
    return phrase if len(phrase) <= _CHARACTERS + 3 else f"{phrase[:half]}...{phrase[-half:]}"


def profile_of(outline: Outline, shares: pd.DataFrame) -> pd.DataFrame:
    """For each cluster: its number, name, rows, stability, typical values, traits and topic.

    Last come its share of the rows, and its `shares` of the columns' totals.
    """
    nodes = outline.clusters
    front = {
        "cluster": list(nodes),
        "name": list(outline.names.values()),
        "rows": list(map(outline.size, nodes.values())),
        "stability": [node.stability and round(node.stability, 2) for node in nodes.values()],
    }
    typical = pd.DataFrame([outline.sample.typical(outline.holds(node)) for node in nodes.values()])
    traits = list(outline.cluster_traits.values())
    back = {"traits": ["; ".join(map(str, own)) for own in traits]}
    if outline.sample.topics:
        back["keywords"] = [
            ", ".join(word.phrase for word in split_keywords(own)[0]) for own in traits
        ]
        texts = pd.DataFrame(list(map(outline.texts, nodes.values())))
        back |= {f"typical_text_{place + 1}": list(column) for place, column in texts.items()}
    shares = shares.loc[list(nodes)].reset_index(drop=True)
    shares.insert(0, "rows", np.array(front["rows"]) / outline.n_rows, allow_duplicates=True)
    shares = shares.round(4).add_prefix("share of ")
    table = pd.concat([pd.DataFrame(front), typical, pd.DataFrame(back), shares], axis=1)
    return table.set_axis(unused(table.columns), axis=1)
