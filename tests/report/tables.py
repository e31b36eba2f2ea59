"""Generated tables, and a way to read a report without a browser."""

import json
import re
from html import unescape
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from protogrove import TableEncoder, write_report

SIZES = {"oak": 150, "elm": 100, "ash": 50}


def trees() -> pd.DataFrame:
    """Three clear groups in very different units. Oaks are tall, elms wide and ashes old."""
    rng, group = np.random.default_rng(0), np.repeat([0, 1, 2], list(SIZES.values()))
    X = (rng.normal(size=(len(group), 3)) + 20 + 14 * np.eye(3)[group]) * [100, 1, 0.01]
    frame = pd.DataFrame(X.round(4), columns=["height", "girth", "age"])
    frame.insert(0, "tag", [f"{number:04}" for number in range(len(group))])
    return frame.assign(kind=np.array(list(SIZES))[group])


def few_labels(frame: pd.DataFrame) -> pd.Series:
    return frame["kind"].where(np.arange(len(frame)) % 5 == 0)


class Report(NamedTuple):
    path: object
    text: str  # what shows without any script
    data: dict

    @classmethod
    def at(cls, path):
        page = path.read_text(encoding="utf-8")
        data = re.search(r'type="application/json">(.*?)</script>', page)[1]
        text = re.sub("<[^>]*>", "", re.search(r"(?s)<main>(.*)</main>", page)[1])
        return cls(path, unescape(text), json.loads(data))

    @property
    def groups(self):
        return [self.data["nodes"][node] for node in self.data["groups"]]


def report(model, X, folder, **options) -> Report:
    write_report(model, X, folder / "report.html", **options)
    return Report.at(folder / "report.html")


def fit_and_report(estimator, frame, folder, y=None) -> Report:
    model = make_pipeline(TableEncoder(use="numeric", scale="standard"), estimator).fit(frame, y)
    return report(model, frame, folder, y=y, show=list(model[0].ignored_))


QUESTION = (
    "On a scale from one to ten, and thinking only of your latest visit, how do you rate the "
)
FORMULAS = ["=1+1", "@SUM(A1)", "-2+3", 'a, "b"', "é"]


def visits() -> pd.DataFrame:
    """Three groups, in columns of every kind. The last comes at night, and has gaps."""
    rng, group = np.random.default_rng(0), np.repeat([0, 1, 2], list(SIZES.values()))
    days = 120 * group + rng.integers(0, 12, 300) + (np.array([9, 15, 23])[group] + 0.5) / 24
    return pd.DataFrame(
        {
            QUESTION + "price": (rng.normal(size=300) + 9 * (group == 0)).round(2),
            QUESTION + "staff": (rng.normal(size=300) + 9 * (group == 1)).round(2),
            "year": np.where(np.arange(300) < 290, 2000 + 6 * group + np.arange(300) % 3, np.nan),
            "plan": np.array(["Monthly", "Yearly", "Trial"])[group],
            "came": (pd.Timestamp("2021-01-04") + pd.to_timedelta(days, "D")).round("min"),
            "stayed": pd.to_timedelta(10 + 30 * group + rng.integers(0, 5, 300), "min"),
            "shop": [f"shop {number % 14}" for number in range(300)],
            "note": FORMULAS * 60,
        }
    )
