"""`protogrove app`: serve the page, and say where it is."""

import threading
import webbrowser
from contextlib import closing
from pathlib import Path

from .._app.server import listen, serve
from .._app.studio import Studio
from .._workflows.settings import Settings, Source
from .running import notice


def run(file: Path | None, settings: Settings, target: str | None, port: int, show: bool) -> None:
    if file and (str(file) == "-" or file.is_fifo()):
        raise ValueError("The app reads its table again and again, so it needs a file, not a pipe.")
    if file and not file.exists():
        raise ValueError(f"There is no file {str(file)!r}.")

    def announce(address: str) -> None:
        print(f"protogrove is at {address}", flush=True)
        where = f" in {studio.session.folder}" if studio.session else ""
        notice(f"Labels are saved{where} as you give them. Ctrl-C stops the app.")
        if show:  # A browser in the terminal would not return.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    source = Source.of(file) if file else None
    with listen(port) as listener, closing(Studio(source, settings, target)) as studio:
        serve(studio, listener, announce)
