import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from protogrove import (
    LVQ,
    SCENT,
    NeuralGas,
    PrototypeClassifier,
    SelfOrganizingMap,
    TableEncoder,
    TreeClustering,
    label,
    load,
    save,
    write_report,
)
from protogrove._core.estimator import view_of
from protogrove._report.columns import cell_values
from protogrove._report.data import PredictionSummary, ReportData, SampledRows
from protogrove._report.page import render
from tests.report.tables import Report, few_labels, fit_and_report, report, trees

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.usefixtures("hurried")]
FEATURES = ["height", "girth", "age"]


def test_the_finding_comes_first_and_in_the_tables_units(tmp_path):
    frame = trees()
    found = fit_and_report(TreeClustering(random_state=0), frame, tmp_path)
    for words in ["3 clusters in 300 rows", "All 3 are clear", "kind (text)", "data: all 300"]:
        assert words in found.text
    assert [group["size"] for group in found.groups] == [150, 100, 50]
    tall, others = frame["height"][:150].median(), frame["height"][150:].median()
    assert found.groups[0]["traits"][0][:3] == [0, "high", f"{tall:,.0f} vs {others:,.0f}"]
    assert all(row < 150 for row in found.groups[0]["typical"])
    assert found.data["features"][0]["values"] == frame["height"].tolist()
    assert found.data["columns"][0]["levels"][1] == "0001"


def test_no_groups_is_an_answer_and_a_chosen_number_is_named_as_such(tmp_path):
    X = np.random.default_rng(0).normal(size=(300, 3))
    text = report(TreeClustering(random_state=0).fit(X), X, tmp_path).text
    assert "No separate groups" in text
    assert "Its best division" in text
    assert "asked for" in report(TreeClustering(4, random_state=0).fit(X), X, tmp_path).text


@pytest.mark.parametrize("kind", [TreeClustering, SCENT, NeuralGas])
def test_groups_have_the_numbers_and_the_rows_of_labels(kind, tmp_path):
    X = trees()[FEATURES].to_numpy() / [100, 1, 0.01]
    model = kind(random_state=0).fit(X)
    found = report(model, X, tmp_path)
    spans = np.array([group["span"] for group in found.groups])[model.labels_]
    assert ((spans[:, 0] <= found.data["places"]) & (found.data["places"] < spans[:, 1])).all()
    assert [group["size"] for group in found.groups] == np.bincount(model.labels_).tolist()


def test_a_loaded_model_describes_new_rows_under_their_own_names(tmp_path):
    model = make_pipeline(TableEncoder(ignore="kind"), NeuralGas(3))
    save(model.fit(trees()), tmp_path / "model.npz")
    new = trees().set_index("tag")[["age", "girth", "height"]].head(40)
    new.loc["0003"] = np.nan
    found = report(load(tmp_path / "model.npz"), new, tmp_path, title="Spring")
    assert sorted(group["size"] for group in found.groups) == [0, 0, 39]
    assert found.data["ids"][2:4] == ["0002", "0004"]
    assert "Spring" in found.text
    assert "no feature at all: 1 row" in found.text


def test_arrays_lists_and_repeated_row_names(tmp_path):
    frame = trees()[FEATURES]
    encoded = make_pipeline(TableEncoder(), NeuralGas(3)).fit(frame.to_numpy())
    for rows in (frame.to_numpy().tolist(), frame, frame.set_axis([7] * 300)):
        data = report(encoded, rows, tmp_path).data
        assert [feature["name"] for feature in data["features"]][-1] == "column_3"
        assert (data["columns"], data["ids"][-1]) == ([], "299")


def test_other_columns_of_every_kind_in_a_small_table(tmp_path):
    frame = trees().iloc[::10].assign(image=b"\xff\x00", blank=None, day=pd.Timestamp("2020-01-02"))
    model = make_pipeline(TableEncoder(FEATURES), NeuralGas(3)).fit(frame)
    columns = report(model, frame, tmp_path, show=list(frame)).data["columns"]
    assert report(model, frame, tmp_path).data["columns"] == []
    assert {c["name"]: c["kind"] for c in columns} == {
        "tag": "text",
        "kind": "category",
        "day": "text",
    }


def test_labels_beside_a_clusterer_become_a_column(tmp_path):
    X = trees()[FEATURES]
    (column,) = report(NeuralGas(3).fit(X), X, tmp_path, y=trees()["kind"]).data["columns"]
    assert (column["name"], column["levels"]) == ("kind", ["oak", "elm", "ash"])


def test_a_million_rows_are_sampled_and_keep_their_outlier_and_their_tiny_group(tmp_path):
    X = np.random.default_rng(0).standard_normal((1_000_000, 16), np.float32)
    X[:10] += 100
    model = NeuralGas(2, random_state=0).fit(np.concatenate([X[:10].repeat(50, 0), X[:500]]))
    X[777_777, 5] = -60
    found = report(model, X, tmp_path)
    assert found.path.stat().st_size < 3_000_000
    assert "out of 1,000,000" in found.text
    small = min(found.groups, key=lambda group: group["size"])
    assert (small["size"], small["traits"][0][1]) == (10, "high")
    worst = found.data["outliers"][0]
    assert found.data["ids"][worst["row"]] == "777777"
    assert ": ".join(worst["why"]).startswith("column_6: -60 ")


def test_wide_tables_and_long_text_stay_small_and_keep_what_matters(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(2_000, 200))).add_prefix("f")
    frame.loc[:999, "f170":"f189"] += 9
    notes = {f"note{c}": [f"n{row}" + "語" * 200 for row in range(2_000)] for c in range(18)}
    found = fit_and_report(NeuralGas(2, random_state=0), frame.assign(**notes), tmp_path)
    assert found.path.stat().st_size < 3_000_000
    assert {f"f{n}" for n in range(170, 190)} < {f["name"] for f in found.data["features"]}
    assert "Of 200 features, it shows the 48" in found.text


def test_a_streamed_table_takes_its_sizes_from_the_totals(tmp_path):
    rows = trees()[FEATURES]
    model, path = NeuralGas(2, random_state=0).fit(rows), tmp_path / "report.html"
    summary = PredictionSummary(view_of(model), 20_000_000)
    summary.sizes[:], summary.n_rows = (15e6, 5e6), 20_000_000
    data = ReportData(view_of(model), None, SampledRows(rows), summary, "big")
    path.write_bytes(render(data).encode())
    assert [group["size"] for group in Report.at(path).groups] == [15e6, 5e6]


def test_a_classifier_is_judged_by_the_cross_validated_predictions(tmp_path):
    frame, path = trees(), tmp_path / "report.html"
    given = few_labels(frame).dropna()
    given[5] = "ash"
    result = label(frame[FEATURES].assign(kind=given), "kind", method="lvq")
    path.write_bytes(result.report.encode())
    found, (encoder, model) = Report.at(path), result.model
    assert found.data["confusion"]["counts"][:2] == [[10, 0, 1], [0, 20, 0]]
    disputed = [(found.data["ids"][one["row"]], one["guess"]) for one in found.data["disputed"]]
    assert ("6", 2) in disputed
    assert "240 rows labelled from 60 examples" in found.text
    assert "%, cross-validated on 60 labels" in found.text
    blank = frame.drop(given.index)
    least = blank.index[model.predict_proba(encoder.transform(blank)).max(axis=1).argmin()]
    assert found.data["ids"][found.data["uncertain"][0]["row"]] == str(least + 1)
    assert 1_500 < min(found.data["prototypes"]["values"][0]) < 2_500


def test_a_classifiers_own_predictions_are_not_passed_off_as_a_test(tmp_path):
    X, y = trees()[FEATURES], np.repeat([0, 1, 2], [150, 100, 50])
    model = LVQ(random_state=0).fit(X[:250], y[:250])
    found = report(model, X, tmp_path, y=np.where(np.arange(300) % 2, y, -1))
    assert "expect less on new ones" in found.text
    assert found.data["confusion"]["classes"] == [0, 1, -1]
    assert np.sum(found.data["confusion"]["counts"], axis=1).tolist() == [75, 50, 25]
    assert "accuracy is unknown" in report(model, X, tmp_path).text


def test_learned_importances_and_reasons_go_by_the_tables_names(tmp_path):
    model, frame = PrototypeClassifier(random_state=0), trees()
    data = fit_and_report(model, frame, tmp_path, few_labels(frame)).data
    shares = dict(data["importances"]["shares"])
    assert [shares[name] for name in FEATURES] == pytest.approx(
        model.feature_importances_, abs=1e-4
    )
    assert {row["why"] for row in data["uncertain"]} <= set(FEATURES)


def test_a_map_holds_its_u_matrix(tmp_path):
    found = fit_and_report(model := SelfOrganizingMap((4, 5), random_state=0), trees(), tmp_path)
    np.testing.assert_allclose(found.data["map"]["gaps"], model.u_matrix().ravel(), rtol=0.01)
    assert [group["size"] for group in found.groups] == [150, 100, 50]


def test_the_same_input_gives_the_same_file(tmp_path):
    model = SCENT().fit(X := trees()[FEATURES])
    first, second = (report(model, X, tmp_path).path.read_bytes() for _ in range(2))
    assert first == second


def test_rounding_keeps_what_tells_values_apart():
    assert cell_values(np.array([1 / 3, np.nan, 1234567.0])) == [0.33333, None, 1234567]
    assert cell_values(np.array([12345.67, 0.5])) == [12345.67, 0.5]
    assert cell_values(np.array([1e8 + 0.25, 1e8 + 0.5])) == [1e8 + 0.25, 1e8 + 0.5]


def test_what_cannot_be_reported_is_refused_and_nothing_is_written(tmp_path):
    X, path = trees()[FEATURES], tmp_path / "report.html"
    model = NeuralGas(2).fit(X)
    encoded = make_pipeline(TableEncoder(), NeuralGas(2)).fit(X)
    for wrong, rows, error, message in [
        (KMeans(), X, TypeError, "protogrove's"),
        (make_pipeline(StandardScaler(), model), X, TypeError, "TableEncoder"),
        (SCENT(), X, NotFittedError, "not fitted"),
        (model, X[FEATURES[::-1]], ValueError, "feature names"),
        (model, X.mask(X > 3_500), ValueError, "NaN"),
        (encoded, X[["age"]], ValueError, "lacks columns"),
        (encoded, X * np.nan, ValueError, "No row has any"),
    ]:
        with pytest.raises(error, match=message):
            write_report(wrong, rows, path)
    assert not list(tmp_path.iterdir())
