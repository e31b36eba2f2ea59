"""Ways to read an open report."""

import pandas as pd


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def profiled(page):
    return page.text_content("#profile h3 .name")


def cut_into(page, groups):
    page.fill("#cut input", str(groups - 1))


def downloaded(page, button):
    with page.expect_download() as download:
        page.click(f"#cut button:text-is('{button}')")
    return pd.read_csv(download.value.path(), dtype=str, keep_default_na=False)


def sizes_in_the_tree(page):
    counts = (int(count.replace(",", "")) for count in texts(page, ".branch.group .count"))
    return dict(zip(texts(page, ".branch.group .title"), counts))
