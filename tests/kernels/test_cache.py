"""The compile cache, in fresh processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import protogrove

SCRIPT = """
import numpy as np
from protogrove._kernels import nearest
X = np.eye(3, dtype=np.float32)
assert nearest.nearest(X, X).prototype.tolist() == [0, 1, 2]
print("loaded" if nearest._nearest.stats.cache_hits else "compiled")
"""


@pytest.fixture
def start(tmp_path):
    """Starts the script on a copy of the package, beside which nothing can be written."""
    copy = tmp_path / "install" / "protogrove"
    shutil.copytree(Path(protogrove.__file__).parent, copy, ignore=lambda *_: ["__pycache__"])
    (copy / "_kernels" / "__pycache__").touch()  # Unlike permissions, a file stops root too.
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}

    def start(home):
        places = {"PYTHONPATH": copy.parent, "HOME": home, "XDG_CACHE_HOME": home}
        call = [sys.executable, "-c", SCRIPT]
        return subprocess.Popen(call, env=env | places, stdout=subprocess.PIPE, text=True)

    return start


def outcome(process):
    printed = process.communicate()[0].strip()
    assert process.returncode == 0
    return printed


def test_processes_that_start_at_once_share_a_cache_in_the_home_folder(start, tmp_path):
    assert "compiled" in [outcome(process) for process in [start(tmp_path) for _ in range(3)]]
    assert outcome(start(tmp_path)) == "loaded"


def test_with_nowhere_to_write_kernels_still_run(start, tmp_path):
    (tmp_path / "file").touch()
    assert outcome(start(tmp_path / "file")) == "compiled"
