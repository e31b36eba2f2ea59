"""The speed benchmark's works on larger tables: ten times the size, and the approximate search."""

import tempfile
from functools import partial

import contenders
import numpy as np
import pandas as pd
from common import show, timed
from measure import blobs, measured
from sklearn.datasets import make_blobs

import protogrove as pg
from protogrove._geometry.components import narrowed
from protogrove._geometry.neighbors import exactly, nearest_others

USUAL = {"rows": 10_000, "columns": 16, "classes": 10, "labels": 200}


def sheet_of(rows, columns, classes, labels):
    """Blobs and a category, with the true classes. Half of the labels are an audit."""
    X, y = make_blobs(rows, columns, centers=classes, cluster_std=2.5, random_state=0)
    table, truth = pd.DataFrame(X).add_prefix("x"), pd.Series(y).map("c{}".format)
    table["kind"] = [f"k{k}" for k in np.random.default_rng(0).integers(20, size=rows)]
    marks = np.full(rows, "", object)
    marks[np.random.default_rng(0).choice(rows, labels, False)] = ["yes", "audit"] * (labels // 2)
    front = {"row": table.index + 1, "suggested": marks, "label": truth.where(marks != "")}
    return pd.concat([pd.DataFrame(front), table], axis=1), truth


def several_labels(sheet, _):
    second = np.where(sheet["x0"] > 0, "; high", "")
    return partial(pg.label, sheet.assign(label=sheet["label"] + second), "label")


def drafts(sheet, truth):
    draft = truth.where(truth.index % 7 > 0, truth.shift(-1)).fillna(truth)
    return partial(pg.label, sheet.assign(draft=draft), "label", draft="draft")


def later(function, sheet, _):
    table = sheet.iloc[:, 3:]
    return partial(function, pg.cluster(table[::2]).model, table[1::2])


# From a sheet and its true classes, each makes the function that does the job.
JOBS = {
    "cluster": lambda sheet, _: partial(pg.cluster, sheet.iloc[:, 3:]),
    "suggest": lambda sheet, _: partial(pg.suggest, sheet),
    "label": lambda sheet, _: partial(pg.label, sheet, "label"),
    "several labels a row": several_labels,
    "find": lambda sheet, _: partial(pg.suggest, sheet, find=sheet["label"].dropna().iloc[0]),
    "drafts": drafts,
    "predict": partial(later, pg.predict),
    "previous": partial(later, lambda model, table: pg.cluster(table, previous=model)),
}


def saving(name, size, _):
    JOBS[name](*sheet_of(300, 4, 3, 60))()  # This loads the kernels, in place of a whole run.
    job = JOBS[name](*sheet_of(**size))

    def work():
        with tempfile.TemporaryDirectory() as folder:
            job().save(folder)

    return work, lambda _: 0


def tenfold(args):
    """Seconds and MB of each job with every output written, as one size grows tenfold"""

    def cell(name, size):
        found = measured(partial(saving, name, size), args.data, repeats=0)
        return f"{found['seconds']:.1f}, {found['MB']}"

    sizes = {"usual": USUAL} | {what: USUAL | {what: 10 * size} for what, size in USUAL.items()}
    show(pd.DataFrame({t: {name: cell(name, size) for name in JOBS} for t, size in sizes.items()}))
    print("label, 2,000 classes:", cell("label", USUAL | {"classes": 2_000, "labels": 5_000}))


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
