import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from protogrove._cli import main


class Shell:
    """Runs commands in this process."""

    def run(self, *words, stdin=None):
        return CliRunner().invoke(main, list(map(str, words)), stdin, catch_exceptions=False)

    def text(self, *words, stdin=None):
        result = self.run(*words, stdin=stdin)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    def json(self, *words, stdin=None):
        return json.loads(self.text(*words, "--json", stdin=stdin))

    def error(self, *words):
        """The cause of a failure, which takes one line and leaves every file as it was."""
        before = self.files()
        result = self.run(*words)
        assert (result.exit_code, result.stdout) == (1, "")
        assert self.files() == before
        # Progress lines come and go with the speed of the machine.
        (line,) = (line for line in result.stderr.splitlines() if not _is_progress(line))
        return line

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    def cells(self, path):
        return pd.read_csv(path, dtype=str, keep_default_na=False)


def _is_progress(line):
    return line.endswith("...") or line.startswith("Compiling")


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shell()


@pytest.fixture
def trees(shell):
    """Three separate kinds of tree, sorted by kind, and saved as trees.csv."""
    kind = np.repeat([0, 1, 2], [70, 50, 30])
    centers = np.array([[10, 200, 5], [30, 200, 5], [30, 900, 9]])
    values = centers[kind] + np.random.default_rng(0).normal(size=(150, 3)) * [1, 30, 0.2]
    table = pd.DataFrame(values.round(2), columns=["height", "mass", "bark"])
    table.insert(0, "code", [f"{number:04}" for number in range(1, 151)])
    table["kind"] = np.array(["ash", "elm", "oak"])[kind]
    table.to_csv("trees.csv", index=False)
    return table
