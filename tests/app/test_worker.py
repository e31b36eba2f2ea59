import os
import threading
import time
from functools import partial

from protogrove._app.worker import Worker
from protogrove._core.progress import track
from tests.app.serving import wait_for


def test_work_shows_progress_and_ends_by_a_cancel_a_failure_or_a_crash():
    worker, results = Worker(threading.RLock()), []

    def run(task):
        job = worker.start(task, results.append)
        wait_for(lambda: job.status != "running")
        return job

    run(os.getpid)
    source = "[sleep(0.01) for _ in track(range(10**6), 'Counting')]"
    counting = worker.start(
        partial(eval, source, {"track": track, "sleep": time.sleep}), results.append
    )
    wait_for(lambda: counting.progress.done)
    assert counting.progress[::2] == ("Counting", 10**6)
    counting.cancel()
    assert run(partial(int, "x")).error.startswith("invalid literal")
    deaf = worker.start(partial(time.sleep, 600), results.append)
    wait_for(lambda: deaf.progress.what == "Starting")
    deaf.cancel()
    assert "stopped from outside" in run(partial(os._exit, 1)).error
    run(os.getpid)
    worker.close()
    assert len(results) == len({*results, os.getpid()}) - 1 == 2
