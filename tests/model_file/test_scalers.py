"""Pipelines that start with one of scikit-learn's scalers."""

import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn import preprocessing as p
from sklearn.datasets import make_blobs
from sklearn.pipeline import make_pipeline

from protogrove import NeuralGas, load, save, write_report

X = pd.DataFrame(make_blobs(60, 3, random_state=0)[0] * [1, 10, 100], columns=list("abc"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", ["array", "frame", "pandas output"])
@pytest.mark.parametrize(
    "scaler",
    [
        lambda: p.StandardScaler(),
        lambda: p.StandardScaler(with_mean=False, with_std=False),
        lambda: p.MinMaxScaler((-1, 2), clip=True),
        lambda: p.RobustScaler(quantile_range=(10, 90), with_centering=False),
        lambda: p.MaxAbsScaler(),
        lambda: p.Normalizer("l1"),
        lambda: p.QuantileTransformer(n_quantiles=20, output_distribution="normal"),
    ],
)
def test_the_loaded_pipeline_gives_the_same_answers(scaler, form, tmp_path):
    data = X.to_numpy("float32") if form == "array" else X
    first = scaler().set_output(transform="pandas") if form == "pandas output" else scaler()
    model = make_pipeline(first, NeuralGas(3, n_epochs=2, random_state=0)).fit(data)
    save(model, tmp_path / "m.npz")
    loaded = load(tmp_path / "m.npz")
    assert loaded[0].get_params() == first.get_params()
    assert_array_equal(loaded[0].transform(2 * data), first.transform(2 * data))
    assert_array_equal(loaded.predict(data), model.predict(data))


def test_what_cannot_take_a_scaler_says_so(tmp_path):
    model = make_pipeline(p.StandardScaler(), NeuralGas(3, n_epochs=2)).fit(X)
    with pytest.raises(TypeError, match="only in a Pipeline"):
        save(model[0], tmp_path / "m.npz")
    with pytest.raises(TypeError, match="Pipeline of a TableEncoder"):
        write_report(model, X, tmp_path / "r.html")
