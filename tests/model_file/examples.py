"""A small fitted model of each kind, from generated data.

`python -m tests.model_file.examples` writes them, with their answers, to version_1/. Those files
stand for the ones that users keep: after a release, name only new estimators as arguments.
"""

import json
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.pipeline import make_pipeline

import protogrove
from protogrove import TableEncoder
from protogrove._model_file.steps import ESTIMATORS

KEPT = Path(__file__).with_name("version_1")
KINDS = [*ESTIMATORS, "Pipeline"]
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


def rows_for(kind: str, frame: pd.DataFrame) -> pd.DataFrame:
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
    model = getattr(protogrove, kind)(random_state=0, **SMALL.get(kind, {}))
    labels = frame["kind"].where(frame["id"] < 60) if is_classifier(model) else None
    return model.fit(rows_for(kind, frame), labels)


def answers(model, rows: pd.DataFrame) -> dict[str, list]:
    methods = ["predict", "predict_proba", "predict_leaf", "transform", "outlier_score"]
    return {name: getattr(model, name)(rows).tolist() for name in methods if hasattr(model, name)}


def keep(kind: str) -> None:
    # The rows are kept too, since a later NumPy may generate others from the same seed.
    model, rows = fitted(kind), rows_for(kind, table()).head(6)
    record = {"rows": json.loads(rows.to_json(orient="records")), "answers": answers(model, rows)}
    protogrove.save(model, KEPT / f"{kind}.npz")
    (KEPT / f"{kind}.json").write_text(json.dumps(record) + "\n")


if __name__ == "__main__":
    for kind in sys.argv[1:] or KINDS:
        keep(kind)
