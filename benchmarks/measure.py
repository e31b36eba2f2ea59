"""Time one contender in a process of its own, so that memory and thread pools are its own too."""

import contextlib
import ctypes
import io
import re
import warnings
from pathlib import Path

import numpy as np
from common import timed
from joblib.externals.loky import ProcessPoolExecutor
from sklearn.datasets import make_blobs


def blobs(rows=1_000_000, columns=16):
    X, y = make_blobs(rows, columns, centers=50, cluster_std=2.5, random_state=0)
    return X.astype(np.float32), y


def measured(contender, data, repeats=3):
    """`contender(data)` gives the work, as a function, and a judge of its result.

    With no `repeats`, it is timed once and with no warm-up.
    """
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_measure, contender, data, repeats).result()


def _measure(contender, data, repeats):
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        work, judge = contender(data)
        if repeats:
            work()  # A warm-up, which may compile.
        first = _once(work, judge)
        runs = [first, *(_once(work, judge) for _ in range((repeats - 1) * (first[0] < 10)))]
    seconds, peak, quality = (float(np.median(column)) for column in zip(*runs))
    return {"seconds": seconds, "MB": round(peak), "quality": quality}


def _once(work, judge):
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # This resets the peak.
    before = _peak()
    seconds, result = timed(work)
    return seconds, _peak() - before, judge(result)


def _peak():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1e3
