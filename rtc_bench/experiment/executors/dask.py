"""Runs on a Dask cluster. Data goes out from the parent and results come back to it.

It uses futures rather than joblib's Dask backend, which hangs on a task that keeps killing workers.
"""

import os
import pickle
import shutil
import threading
import time
import warnings
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import torch

import rtc_bench
from rtc_bench.data.cache import cache_folder
from rtc_bench.data.dataset import Dataset
from rtc_bench.errors import InputError
from rtc_bench.experiment.checkpoint import discard_checkpoint, staged_logits
from rtc_bench.experiment.executors.base import (
    Executor,
    Outcomes,
    Say,
    announcement,
    training_order,
)
from rtc_bench.experiment.executors.process import keep_freed_memory
from rtc_bench.experiment.executors.resources import visible_gpus, why_unused
from rtc_bench.experiment.inspections import InspectedData
from rtc_bench.experiment.runs import Run
from rtc_bench.experiment.train import Failure, Outcome, WorkerOptions, attempt
from rtc_bench.files import atomic_write

CONNECT_SECONDS = 10
_POLL_SECONDS = 0.02
COUNT_WORKERS_SECONDS = 10
# Only the runs in flight have their data on the cluster.
_MIN_IN_FLIGHT = 32
# torch's generators and thread settings belong to the process, so its threads take turns.
_one_run_at_a_time = threading.Lock()


class DaskExecutor(Executor):
    """Trains on a Dask scheduler's workers. With --device cuda, each is taken to have a GPU."""

    def __init__(self, device: str, jobs: int | None, address: str) -> None:
        super().__init__(device, jobs)
        self.gpus = ["cuda"] * self.jobs if device == "cuda" else []
        self._address, self._said_empty = address, False

    def precision(self) -> str:
        return "bfloat16" if self.gpus else "float32"

    def execute(self, runs: Sequence[Run], options: WorkerOptions, say: Say) -> Outcomes:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError('--scheduler needs Dask: pip install ".[cluster]"') from error
        try:
            self._client = Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {self._address} ({error}).") from error
        try:
            say(announcement(runs, self._n_workers(), self._address))
            yield from self._outcomes(runs, options, say)
        finally:
            self._client.close()

    def _n_workers(self) -> int:
        return len(self._client.nthreads())

    def _outcomes(self, runs: Sequence[Run], options: WorkerOptions, say: Say) -> Outcomes:
        from distributed import KilledWorker, as_completed

        waiting, completed = deque(training_order(runs)), as_completed(loop=self._client.loop)
        running: dict[Any, Run] = {}
        datasets: dict[InspectedData, Any] = {}
        self._say_if_empty(say)
        # Dask blames a worker's death on the runs that were only waiting there too. So a run
        # that it gives up on is tried again at the end, with nothing beside it.
        suspects: deque[Run] = deque()
        alone = False
        while waiting or running or suspects:
            if not (waiting or running):
                waiting.append(suspects.popleft())
                alone = True
            limit = max(_MIN_IN_FLIGHT, 2 * self._n_workers())
            while waiting and len(running) < limit:
                run = waiting.popleft()
                if run.data not in datasets:
                    datasets[run.data] = self._send(run.data)
                arguments = run, datasets[run.data], self.device, options, rtc_bench.__version__
                future = self._client.submit(_task, *arguments, pure=False, priority=len(waiting))
                running[future] = run
                completed.add(future)
            future = self._next_finished(completed, say)
            run = running.pop(future)
            datasets = {other.data: datasets[other.data] for other in running.values()}
            if future.cancelled():
                raise ConnectionError("The Dask scheduler has gone, or has cancelled the runs.")
            try:
                outcome, logits = future.result()
            except KilledWorker as error:
                if not alone:
                    suspects.append(run)
                    continue
                outcome, logits = Failure("it killed every worker that tried it", str(error)), {}
            except Exception as error:
                outcome, logits = Failure(f"the cluster could not run it: {error!r}"), {}
            kept = staged_logits(options.folder, run.key)
            if logits:
                kept.clear()
            for name, content in logits.items():
                with atomic_write(kept.folder / name) as file:
                    file.write(content)
            yield run, outcome

    def _next_finished(self, completed: Any, say: Say) -> Any:
        counted_at = time.monotonic()
        while not completed.has_ready():
            time.sleep(_POLL_SECONDS)
            if time.monotonic() - counted_at > COUNT_WORKERS_SECONDS:
                with suppress(OSError):  # A scheduler that has gone ends in cancelled futures.
                    self._say_if_empty(say)
                counted_at = time.monotonic()
        return next(completed)

    def _say_if_empty(self, say: Say) -> None:
        """Say that the cluster has no worker, once each time that it empties."""
        empty = not self._n_workers()
        if empty and not self._said_empty:
            say("The cluster has no workers. Waiting for them.")
        self._said_empty = empty

    def _send(self, data: InspectedData) -> Any:
        """Send a dataset as a task, which the scheduler can repeat if its worker dies."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(pickle.loads, pickle.dumps(data.load()), pure=False)


def _task(
    run: Run, dataset: Dataset, device: str, options: WorkerOptions, version: str
) -> tuple[Outcome, dict[str, bytes]]:
    """On a worker: the outcome, and the files of any kept logits."""
    if version != rtc_bench.__version__:
        return Failure(f"the worker has rtc-bench {rtc_bench.__version__}, not {version}"), {}
    gpus = visible_gpus(device) if run.model.uses_gpu else []
    if run.model.uses_gpu and device == "auto" and (note := why_unused()):
        warnings.warn(note, stacklevel=1)  # Once, in the worker's log.
    keep_freed_memory()
    folder = cache_folder() / "cluster"
    with _one_run_at_a_time:
        _exit_after_cuda_error()
        outcome = attempt(run, [*gpus, "cpu"][0], replace(options, folder=folder), dataset)
    if isinstance(outcome, Failure):
        return outcome, {}
    kept = staged_logits(folder, run.key).folder
    logits = {path.name: path.read_bytes() for path in kept.glob("*.npz") if run.keep_logits}
    discard_checkpoint(folder, run.key)
    shutil.rmtree(kept, ignore_errors=True)
    return outcome, logits


def _exit_after_cuda_error() -> None:
    """Exit after a CUDA error, which would fail every later run. Dask replaces the worker."""
    if torch.cuda.is_initialized():
        try:
            torch.cuda.synchronize()
        except RuntimeError:
            os._exit(1)
