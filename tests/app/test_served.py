"""The real server, by plain requests and in Chromium. Each test gives it a table."""

import io
import re
import resource
import socket
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit

import pandas as pd
import pytest

import protogrove
from protogrove._app.uploads import UPLOAD_BYTES
from tests.app.conftest import orchard
from tests.app.serving import PATIENCE, Server, wait_for
from tests.cli.conftest import Shell

MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("app")


@pytest.fixture(scope="module")
def server(home):
    server = Server(cwd=home)
    yield server
    server.kill()


@pytest.fixture
def tabs(browser, server):
    """Opens the app. No script may fail, no dialog open, and no request leave for another site."""
    context, noise = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(PATIENCE * 1000)
    context.on("weberror", lambda error: noise.append(error.error.stack))
    context.on("dialog", lambda dialog: (noise.append(dialog.message), dialog.dismiss()))
    context.on(
        "request", lambda sent: urlsplit(sent.url).hostname == "127.0.0.1" or noise.append(sent.url)
    )

    def open_tab():
        page = context.new_page()
        page.goto(server.address)
        return page

    yield open_tab
    context.close()
    assert not noise


def drop(page, name, text):
    page.locator("main section:visible").wait_for()
    page.evaluate(
        """([name, text]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([text], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        [name, text],
    )
    page.get_by_role("heading", name=name).wait_for()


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


def status(server, path, body=None, **more):
    try:
        server.request(path, body, **more)
    except HTTPError as error:
        with error:
            return error.code
    return 200


def test_only_the_printed_address_gets_in(server):
    assert server.address.startswith("http://127.0.0.1:")
    assert status(server, "state") == 200
    assert status(server, "state", headers={"Host": "example.invalid"}) == 403
    for origin in ["http://example.invalid", "http://127.0.0.1:1", "null"]:
        assert status(server, "do/read", b"{}", headers={"Origin": origin}) == 403
    address = server.address
    try:
        for server.address in [address[:-2] + "x/", address.rsplit("/", 2)[0] + "/"]:
            assert status(server, "") == status(server, "state") == 403
    finally:
        server.address = address


def test_no_path_is_taken_from_a_request(server, home):
    for path in ["assets/../server.py", "assets/..%2Fserver.py", "exports/../labels.sqlite"]:
        assert status(server, path) == 404
    server.request(f"table?name={quote('../../out/..side.csv')}", b"a,b\n1,2\n", method="PUT")
    (copy,) = home.parent.rglob("*side.csv")
    assert copy.is_relative_to(home / "protogrove-app" / "side-app")


def test_bad_requests_and_large_uploads_are_refused(server):
    too_large = {"Content-Length": str(UPLOAD_BYTES + 1)}
    assert status(server, "table?name=a.csv", b"", method="PUT", headers=too_large) == 413
    for action, body in [("answer", b"{"), ("answer", b"[]"), ("open", b'{"folder": ".."}')]:
        assert status(server, f"do/{action}", body) == 400


def test_a_port_or_a_folder_in_use_is_named(server, home, monkeypatch):
    monkeypatch.chdir(home)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in Shell().run("app", "--port", port).stderr
    server.request("table?name=busy.csv", b"a,b\n1,2\n", method="PUT")
    assert "Another run is writing to" in Shell().run("app", "--no-browser").stderr


def test_a_file_that_cannot_be_read_gets_the_message_of_the_command(tabs, tmp_path):
    (tmp_path / "words.csv").write_text(text := "name\nx\nx\nx\n")
    said = Shell().run("cluster", tmp_path / "words.csv", "--out", tmp_path / "out").stderr
    drop(page := tabs(), "words.csv", text)
    assert page.locator(".notice.bad p:visible").inner_text() in said


def test_groups_are_cut_named_and_exported(tabs, tmp_path):
    drop(page := tabs(), "groves.csv", orchard().to_csv(index=False))
    page.get_by_label("Read bark as").select_option("Leave out")
    page.get_by_text("Left out: ignored on request").wait_for()
    go(page, "Explore")
    names, report = page.locator(".groups input"), page.frame_locator("iframe")
    names.nth(2).wait_for()
    names.first.fill(MARKUP)
    names.first.press("Enter")
    page.get_by_text("Saved").first.wait_for()
    report.get_by_label("Number of groups").press("ArrowRight")
    names.nth(3).fill("Saplings")
    names.nth(3).press("Enter")
    report.get_by_text("Saplings").first.wait_for()
    page.reload()
    assert names.nth(3).input_value() == "Saplings"
    size = int(page.locator(".groups li .soft").nth(3).inner_text().split()[0])
    table = pd.read_excel(download(page, "The groups", "labels.xlsx"), engine="openpyxl")
    assert (table["name"].nunique(), (table["name"] == "Saplings").sum()) == (4, size)


def test_labels_outlast_two_tabs_a_full_disk_a_reload_and_a_kill(tabs, server, tmp_path):
    drop(page := tabs(), "orchard.csv", orchard().assign(note=MARKUP).to_csv(index=False))
    go(page, "Label")
    assert row_on(page) and MARKUP in page.locator(".row td.own").all_inner_texts()
    given, kinds = {}, []
    while len(given) < 12:
        kind = row_on(page)[:3]
        keys = (
            [str(kinds.index(kind) + 1)]
            if kind in kinds
            else ["/"] * bool(kinds) + [*kind, "Enter"]
        )
        kinds += [kind] * (kind not in kinds)
        given[press(page, *keys)] = kind
    wrong = press(page, "1")
    press(page, "u")
    assert row_on(page) == wrong
    press(page, "s")

    other = tabs()
    assert row_on(other) != row_on(page)
    row = row_on(other)
    given[press(other, str(kinds.index(row[:3]) + 1))] = row[:3]
    page.get_by_text("13 labels saved").wait_for()
    other.close()

    row, limits = row_on(page), resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
    page.keyboard.press("1")
    page.get_by_text("That was not saved").wait_for()
    assert (row_on(page), page.locator("#saved").inner_text()) == (row, "13 labels saved")
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)

    page.reload()
    row_on(page)
    page.keyboard.press("v")
    page.locator(".screenful").wait_for()
    for _ in range(3):
        kind = row_on(page)[:3]
        given[press(page, str(kinds.index(kind) + 1))] = kind
    page.keyboard.press("r")
    page.get_by_label("Name of oak").fill(MARKUP)
    page.keyboard.press("Enter")
    page.get_by_label(f"Name of {MARKUP}").wait_for()
    server.kill()
    page.get_by_text("The app does not answer").wait_for()

    server.start()
    page.goto(server.address)
    page.get_by_text("16 labels saved").wait_for()
    go(page, "Progress")
    page.get_by_text("95% interval").wait_for()
    page.get_by_text("every group under Explore has a label").wait_for()
    go(page, "Label")
    page.get_by_role("button", name="A screenful").click()
    page.locator(".screenful .guess").first.click()
    row = press(page, "Enter")
    given[row] = row[:3]
    table = pd.read_excel(
        download(page, "The labelled table", "labels.xlsx"), engine="openpyxl"
    ).set_index("code")
    assert table["label"].dropna().to_dict() == {
        row: kind.replace("oak", MARKUP) for row, kind in given.items()
    }
    assert (table["predicted"].replace(MARKUP, "oak") == table.index.str[:3]).all()
    (tmp_path / "model.npz").write_bytes(server.request("exports/labelled/model.npz"))
    assert (
        protogrove.load(tmp_path / "model.npz").predict(orchard()).tolist()
        == table["predicted"].tolist()
    )
    assert b"orchard.csv" in server.request("exports/labelled/report.html")
