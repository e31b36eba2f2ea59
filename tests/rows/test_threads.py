import threading

from threadpoolctl import threadpool_info, threadpool_limits

from protogrove._rows.threads import serial_blas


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
