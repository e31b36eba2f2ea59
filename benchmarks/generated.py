"""Generated data for the benchmarks. Each function gives the same rows for the same seed."""

import numpy as np
import pandas as pd
from scipy.stats import ortho_group
from sklearn.datasets import make_blobs, make_circles, make_moons

from protogrove import TableEncoder


def nested_blobs(groups, subgroups, columns, seed, rows=100, ratio=8):
    """Groups of subgroups of rows; each level is `ratio` times tighter than the one above."""
    rng = np.random.default_rng(seed)

    def corners(count):
        angles = 2 * np.pi * np.arange(count) / count
        plane = ortho_group.rvs(columns, random_state=rng)[:2]
        return np.column_stack([np.cos(angles), np.sin(angles)]) @ plane

    centers = np.concatenate([top + corners(subgroups) / ratio for top in corners(groups)])
    fine = np.arange(len(centers)).repeat(rows)
    noise = rng.normal(size=(len(fine), columns)) / ratio**2 / np.sqrt(columns)
    return centers[fine] + noise, fine // subgroups, fine


def structureless(seed):
    rng = np.random.default_rng(seed)
    kinds = {
        "normal": lambda size: rng.normal(size=size),
        "uniform": lambda size: rng.uniform(size=size),
        "exponential": lambda size: rng.exponential(size=size),
        "ratings": lambda size: rng.integers(1, 6, size).astype(np.float64),
        "one factor": lambda size: rng.normal(size=size) + rng.normal(size=(size[0], 1)),
    }
    return {
        f"{name} {rows}x{columns}": sample((rows, columns))
        for name, sample in kinds.items()
        for rows in (200, 2_000)
        for columns in (2, 5, 20)
    }


def rounded(seed):
    rng = np.random.default_rng(seed)
    kinds = {
        "rounded normal": lambda size: rng.normal(0, 2, size).round(),
        "ratings": lambda size: rng.integers(1, 6, size),
        "counts": lambda size: rng.poisson(3, size),
    }
    return {
        f"{name} {rows}x{columns}": sample((rows, columns)).astype(np.float64)
        for name, sample in kinds.items()
        for rows in (500, 5_000)
        for columns in (3, 10)
    }


def skewed(seed):
    """One group each, but far from normal."""
    rng = np.random.default_rng(seed)
    kinds = {
        "exponential": lambda size: rng.exponential(size=size),
        "lognormal": lambda size: rng.lognormal(0, 0.7, size),
        "t": lambda size: rng.normal(size=size) / np.sqrt(rng.chisquare(4, (size[0], 1)) / 4),
        "correlated": lambda size: rng.normal(size=size) @ rng.normal(size=(size[1], size[1])),
    }
    return {
        f"{name} {rows}x{columns}": sample((rows, columns))
        for name, sample in kinds.items()
        for rows in (300, 5_000)
        for columns in (2, 10)
    }


def mixture(kind, rng):
    """Groups of unequal size and spread, in 2 to 100 columns."""
    count, columns = rng.integers(2, 13), rng.choice([2, 3, 5, 10, 30, 100])
    shares = rng.dirichlet(np.full(count, 1.5))
    sizes = np.maximum(shares * rng.choice([400, 1_500, 6_000]), 25).astype(int)
    spreads = rng.lognormal(0, 0.4, count)
    distance = rng.uniform(2.2, 4) * (1 + np.log10(columns / 2) / 3)
    centers = np.zeros((1, columns))
    while len(centers) < count:
        step = rng.normal(size=columns)
        beside = rng.integers(len(centers))
        needed = distance * (spreads[: len(centers)] + spreads[len(centers)])
        center = centers[beside] + step / np.linalg.norm(step) * needed[beside] * rng.uniform(
            1, 1.4
        )
        if (np.linalg.norm(centers - center, axis=1) >= needed).all():
            centers = np.vstack([centers, center])
    groups = []
    for center, size, spread in zip(centers, sizes, spreads):
        rows = rng.normal(size=(size, columns))
        if kind == "heavy tails":
            rows /= np.sqrt(rng.chisquare(3, (size, 1)) / 3) * 1.2
        if kind == "skewed":
            rows = (rng.gamma(2, size=rows.shape) - 2) / np.sqrt(2)
        if kind in ("stretched", "skewed"):
            rows = rows * rng.lognormal(-0.2, 0.55, columns)
            rows = rows @ ortho_group.rvs(columns, random_state=rng)
        groups.append(center + spread * rows)
    X = np.concatenate(groups)
    return X.round() if kind == "rounded" else X, np.arange(count).repeat(sizes)


def curves(rng):
    """Moons, rings, waves or linked rings, in 2 to 20 columns."""
    rows, seed = rng.choice([400, 1_500, 6_000]), rng.integers(2**31)
    shape, along = rng.integers(4), rng.uniform(0, 2 * np.pi, rows)
    y = np.arange(rows) % 2
    if shape == 0:
        X, y = make_moons(rows, random_state=seed)
    elif shape == 1:
        X, y = make_circles(rows, factor=0.4, random_state=seed)
    elif shape == 2:
        y = np.arange(rows) % 3
        X = np.column_stack([along / 2, 0.4 * np.sin(along) + 0.8 * y])
    else:
        X = np.column_stack([np.cos(along) + y, np.sin(along) * y, np.sin(along) * (1 - y)])
    X = X + rng.normal(0, rng.uniform(0.03, 0.08), X.shape)
    columns = max(X.shape[1], rng.choice([2, 2, 5, 20]))
    X = X @ ortho_group.rvs(columns, random_state=rng)[: X.shape[1]]
    return X + rng.normal(0, 0.01, X.shape), y


def grouped(seed, each=10):
    rng = np.random.default_rng(seed)
    kinds = ["unequal", "stretched", "heavy tails", "skewed", "rounded"]
    sets = {f"{kind} {i}": mixture(kind, rng) for kind in kinds for i in range(each)}
    return sets | {f"curved {i}": curves(rng) for i in range(each)}


def three_blobs(seed, count=200):
    """Small tables of three plain groups."""
    rng, sets = np.random.default_rng(seed), {}
    for i in range(count):
        y, columns = np.arange(rng.choice([60, 90, 150, 300])) % 3, rng.choice([2, 3, 5, 10])
        sets[f"blobs {i}"] = 10 * np.eye(3, columns)[y] + rng.normal(size=(len(y), columns)), y
    return sets


def overlapping(seed):
    """Many round groups, some of which touch."""
    shapes = [(60_000, 8, 50, 2.5), (5_000, 6, 20, 2), (3_000, 5, 30, 1.5), (20_000, 10, 100, 2.5)]
    return {
        f"{k} in {columns}": make_blobs(n, columns, centers=k, cluster_std=std, random_state=seed)
        for n, columns, k, std in shapes
    }


def beside_unrelated(seed, count=20):
    """Three clear groups beside a category and a flag drawn at random, and in half a date too."""
    rng, sets = np.random.default_rng(seed), {}
    for i in range(count):
        y = np.arange(rng.choice([150, 300, 600, 1_500])) % 3
        table = pd.DataFrame(10 * np.eye(3)[y] + rng.normal(size=(len(y), 3)), columns=list("xyz"))
        table["color"], table["member"] = rng.choice(list("rgbk"), len(y)), rng.random(len(y)) < 0.5
        if i % 2:
            table["day"] = pd.Timestamp("2024") + pd.to_timedelta(
                rng.integers(900, size=len(y)), "D"
            )
        name = f"{'with' if i % 2 else 'no'} date {i}"
        sets[name] = TableEncoder().fit_transform(table), y
    return sets
