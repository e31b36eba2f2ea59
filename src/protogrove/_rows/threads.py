"""How many threads work on the chunks."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

T = TypeVar("T")


def in_threads(
    task: Callable[[Any], T],
    items: list[Any],
    n_jobs: int | None,
    stop: Callable[[], None] = lambda: None,
) -> Generator[T, None, None]:
    """`stop` is called before the last wait for the threads, which it can shorten."""
    threads = min(thread_count(n_jobs), len(items)) if len(items) > 1 else 1
    if threads == 1:
        yield from map(task, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        try:
            yield from pool.map(task, items)  # Closing it cancels what has not started.
        finally:
            stop()


@contextmanager
def in_background(task: Callable[[], T], n_jobs: int | None) -> Iterator[Callable[[], T]]:
    """Another thread runs the task during the block. The block's value returns its result."""
    if thread_count(n_jobs) == 1:
        yield cache(task)
        return
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(task).result


def prefetch(items: Iterable[T]) -> Iterator[T]:
    """The items, of which another thread makes the next while the caller works on this one."""
    source, end = iter(items), object()
    with ThreadPoolExecutor(1) as pool:
        coming: Future[Any] = pool.submit(next, source, end)
        while (item := coming.result()) is not end:
            coming = pool.submit(next, source, end)
            yield item


def map_in_background(task: Callable[[Any], T], items: Iterable[Any]) -> Iterator[T]:
    """Like `map`, but another thread runs the task while the caller makes the next item."""
    with ThreadPoolExecutor(1) as pool:
        running: list[Future[T]] = []
        for item in items:
            running.append(pool.submit(task, item))
            if running[1:]:
                yield running.pop(0).result()
        yield from (last.result() for last in running)


def thread_count(n_jobs: int | None) -> int:
    """`n_jobs` as in joblib, but None means every core that joblib and threadpoolctl allow."""
    if n_jobs is None:
        n_jobs = joblib.parallel.get_active_backend()[1]
    if n_jobs is not None:
        return n_jobs if n_jobs > 0 else max(_cores() + 1 + n_jobs, 1)
    limits = [pool.num_threads for pool in _pools().select(user_api="openmp").lib_controllers]
    return min([_cores(), *limits])


class _SerialBlas:
    """The limit holds for the process, so the first thread in sets it and the last out lifts it."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._found = [pool.num_threads for pool in _blas().lib_controllers]
            self._users += 1
            _set_blas([1] * len(self._found))

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                _set_blas(self._found)


def _set_blas(counts: list[int]) -> None:
    for pool, count in zip(_blas().lib_controllers, counts):
        pool.set_num_threads(count)
    # threadpoolctl ties OpenBLAS to the thread that set it, until that thread leaves a limit.
    with _blas().limit(limits=None):
        pass


def serial_blas() -> AbstractContextManager[None]:
    """BLAS on one thread: it then sums in one order, and leaves the cores to the chunks."""
    return _serial_blas


_serial_blas = _SerialBlas()
_pools = cache(ThreadpoolController)
_blas = cache(lambda: _pools().select(user_api="blas"))
_cores = cache(joblib.cpu_count)
