"""A command that cannot go on names the cause in one line, and changes no file."""

import errno
import gzip
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from protogrove._workflows import cluster


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("cluster absent.csv", "no file 'absent.csv'"),
        ("cluster empty.csv", "empty"),
        ("cluster words.csv --use numeric", "no numeric column"),
        ("cluster cut.csv.gz", "cut short"),
        ("cluster folder", "no .parquet file"),
        ("cluster trees.csv --ignore hieght --out new/deep", "Did you mean 'height'?"),
        ("cluster trees.csv --clusters 151", "only 150 rows"),
        ("cluster trees.csv --method scent --clusters 3", "takes no --clusters"),
        ("cluster trees.csv --out empty.csv", "is a file"),
        ("cluster trees.csv --workers 1 --scheduler tcp://127.0.0.1:1", "not both"),
        ("label trees.csv --target knd", "Did you mean 'kind'?"),
        ("label trees.csv --target mass", "looks continuous"),
        ("label trees.csv --target kind --columns kind,mass", "is the target"),
        ("suggest trees.csv --target kind", "Every row has a label"),
        ("predict absent.npz trees.csv", "absent.npz"),
        ("predict trees.csv trees.csv", "trees.csv"),
    ],
)
def test_bad_input(shell, trees, command, cause):
    Path("empty.csv").touch()
    Path("folder").mkdir()
    Path("words.csv").write_text("a,b\nash,elm\noak,yew\n")
    Path("cut.csv.gz").write_bytes(gzip.compress(Path("trees.csv").read_bytes())[:-40])
    assert cause in shell.error(*command.split())


@pytest.mark.parametrize("option", ["--sep=ab", "--decimal=x", "--header=0", "--encoding=hex"])
def test_bad_options(shell, trees, option):
    result = shell.run("cluster", "trees.csv", option)
    assert result.exit_code == 2
    assert f"Invalid value for '{option.split('=')[0]}'" in result.stderr


def test_results_are_replaced_only_by_force_and_the_input_never(shell, trees):
    shell.text("cluster", "trees.csv", "--out", "out")
    assert "--force" in shell.error("cluster", "trees.csv", "--out", "out")
    assert "replace the input" in shell.error("cluster", "out/labels.csv", "--out=out", "--force")
    shell.text("cluster", "trees.csv", "--out", "out", "--force", "--clusters", 2)
    assert shell.cells("out/labels.csv")["cluster"].nunique() == 2


def test_results_stay_out_of_an_input_folder(shell, trees):
    trees.to_parquet("part.parquet")
    assert "inside the input folder" in shell.error("cluster", ".")


def fill_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("step", [(cluster, "save"), (os, "fsync")])
def test_a_full_disk_leaves_earlier_results_whole(shell, trees, monkeypatch, step):
    shell.text("cluster", "trees.csv")
    monkeypatch.setattr(*step, fill_disk)
    assert "disk is full" in shell.error("cluster", "trees.csv", "--clusters", 2, "--force")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_so_does_an_interrupt(shell, trees, monkeypatch, stop):
    shell.text("cluster", "trees.csv")
    before = shell.files()
    monkeypatch.setattr(cluster, "save", lambda *_: signal.raise_signal(stop))
    # A test run in the background starts with Ctrl-C ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result = shell.run("cluster", "trees.csv", "--clusters", 2, "--force")
    finally:
        signal.signal(signal.SIGINT, handler)
    assert (result.exit_code, result.stderr.splitlines()[-1]) == (130, "Interrupted.")
    assert shell.files() == before


def test_help_loads_no_numerical_library():
    script = (
        "import sys; from protogrove._cli import main;"
        "[main([name, '--help'], standalone_mode=False) for name in main.commands];"
        "print({'numba', 'sklearn', 'numpy', 'pandas'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "--clusters" in printed
    assert printed.endswith("set()\n")


def test_waiting_for_the_compiler_is_said_once(shell, trees, monkeypatch):
    import numba

    def compile_twice(*_):
        assert numba.njit(lambda: 1)() == numba.njit(lambda: 2 - 1)()

    monkeypatch.setattr(cluster, "save", compile_twice)
    assert shell.run("cluster", "trees.csv").stderr.count("Compiling") == 1
