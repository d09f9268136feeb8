"""Trains runs in processes on this machine."""

import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Future

from rtc_bench.experiment.executors import resources
from rtc_bench.experiment.executors.base import (
    Executor,
    Outcomes,
    Say,
    announcement,
    training_order,
)
from rtc_bench.experiment.runs import Run
from rtc_bench.experiment.train import Failure, Outcome, WorkerOptions, attempt
from rtc_bench.worker_process import Worker, finished

# A run checks its own time limit between steps. This long after it, the step is taken to hang.
GRACE_SECONDS = 120.0
# CUDA's error for a second process on a card in exclusive mode.
_BUSY = "busy or unavailable"


class LocalExecutor(Executor):
    """Trains on this machine. A dry run may ask for CUDA on a login node that has none."""

    def __init__(
        self, device: str, jobs: int | None, runs_per_gpu: int | None = None, *, dry: bool = False
    ) -> None:
        super().__init__(device, jobs, runs_per_gpu)
        self._assumes_gpu = dry and device == "cuda" and not resources.visible_gpus("auto")
        self.gpus = ["cuda"] if self._assumes_gpu else resources.visible_gpus(device)

    def precision(self) -> str:
        return "bfloat16" if self._assumes_gpu else resources.fastest_precision(self.gpus)

    def gpu_note(self, runs: Sequence[Run]) -> str:
        if self._assumes_gpu:
            return "The estimate is for one GPU, though this machine has none to train on."
        wanted = self.device != "cpu" and any(run.model.uses_gpu for run in runs)
        return resources.why_unused() if wanted else ""

    def execute(self, runs: Sequence[Run], options: WorkerOptions, say: Say) -> Outcomes:
        if note := self.gpu_note(runs):
            say(note)
        devices = self.worker_devices(runs)
        say(announcement(runs, len(devices), ", ".join(sorted(set(devices)))))
        return _execute(runs, devices, options, say)


def _execute(
    runs: Sequence[Run], devices: Sequence[str], options: WorkerOptions, say: Say
) -> Outcomes:
    any_gpu = any(device != "cpu" for device in devices)
    ordered = training_order(runs)
    for_gpu = deque(run for run in ordered if any_gpu and run.model.uses_gpu)
    for_cpu = deque(run for run in ordered if not (any_gpu and run.model.uses_gpu))
    workers = [Worker(device) for device in devices]
    running: dict[Future[Outcome], tuple[Worker, Run, float]] = {}
    done: set[Future[Outcome]] = set()
    died_once: set[str] = set()

    def start(worker: Worker, run: Run) -> None:
        device = worker.device if run.model.uses_gpu else "cpu"
        deadline = time.monotonic() + options.time_limit + GRACE_SECONDS
        running[worker.submit(attempt, run, device, options)] = worker, run, deadline

    def start_idle_workers() -> None:
        working = {worker for worker, _, _ in running.values()}
        for worker in (worker for worker in workers if worker not in working):
            if queue := (for_gpu if worker.device != "cpu" and for_gpu else for_cpu):
                start(worker, queue.popleft())

    def leave_busy_card(worker: Worker, outcome: Outcome) -> bool:
        """Move a worker that its card turned away to the CPU, unless it is the card's last."""
        n_sharing = sum(other.device == worker.device != "cpu" for other in workers)
        if not (isinstance(outcome, Failure) and _BUSY in outcome.cause and n_sharing > 1):
            return False
        if n_sharing == devices.count(worker.device):
            say(f"{worker.device} takes one process at a time; going on as with --runs-per-gpu 1.")
        worker.kill()
        worker.device = "cpu"
        return True

    def outcome_of(future: Future[Outcome], worker: Worker, run: Run) -> Outcome | None:
        """The outcome of a worker's run, or None if the run has been started again."""
        if future not in done:
            worker.kill()
            return Failure(f"a step hung past the time limit of {options.time_limit:g} s")
        try:
            return future.result()
        except BrokenExecutor as error:
            if run.key in died_once:
                return Failure("its worker died twice; is memory short?", str(error))
            # The first death may be a neighbour's doing, or somebody's `kill`.
            died_once.add(run.key)
            start(worker, run)
            return None

    try:
        start_idle_workers()
        while running:
            done = finished(running)
            for future, (worker, run, deadline) in list(running.items()):
                if future not in done and time.monotonic() < deadline:
                    continue
                del running[future]
                if (outcome := outcome_of(future, worker, run)) is None:
                    continue
                if leave_busy_card(worker, outcome):
                    for_gpu.appendleft(run)
                    continue
                yield run, outcome
                if isinstance(outcome, Failure) and worker.device != "cpu":
                    worker.kill()  # A CUDA error spoils the process for every later run.
            start_idle_workers()
    finally:
        for worker in workers:
            worker.kill()
