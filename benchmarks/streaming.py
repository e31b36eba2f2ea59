"""Time and peak memory of the commands on files that are read in chunks.

The rows are 20 separated groups in 16 columns, sorted by group. The files take about 250 bytes a
row in the temporary folder, and are deleted. ROWS in the environment sets the larger size.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from common import run, show
from sklearn.metrics import adjusted_rand_score

ROWS = int(os.environ.get("ROWS", 20_000_000))
GROUPS, COLUMNS, CHUNK, LABELS = 20, 16, 100_000, 400
PROTOGROVE = Path(sys.executable).with_name("protogrove")
# A child's peak starts at its parent's size, so a small process in between does the starting.
MEASURE = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def csv(args):
    """One CSV file"""
    compare("rows.csv", pyarrow.csv.CSVWriter)


def parquet(args):
    """One Parquet file"""
    compare("rows.parquet", pyarrow.parquet.ParquetWriter)


def compare(name, writer):
    measure(name, writer, 10_000)  # This compiles the kernels.
    table = pd.DataFrame([*measure(name, writer, ROWS // 10), *measure(name, writer, ROWS)])
    table["against a tenth of the rows"] = table["peak MB"] / table["peak MB"].shift(3)
    show(table.set_index("command"))


def measure(name, writer, n_rows):
    with tempfile.TemporaryDirectory() as scratch:
        file, out, model = (Path(scratch, part) for part in (name, "out", "model.npz"))
        group = write_rows(file, writer, n_rows)
        commands = {
            "cluster": ([file], "cluster"),
            "predict": ([model, file], "cluster"),
            "label": ([file, "--target", "label"], "predicted"),
        }
        results = []
        for command, (arguments, column) in commands.items():
            seconds, peak = timed_command(command, *arguments, "--out", out, "--force")
            if command == "cluster":
                (out / "model.npz").replace(model)
            ari = adjusted_rand_score(group, take_column(out / f"labels{file.suffix}", column))
            figures = {
                "rows": f"{n_rows:,}",
                "seconds": round(seconds),
                "peak MB": peak,
                "ARI": ari,
            }
            results.append({"command": command, **figures})
        return results


def write_rows(file, writer, n_rows):
    rng = np.random.default_rng(0)
    centers = rng.uniform(-10, 10, (GROUPS, COLUMNS))
    group = np.arange(n_rows) * GROUPS // n_rows
    names = np.array([f"group {number}" for number in range(GROUPS)])

    def chunk(start):
        part = group[start : start + CHUNK]
        X = (centers[part] + rng.normal(size=(len(part), COLUMNS))).round(3)
        label = pa.array(names[part], mask=rng.random(len(part)) > LABELS / n_rows)
        return pa.table({**{f"x{place}": x for place, x in enumerate(X.T)}, "label": label})

    with writer(file, chunk(0).schema) as sink:
        for start in range(0, n_rows, CHUNK):
            sink.write_table(chunk(start))
    return group


def timed_command(*arguments):
    start = time.perf_counter()
    call = [sys.executable, "-c", MEASURE, PROTOGROVE, *arguments]
    peak = int(subprocess.run(call, check=True, stdout=subprocess.PIPE).stdout)
    return time.perf_counter() - start, peak >> (20 if sys.platform == "darwin" else 10)


def take_column(file, name):
    """One column of a result, as codes. The file is then deleted, to spare the disk."""
    if file.suffix == ".csv":
        values = pd.read_csv(file, usecols=[name], dtype="category")[name]
    else:
        values = pd.read_parquet(file, columns=[name])[name]
    file.unlink()
    return values.factorize()[0]


if __name__ == "__main__":
    run(__doc__, csv, parquet)
