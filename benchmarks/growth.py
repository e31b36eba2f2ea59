"""The speed benchmark's works on larger tables: ten times the size, and the approximate search."""

from functools import partial

import contenders
import numpy as np
import pandas as pd
from common import show, timed
from measure import blobs, measured
from sklearn.datasets import make_blobs
from sklearn.pipeline import make_pipeline

import protogrove as pg
from protogrove._geometry.components import narrowed
from protogrove._geometry.neighbors import exactly, nearest_others

USUAL = {"rows": 50_000, "columns": 16, "categories": 20, "classes": 10}


def fitting(name, rows, columns, categories, classes, _):
    X, y = make_blobs(rows, columns, centers=classes, cluster_std=2.5, random_state=0)
    rng = np.random.default_rng(0)
    table = pd.DataFrame(X).add_prefix("x")
    table["kind"] = [f"k{k}" for k in (y + rng.integers(categories, size=rows)) % categories]
    few = np.where(pd.Series(y).groupby(y).cumcount() < 5, y, -1)
    model = make_pipeline(pg.TableEncoder(), getattr(pg, name)(random_state=0))
    return partial(model.fit, table, few), lambda _: 0


def tenfold(args):
    """Fitting a raw table, with five labels a class, as one of its sizes grows tenfold"""
    sizes = {"usual": USUAL} | {
        f"{what} x 10": USUAL | {what: 10 * size} for what, size in USUAL.items()
    }
    for name in ("TreeClustering", "PrototypeClassifier"):
        table = {
            title: measured(partial(fitting, name, *size.values()), args.data, 1)
            for title, size in sizes.items()
        }
        show(pd.DataFrame(table).drop("quality").rename_axis(name), 1)


def recall(args):
    """The search by cells against the exact one: 16 neighbors among 50,000 rows"""
    table = {}
    for name, X in {
        "Fashion-MNIST, 50 components": narrowed(
            contenders.SOURCES["Fashion-MNIST"](args.data)[0], 50
        ),
        "shuttle": contenders.SOURCES["shuttle"](args.data)[0],
        "blobs": blobs(50_000)[0],
        "noise, 10 columns": np.random.default_rng(0).normal(size=(50_000, 10)),
    }.items():
        X = np.ascontiguousarray(X[:50_000], np.float32)
        nearest_others(X[:100], 16)
        (ours, found), (exact, true) = (
            timed(nearest_others, X, 16, None),
            timed(exactly, X, 17, None),
        )
        table[name] = {
            "recall": np.mean(found.squared <= true.squared[:, -1:]),
            "time": ours / exact,
        }
    show(pd.DataFrame(table).T)
