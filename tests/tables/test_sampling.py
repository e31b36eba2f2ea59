import numpy as np
import pandas as pd
import pytest

from protogrove._tables import sampling
from protogrove._tables.target import Target

ROWS, SIZE = 20_000, 1_000


@pytest.fixture
def survey(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_CELLS", 2 * SIZE)

    def survey(labels="", chunk_rows=700):
        table = pd.DataFrame({"x": np.arange(ROWS), "y": labels})
        chunks = (table[start : start + chunk_rows] for start in range(0, ROWS, chunk_rows))
        return sampling.sample_table(chunks, np.random.default_rng(0), Target("y"))

    return survey


def test_the_sample_spans_a_sorted_table(survey):
    found = survey()
    assert (found.n_rows, len(found.fair_rows)) == (ROWS, SIZE)
    assert np.histogram(found.fair_rows["x"], 5, (0, ROWS))[0] == pytest.approx(SIZE / 5, rel=0.2)


def test_the_sample_does_not_depend_on_the_chunks(survey):
    assert survey(chunk_rows=333).rows.equals(survey(chunk_rows=ROWS).rows)


def test_few_labelled_rows_are_all_kept_and_do_not_tilt_the_fair_sample(survey):
    found = survey(np.where(np.arange(ROWS) >= ROWS - 500, "oak", ""))
    assert (found.rows["y"] == "oak").sum() == 500
    assert found.fair_rows["x"].equals(survey().fair_rows["x"])


def test_many_labelled_rows_are_sampled_with_every_class(survey):
    labels = np.full(ROWS, "oak")
    labels[[12_345, 15_000]] = "yew", ""
    found = survey(labels)
    assert len(found.rows) < 1.1 * SIZE
    assert set(found.rows["y"]) == {"oak", "yew", ""}


def test_many_features_thin_the_sample_and_keep_its_labels(survey):
    found = survey(np.where(np.arange(ROWS) >= ROWS - 50, "oak", ""))
    assert found.thinned(4) is found
    thin = found.thinned(8)
    assert (len(thin.fair_rows), (thin.rows["y"] == "oak").sum()) == (SIZE // 2, 50)
    assert thin.fair_rows["x"].isin(found.fair_rows["x"]).all()
