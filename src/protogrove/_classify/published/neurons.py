"""How many neurons a classifier gets, where they start, and how they get their classes."""

import reprlib
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._core.estimator import distinct_rows
from ..._kernels.nearest import Codebook
from ..._rows.source import ArrayRows, Block, total


def default_count(n_rows: int, n_labelled: int, n_classes: int) -> int:
    """About the root of the rows, at most one for two labels, and two a class if labels allow."""
    wanted = min(1.5 * np.sqrt(n_rows), n_labelled / 2, 256)
    return int(max(wanted, min(2 * n_classes, n_labelled)))


def apportion(sizes: np.ndarray, count: int) -> np.ndarray:
    """Share out `count` in proportion to `sizes`, with at least one for each size above zero."""
    shares = (sizes > 0).astype(np.intp)
    for _ in range(count - shares.sum()):
        shares[np.argmax(sizes / (shares + 0.5))] += 1
    return shares


def initial_neurons(
    block: Block, count: int, n_classes: int, init: str, rng: np.random.Generator, warn: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Rows to start from, all different within a class, and the class of each.

    "classwise" draws from each class in proportion to its rows. "random" draws from all rows, as
    the paper does, after one from each class. Where the labelled rows do not suffice, or with
    "random", an unlabelled row may be drawn; it gets the class of the nearest labelled neuron.
    """
    y = block.labels
    usable = np.ones(len(y), bool) if block.weight is None else block.weight > 0
    sizes = np.bincount(y[usable & (y >= 0)], minlength=n_classes)
    if count < np.count_nonzero(sizes):
        raise ValueError(
            f"n_prototypes is {count}, but there are {np.count_nonzero(sizes)} classes, and each "
            "needs a prototype."
        )
    shares = apportion(sizes, count if init == "classwise" else 0)
    # Small integers sort in one pass. The rows that cannot be drawn come first.
    by_class = np.argsort(((y + 1) * usable).astype(np.min_scalar_type(n_classes)), kind="stable")
    members = np.split(by_class[len(y) - sizes.sum() :], sizes.cumsum()[:-1])
    chosen = np.concatenate(
        [distinct_rows(block.X, share, rng, among=rows) for share, rows in zip(shares, members)]
    )
    if len(chosen) < count:
        taken = {row.tobytes() for row in block.X[chosen] + 0.0}
        spare = distinct_rows(block.X, count + len(chosen), rng, among=np.flatnonzero(usable))
        spare = spare[[row.tobytes() not in taken for row in block.X[spare] + 0.0]]
        chosen = np.concatenate([chosen, spare])[:count]
    if warn and len(chosen) < count:
        warnings.warn(
            f"There are only {len(chosen)} distinct rows to learn from, so there are "
            f"{len(chosen)} prototypes and not {count}.",
            stacklevel=2,
        )
    neurons = block.X[chosen].astype(np.float64)
    return neurons, nearest_classes(neurons, y[chosen])


def counts_by_class(given: Mapping[Any, int], classes: np.ndarray) -> list[int]:
    """The counts in the order of the classes."""
    labels = classes.tolist()
    if set(given) != set(labels):
        raise ValueError(
            f"n_prototypes has counts for {reprlib.repr(list(given))}, but the classes are "
            f"{reprlib.repr(labels)}."
        )
    return [given[label] for label in labels]


def neurons_by_class(
    block: Block, counts: list[int], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """That many rows of each class. They all differ, unless the class has too few."""
    usable = block.labels if block.weight is None else np.where(block.weight > 0, block.labels, -1)
    chosen = []
    for code, count in enumerate(counts):
        rows = distinct_rows(block.X, count, rng, among=np.flatnonzero(usable == code))
        chosen.append(np.resize(rows, count if len(rows) else 0))
    indices = np.concatenate(chosen)
    return block.X[indices].astype(np.float64), block.labels[indices]


def nearest_classes(neurons: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Give each neuron with no class (-1) that of the nearest neuron that has one."""
    known, codes = codes >= 0, codes.copy()
    if not known.all():
        codes[~known] = codes[known][Codebook(neurons[known]).nearest(neurons[~known]).prototype]
    return codes


def votes(block: Block, neurons: np.ndarray, n_classes: int, n_jobs: int | None) -> np.ndarray:
    """The weight of the rows of each class that each neuron wins."""
    codebook = Codebook(neurons)

    def count(part: Block) -> np.ndarray:
        part = part.take(part.labels >= 0) if (part.labels < 0).any() else part
        cell = codebook.nearest(part.X).prototype * n_classes + part.labels
        return np.bincount(cell, part.weight, len(neurons) * n_classes)

    return total(ArrayRows(block, n_jobs), count).reshape(-1, n_classes)


def keep_every_class(
    block: Block, neurons: np.ndarray, codes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Let no class go without a neuron.

    The mean of a class that has none takes the place of the nearest neuron that can be spared.
    """
    y, neurons, codes = block.labels, neurons.copy(), codes.copy()
    usable = y >= 0 if block.weight is None else (y >= 0) & (block.weight > 0)
    for lost in np.setdiff1d(np.flatnonzero(np.bincount(y[usable])), codes):
        rows = block.take(np.flatnonzero(usable & (y == lost))[:1_000])
        mean = np.average(rows.X.astype(np.float64), axis=0, weights=rows.weight)
        spare = np.flatnonzero(np.bincount(codes)[codes] > 1)
        replaced = spare[((neurons[spare] - mean) ** 2).sum(axis=1).argmin()]
        neurons[replaced], codes[replaced] = mean, lost
    return neurons, codes
