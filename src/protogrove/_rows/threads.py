"""How many threads work on the chunks."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

T = TypeVar("T")


def in_threads(task: Callable[[Any], T], items: list[Any], n_jobs: int | None) -> Iterator[T]:
    threads = min(thread_count(n_jobs), len(items)) if len(items) > 1 else 1
    if threads == 1:
        yield from map(task, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(task, items)  # Closing it cancels what has not started.


def thread_count(n_jobs: int | None) -> int:
    """`n_jobs` as in joblib, but None means every core that joblib and threadpoolctl allow."""
    if n_jobs is None:
        n_jobs = joblib.parallel.get_active_backend()[1]
    if n_jobs is not None:
        return n_jobs if n_jobs > 0 else max(_cores() + 1 + n_jobs, 1)
    limits = [pool.num_threads for pool in _pools().select(user_api="openmp").lib_controllers]
    return min([_cores(), *limits])


def serial_blas() -> AbstractContextManager[Any]:
    """BLAS on one thread: it then sums in one order, and leaves the cores to the chunks."""
    return _pools().limit(limits=1, user_api="blas")


_pools = cache(ThreadpoolController)
_cores = cache(joblib.cpu_count)
