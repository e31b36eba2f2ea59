"""Ways to work the open app."""

import io
import re

from tests.app.serving import wait_for


def drop_files(page, files):
    page.locator("main section:visible").wait_for()
    page.evaluate(
        """(files) => {
          const dataTransfer = new DataTransfer();
          for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        list(files.items()),
    )


def drop(page, name, table):
    """Returns once the table has been read."""
    with page.expect_response(lambda response: "table?name=" in response.url):
        drop_files(page, {name: table.to_csv(index=False)})
    page.get_by_role("heading", name=name).wait_for()
    page.get_by_text(f"{len(table)} rows from").wait_for()


def click(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def saved(page, count):
    page.get_by_text(re.compile(f"^{count} labels? saved")).wait_for()


def classes_on(page):
    """Each button as its key, its class and its count."""
    texts = page.locator("aside .classes button").all_inner_texts()
    return [" ".join(text.split()).replace(" Enter", "") for text in texts]


def go(page, step):
    page.get_by_role("navigation").get_by_role("link", name=step).click()


def row_on(page):
    return page.locator(".row td.own", has_text=re.compile(r"^\w{3}-\d+$")).inner_text()


def press(page, *keys):
    """Returns the row that was on screen, once another is."""
    row = row_on(page)
    for key in keys:
        page.keyboard.press(key)
    wait_for(lambda: row_on(page) != row)
    return row


def download(page, export, name):
    go(page, "Export")
    offer = page.locator(".offer", has_text=export)
    offer.get_by_role("button", name="Export").click()
    with page.expect_download() as started:
        offer.get_by_role("link", name=name).click()
    return io.BytesIO(started.value.path().read_bytes())
