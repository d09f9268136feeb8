"""The interface of an executor, which trains runs on its workers and yields their outcomes."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Generator, Sequence

from rtc_bench.errors import unknown
from rtc_bench.experiment.executors import resources
from rtc_bench.experiment.runs import Run
from rtc_bench.experiment.train import Outcome, WorkerOptions
from rtc_bench.wording import counted

Say = Callable[[str], None]
Outcomes = Generator[tuple[Run, Outcome]]


class Executor(ABC):
    gpus: list[str]

    def __init__(self, device: str, jobs: int | None, runs_per_gpu: int | None = None) -> None:
        if device not in resources.DEVICES:
            raise unknown("device", device, resources.DEVICES)
        self.device, self.jobs = device, jobs or resources.default_jobs()
        self._runs_per_gpu = runs_per_gpu

    @abstractmethod
    def precision(self) -> str:
        """The fastest precision in which its workers can train image networks."""

    @abstractmethod
    def execute(self, runs: Sequence[Run], options: WorkerOptions, say: Say) -> Outcomes:
        """Train the runs, and yield each with its outcome. Closing the generator ends the work."""

    def gpu_note(self, runs: Sequence[Run]) -> str:
        """What the user should know about the GPUs that these runs get, if anything."""
        return ""

    def worker_devices(self, runs: Sequence[Run]) -> list[str]:
        """A device for each worker. With a GPU, networks never run on a CPU."""
        on_gpu = [run for run in runs if run.model.uses_gpu and self.gpus]
        slots = self.gpus * (self._runs_per_gpu or on_gpu[0].suite.runs_per_gpu) if on_gpu else []
        on_cpu = ["cpu"] * min(self.jobs, len(runs) - len(on_gpu))
        return (slots[: len(on_gpu)] + on_cpu)[: self.jobs]

    def wall_seconds(self, runs: Sequence[Run]) -> float:
        costs = [run.seconds(bool(self.gpus)) for run in runs]
        return max([sum(costs) / max(len(self.worker_devices(runs)), 1), *costs])


def announcement(runs: Sequence[Run], n_workers: int, where: str) -> str:
    if runs[0].is_trial:
        return f"Trying {', '.join(run.plugin.name for run in runs)} for one step ({where})."
    return f"Training {counted(len(runs), 'run')} on {counted(n_workers, 'worker')} ({where})."


def training_order(runs: Sequence[Run]) -> list[Run]:
    """Split by split, so that a sweep cut short has whole results, and long runs first in each.

    A model's runs on one dataset stay together, so that a worker prepares it once.
    """
    groups: dict[tuple[str, int, str], list[Run]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: (run.split, -run.seconds())):
        groups[run.data.fingerprint, run.split, run.plugin.name].append(run)
    return [run for group in groups.values() for run in group]
