import pytest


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
