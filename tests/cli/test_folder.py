"""Nothing that someone typed is lost, and results appear all together or not at all."""

import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from protogrove._tables.output import write_csv
from protogrove._workflows import cluster

TO_LABEL = Path("trees-suggest/to-label.csv")


def type_labels(shell, labels, change=lambda table: table):
    table = shell.cells(TO_LABEL)
    table.loc[: len(labels) - 1, "label"] = labels
    change(table).to_csv(TO_LABEL, index=False)


def with_empty_column(table):
    table.insert(2, "", "")
    return table


@pytest.mark.parametrize("has_ledger", [True, False])
@pytest.mark.parametrize(
    "change",
    [lambda table: table, with_empty_column, lambda table: table.drop(columns="suggested")],
)
def test_force_does_not_replace_typed_labels(shell, trees, change, has_ledger):
    shell.text("suggest", "trees.csv")
    assert shell.json("suggest", "trees.csv", "--force", "-n", 3)["kept"] == []
    type_labels(shell, ["ash"] * 3, change)
    if not has_ledger:
        TO_LABEL.with_name(".protogrove.json").unlink()
    assert "holds labels that the input lacks" in shell.error("suggest", "trees.csv", "--force")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ('1,yes,ash,"2,170"\n2,,,"3,114"\n', "holds labels that the input lacks"),
        ("1,yes,ash, tall,2\n2,,,3\n3,,,4\n4,,,5\n", "may hold labels"),
    ],
)
def test_typed_labels_are_safe_in_a_file_that_is_hard_to_read(shell, trees, rows, cause):
    shell.text("suggest", "trees.csv")
    Path("trees-suggest/to-label.csv").write_text("row,suggested,label,kg\n" + rows)
    assert cause in shell.error("suggest", "trees.csv", "--force")


def test_corrected_labels_are_kept_though_their_number_is_the_same(shell, trees):
    shell.text("suggest", "trees.csv")
    type_labels(shell, ["ash", "elm"])
    Path("copy.csv").write_bytes(TO_LABEL.read_bytes())
    again = "suggest", "copy.csv", "--out", "trees-suggest", "--force"
    type_labels(shell, ["ash", "oak"])
    assert "holds labels that the input lacks" in shell.error(*again)
    type_labels(shell, ["elm", "ash"])
    typed = TO_LABEL.read_bytes()
    assert "as trees-suggest/to-label-kept-1.csv" in shell.text(*again)
    assert TO_LABEL.with_name("to-label-kept-1.csv").read_bytes() == typed


@pytest.mark.parametrize("ledger", [None, "{", '{"version": 2}', "[]"])
def test_any_edited_table_is_kept(shell, trees, ledger):
    shell.text("cluster", "trees.csv", "--out", "out")
    edits = {}
    for number in (1, 2):
        Path("out/labels.csv").write_text(edit := f"my own work, part {number}")
        if ledger:
            Path("out/.protogrove.json").write_text(ledger)
        (kept,) = shell.json("cluster", "trees.csv", "--out", "out", "--force")["kept"]
        edits[kept] = edit
    assert len(edits) == 2
    assert all(Path(kept).read_text() == edit for kept, edit in edits.items())
    assert len(shell.cells("out/labels.csv")) == 150


def write_and_edit(chunks, path):
    write_csv(chunks, path)
    Path("out/labels.csv").write_text("late")


def test_an_edit_during_the_run_is_kept_too(shell, trees, monkeypatch):
    shell.text("cluster", "trees.csv", "--out", "out")
    monkeypatch.setattr(cluster, "write_csv", write_and_edit)
    shell.text("cluster", "trees.csv", "--out", "out", "--force")
    assert Path("out/labels-kept-1.csv").read_text() == "late"


HOLD_THE_FOLDER = """
import sys
from pathlib import Path
from protogrove._results.folder import open_folder

with open_folder(Path("out"), ["labels.csv"], [], False) as folder:
    (folder.staging / "labels.csv").write_text("half")
    print(flush=True)
    sys.stdin.read()
"""


def test_a_second_run_stops_and_what_a_killed_one_left_is_cleared(shell, trees):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD_THE_FOLDER], **pipes) as first:
        first.stdout.readline()
        assert "Another run" in shell.error("suggest", "trees.csv", "--out", "out", "--force")
        first.kill()
    Path("out/.drafts-a1b2c3d4").mkdir()  # as version 0.1 named them
    shell.text("suggest", "trees.csv", "--out", "out")
    assert {path.name for path in Path("out").iterdir()} == {"to-label.csv", ".protogrove.json"}


@pytest.mark.parametrize("early", [True, False])
@pytest.mark.parametrize("locked", ["labels.csv", "report.html"])
def test_a_locked_result_leaves_all_as_they_were(shell, trees, monkeypatch, locked, early):
    shell.text("cluster", "trees.csv", "--out", "out")
    Path("out/labels.csv").write_text("edited")
    Path("out/model.npz").unlink()
    replace = os.replace

    def as_on_windows(old, new):
        if Path(new) == Path("out", locked) and (early or old != new):
            raise PermissionError(13, "Access is denied")
        replace(old, new)

    monkeypatch.setattr(os, "replace", as_on_windows)
    error = shell.error("cluster", "trees.csv", "--out", "out", "--force", "--clusters", 2)
    assert f"{locked} cannot be replaced" in error


class Destructor:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)


def disguised(*_):
    try:
        signal.raise_signal(signal.SIGTERM)
    except KeyboardInterrupt:
        raise ImportError("initialization failed") from None


@pytest.mark.parametrize("step", [lambda *_: Destructor(), disguised])
def test_an_interrupt_that_a_library_swallows_still_stops(shell, trees, monkeypatch, step):
    monkeypatch.setattr(cluster, "save", step)
    result = shell.run("cluster", "trees.csv")
    assert (result.exit_code, result.stderr.splitlines()[-1]) == (130, "Interrupted.")
    assert not Path("trees-cluster").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no umask")
def test_results_get_the_usual_permissions(shell, trees, monkeypatch):
    drafts, before = [], os.umask(0o002)
    monkeypatch.setattr(
        cluster, "save", lambda _, path: drafts.append(path.parent.stat().st_mode) or path.touch()
    )
    try:
        shell.text("cluster", "trees.csv", "--format", "xlsx", "--out", "out")
    finally:
        os.umask(before)
    assert {stat.S_IMODE(path.stat().st_mode) for path in Path("out").iterdir()} == {0o664}
    assert stat.S_IMODE(drafts[0]) == 0o775  # On Windows, files inherit from that folder.
