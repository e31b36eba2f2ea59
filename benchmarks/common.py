"""What the benchmark scripts share: options, the data sets, and tables in Markdown."""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler, scale

ROOT = Path(__file__).resolve().parents[1]
# The neurons and the rho of the Hesitant Neural Gas paper's Table 1.
PAPER_SETS = {
    "faces": (80, 0.75),
    "sonar": (36, 1.0),
    "glass": (24, 0.05),
    "iris": (12, 0.25),
    "ionosphere": (24, 0.5),
    "wine": (12, 0.25),
}


def options(description, *parts):
    """Parse `--data`, `--figures` and the names of the parts to run (default: all)."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--figures", type=Path, default=ROOT / "docs" / "images")
    names = {part.__name__: part for part in parts}
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(names))
    args = parser.parse_args()
    if unknown := set(args.parts) - set(names):
        parser.error(f"no such part: {', '.join(unknown)}")
    args.parts = [names[name] for name in args.parts] or parts
    return args


def run(description, *parts):
    args = options(description, *parts)
    for part in args.parts:
        print(f"\n## {part.__doc__.splitlines()[0]}\n", flush=True)
        part(args)


def read(data, folder, name):
    found = sorted((data / folder).glob(f"{name}.csv*"))
    if not found:
        raise SystemExit(f"No {folder}/{name}.csv in {data}. See docs/data.md, and pass --data.")
    table = pd.read_csv(found[0])
    return table.drop(columns="label").to_numpy(np.float64), table["label"].factorize(sort=True)[0]


def names_in(data, folder):
    names = sorted(path.name.split(".")[0] for path in (data / folder).glob("*.csv*"))
    if not names:
        raise SystemExit(f"No files in {data / folder}. See docs/data.md, and pass --data.")
    return names


def is_real(name):
    return name.startswith("uci_") or name in PAPER_SETS


def clustering_sets(data):
    """The 40 sets. Real ones, except iris, are standardized."""
    sets = {name: read(data, "clustering", name) for name in names_in(data, "clustering")}
    sets |= {name: read(data, "paper", name) for name in ("iris", "wine", "glass")}
    return {
        name: (scale(X) if is_real(name) and name != "iris" else X, y)
        for name, (X, y) in sets.items()
    }


def paper_splits(data, name):
    """30 stratified 80/20 splits, standardized on the training part, except faces."""
    X, y = read(data, "paper", name)
    for train, test in StratifiedShuffleSplit(30, test_size=0.2, random_state=0).split(X, y):
        scaled = X if name == "faces" else StandardScaler().fit(X[train]).transform(X)
        yield scaled[train], y[train], scaled[test], y[test]


def save(figure, args, name):
    """Write a PNG with a palette, which takes a third of the space."""
    from PIL import Image  # It comes with matplotlib, which not every script needs.

    args.figures.mkdir(parents=True, exist_ok=True)
    path = args.figures / f"{name}.png"
    figure.savefig(path, dpi=100)
    Image.open(path).quantize(256, Image.Quantize.FASTOCTREE).save(path, optimize=True)


def on_all_cores(function, jobs):
    return Parallel(n_jobs=-1)(delayed(function)(*job) for job in jobs)


def without_noise(X, labels, rows=slice(None)):
    """The labels of `rows`, where noise takes the cluster of the nearest clustered row."""
    kept = labels >= 0
    return KNeighborsClassifier(1).fit(X[kept], labels[kept]).predict(X[rows])


def timed(function, *args):
    start = time.perf_counter()
    result = function(*args)
    return time.perf_counter() - start, result


def show(table, digits=3):
    def cell(value):
        if isinstance(value, float):
            return "" if np.isnan(value) else f"{value:,.{digits}f}"
        return str(value)

    print("| " + " | ".join([table.index.name or "", *map(str, table.columns)]) + " |")
    print("|---" * (len(table.columns) + 1) + "|")
    for name, *values in table.itertuples():
        print("| " + " | ".join([str(name), *map(cell, values)]) + " |")
    print(flush=True)


def classification_sets(data, most=4_000):
    """The eight sets, without repeated rows, and a seeded sample of those that are longer."""
    sets = {}
    for name in names_in(data, "classification"):
        X, y = read(data, "classification", name)
        distinct = np.unique(X, axis=0, return_index=True)[1]
        kept = np.random.default_rng(0).permutation(np.sort(distinct))[:most]
        sets[name] = X[kept], y[kept]
    return sets
