"""How long the app takes in Chromium: from a key to the next row, and to search all rows.

The first argument is the number of labels. Needs the extra `dev`, and chromium on PATH.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright
from sklearn.datasets import make_blobs

ROWS, COLUMNS, CLASSES = 100_000, 20, 8
LABELS, PAUSE = (
    int(sys.argv[1]) if sys.argv[1:] else 300,
    0.2,
)  # for each view; and the seconds between two keys, less than anyone takes

# The time until a frame with another row has been painted, and whether the model was at work.
PRESS = """async (key) => {
  const { state } = await import("./assets/link.js");
  const title = () => document.querySelector(".row h2").textContent;
  const change = () => new Promise((seen) => new MutationObserver((_, observer) => {
    observer.disconnect();
    seen();
  }).observe(document.querySelector(".row"), { childList: true }));
  const [before, start] = [title(), performance.now()];
  const busy = ["learn", "evaluate"].some((name) => state.table.jobs[name]?.status === "running");
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  while (title() === before) await change();
  await new Promise(requestAnimationFrame);
  await new Promise((painted) => setTimeout(painted));
  return [performance.now() - start, busy];
}"""

# The time from the last letter until a frame with the rows that it finds has been painted.
SEARCH = """async (text) => {
  const [box, start] = [document.querySelector("[type=search]"), performance.now()];
  box.value = text;
  box.dispatchEvent(new Event("input"));
  const shown = () => document.querySelector(".listing").dataset.search;
  while (shown() !== text) await new Promise(requestAnimationFrame);
  await new Promise((painted) => setTimeout(painted));
  return performance.now() - start;
}"""
SEARCHES = 40


def main():
    X, y = make_blobs(ROWS, COLUMNS, centers=CLASSES, cluster_std=6, random_state=0)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        pd.DataFrame(X.round(3)).add_prefix("x").to_csv(Path(folder, "table.csv"), index=False)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        program = [sys.executable, "-c", "from protogrove._cli import main; main()"]
        words, started = ["app", "table.csv", "--no-browser"], time.perf_counter()
        with subprocess.Popen([*program, *words], cwd=folder, stdout=subprocess.PIPE) as server:
            try:
                page = browser.new_page(viewport={"width": 1280, "height": 800})
                page.goto(server.stdout.readline().decode().split()[-1] + "#label")
                page.locator(".row h2").wait_for(timeout=300_000)
                print(f"{ROWS:,} rows of {COLUMNS} columns. ", end="")
                print(f"The first row showed after {time.perf_counter() - started:.1f} s.\n")
                measure(page, y)
                search(page, X)
            finally:
                server.terminate()


def measure(page, y):
    page.get_by_role("button", name="Edit classes").click()
    for name in range(CLASSES):
        page.get_by_label("A new class").fill(f"class {name}")
        page.keyboard.press("Enter")
        page.get_by_label(f"Name of class {name}").wait_for()
    page.keyboard.press("Escape")
    print("| View | Labels | Given while the model learned | Median | 95th percentile | Slowest |")
    print("|---|---|---|---|---|---|")
    for view in ("One row", "A screenful"):
        page.get_by_role("button", name=view).click()
        found = []
        for _ in range(LABELS):
            time.sleep(PAUSE)
            row = int(page.locator(".row h2").inner_text().split()[1])
            found.append(page.evaluate(PRESS, str(y[row - 1] + 1)))
        times, busy = np.array(found).T
        figures = " | ".join(f"{ms:.0f} ms" for ms in np.percentile(times, [50, 95, 100]))
        print(f"| {view} | {LABELS} | {busy.mean():.0%} | {figures} |")


def search(page, X):
    """For a cell, which few rows have, and for a digit or two, which nearly all have."""
    page.get_by_role("link", name="Rows").click()
    page.locator(".all").wait_for()
    texts = [str(cell)[: 6 if at % 2 else 2] for at, cell in enumerate(abs(X[:, 0]).round(3))]
    times = [page.evaluate(SEARCH, text) for text in list(dict.fromkeys(texts))[:SEARCHES]]
    figures = " | ".join(f"{ms:.0f} ms" for ms in np.percentile(times, [50, 95, 100]))
    print(f"| A search, with the pause for further typing | {SEARCHES} searches | | {figures} |")


if __name__ == "__main__":
    main()
