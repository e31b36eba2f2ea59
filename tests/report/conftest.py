import shutil

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="session")
def browser():
    names = ["chromium", "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("There is no chromium on PATH to open the report in.")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a report. Whatever the test does with it, no message and no request may follow."""
    page, noise, opened = browser.new_page(viewport={"width": 1280, "height": 900}), [], []
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", lambda error: noise.append(error.stack))
    page.on("dialog", lambda dialog: (noise.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url in opened or noise.append(request.url))

    def open_report(path):
        opened.append(path.as_uri())
        page.goto(opened[-1])
        assert not noise
        return page

    yield open_report
    page.close()
    assert not noise
