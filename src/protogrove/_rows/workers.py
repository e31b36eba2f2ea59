"""Dask workers for the commands, which read the file themselves and send out its chunks."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from .source import Block

try:
    import distributed
except ImportError as error:
    raise ImportError("This needs Dask. Install it with: pip install 'protogrove[dask]'") from error

T = TypeVar("T")

_PATIENCE = 20  # seconds to wait for a scheduler, and for its first worker


@contextmanager
def client_for(workers: int | None, scheduler: str | None) -> Iterator[Any]:
    """A client of the scheduler at that address, or else of a new local cluster."""
    with ExitStack() as stack:
        # Dask's defaults would listen on every interface.
        address = scheduler or stack.enter_context(
            distributed.LocalCluster(
                host="127.0.0.1",
                protocol="tcp://",
                dashboard_address=None,
                n_workers=workers,
                threads_per_worker=1,
                silence_logs=logging.CRITICAL,
            )
        )
        try:
            client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
            stack.enter_context(client).wait_for_workers(1, _PATIENCE)
        except OSError as error:  # TimeoutError is one.
            raise ValueError(f"No Dask scheduler with a worker answers at {address}.") from error
        yield client


def on_workers(client: Any, task: Callable[[Block], T], blocks: Iterable[Block]) -> Iterator[T]:
    """Each block's result, in order. A block travels in its task, so a worker may be lost."""
    most, running = 2 * sum(client.nthreads().values()) + 1, deque[Any]()
    for block in blocks:
        running.append(client.submit(task, block, pure=False))
        if len(running) > most:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
