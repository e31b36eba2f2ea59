"""The compile cache, in fresh processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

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

    def start(home, **settings):
        places = {"PYTHONPATH": copy.parent, "HOME": home, "XDG_CACHE_HOME": home}
        call = [sys.executable, "-c", SCRIPT]
        return subprocess.Popen(
            call, env=env | places | settings, stdout=PIPE, stderr=PIPE, text=True
        )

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


def test_a_change_in_a_neighboring_file_or_damage_recompiles(start, tmp_path):
    def flip_a_bit(path):
        data = bytearray(path.read_bytes())
        data[len(data) // 3] ^= 1
        path.write_bytes(data)

    assert outcome(start(tmp_path)) == "compiled"
    with (tmp_path / "install/protogrove/_kernels/lanes.py").open("a") as file:
        file.write("# a newer release\n")
    assert outcome(start(tmp_path)) == "compiled"
    for path in tmp_path.rglob("*.nbc"):
        flip_a_bit(path)
    for path in tmp_path.rglob("*.nbi"):
        if "._nearest-" not in path.name:
            path.write_bytes(b"")
    assert outcome(start(tmp_path)) == "compiled"
    assert outcome(start(tmp_path)) == "loaded"


def test_a_disabled_compiler_is_named(start, tmp_path):
    last_line = start(tmp_path, NUMBA_DISABLE_JIT="1").communicate()[1].splitlines()[-1]
    assert "NUMBA_DISABLE_JIT is set" in last_line
