"""A small fitted model of each kind, from generated data.

`python -m tests.model_file.examples` writes them, with their answers, to the folder of the current
format, such as version_2/. Those files stand for the ones that users keep: after a release, name
only new kinds as arguments.
"""

import json
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline, make_pipeline

import protogrove
from protogrove import TableEncoder
from protogrove._model_file.archive import VERSION
from protogrove._model_file.steps import ESTIMATORS

KEPT = Path(__file__).with_name("version_1")
CURRENT = Path(__file__).with_name(f"version_{VERSION}")
KINDS = [*ESTIMATORS, "Pipeline"]
FURTHER_KINDS = ["Columns", "Stream"]  # Format 1 had no place for these.
METHODS = [
    "predict",
    "predict_proba",
    "predict_leaf",
    "transform",
    "outlier_score",
    "novelty_score",
]
SMALL = {"SelfOrganizingMap": {"grid": (3, 4), "topology": "hexagonal"}}


def table() -> pd.DataFrame:
    """Three groups, with a counter, a gap, a text column and a column of vectors."""
    rng, group = np.random.default_rng(0), np.arange(150) % 3
    X = (rng.normal(size=(150, 4)) + 8 * np.eye(3, 4)[group]).round(2)
    frame = pd.DataFrame({"id": np.arange(150), "width": X[:, 0], "height": X[:, 1]})
    frame["vector"] = X[:, 2:].tolist()
    frame["kind"] = np.array(["ash", "elm", "oak"])[group]
    frame.loc[1, "width"] = np.nan
    return frame


def with_every_kind(frame: pd.DataFrame) -> pd.DataFrame:
    """With a flag, a date, a time of day, a duration, a long tail and free text as well."""
    rng, group = np.random.default_rng(0), frame["id"] % 3
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(900, size=150), "D")
    words = np.array([["grey", "bud", "key"], ["rough", "leaf", "bark"], ["old", "acorn", "lobe"]])
    return frame.assign(
        pruned=np.where(group == 1, "yes", "no"),
        planted=days.strftime("%Y-%m-%d"),
        watered=[f"{6 + 7 * own:02}:{rng.integers(60):02}" for own in group],
        lit=[f"{1 + own} days 0{rng.integers(10)}:00:00" for own in group],
        seeds=rng.lognormal(group, 2).round(2),
        remark=[" ".join(rng.choice(words[own], 4)) for own in group],
    )


def rows_for(kind: str, frame: pd.DataFrame) -> pd.DataFrame:
    if kind == "Columns":
        return with_every_kind(frame)
    if kind in ("TableEncoder", "Pipeline"):
        return frame
    return frame[["width", "height"]].fillna(0)


@cache
def fitted(kind: str):
    frame = table()
    if kind == "TableEncoder":
        return TableEncoder(["width", "vector", "kind"], scale="quantile").fit(frame)
    if kind == "Pipeline":
        return make_pipeline(TableEncoder(), protogrove.TreeClustering(random_state=0)).fit(frame)
    if kind == "Columns":
        encoder = TableEncoder(text=["remark"])
        clusterer = protogrove.TreeClustering(noise=True, random_state=0)
        return make_pipeline(encoder, clusterer).fit(rows_for(kind, frame))
    if kind == "Stream":
        return protogrove.SCENT(random_state=0).partial_fit(rows_for(kind, frame))
    model = getattr(protogrove, kind)(random_state=0, **SMALL.get(kind, {}))
    labels = frame["kind"].where(frame["id"] < 60) if is_classifier(model) else None
    return model.fit(rows_for(kind, frame), labels)


def answers(model, rows: pd.DataFrame, methods=METHODS) -> dict[str, list]:
    found = {name: getattr(model, name)(rows).tolist() for name in methods if hasattr(model, name)}
    if isinstance(model, Pipeline):
        found["features"] = model[0].transform(rows).tolist()
    return found


def keep(kind: str) -> None:
    # The rows are kept too, since a later NumPy may generate others from the same seed.
    model, rows = fitted(kind), rows_for(kind, table()).head(6)
    record = {"rows": json.loads(rows.to_json(orient="records")), "answers": answers(model, rows)}
    CURRENT.mkdir(exist_ok=True)
    protogrove.save(model, CURRENT / f"{kind}.npz")
    (CURRENT / f"{kind}.json").write_text(json.dumps(record) + "\n")


if __name__ == "__main__":
    for kind in sys.argv[1:] or KINDS + FURTHER_KINDS:
        keep(kind)
