"""Hands runs to workers, and yields their outcomes as they come."""

from collections import defaultdict, deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait

from rtc_bench.experiment.plan import Run
from rtc_bench.experiment.process import Worker
from rtc_bench.experiment.train import Failure, Record, attempt

Outcome = Record | Failure


def longest_first(runs: Sequence[Run]) -> list[Run]:
    """Long runs first, yet a model's runs on one split together, so workers prepare it once."""
    groups: dict[tuple[str, int, str], list[Run]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: -run.seconds):
        groups[run.data.fingerprint, run.split, run.model.name].append(run)
    return [run for group in groups.values() for run in group]


def execute(runs: Sequence[Run], devices: Sequence[str]) -> Generator[tuple[Run, Outcome]]:
    """Train `runs` on a worker for each device. Closing the generator ends the workers."""
    any_gpu = any(device != "cpu" for device in devices)
    ordered = longest_first(runs)
    for_gpu = deque(run for run in ordered if any_gpu and run.model.uses_gpu)
    for_cpu = deque(run for run in ordered if not (any_gpu and run.model.uses_gpu))
    workers = [Worker(device) for device in devices]
    running: dict[Future[Outcome], tuple[Worker, Run]] = {}
    died_once: set[str] = set()

    def start(worker: Worker, run: Run) -> None:
        device = worker.device if run.model.uses_gpu else "cpu"
        running[worker.submit(attempt, run, device)] = worker, run

    def start_next(worker: Worker) -> None:
        if queue := (for_gpu if worker.device != "cpu" and for_gpu else for_cpu):
            start(worker, queue.popleft())

    try:
        for worker in workers:
            start_next(worker)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                worker, run = running.pop(future)
                try:
                    outcome = future.result()
                except BrokenExecutor as error:
                    # The first death may be a neighbour's doing, or somebody's `kill`.
                    if run.key not in died_once:
                        died_once.add(run.key)
                        start(worker, run)
                        continue
                    outcome = Failure("its worker died twice; is memory short?", str(error))
                if isinstance(outcome, Failure) and worker.device != "cpu":
                    worker.kill()  # A CUDA error spoils the process for every later run.
                start_next(worker)
                yield run, outcome
    finally:
        for worker in workers:
            worker.kill()
