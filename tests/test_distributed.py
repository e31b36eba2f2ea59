"""On real worker processes, on loopback."""

import os
import signal
import subprocess
import sys
from itertools import pairwise

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

from protogrove import (
    SCENT,
    HesitantNeuralGas,
    NeuralGas,
    PrototypeClassifier,
    SelfOrganizingMap,
    TableEncoder,
    TreeClustering,
    distributed,
)
from protogrove._rows.partitions import Partitions
from protogrove._rows.source import Block
from protogrove._rows.workers import client_for, on_workers

pytestmark = pytest.mark.usefixtures("hurried")

X, Y = make_blobs(30_000, 4, centers=5, shuffle=False, random_state=3)
UNEVEN = ((0, 17, 20_000, 0, 1, 9_982), (4,))


@pytest.fixture(scope="module")
def client():
    with client_for(2, None) as client:
        yield client


def array():
    return da.from_array(X, chunks=UNEVEN)


def frame(**more):
    table = pd.DataFrame(X, columns=list("abcd")).assign(**more)
    edges = np.cumsum([0, *UNEVEN[0]])
    parts = [dask.delayed(table.iloc[start:stop]) for start, stop in pairwise(edges)]
    return dd.from_delayed(parts, meta=table.iloc[:0])


def computed(client, lazy):
    return client.compute(lazy).result()


@pytest.mark.parametrize(
    "estimator",
    [
        NeuralGas(7, algorithm="batch", n_epochs=4, random_state=0),
        SelfOrganizingMap((3, 4), algorithm="batch", n_epochs=4, random_state=0),
    ],
)
def test_batch_methods_match_the_local_result(client, estimator):
    local = clone(estimator).fit(X)
    spread = distributed.fit(estimator, array(), client=client)
    assert spread is estimator
    np.testing.assert_allclose(spread.prototypes_, local.prototypes_, rtol=1e-6)


def test_tree_clustering_matches_the_local_fit_and_predicts_lazily(client):
    model = TreeClustering(random_state=0).fit(X[:50])
    distributed.fit(model, frame(), client=client)
    assert not hasattr(model, "labels_")
    assert list(model.feature_names_in_) == list("abcd")
    assert model.tree_.weight[-1] == len(X)
    lazy = distributed.predict(model, frame(), client=client)
    assert isinstance(lazy, dd.Series)
    local = TreeClustering(random_state=0).fit_predict(X)
    assert adjusted_rand_score(local, computed(client, lazy)) > 0.999


def test_a_few_labels_in_one_partition_are_all_used(client):
    names = np.array(list("vwxyz"), dtype=object)[Y]
    given = np.where(np.arange(len(Y)) % 2_000 == 0, names, None)
    model = distributed.fit(
        PrototypeClassifier(random_state=0), frame(kind=given), "kind", client=client
    )
    assert list(model.classes_) == list("vwxyz")
    assert np.mean(computed(client, distributed.predict(model, frame())) == names) > 0.99


def test_a_sample_keeps_a_class_of_one_row(client):
    y = np.where(np.arange(len(Y)) == 25_000, 9, Y)
    rows = Partitions(distributed._pairs(array(), da.from_array(y, UNEVEN[:1])), client)
    rows.set_classes(np.unique(y))
    sample = rows.sample(500, np.random.default_rng(0))
    assert 500 <= len(sample.X) < 700
    np.testing.assert_array_equal(sample.X[sample.y == 5], X[[25_000]])


def test_all_labels_are_refined_over_the_partitions(client, monkeypatch):
    monkeypatch.setattr("protogrove._classify.prototype.training.SAMPLE_ROWS", 500)
    model = PrototypeClassifier(random_state=0)
    distributed.fit(model, array(), da.from_array(Y, 7_000), client=client)
    lazy = distributed.predict(model, array())
    assert lazy.chunks == UNEVEN[:1]
    assert np.mean(computed(client, lazy) == Y) > 0.99


def test_sequential_methods_say_so_and_still_predict(client):
    for estimator in (SCENT(), NeuralGas(), HesitantNeuralGas()):
        with pytest.raises(ValueError, match="one row after another"):
            distributed.fit(estimator, array(), client=client)
    table = pd.DataFrame(X, columns=list("abcd"))
    model = make_pipeline(TableEncoder(), SCENT(random_state=0)).fit(table[::50])
    found = computed(client, distributed.predict(model, frame(note="text")))
    np.testing.assert_array_equal(found, model.predict(table))


@pytest.mark.parametrize(
    ("data", "y", "message"),
    [
        (lambda: X, None, "must be a Dask"),
        (lambda: array()[:0], None, "no rows"),
        (lambda: da.where(array() == X[-1, 0], np.nan, array()), None, "NaN"),
        (frame, "kind", "no column 'kind'"),
    ],
)
def test_bad_data_is_named(client, data, y, message):
    with pytest.raises((TypeError, ValueError), match=message):
        distributed.fit(TreeClustering(), data(), y, client=client)


@pytest.fixture
def files(tmp_path):
    table = pd.DataFrame(X, columns=list("abcd")).assign(kind=np.array(list("vwxyz"))[Y])
    table = table.sample(3_000, random_state=0)
    for part in range(10):
        table[part::10].to_parquet(tmp_path / f"{part}.parquet", index=False)
    return dd.read_parquet(tmp_path)


@pytest.mark.parametrize("by_name", [False, True])
@pytest.mark.parametrize(
    "step", [None, lambda part: part.sample(frac=1).dropna()[: os.urandom(1)[0] + 45]]
)
def test_rows_and_labels_stay_paired(client, files, step, by_name):
    data = files.map_partitions(step) if step else files
    given = (data, "kind") if by_name else (data[list("abcd")], data["kind"])
    model = distributed.fit(PrototypeClassifier(random_state=0), *given, client=client)
    assert model.score(pd.DataFrame(X, columns=list("abcd")), np.array(list("vwxyz"))[Y]) > 0.98


def test_a_pipeline_learns_from_raw_cells_and_its_strings_can_be_written(client, files, tmp_path):
    raw = files.assign(a=files["a"].where(files["a"] % 1 > 0.02), note="text")
    model = make_pipeline(TableEncoder(), PrototypeClassifier(random_state=0))
    assert distributed.fit(model, raw, "kind", client=client) is model
    assert model[0].columns_ == list("abcd")
    found = raw.assign(predicted=distributed.predict(model, raw))
    computed(client, found.to_parquet(tmp_path / "_out", compute=False))
    written = pd.read_parquet(tmp_path / "_out")
    assert (written["predicted"] == written["kind"]).mean() > 0.98


def test_blocks_come_back_in_order(client):
    blocks = (Block(np.full((2, 1), float(i))) for i in range(20))
    assert list(on_workers(client, lambda block: block.X.sum(), blocks)) == list(range(0, 40, 2))


def test_a_worker_killed_in_mid_fit_changes_nothing(client, monkeypatch):
    estimator = NeuralGas(6, algorithm="batch", n_epochs=4, random_state=0)
    expected = distributed.fit(clone(estimator), array(), client=client).prototypes_
    victim, rounds, results = min(client.run(os.getpid).values()), [], Partitions._results

    def interrupted(self, tasks):
        rounds.append(None)
        for place, result in enumerate(results(self, tasks)):
            if (len(rounds), place) == (4, 0):
                os.kill(victim, signal.SIGKILL)
            yield result

    monkeypatch.setattr(Partitions, "_results", interrupted)
    distributed.fit(estimator, client.persist(array() + 0), client=client)
    assert victim not in client.run(os.getpid).values()
    np.testing.assert_array_equal(estimator.prototypes_, expected)


def test_without_dask_the_error_names_the_extra():
    code = "import sys; sys.modules['dask'] = None; import protogrove.distributed"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "protogrove[dask]" in ended.stderr.splitlines()[-1]
