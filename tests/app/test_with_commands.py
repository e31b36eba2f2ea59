"""Labels move between the app and the commands."""

import pandas as pd
import pytest

from protogrove._app.tasks import export_to_label, learn
from tests.cli.conftest import Shell


def test_the_app_goes_on_with_a_round_of_suggest(bench):
    Shell().text(
        "suggest",
        bench.file,
        "-n",
        3,
        "--audit",
        2,
        "--target",
        "kind",
        "--out",
        bench.folder / "round",
    )
    bench.file = bench.folder / "round" / "to-label.csv"
    table = Shell().cells(bench.file)
    table.loc[[0, 3], "kind"] = "ash"
    bench.write(table)
    labeller = bench.open()
    assert (
        labeller.target,
        labeller.state.counts,
        (labeller.pool_labels().marks == "audit").sum(),
    ) == ("kind", {"ash": 2}, 1)
    offers = [
        (labeller.pool.numbers[at], audit) for at, audit, _ in labeller.next_rows("tab", 3, None)
    ]
    assert offers == list(zip(table["row"][[1, 2, 4]], [False, False, True]))


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_the_commands_and_the_app_go_on_with_an_export(bench, format):
    bench.open()
    before = bench.file.read_bytes()
    given = {"ash-0": "=ash", "elm-1": "elm", "oak-2": "oak"}
    for code, label in given.items():
        bench.label(code, label, audit=label == "oak")
    bench.label("ash-3", None)
    bench.label("elm-4", None, audit=True)
    export_to_label(bench.sheet(), bench.folder / "out", "csv")
    (path,) = export_to_label(bench.sheet(), bench.folder / "out", format).files
    assert list(path.parent.glob("to-label.*")) == [path]
    assert bench.file.read_bytes() == before
    table = pd.read_csv(path) if format == "csv" else pd.read_excel(path, engine="openpyxl")
    assert table.set_index("code")["suggested"][["oak-2", "ash-3", "elm-4"]].tolist() == [
        "audit",
        "skipped",
        "audit skipped",
    ]
    facts = Shell().json("label", path, "--target", "label", "--out", bench.folder / "labelled")
    assert (facts["classes"], facts["labelled"], facts["audit"]["skipped"]) == (
        ["=ash", "elm", "oak"],
        3,
        1,
    )
    assert facts["features"] == ["height", "mass", "bark"]
    bench.file = path
    assert bench.open().lost_rows() == []
    assert bench.labels() == given


def test_a_search_says_after_each_label_what_label_would(bench):
    labeller = bench.open(find="oak")
    bench.audit(3)
    for turn in range(12):
        ((at, _, _),) = labeller.next_rows("tab", 1, None)
        code = bench.code(at)
        bench.label(code, None if turn == 5 else code[:3], in_order=True)
        said = learn(labeller.pool_labels(), bench.sheet()).search
        assert f"after reading {len(labeller.state.labels)} of" in said["headline"][1]
    search = bench.figures().diagnostics.search
    assert search.n_passed_over == 1
    assert said == {"headline": search.headline(), "advice": search.advice}
