"""Progress bars on standard error."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

# Work that ends sooner than this shows nothing.
_PATIENCE = 0.5


def track(items: Iterable[T], what: str, verbose: bool, total: int | None = None) -> Iterator[T]:
    """Yield the items, with a bar on a terminal or one line elsewhere if they take long."""
    if not verbose:
        yield from items
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    progress = Progress(console=console, transient=True, redirect_stdout=False)
    bar = progress.add_task(what, total=len(items) if isinstance(items, range) else total)
    started, shown = time.monotonic(), False
    try:
        for item in items:
            if not shown and time.monotonic() - started > _PATIENCE:
                shown = True
                progress.start() if console.is_terminal else console.print(f"{what}...")
            yield item
            progress.advance(bar)
    finally:
        if progress.live.is_started:
            progress.stop()
