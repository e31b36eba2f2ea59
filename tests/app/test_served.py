"""The real server, by plain requests."""

import socket
from urllib.error import HTTPError
from urllib.parse import quote

from protogrove._app.folders import UPLOAD_BYTES
from tests.cli.conftest import Shell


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
