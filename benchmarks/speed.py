"""Time and memory beside the fastest peers. Run nothing else meanwhile. Needs Linux."""

import compileall
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import contenders
import numpy as np
import pandas as pd
from common import run, show, timed
from growth import recall, tenfold
from measure import blobs, measured
from real_work import files, sentence_vectors, whole_jobs
from threadpoolctl import threadpool_limits

import protogrove
from protogrove._kernels import nearest, online


def clusterers(args):
    """Clustering with no k"""
    compare(contenders.CLUSTERINGS, args)


def pairs(args):
    """Each other work beside its peers"""
    compare(contenders.WORKS, args)


def compare(works, args):
    for work, entries in works.items():
        table = pd.DataFrame(
            {name: measured(entry, args.data) for name, entry in entries.items()}
        ).T
        table.insert(1, "our time / this", table["seconds"].iloc[0] / table["seconds"])
        show(table.rename_axis(work))


def start_up(args):
    """The command on penguins, against importing scikit-learn, pandas and numba"""
    compileall.compile_dir(protogrove.__path__[0], quiet=1)  # pip does so, unless for editing.
    with tempfile.TemporaryDirectory() as folder:

        def seconds(*words):
            env = os.environ | {"NUMBA_CACHE_DIR": folder}
            return timed(lambda: subprocess.run(words, env=env, check=True, capture_output=True))[0]

        imports = sys.executable, "-c", "import sklearn, pandas, numba"
        command = Path(sys.executable).with_name("protogrove"), "cluster", "--force"
        command += args.data / "tables" / "penguins.csv", "--out", Path(folder, "out")
        seconds(*imports)
        first = seconds(*command)
        plain, second = np.median(
            [(seconds(*imports), seconds(*command)) for _ in range(5)], axis=0
        )
    times = pd.Series({"the imports": plain, "first run ever": first, "second run": second})
    show(pd.DataFrame({"seconds": times, "ratio": times / plain}), 2)


def kernel_rate(args):
    """The nearest-prototype kernel on one core, and its instructions"""
    X, square = blobs()[0], np.ones((2_000, 2_000), np.float32)
    with threadpool_limits(1):
        multiply = len(square) ** 3 / min(timed(np.matmul, square, square)[0] for _ in range(5))
    search = X.size * 256 / min(timed(nearest.nearest, X, X[:256])[0] for _ in range(5))
    print(f"- {search / 1e9:.0f} G multiply-adds a second, {search / multiply:.0%} of matmul's\n")
    online.Neurons(X[:100]).gas(X[:100], 0.1, 1.0)
    for kernel in (nearest._nearest, online._gas):
        kernel.recompile()  # Code from the cache cannot be inspected.
        lines = kernel.inspect_asm(kernel.signatures[0]).splitlines()
        packed = [line for line in lines if "vfm" in line and "ps" in line]
        print(
            f"- {kernel.__name__}: {len(packed)} packed multiply-adds, as in `{packed[0].strip()}`"
        )


def memory(args):
    """Peak memory of `fit` beyond a float32 array of 4M x 16 (256 MB), results included"""
    table = {name: measured(entry, args.data, 1) for name, entry in contenders.FITS.items()}
    show(pd.DataFrame(table).T[["seconds", "MB"]], 1)


if __name__ == "__main__":
    works = clusterers, sentence_vectors, whole_jobs, files, pairs
    run(__doc__, *works, recall, start_up, kernel_rate, tenfold, memory)
