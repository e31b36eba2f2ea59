import pandas as pd
import pytest

LABELS = {"ash-0": "ash", "elm-1": "elm", "oak-50": "oak"}


@pytest.fixture
def labelled(bench):
    bench.open()
    for code, label in LABELS.items():
        bench.label(code, label)
    return bench


def test_labels_follow_rows_that_are_sorted_added_removed_and_respelled(labelled, trees):
    more = pd.concat([trees.assign(code="new" + trees["code"]), trees.drop([5, 6])])
    changed = more.sort_values("mass").assign(note="x").iloc[:, ::-1]
    labelled.write(changed, sep=";", decimal=",", float_format="%.4f")
    assert labelled.open().lost_rows() == []
    assert labelled.labels() == LABELS


def test_the_label_of_a_changed_row_waits_for_it_to_come_back(labelled, trees):
    labelled.write(trees.assign(mass=trees["mass"].mask(trees["code"] == "elm-1", 1)))
    assert labelled.open().lost_rows() == ["2"]
    assert labelled.labels() == {"ash-0": "ash", "oak-50": "oak"}
    labelled.write(trees)
    labelled.open()
    assert labelled.labels() == LABELS


def test_it_says_why_it_cannot_go_on_with_another_table(labelled, trees):
    labelled.write(trees.drop(columns="mass"))
    with pytest.raises(ValueError, match=r"lost columns .*'mass'. The labels are safe"):
        labelled.open()
    labelled.write(trees.assign(mass=trees["mass"] + 1))
    with pytest.raises(ValueError, match="None of the 3 rows that you labelled"):
        labelled.open()


def test_of_a_label_in_the_file_and_one_in_the_app_the_later_stands(labelled, trees):
    labelled.write(trees.assign(label=trees["code"].map({"ash-0": "yew", "oak-2": "oak"})))
    labelled.open()
    assert labelled.labels() == LABELS | {"ash-0": "yew", "oak-2": "oak"}
    labelled.label("ash-0", "ash", before="yew")
    labelled.open()
    assert labelled.labels() == LABELS | {"oak-2": "oak"}
