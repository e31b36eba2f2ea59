"""The routes, and the server on 127.0.0.1."""

import errno
import json
import secrets
import socket
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route

from .._core.errors import USER_ERRORS, Option, OptionError, cause
from .actions import perform
from .folders import TOO_LARGE, UPLOAD_BYTES
from .guard import Guard
from .labeller import Conflict
from .session import Workspace
from .settings import as_control
from .state import state_of

_ADDRESS = "127.0.0.1"
_ACTION_BYTES = 2**20
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_ASSETS = {asset.name: asset for asset in files(__package__).joinpath("assets").iterdir()}


def listen(port: int) -> socket.socket:
    """On any free port, for 0."""
    try:
        listener = socket.create_server((_ADDRESS, port))
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else "is not open to you"
        raise OptionError(
            f"Port {port} {why}. Choose another with ",
            Option("port"),
            ", or leave that out to get a free one.",
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Else a reply takes 40 ms.
    return listener


def serve(workspace: Workspace, listener: socket.socket, announce: Callable[[str], None]) -> None:
    """Until a signal stops it. `announce` gets the address."""
    token = secrets.token_hex(16)
    config = uvicorn.Config(
        application(workspace, token),
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    announce(f"http://{_ADDRESS}:{listener.getsockname()[1]}/{token}/")
    uvicorn.Server(config).run([listener])


def application(workspace: Workspace, token: str) -> Guard:
    """A name in a path is only ever looked up among those that the app has itself listed."""
    routes = [
        Route("/", _asset),
        Route("/assets/{name}", _asset),
        Route("/state", _state),
        Route("/do/{action}", _action, methods=["POST"]),
        Route("/table", _upload, methods=["PUT"]),
        Route("/report", _report),
        Route("/exports/{kind}/{name}", _export),
    ]
    refusals: dict[Any, Any] = dict.fromkeys([*USER_ERRORS, ClientDisconnect], _refusal)
    app = Starlette(routes=[Mount(f"/{token}", routes=routes)], exception_handlers=refusals)
    app.state.workspace = workspace
    return Guard(app, token)


def _json(content: Any, status: int = 200) -> Response:
    """In ASCII, since a file's name may hold bytes that are not text."""
    return Response(json.dumps(content), status, media_type="application/json")


def _refusal(_: Request, error: Exception) -> Response:
    return _json({"error": cause(error, as_control)}, 409 if isinstance(error, Conflict) else 400)


def _asset(request: Request) -> Response:
    if (name := request.path_params.get("name", "index.html")) not in _ASSETS:
        raise HTTPException(404)
    return Response(_ASSETS[name].read_bytes(), media_type=_TYPES[Path(name).suffix])


def _state(request: Request) -> Response:
    with (workspace := request.app.state.workspace).lock:
        return _json(state_of(workspace))


async def _action(request: Request) -> Response:
    if not 0 < int(request.headers.get("content-length", 0)) <= _ACTION_BYTES:
        raise ValueError("The request is empty or too long.")
    workspace, name = request.app.state.workspace, request.path_params["action"]
    return _json(await run_in_threadpool(perform, workspace, name, await request.json()))


async def _upload(request: Request) -> Response:
    if int(request.headers.get("content-length", 0)) > UPLOAD_BYTES:
        return _json({"error": TOO_LARGE}, 413)
    workspace = request.app.state.workspace
    table = await workspace.uploads.add(request.query_params.get("name", ""), request.stream())
    await run_in_threadpool(workspace.open, table)
    return await run_in_threadpool(_state, request)


def _report(request: Request) -> Response:
    session = request.app.state.workspace.session
    if not (session and session.naming):
        raise HTTPException(404, "The groups have not been found yet.")
    # It has a policy of its own, which allows no request at all.
    headers = {"Content-Security-Policy": "frame-ancestors 'self'"}
    return Response(session.naming.explored.report, headers=headers, media_type="text/html")


def _export(request: Request) -> Response:
    session, wanted = request.app.state.workspace.session, request.path_params
    found = session.exports.get(wanted["kind"]) if session else None
    paths = found[1].files if found else []
    path = next((path for path in paths if path.name == wanted["name"]), None)
    if not (path and path.is_file()):
        raise HTTPException(404, "That file is not there now. Make it again in the app.")
    return FileResponse(path, filename=path.name)
