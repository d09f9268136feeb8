"""One step of each user's model on a worker, so that a broken one is named before a sweep."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rtc_bench.errors import InputError
from rtc_bench.experiment.executors.base import Executor, Say
from rtc_bench.experiment.plan import Work
from rtc_bench.experiment.runs import Run
from rtc_bench.experiment.train import Failure, WorkerOptions


def try_models(works: Sequence[Work], executor: Executor, time_limit: float, say: Say) -> None:
    """Raise if a user's model fails in its first step on the experiment's own data."""
    if not (trials := _trials(works)):
        return
    with (
        TemporaryDirectory() as folder,
        closing(
            executor.execute(trials, WorkerOptions(Path(folder), time_limit=time_limit), say)
        ) as outcomes,
    ):
        for run, outcome in outcomes:
            if isinstance(outcome, Failure):
                if not outcome.cause.startswith(InputError.__name__):
                    say(outcome.traceback.rstrip())
                raise InputError(
                    f"Nothing was trained: {run.plugin.name} fails in its first step on "
                    f"{run.data.source.name}. {outcome.cause}"
                )


def _trials(works: Sequence[Work]) -> list[Run]:
    """Each model's cheapest default run. One with a stored run has shown that it works."""
    missing = {run.key for work in works for run in work.missing}
    runs = [run for work in works for run in work.plan.runs if run.plugin.version]
    proven = {run.plugin.name for run in runs if run.key not in missing}
    cheapest: dict[str, Run] = {}
    for run in sorted(runs, key=lambda run: (run.config_number, run.seconds())):
        if run.plugin.name not in proven:
            cheapest.setdefault(run.plugin.name, run)
    return [replace(run, is_trial=True, keep_logits=False) for run in cheapest.values()]
