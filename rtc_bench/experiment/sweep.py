"""A sweep: plan a `Config`'s experiments, train what is missing, and store it."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import Any, NamedTuple

from rtc_bench.data.fetching import fetch_all
from rtc_bench.errors import InputError
from rtc_bench.experiment.checkpoint import discard_checkpoint, staged_logits
from rtc_bench.experiment.config import Config
from rtc_bench.experiment.definition import Experiment, define
from rtc_bench.experiment.executors import executor_for
from rtc_bench.experiment.plan import Finished, Plan, Work, save_plan
from rtc_bench.experiment.procedures import AVERAGED_PROCEDURES, try_plugins
from rtc_bench.experiment.runs import Run
from rtc_bench.experiment.shards import shard_keys
from rtc_bench.experiment.train import Failure, Success, WorkerOptions
from rtc_bench.experiment.trials import try_models
from rtc_bench.npz import save_arrays
from rtc_bench.progress import Listener
from rtc_bench.store.finished import finished_runs, stored_marks
from rtc_bench.store.keys import UNLISTED, PlannedRun, content_key
from rtc_bench.store.opening import open_to_read, open_to_write
from rtc_bench.store.reading import results_of_command
from rtc_bench.store.records import LAST_LOGLOSS
from rtc_bench.store.results import Results
from rtc_bench.store.trajectory import Trajectory
from rtc_bench.wording import counted

# How long finished runs wait in their small files before the tables are rewritten with them.
_FOLD_SECONDS = 600


class Destination(NamedTuple):
    """Where a run's rows go. A run has several if several plans, or rows of one, share its key."""

    # The experiment's name, suite and preset.
    experiment_columns: Mapping[str, str]
    planned: PlannedRun


@dataclass(frozen=True)
class SweepOutcome:
    """The results of the runs that a sweep asked for, and how much failed."""

    results: Results
    n_failed_runs: int
    n_failed_downloads: int

    def failures(self) -> str:
        """A sentence on what failed, or nothing."""
        counts = {"run": self.n_failed_runs, "download": self.n_failed_downloads}
        failed = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
        return failed and f"{failed} failed. The same command retries only what is missing."


class Sweep:
    """A `Config`'s experiments in a results folder. Making one checks names and reads no data."""

    def __init__(self, config: Config, listener: Listener) -> None:
        self._config, self._listener, self._say = config, listener, listener.say
        self.executor = executor_for(config)
        experiments = define(config, self.executor.precision())
        self.store = (open_to_read if config.dry_run else open_to_write)(config.results, self._say)
        self.experiments = self._in_stored_precision(experiments)

    @cached_property
    def finished(self) -> Finished:
        """The runs that the folder had when the sweep began."""
        return finished_runs(self.store)

    @cached_property
    def _marks(self) -> Mapping[str, Mapping[str, float]]:
        return stored_marks(self.store)

    def plan(self) -> list[Work]:
        """What the folder lacks of each experiment. It downloads data, except in a dry run."""
        dry = self._config.dry_run
        if not dry:
            fetch_all(dict.fromkeys(s for one in self.experiments for s in one.sources), self._say)
        plans = [Plan.of(one, self._say, dry=dry) for one in self.experiments]
        works = [Work.of(plan, self.store, self.finished) for plan in plans]
        for work in works:
            n_classes = [run.data.shape.n_classes for run in work.missing]
            for count in {min(n_classes), max(n_classes)} if n_classes else ():
                plugins = work.plan.experiment.criteria, work.plan.experiment.calibrators
                try_plugins(*plugins, count, weighted=bool(self._config.weight))
            if not dry:
                _check_packages(work.missing)
        return works

    def to_train(self, works: Sequence[Work], later: Sequence[Run] = ()) -> list[Run]:
        """The missing runs that this command takes on. `later` are those of pending downloads."""
        runs: dict[str, Run] = {}
        for run in [*(run for work in works for run in work.missing), *later]:
            # A search may draw the default configuration, which records more.
            if not (run.config_number and run.key in runs):
                runs[run.key] = run
        wanted = set(self.store.failures() if self._config.retry_failed else runs)
        if self._config.shard:
            every = [*(run for work in works for run in work.plan.runs), *later]
            wanted &= shard_keys(every, *self._config.shard)
        return [run for key, run in runs.items() if key in wanted]

    def run(self) -> SweepOutcome:
        works = self.plan()
        n_unavailable = len({source for work in works for source in work.plan.unavailable})
        if n_unavailable and self._config.shard:
            self._say("Shards divide the whole plan, so they need every dataset.")
            works = []
        if not (works := [work for work in works if work.plan.runs]):
            if not n_unavailable:
                raise InputError("There is no dataset to train on.")
            return SweepOutcome(Results({}), 0, n_unavailable)

        try_models(works, self.executor, self._config.time_limit, self._say)
        self.store.remove_leftovers()
        works = [save_plan(work, self.store, self.finished) for work in works]
        destinations: dict[str, list[Destination]] = defaultdict(list)
        for work in works:
            for sentence in (_announcement(work), *work.reasons(), *self._hints(work)):
                self._say(sentence)
            for run in work.missing:
                destinations[run.key].append(Destination(work.experiment_columns, run.planned))
        n_failed = self.train(self.to_train(works), destinations)
        results = results_of_command(self.store, {work.name: work.plan.to_store for work in works})
        return SweepOutcome(results, n_failed, n_unavailable)

    def train(self, runs: Sequence[Run], destinations: Mapping[str, Sequence[Destination]]) -> int:
        """Train the runs, and store each at its key's destinations. Returns how many failed."""
        if not runs:
            self._say("Nothing to train.")
            return 0
        config, has_gpu, n_failed = self._config, bool(self.executor.gpus), 0
        options = WorkerOptions(config.results, config.checkpoint_every, config.time_limit)
        costs, folded_at = [run.seconds(has_gpu) for run in runs], time.monotonic()
        try:
            with (
                self._listener.track(costs, self.executor.wall_seconds(runs)) as advance,
                closing(self.executor.execute(runs, options, self._say)) as outcomes,
            ):
                for run, outcome in outcomes:
                    if isinstance(outcome, Failure):
                        n_failed += 1
                        self._store_failure(run, outcome)
                    else:
                        self._store_success(run, outcome, destinations[run.key])
                    advance(run.seconds(has_gpu))
                    if time.monotonic() - folded_at > _FOLD_SECONDS:
                        self.store.fold_pending()
                        folded_at = time.monotonic()
        finally:
            self.store.fold_pending()
        return n_failed

    def _store_success(
        self, run: Run, outcome: Success, destinations: Sequence[Destination]
    ) -> None:
        """Store a finished run. The arrays come first, so that a run with rows has them too."""
        store, record = self.store, outcome.record
        training_id = record.training_id(run.key)
        earlier = {one.training_id for one in self.finished.get(run.key, ())}
        if training_id in earlier:  # It may still have gone another way after its best step.
            ours, theirs = record.marks(), self._marks.get(training_id, {})
            if any(ours[name] != theirs[name] for name in ours.keys() & theirs.keys()):
                ending = [ours.get(name) for name in (*run.suite.criteria, LAST_LOGLOSS)]
                training_id = f"{run.key}-{content_key([training_id, ending])[:8]}"
        if earlier and training_id not in earlier:
            self._say(f"{run.planned} trained differently this time. Both trainings are kept.")
        if run.keep_logits:
            kept = Trajectory(store.logits_folder(training_id))
            kept.take_over(staged_logits(store.folder, run.key), run.n_steps)
        if outcome.predictions:
            save_arrays(store.predictions_path(training_id), **outcome.predictions.arrays())
        names = {one.experiment_columns["experiment"] for one in destinations} - {UNLISTED}
        notes: dict[str, Any] = {name: {"provenance": [record.provenance]} for name in names}
        store.add_pending([record.rows(*one, training_id) for one in destinations], notes)
        store.failure_path(run.key).unlink(missing_ok=True)
        discard_checkpoint(store.folder, run.key)

    def _store_failure(self, run: Run, failure: Failure) -> None:
        details = self.store.failure_path(run.key)
        self._say(f"Failed: {run.planned}: {failure.cause} (details in {details})")
        self.store.save_failure(run.key, failure.cause, failure.traceback)

    def _in_stored_precision(self, experiments: list[Experiment]) -> list[Experiment]:
        """The experiments in their stored plan's precision, whatever this machine would choose."""
        wanted = experiments[0].protocol.get("precision")
        if self._config.precision or not wanted:
            return experiments
        stored = self.store.notes().get(experiments[0].name, {})
        if (kept := stored.get("protocol", {}).get("precision", wanted)) == wanted:
            return experiments
        self._say(
            f"Going on in {kept}, like the stored plan. --precision {wanted} would start another."
        )
        return define(self._config, kept)

    def _hints(self, work: Work) -> list[str]:
        """What the stored runs have or lack, beyond what the command asks for."""
        hints, experiment = [], work.plan.experiment
        missing, averaged = {run.key for run in work.missing}, AVERAGED_PROCEDURES[0].choice
        stored = [self.finished.get(run.key, ()) for run in work.plan.runs if not run.config_number]
        n_lacking = sum(
            not any(averaged in one.recorded or one.planned.key in missing for one in trainings)
            for trainings in stored
            if trainings
        )
        if n_lacking and self._config.studies is None:
            hints.append(
                f"Stored without the procedures beyond the paper: {counted(n_lacking, 'run')}. "
                "--study procedures, with any other studies that you want, trains them again."
            )
        again = (one.training_id for key in missing for one in self.finished.get(key, ()))
        is_extended = experiment.criteria or experiment.calibrators
        if is_extended and any(self.store.logits_folder(one).exists() for one in again):
            hints.append("Some runs have their logits: `rtc-bench replay` would not train them.")
        plugins = self.store.notes()[work.name]["versions"].keys()
        if missing and (unnamed := plugins - work.plan.to_store.notes["versions"].keys()):
            hints.append(
                f"The new runs will lack {', '.join(sorted(unnamed))}, which earlier ones have. "
                "Name them with --criterion or --calibrator, or replay them afterwards."
            )
        return hints


def _check_packages(runs: Sequence[Run]) -> None:
    """Raise if a model needs a package that is missing, or each of its runs would fail."""
    for name, model in {run.plugin.name: run.model for run in runs}.items():
        for package in model.required_packages:
            if find_spec(package) is None:
                raise InputError(
                    f"{name} needs the package {package}, which is not installed. "
                    f"Run `pip install {package}`, or choose other models with --model."
                )


def _announcement(work: Work) -> str:
    experiment, runs = work.plan.experiment, work.plan.runs
    factors = [
        counted(len({run.data.source.name for run in runs}), "dataset"),
        f"{counted(len(experiment.models), 'model')} "
        f"({', '.join(model.name for model in experiment.models)})",
        counted(experiment.n_splits, "split"),
    ]
    if experiment.n_configs:
        factors.append(f"{experiment.n_configs + 1} configurations")
    return (
        f"Experiment {work.name}: {' × '.join(factors)} = {counted(len(runs), 'run')}, "
        f"{len(runs) - len(work.missing):,} already stored."
    )
