"""Redraw the manual's picture of the app: python -m tests.app.screenshots"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright
from sklearn.datasets import load_wine

from tests.app.serving import Server, wait_for

IMAGES = Path(__file__).parents[2] / "docs" / "images"
CULTIVARS = ["Barolo", "Grignolino", "Barbera"]


def label(server, truth, count):
    for _ in range(count):
        wait_for(lambda: server.table()["labeller"])
        (row,) = server.do("next_rows", count=1)["rows"]
        name = CULTIVARS[truth[int(row["number"]) - 1]]
        server.do("answer", replies=[row | {"label": name, "before": None, "isNew": True}])
    wait_for(lambda: "evaluate" in server.table()["jobs"])


if __name__ == "__main__":
    wine = load_wine(as_frame=True)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        wine.data.to_csv(Path(folder, "wine.csv"), index=False)
        server = Server("wine.csv", cwd=folder)
        try:
            label(server, wine.target, 18)
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1200, "height": 690})
            page.goto(server.address)
            page.locator(".guess").wait_for()
            page.screenshot(path=IMAGES / "app.png")
        finally:
            server.kill()
