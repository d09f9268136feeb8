import os
import signal
import sys
import time
from concurrent.futures import BrokenExecutor

import psutil
import pytest

from rtc_bench.worker_process import Worker


def test_a_death_is_noticed_in_a_process_that_replaced_an_idle_one():
    worker = Worker(idle_seconds=0.1)
    first = worker.call(60, os.getpid)
    while psutil.pid_exists(first):
        time.sleep(0.05)
    with pytest.raises(BrokenExecutor):
        worker.call(20, signal.raise_signal, signal.SIGKILL)


def test_a_process_that_replaced_an_idle_one_keeps_what_its_first_task_loaded():
    def load_once():
        sys.loaded = getattr(sys, "loaded", None) or b"1" * 400 * 2**20
        time.sleep(1.1)  # loky looks at a process's memory once a second.
        return os.getpid()

    worker = Worker(idle_seconds=1)
    first = worker.call(60, os.getpid)
    while psutil.pid_exists(first):
        time.sleep(0.05)
    assert worker.call(60, load_once) == worker.call(60, os.getpid)
    worker.kill()
