"""The families of labelled data sets that the benchmarks share.

`clustering_families` gives the 138 sets of the clustering benchmarks. For the classifier, every
third set of a family, by name, is held out: no constant is chosen by looking at it.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from common import clustering_sets, is_real, names_in, read
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize, scale

from protogrove import TableEncoder

MOST_ROWS = 5_000  # of a real table
MOST_CLUSTERED = 6_000  # rows of any set in the clustering benchmarks


class Case(NamedTuple):
    X: np.ndarray  # what protogrove is given
    y: np.ndarray  # -1 where a row is not scored
    for_peers: np.ndarray


def held_out(names):
    return sorted(names)[2::3]


def table_of(data, folder, name, **options):
    table = pd.read_csv(next((data / folder).glob(f"{name}.csv*")), **options)
    return table.drop(columns="label"), table["label"]


def shapes(data):
    for name in names_in(data, "shapes"):
        table, label = table_of(data, "shapes", name)
        X = (table - table.mean()).to_numpy()
        yield name, Case(X / X.std(), label.to_numpy() - 1, X / X.std())


def real(data):
    for folder in ("real", "classification"):
        for name in names_in(data, folder):
            X, y = read(data, folder, name)
            kept = np.random.default_rng(0).permutation(len(X))[:MOST_ROWS]
            X = X[kept] if name == "digits" else scale(X[kept])
            yield name, Case(X, y[kept], X)


def one_hot(table):
    """Numbers standardized with gaps at the median, and the rest one-hot."""
    numbers = table.select_dtypes("number").dropna(axis=1, how="all")
    filled = numbers.fillna(numbers.median())
    others = table.select_dtypes(exclude="number").astype(str)
    parts = [(filled - filled.mean()) / filled.std(ddof=0).replace(0, 1)]
    return np.hstack(parts + [pd.get_dummies(others[name]) for name in others]).astype(np.float64)


def mixed(data):
    for name in names_in(data, "mixed"):
        table, label = table_of(data, "mixed", name)
        X = TableEncoder().fit_transform(table)
        yield name, Case(X, label.factorize()[0], one_hot(table))


def sentence_vectors(data):
    for name in names_in(data, "text"):
        X = np.load(data / "text" / f"{name}.npy").astype(np.float32)
        yield name, Case(X, table_of(data, "text", name)[1].factorize()[0], X)


def words(data):
    """All methods get the same features here. text.py measures protogrove's own."""
    for name in names_in(data, "text"):
        table, label = table_of(data, "text", name, keep_default_na=False)
        counts = TfidfVectorizer(sublinear_tf=True, min_df=2, stop_words="english")
        reduced = TruncatedSVD(100, random_state=0).fit_transform(
            counts.fit_transform(table["text"])
        )
        yield name, Case(normalize(reduced), label.factorize()[0], normalize(reduced))


def first_forty(data):
    for name, (X, y) in clustering_sets(data).items():
        yield name, Case(X, y, X)


FAMILIES = {
    "shapes": shapes,
    "real": real,
    "mixed": mixed,
    "sentence vectors": sentence_vectors,
    "words": words,
    "40 sets": first_forty,
}


def load(data, family):
    """A family's cases, by name."""
    return dict(FAMILIES[family](data))


def encoded(table):
    return TableEncoder().fit_transform(table)


def _all_shapes(data):
    for folder in ("shapes", "more_shapes", "clustering"):
        for name in (name for name in names_in(data, folder) if not is_real(name)):
            table, label = table_of(data, folder, name)
            X = (table - table.mean()).to_numpy()
            yield "shapes", name, X / X.std(), label.to_numpy() - 1


def _all_tables(data):
    for name, case in real(data):
        yield "real", name, case.X, case.y
    for name, (X, y) in clustering_sets(data).items():
        if is_real(name):
            yield "real", name, X, y
    for folder in ("mixed", "classes"):
        for name in names_in(data, folder):
            table, label = table_of(data, folder, name)
            numeric = folder == "classes" and table.select_dtypes(exclude="number").empty
            family = "wide" if name.startswith("wide_") else "real" if numeric else "mixed"
            yield family, name, encoded(table), label.factorize()[0]


def _all_vectors(data):
    for folder in ("text", "more_text"):
        for name in names_in(data, folder):
            X = np.load(data / folder / f"{name}.npy").astype(np.float32)
            yield "text", name, X, table_of(data, folder, name)[1].factorize()[0]


def clustering_families(data):
    """{family: {name: (X, y)}} for shapes, real, mixed, wide and text. y is -1 where not scored."""
    families = {family: {} for family in ("shapes", "real", "mixed", "wide", "text")}
    for sets in (_all_shapes, _all_tables, _all_vectors):
        for family, name, X, y in sets(data):
            kept = np.random.default_rng(0).permutation(len(X))[:MOST_CLUSTERED]
            families[family][name] = X[kept], y[kept]
    return families
