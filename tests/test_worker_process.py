import os
import signal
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
