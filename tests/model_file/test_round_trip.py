import datetime
import json
import os
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

import protogrove
from protogrove import LVQ, SCENT, NeuralGas, TableEncoder, Tree, load, save
from protogrove._core.estimator import state_of
from protogrove._core.records import Record, to_stored
from protogrove._model_file import archive
from protogrove._model_file.steps import ESTIMATORS
from tests.model_file.examples import (
    CURRENT,
    FURTHER_KINDS,
    KEPT,
    KINDS,
    answers,
    fitted,
    rows_for,
    table,
)

ROW_RESULTS = {"labels_", "leaf_labels_", "transduction_"}
X = np.array([[0.0, 0], [0, 1], [9, 9], [9, 8]])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


def reloaded(model, path):
    save(model, path)
    return load(path)


def test_every_public_estimator_can_be_saved():
    public = {name: getattr(protogrove, name) for name in protogrove.__all__}
    classes = {name: value for name, value in public.items() if isinstance(value, type)}
    assert {name for name, cls in classes.items() if issubclass(cls, BaseEstimator)} == set(
        ESTIMATORS
    )


def test_the_docs_name_every_stored_field():
    page = (KEPT.parents[2] / "docs" / "model-file.md").read_text(encoding="utf-8")
    fields = {name for kind in ESTIMATORS for name in to_stored(state_of(fitted(kind)))}
    assert not {name for name in fields | set(ESTIMATORS) if f"`{name}`" not in page}


@pytest.mark.parametrize("kind", KINDS + FURTHER_KINDS)
def test_a_loaded_model_gives_the_same_answers(kind, path):
    rows = rows_for(kind, table())
    assert answers(reloaded(fitted(kind), path), rows) == answers(fitted(kind), rows)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_all_is_kept_but_the_results_for_training_rows(kind, path):
    model = fitted(kind)
    loaded = reloaded(model, path)
    assert set(vars(loaded)) == set(vars(model)) - ROW_RESULTS
    for name, value in vars(loaded).items():
        original = getattr(model, name)
        if isinstance(value, Tree):
            value, original = vars(value), vars(original)
        if isinstance(value, Record):
            value, original = to_stored(value), to_stored(original)
        np.testing.assert_equal(value, original, err_msg=name)


def test_a_file_of_each_kind_is_kept_in_the_current_format():
    assert {file.stem for file in CURRENT.glob("*.npz")} >= {*KINDS, *FURTHER_KINDS}


@pytest.mark.parametrize(
    "file", sorted(KEPT.parent.glob("version_*/*.npz")), ids=lambda f: f"{f.parent.name}/{f.stem}"
)
def test_kept_files_still_give_their_answers(file):
    record = json.loads(file.with_suffix(".json").read_text())
    found = answers(load(file), pd.DataFrame(record["rows"]), list(record["answers"]))
    assert found.get("predict") == record["answers"].pop("predict", None)
    for method, expected in record["answers"].items():
        np.testing.assert_allclose(found[method], expected, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_clusterer_gets_its_separation_from_its_strength(version):
    model = load(KEPT.parent / f"version_{version}" / "TreeClustering.npz")
    assert model.cluster_strength_.min() > 0.9
    assert model.separation_ == "separate"


def test_a_pipeline_finds_raw_columns_in_any_order(path):
    frame = table()
    shuffled = frame[["kind", "vector", "height", "width"]].assign(other="x")
    loaded = reloaded(fitted("Pipeline"), path)
    assert (loaded.predict(shuffled) == fitted("Pipeline")[-1].labels_).all()
    assert list(loaded.named_steps) == ["tableencoder", "treeclustering"]


@pytest.mark.filterwarnings("error")
def test_a_pipeline_that_passes_dataframes_along(path):
    model = make_pipeline(TableEncoder().set_output(transform="pandas"), SCENT()).fit(table())
    assert (reloaded(model, path).predict(table()) == model[-1].labels_).all()


def test_numpy_reads_the_file_and_equal_models_give_equal_bytes(path):
    save(fitted("SCENT"), path)
    first = path.read_bytes()
    with np.load(path, allow_pickle=False) as file:
        assert json.loads(file["header"].tobytes())["version"] == 3
        assert (file["0.prototypes"] == fitted("SCENT").prototypes_).all()
    save(load(path), path)
    assert path.read_bytes() == first


@pytest.mark.parametrize(
    "labels",
    [
        [3, 3, 7, 7],
        [-1, -1, 1, 1],
        [True, True, False, False],
        [1.0, np.nan, 2.0, 2.0],
        ["é\0", None, "\ud800", "\ud800"],
        np.array(["a", "a", "bc", "bc"]),
        np.array([1, 1, 2, 2], np.uint8),
        np.array([1, 1, 2, 2], "datetime64[s]"),
    ],
)
def test_labels_keep_their_type(labels, path):
    model = LVQ(random_state=0).fit(X, labels)
    loaded = reloaded(model, path)
    assert loaded.classes_.dtype == model.classes_.dtype
    assert loaded.predict(X).tolist() == model.predict(X).tolist()
    assert loaded.score(X, labels) == 1


def test_numpy_parameters_become_plain_ones(path):
    model = NeuralGas(np.int64(2), random_state=np.random.default_rng(0)).fit(X)
    assert clone(reloaded(model, path)).get_params() == NeuralGas(2).get_params()
    encoder = TableEncoder(pd.Index(["width"]), na_values=(np.nan, -200)).fit(table())
    assert reloaded(encoder, path).na_values == ["nan", -200]


@pytest.mark.parametrize("kind", ["NeuralGas", "SelfOrganizingMap"])
def test_partial_fit_goes_on_after_loading(kind, path):
    model = clone(fitted(kind)).partial_fit(rows := rows_for(kind, table()))
    loaded = reloaded(model, path)
    assert (loaded.partial_fit(rows).prototypes_ == model.partial_fit(rows).prototypes_).all()


@pytest.mark.parametrize("leaves", [1, 3_000])
def test_a_tree_of_one_leaf_and_a_chain_of_thousands(leaves, path):
    model, nodes = SCENT().fit(np.zeros((1, 1))), np.arange(2 * leaves - 1)
    parent = np.where(nodes < leaves, (nodes - 1).clip(0) + leaves, nodes + 1)
    parent[-1] = -1
    ones = np.ones(len(nodes))
    model.tree_ = Tree(parent, nodes[:, None] * 1.0, ones, (nodes - leaves + 1.0).clip(0), ones)
    model.prototypes_ = model.tree_.prototype[:leaves]
    loaded = pickle.loads(pickle.dumps(reloaded(model, path)))
    assert loaded.tree_.to_newick() == model.tree_.to_newick()


def with_nan():
    model = NeuralGas(2).fit(X)
    model.prototypes_[0, 0] = np.nan
    return model


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (SCENT, NotFittedError, "not fitted"),
        (KMeans, TypeError, "cannot hold KMeans"),
        (lambda: make_pipeline(fitted("SCENT")), TypeError, "two steps"),
        (lambda: LVQ().fit(X, [datetime.date(2000, 1, 1)] * 4), ValueError, "type date"),
        (with_nan, ValueError, "Cannot save.*prototypes"),
    ],
)
def test_what_cannot_be_saved_is_refused_by_name(make, error, message, path):
    with pytest.raises(error, match=message):
        save(make(), path)
    assert not list(path.parent.iterdir())


def test_a_failed_save_leaves_the_earlier_file_whole(path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    save(fitted("SCENT"), path)
    earlier = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        save(fitted("LVQ"), path)
    monkeypatch.setattr(archive, "MOST_BYTES", 100)
    with pytest.raises(ValueError, match="too large to save"):
        save(fitted("LVQ"), path)
    assert path.read_bytes() == earlier
    assert list(path.parent.iterdir()) == [path]
