"""`rtc-bench run --dry-run`: what the command would do. It writes and downloads nothing."""

from collections import Counter, defaultdict

from rich.filesize import decimal

from rtc_bench.cli.console import print_table, say
from rtc_bench.data.cache import cache_folder
from rtc_bench.experiment.executors import Executor
from rtc_bench.experiment.plan import Work
from rtc_bench.experiment.runs import Run
from rtc_bench.experiment.sweep import Sweep
from rtc_bench.wording import counted, duration


def print_dry_run(sweep: Sweep) -> None:
    works = sweep.plan()
    later = [work.plan.runs_after_download() for work in works]
    to_train = sweep.to_train(works, [run for runs in later for run in runs])
    wanted = {run.key for run in to_train}
    for work, runs in zip(works, later, strict=True):
        _print_work(work, [r for r in [*work.missing, *runs] if r.key in wanted], sweep.executor)
        for reason in work.reasons():
            say(reason)
    if note := sweep.executor.gpu_note(to_train):
        say(note)


def _print_work(work: Work, to_train: list[Run], executor: Executor) -> None:
    plan, experiment = work.plan, work.plan.experiment
    stored = Counter(run.data.source.name for run in plan.runs)
    stored.subtract(run.data.source.name for run in work.missing)
    costs = defaultdict(list)
    for run in to_train:
        costs[run.data.source.name].append(run.seconds(bool(executor.gpus)))

    print(f"Experiment {work.name}: {', '.join(model.name for model in experiment.models)}\n")
    print_table(
        ["Dataset", "Data", "Stored", "To train", "Time"],
        [
            [
                source.name,
                "to download" if source in plan.unavailable else "here",
                f"{stored[source.name]:,}",
                f"{len(costs[source.name]):,}",
                duration(sum(costs[source.name])),
            ]
            for source in experiment.sources
        ],
        n_text=2,
        fit=True,
    )
    print(
        f"\nTo download: {counted(len(plan.unavailable), 'dataset')}. "
        f"To train: {counted(len(to_train), 'run')}, with {stored.total():,} already stored.\n"
        f"Rough estimate: {duration(executor.wall_seconds(to_train))} on "
        f"{counted(len(executor.worker_devices(to_train)), 'worker')} with "
        f"{counted(len(executor.gpus), 'GPU')}, and "
        f"{decimal(sum(run.n_bytes() for run in to_train))} of results."
    )
    if shapes := [shape for source in plan.unavailable if (shape := source.expected_shape())]:
        size = experiment.suite.cell_bytes * sum(s.n_rows * s.n_features for s in shapes)
        print(f"The downloads take up to {decimal(size)} more, in {cache_folder()}.")
    if unlabelled := [source.name for source in plan.unlabelled]:
        print(f"Not counted, as they have no known label: {', '.join(unlabelled)}.")
    if unknown := [source.name for source in plan.unavailable if not source.expected_shape()]:
        print(f"Not counted, as their size is not known before download: {', '.join(unknown)}.")
