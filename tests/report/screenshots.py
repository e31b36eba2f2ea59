"""`python -m tests.report.screenshots` makes the report's pictures in docs/images."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright
from sklearn.datasets import load_digits, load_wine

from tests.conftest import QUIET

IMAGES = Path(__file__).parents[2] / "docs" / "images"

# The command, and the first and last elements of the picture.
PICTURES = {
    "report": ("cluster wine.csv", "header", "figure >> nth=0"),
    "report-labels": ("label digits.csv --target digit", "#quality", "#quality"),
    "report-neighbors": ("cluster digits.csv --ignore digit --scale none", "#explore", "#tree"),
    "report-map": ("cluster wine.csv --method som", "#umatrix", "#umatrix"),
}


def write_tables(folder: Path) -> None:
    wine, digits = load_wine(as_frame=True), load_digits(as_frame=True)
    wine.data.assign(cultivar=wine.target_names[wine.target]).to_csv(
        folder / "wine.csv", index=False
    )
    some_labels = digits.target.head(300).astype("Int64")
    digits.data.assign(digit=some_labels).to_csv(folder / "digits.csv", index=False)


def photograph(page, name: str, first: str, last: str) -> None:
    if name == "report":
        page.click(".branch:has-text('Cluster 2') .knob")
    page.mouse.move(0, 0)
    page.evaluate("scrollTo(0, 0)")
    top, end = page.locator(first).bounding_box()["y"] - 24, page.locator(last).bounding_box()
    clip = {"x": 0, "y": top, "width": 1240, "height": end["y"] + end["height"] + 8 - top}
    page.screenshot(path=IMAGES / f"{name}.png", clip=clip, full_page=True)


if __name__ == "__main__":
    program = Path(sys.executable).with_name("protogrove")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        write_tables(Path(folder))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1255, "height": 900}, device_scale_factor=1.5)
        for name, (command, first, last) in PICTURES.items():
            subprocess.run([program, *command.split(), "--out", name], cwd=folder, check=True)
            page.goto(Path(folder, name, "report.html").as_uri())
            photograph(page, name, first, last)
