import numpy as np
import pandas as pd
import pytest

from protogrove._tables.target import Target


def counted(labels, na_values=()):
    target, frame = Target("y", na_values), pd.DataFrame({"y": labels})
    target.count(frame)
    target.check()
    return target, target.codes(frame).tolist()


def test_case_and_spaces_make_no_new_class():
    target, codes = counted(["Oak", "oak ", "elm", "Oak", "", "NA", None, "?", "tbd"], ["tbd"])
    assert target.classes.tolist() == ["Oak", "elm"]
    assert codes == [0, 0, 1, 0, -1, -1, -1, -1, -1]
    assert target.merged == {"Oak": ["Oak", "oak "]}


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["-1", "10", "2", ""], [-1, 2, 10]),
        ([1.0, np.nan, 0.0], [0, 1]),
        (["01", "1"], ["01", "1"]),
        (["none", "-", "**"], ["**", "-", "none"]),
        (["0.5", "1.5", "2.5"] * 3, ["0.5", "1.5", "2.5"]),
        (range(40), list(range(40))),
    ],
)
def test_what_counts_as_a_class(labels, classes):
    assert counted(labels)[0].classes.tolist() == classes


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["1,5", "2,7", "9,1", "4"], "continuous"),
        (np.arange(60) * 37, "continuous"),
        (np.linspace(0, 1, 3_000), "continuous"),
        ([f"n{i}" for i in range(60)], "identifier"),
        ([f"n{i}" for i in range(3_000)], "limit"),
    ],
)
def test_what_does_not(labels, cause):
    with pytest.raises(ValueError, match=cause):
        counted(labels)
