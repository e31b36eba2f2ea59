"""`python -m tests.report.screenshots` makes the report's pictures in docs/images."""

import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from playwright.sync_api import sync_playwright
from sklearn.datasets import load_digits, load_wine

import protogrove
from protogrove._cli import main
from tests.conftest import QUIET
from tests.test_docs import PAGES, examples

IMAGES = Path(__file__).parents[2] / "docs" / "images"

# The guide whose first example writes the tables, the commands, and the first and last elements.
PICTURES = {
    "report": (None, "cluster wine.csv --show cultivar", "header", "figure >> nth=0"),
    "report-neighbors": (None, "cluster digits.csv --scale none", "#explore", "#tree"),
    "report-map": (None, "cluster wine.csv --method som", "#umatrix", "#umatrix"),
    "report-labels": (None, "label sheet.csv --target label --accept 0.9", "#shares", "#trust"),
    "report-topics": ("topics", "cluster manual.csv", "header", "#cards"),
    "report-themes": ("themes", "label reviews.csv --target themes", "header", "#labels"),
    "report-months": ("months", "predict may/model.npz june.csv", "header", "#groups"),
    "find": (None, "label search.csv --target label --find malignant", "header", "#search"),
    "drafts": (None, "label checked.csv --target label --draft machine", "header", "#shares"),
}


def write_tables() -> None:
    wine, digits = load_wine(as_frame=True), load_digits(as_frame=True)
    wine.data.assign(cultivar=wine.target_names[wine.target]).to_csv("wine.csv", index=False)
    digits.data.to_csv("digits.csv", index=False)
    sheet = protogrove.suggest(digits.data, n=60, audit=100).table
    sheet.assign(label=digits.target.where(sheet["suggested"] != "")).to_csv(
        "sheet.csv", index=False
    )
    for guide, *_ in PICTURES.values():
        exec(examples(PAGES[guide])[0] if guide else "", {})
    protogrove.cluster("may.csv", scale="none").save("may")
    for guide, file in [("find", "search.csv"), ("drafts", "checked.csv")]:
        seen = {}
        for block in filter(lambda one: isinstance(one, str), examples(PAGES[guide])):
            exec(block, seen)
        seen["sheet"].to_csv(file, index=False)


def photograph(page, name: str, first: str, last: str) -> None:
    if name == "report":
        page.click(".branch:has-text('Cluster 2') .knob")
    page.mouse.move(0, 0)
    page.evaluate("scrollTo(0, 0)")
    top, end = page.locator(first).bounding_box()["y"] - 24, page.locator(last).bounding_box()
    clip = {"x": 0, "y": top, "width": 1240, "height": end["y"] + end["height"] + 8 - top}
    page.screenshot(path=IMAGES / f"{name}.png", clip=clip, full_page=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder), sync_playwright() as playwright:
        write_tables()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1255, "height": 900})
        for name, (_, command, first, last) in PICTURES.items():
            main([*command.split(), "--out", name], standalone_mode=False)
            page.goto(Path(folder, name, "report.html").as_uri())
            photograph(page, name, first, last)
