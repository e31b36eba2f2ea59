import threading
import time

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from protogrove._core.progress import track, track_in_threads
from protogrove._rows.threads import in_background, serial_blas


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_fits_that_overlap_leave_blas_as_it_was():
    entered, may_leave = threading.Event(), threading.Event()

    def later_fit():
        with serial_blas():
            entered.set()
            may_leave.wait(10)

    found = blas_threads()
    threadpool_limits(2, "blas")
    before, thread = blas_threads(), threading.Thread(target=later_fit)
    with serial_blas():
        thread.start()
        entered.wait(10)
    during = blas_threads()
    may_leave.set()
    thread.join()
    after = blas_threads()
    threadpool_limits(max(found, default=1), "blas")
    assert during <= {1}
    assert after == before


def test_an_interrupt_ends_the_tasks_that_are_under_way():
    began, finished = threading.Event(), []

    def task(number):
        if number == 0:
            began.wait()
            raise KeyboardInterrupt
        for _ in track(range(6_000), "Waiting"):
            began.set()
            time.sleep(0.01)
        finished.append(number)

    with pytest.raises(KeyboardInterrupt):
        list(track_in_threads(task, [0, 1, 2], "Working", 2))
    assert began.is_set() and not finished
    assert list(track_in_threads(abs, [-1, -2, 3], "Working", 2)) == [1, 2, 3]


@pytest.mark.parametrize(("n_jobs", "is_elsewhere"), [(1, False), (2, True)])
def test_a_background_task_runs_once_and_only_where_threads_are_allowed(n_jobs, is_elsewhere):
    runs = []

    def task():
        runs.append(threading.get_ident())
        return "done"

    with in_background(task, n_jobs) as result:
        assert result() == "done"
    assert result() == "done"
    assert [thread != threading.get_ident() for thread in runs] == [is_elsewhere]
    with pytest.raises(ZeroDivisionError), in_background(lambda: 1 / 0, n_jobs) as result:
        result()
