"""`protogrove demo`: cluster a table that comes with scikit-learn."""

import tempfile
from dataclasses import replace
from pathlib import Path

from sklearn.datasets import load_wine

from .._workflows.job import REPORT
from .._workflows.settings import Settings
from . import cluster


def run(settings: Settings) -> None:
    wine = load_wine(as_frame=True)
    # As text, the true cultivar is no feature, and the report sets it against the clusters.
    table = wine.data.assign(cultivar=wine.target.map(dict(enumerate("ABC"))))
    out = settings.out or Path("protogrove-demo")
    advice = [f"open {out / REPORT} in a browser", "protogrove cluster YOUR-TABLE.csv"]
    with tempfile.TemporaryDirectory(prefix="protogrove-") as folder:
        file = Path(folder, "wine.csv")
        table.to_csv(file, index=False)
        cluster.run(file, replace(settings, out=out), advice=advice)
