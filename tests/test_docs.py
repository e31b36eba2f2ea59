"""The manual's examples run, and its links lead somewhere.

`python -m tests.test_docs` prints the table of public names for docs/api.md.
"""

import doctest
import inspect
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from protogrove._cli import main
from tests.test_public_api import MODULES

ROOT = Path(__file__).parents[1]
PAGES = {page.stem: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
PUBLIC = {
    f"{module.__name__}.{name}".removeprefix("protogrove."): thing
    for module in MODULES
    for name in module.__all__
    if callable(thing := getattr(module, name))
}
# Parameters and members that docs/api.md explains once, for all estimators.
SHARED = {
    *("random_state", "verbose", "n_jobs", "unlabeled", "options"),
    *("fit", "predict", "fit_predict", "predict_proba", "n_features_in_", "feature_names_in_"),
    *("prototypes_", "labels_", "classes_", "prototype_labels_", "transduction_", "unlabeled_"),
}
# What the text around the examples claims of them.
CLAIMS = {
    "README": lambda seen: (
        seen["groups"].summary["n_clusters"] == 3
        and seen["done"].table["predicted"].eq(seen["cultivar"]).mean() > 0.9
        and "Accuracy" in text_of(Path("results/report.html"))
    ),
    "classifier": lambda seen: seen["accuracy"] > 0.9,
    "clustering": lambda seen: seen["model"].n_clusters_ == 3,
    "columns": lambda seen: seen["encoder"].columns_ == ["lead", "site", "taken"],
    "data": lambda _: text_of(Path("iris.csv")).splitlines()[0].endswith(",label"),
    "drafts": lambda seen: seen["accuracy"] > 0.95,
    "find": lambda seen: seen["done"].summary["find"]["found"] == 28,
    "labelling": lambda seen: seen["done"].table["predicted"].eq(seen["truth"]).mean() > 0.93,
    "methods": lambda seen: seen["model"].tree_.n_leaves > 2 and seen["search"].best_score_ > 0.9,
    "model-file": lambda seen: len(seen["clusters"]) == 178,
    "report": lambda _: "Wine" in text_of(Path("report.html")),
    "scale": lambda seen: seen["sizes"].tolist() == [50_000] * 4,
    "segments": lambda _: "At risk" in text_of(Path("named/labels.csv")),
    "months": lambda seen: (
        seen["new_groups"] and seen["changes"]["new"] and 0 in seen["changes"]["kept"]
    ),
    "themes": lambda seen: seen["accuracy"] > 0.9,
    "topics": lambda seen: {"matrix", "filter"} <= {w for own in seen["keywords"] for w in own},
}


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    """Blocks of Python, and shell lines that call protogrove, in the page's order."""
    found = []
    for language, block in re.findall(r"```(python|sh)\n(.*?)```", text_of(page), re.DOTALL):
        calls = [
            shlex.split(line, comments=True) for line in block.splitlines() if language == "sh"
        ]
        found += [words[1:] for words in calls if words[:1] == ["protogrove"]]
        found += [block] if language == "python" else []
    return found


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if examples(page)])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seen = {"__name__": "__main__"}
    for example in examples(PAGES[name]):
        if isinstance(example, str):
            exec(example, seen)
        else:
            result = CliRunner().invoke(main, example, catch_exceptions=False)
            assert result.exit_code == 0, result.stderr
    assert CLAIMS[name](seen)


@pytest.mark.parametrize("thing", PUBLIC.values(), ids=PUBLIC)
def test_every_public_name_has_an_example_that_runs(thing, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(thing.__doc__, {}, thing.__name__, None, None)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    failed, attempted = runner.run(example)
    assert attempted > failed == 0


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_links_lead_somewhere(page):
    for file, _, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(#([^)]*))?\)", text_of(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    assert set(re.findall(r"\(docs/([\w-]+)\.md", text_of(PAGES["README"]))) == set(PAGES) - {
        "README"
    }


def reference():
    """The last two tables of docs/api.md."""
    pinned = text_of(ROOT / "tests" / "public_api.txt").splitlines()
    classes = ["| Class | Is | Also has |", "|---|---|---|"]
    functions = ["| Function | Does |", "|---|---|"]
    for name, thing in PUBLIC.items():
        given = [one for one in inspect.signature(thing).parameters if one not in SHARED]
        row = f"| `{name}({', '.join(given)})` | {thing.__doc__.splitlines()[0]} |"
        own = (re.split(r"[.(]", line)[1] for line in pinned if line.startswith(f"{name}."))
        if inspect.isclass(thing):
            classes.append(f"{row} {', '.join(f'`{one}`' for one in own if one not in SHARED)} |")
        else:
            functions.append(row)
    return [*classes, "", *functions]


def test_the_reference_is_that_of_the_docstrings():
    assert text_of(PAGES["api"]).endswith("\n".join([*reference(), ""]))


def test_every_flag_is_documented():
    manual = "".join(map(text_of, PAGES.values()))
    flags = {flag for command in main.commands.values() for p in command.params for flag in p.opts}
    assert [flag for flag in flags if flag.startswith("-") and f"`{flag}" not in manual] == []


if __name__ == "__main__":
    print(*reference(), sep="\n")
