"""A worker process. It imports nothing heavy, so that it is set up before it is needed."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager, suppress
from multiprocessing import active_children
from multiprocessing.process import BaseProcess
from typing import Any

import psutil
from joblib.externals.loky import ProcessPoolExecutor

# Libraries size their thread pools when they load, which for some is in the middle of a run.
_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS", "NUMBA", "NUMEXPR")
}


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C and SIGTERM, which could leave a lock taken and a pool's thread stuck."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [signal.SIGINT, signal.SIGTERM] if is_main else []
    received: list[int] = []
    handlers = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in numbers
        if callable(signal.getsignal(number))
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


@_uninterrupted()
def finished(tasks: Collection[Future[Any]]) -> set[Future[Any]]:
    """Those that are done, after waiting a moment for the first."""
    return wait(tasks, timeout=0.2, return_when=FIRST_COMPLETED).done


class Worker:
    """One of joblib's loky processes in a pool of its own.

    `joblib.Parallel` shares one pool, where a death ends every task in flight and hides which was
    at fault. Nor can it end one task that hangs, and with one job it starts no process at all.
    """

    def __init__(self, device: str = "cpu", idle_seconds: float | None = None) -> None:
        self.device, self._idle_seconds = device, idle_seconds
        self._pool: ProcessPoolExecutor | None = None
        self._processes: set[BaseProcess] = set()

    @_uninterrupted()
    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """Run `task`, in a new process if the last one has gone."""
        # loky would restart an idle process by itself, but then not notice the new one die.
        if self._pool is not None and self._processes & {*active_children()}:
            with suppress(BrokenExecutor):
                return self._pool.submit(task, *arguments)
        self.kill()
        # loky replaces a process whose memory has grown, which is welcome and needs no warning.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        self._pool = ProcessPoolExecutor(
            1,
            timeout=self._idle_seconds,
            initializer=_serve,
            initargs=(os.getpid(),),
            env=_ONE_THREAD,
        )
        others = {*active_children()}
        future = self._pool.submit(task, *arguments)
        self._processes = {*active_children()} - others
        return future

    def call(self, seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
        """What the function returns. After that many seconds, it is ended with a `TimeoutError`."""
        task, deadline = self.submit(function, *arguments), time.monotonic() + seconds
        try:
            while not finished([task]):
                if time.monotonic() > deadline:
                    raise TimeoutError
        except BaseException:
            self.kill()
            raise
        return task.result()

    @_uninterrupted()
    def kill(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it even if it is killed outright."""

    def watch() -> None:
        _wait_for_end(parent)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _wait_for_end(process_id: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(process_id)
        # A killed process stays a zombie until its own parent has noticed.
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
