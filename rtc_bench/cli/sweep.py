"""The course of `rtc-bench run`: plan, train what is missing, update the tables, answer."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from rtc_bench.cli.console import Status, say
from rtc_bench.cli.progress import track
from rtc_bench.cli.verdict import print_verdict
from rtc_bench.data.dataset import ExcludedError, Source
from rtc_bench.data.fetching import fetch_all
from rtc_bench.experiment.collect import update_tables
from rtc_bench.experiment.plan import Data, Run, manifest_of, plan_runs
from rtc_bench.experiment.request import Experiment, Request, resolve
from rtc_bench.experiment.resources import default_jobs, visible_gpus, worker_devices
from rtc_bench.experiment.store import Store
from rtc_bench.experiment.train import Failure
from rtc_bench.experiment.workers import execute
from rtc_bench.report.labels import counted


def sweep(request: Request, folder: Path, jobs: int | None, device: str) -> int:
    """Return the exit status."""
    experiment = resolve(request)
    gpus = visible_gpus(device)
    store = Store(folder)
    unavailable = fetch_all(experiment.sources, say)
    ready = [source for source in experiment.sources if source not in unavailable]
    runs = [run for data in _inspect(ready, experiment) for run in plan_runs(experiment, data)]
    if not runs:
        say("There is no dataset to train on.")
        return Status.FAILED if unavailable else Status.BAD_INPUT
    missing = {run.key: run for run in runs if not store.has_run(run.key, run.records)}
    devices = worker_devices(list(missing.values()), jobs or default_jobs(), gpus)
    _announce(experiment, runs, len(missing), devices)
    _save_plan(store, experiment, runs)
    _name_damaged(store)
    try:
        n_failed = _train(store, list(missing.values()), devices)
    finally:
        results = update_tables(store, [experiment.name]).only([experiment.name])
        _name_damaged(store)

    print_verdict(results)
    if experiment.preset == "quick":
        say(
            "The quick preset is far below the paper's scale. "
            "--preset standard runs the paper's protocol on all the bundled data."
        )
    if n_failed or unavailable:
        failures = f"{counted(n_failed, 'run')} and {counted(len(unavailable), 'download')}"
        say(f"{failures} failed. The same command retries only what is missing.")
        return Status.FAILED
    say(f"Results are in {folder}. `rtc-bench plot` draws them.")
    return 0


def _inspect(sources: Sequence[Source], experiment: Experiment) -> Iterator[Data]:
    for source in sources:
        try:
            data = Data.inspect(source, experiment.max_rows)
        except ExcludedError as error:
            say(str(error))
            continue
        for note in data.notes:
            say(f"{source.name}: {note}")
        yield data


def _announce(
    experiment: Experiment, runs: Sequence[Run], n_missing: int, devices: Sequence[str]
) -> None:
    n_datasets = len({run.data.source.name for run in runs})
    factors = [
        counted(n_datasets, "dataset"),
        f"{counted(len(experiment.models), 'model')} "
        f"({', '.join(model.name for model in experiment.models)})",
        counted(experiment.splits, "split"),
    ]
    if n_configs := max(run.config for run in runs):
        factors.append(f"{n_configs + 1} configurations")
    say(f"Experiment {experiment.name}: {' × '.join(factors)} = {counted(len(runs), 'run')}.")
    if n_missing:
        say(
            f"Training {n_missing:,} on {counted(len(devices), 'worker')} "
            f"({', '.join(sorted(set(devices)))}); {len(runs) - n_missing:,} already stored."
        )
    else:
        say("Nothing to train: every run is already stored.")


def _save_plan(store: Store, experiment: Experiment, runs: Sequence[Run]) -> None:
    earlier = store.manifest(experiment.name)
    dropped = {run.key for run in earlier.runs} - {run.key for run in runs} if earlier else ()
    if dropped:
        say(
            f"This replaces an earlier plan of that name, and {len(dropped):,} of its runs leave "
            "the tables. They stay stored: its command with another --experiment shows both."
        )
    store.save_manifest(manifest_of(experiment, runs))


def _name_damaged(store: Store) -> None:
    for path in sorted(store.damaged):
        say(f"{path} was damaged, and is made again.")
    store.damaged.clear()


def _train(store: Store, runs: Sequence[Run], devices: Sequence[str]) -> int:
    """Store each outcome as it comes, and return the number of failures."""
    n_failed = 0
    with track([run.seconds for run in runs]) as advance, closing(execute(runs, devices)) as done:
        for run, outcome in done:
            if isinstance(outcome, Failure):
                n_failed += 1
                details = store.save_failure(run.key, outcome.cause, outcome.traceback)
                say(f"Failed: {run.listed}: {outcome.cause} (details in {details})")
            else:
                store.save_run(run.key, run.records, outcome)
            advance(run.seconds)
    return n_failed
