"""A sweep: plan a request's experiments, train what is missing, and update the tables."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from rtc_bench.data.fetching import fetch_all
from rtc_bench.errors import InputError
from rtc_bench.experiment.checkpoint import discard_checkpoint
from rtc_bench.experiment.definition import Experiment, define
from rtc_bench.experiment.executors import executor_for
from rtc_bench.experiment.plan import Plan, make_plan
from rtc_bench.experiment.procedures import AVERAGED_PROCEDURES, try_plugins
from rtc_bench.experiment.request import Request
from rtc_bench.experiment.runs import Run
from rtc_bench.experiment.saving import save_plan
from rtc_bench.experiment.shards import shard_keys
from rtc_bench.experiment.train import Failure, Outcome, WorkerOptions
from rtc_bench.experiment.trials import try_models
from rtc_bench.npz import save_arrays
from rtc_bench.progress import Listener
from rtc_bench.store.collect import update_tables
from rtc_bench.store.folder import Store
from rtc_bench.store.keys import LOGITS
from rtc_bench.store.restore import read_exported, unpack
from rtc_bench.store.results import Results
from rtc_bench.wording import counted


@dataclass(frozen=True)
class SweepOutcome:
    results: Results
    n_failed_runs: int
    n_failed_downloads: int

    def failures(self) -> str:
        """A sentence on what failed, or nothing."""
        counts = {"run": self.n_failed_runs, "download": self.n_failed_downloads}
        failed = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
        return failed and f"{failed} failed. The same command retries only what is missing."


class Sweep:
    """A request's experiments in a results folder. Making one checks names and reads no data."""

    def __init__(self, request: Request, listener: Listener) -> None:
        self._request, self._listener, self._say = request, listener, listener.say
        self.store = read_exported(Store(request.results))
        self.executor = executor_for(request)
        self.experiments = self._define()

    def plan(self, *, dry: bool = False) -> list[Plan]:
        """Downloads what is missing, unless `dry`: then it writes nothing at all."""
        if not dry:
            fetch_all(dict.fromkeys(s for one in self.experiments for s in one.sources), self._say)
        plans = [make_plan(one, self.store, self._say, dry=dry) for one in self.experiments]
        for plan in plans:
            n_classes = [run.data.shape.n_classes for run in plan.missing]
            for count in {min(n_classes), max(n_classes)} if n_classes else ():
                plugins = plan.experiment.criteria, plan.experiment.calibrators
                try_plugins(*plugins, count, weighted=bool(self._request.weight))
        return plans

    def to_train(self, plans: Sequence[Plan], later: Sequence[Run] = ()) -> list[Run]:
        """The missing runs that the request takes on. `later` are those of pending downloads."""
        runs: dict[str, Run] = {}
        for run in [*(run for plan in plans for run in plan.missing), *later]:
            # A search may draw the default configuration, which records more.
            if not (run.config and run.key in runs):
                runs[run.key] = run
        wanted = set(self.store.failures() if self._request.retry_failed else runs)
        if self._request.shard:
            every = [*(run for plan in plans for run in plan.runs), *later]
            wanted &= shard_keys(every, *self._request.shard)
        return [run for key, run in runs.items() if key in wanted]

    def run(self) -> SweepOutcome:
        plans = self.plan()
        n_unavailable = len({source for plan in plans for source in plan.unavailable})
        if n_unavailable and self._request.shard:
            self._say("Shards divide the whole plan, so they need every dataset.")
            plans = []
        if not (plans := [plan for plan in plans if plan.runs]):
            if not n_unavailable:
                raise InputError("There is no dataset to train on.")
            return SweepOutcome(Results({}), 0, n_unavailable)

        try_models(plans, self.executor, self._request.time_limit, self._say)
        unpack(self.store)
        self.store.remove_leftovers()
        for plan in plans:
            self._say(_announcement(plan))
            save_plan(plan, self.store, self._say)
            self._say_what_stored_runs_offer(plan)
        self.store.name_damaged(self._say, "is made again")
        names = [plan.experiment.name for plan in plans]
        try:
            n_failed = self.train(self.to_train(plans))
        finally:
            results = update_tables(self.store, names).only(names)
            self.store.name_damaged(self._say, "is made again")
        return SweepOutcome(results, n_failed, n_unavailable)

    def train(self, runs: Sequence[Run]) -> int:
        """Store each outcome as it comes, and return the number of failures."""
        if not runs:
            self._say("Nothing to train.")
            return 0
        request, has_gpu, n_failed = self._request, bool(self.executor.gpus), 0
        options = WorkerOptions(request.results, request.checkpoint_every, request.time_limit)
        costs = [run.seconds(has_gpu) for run in runs]
        with (
            self._listener.track(costs, self.executor.wall_seconds(runs)) as advance,
            closing(self.executor.execute(runs, options, self._say)) as outcomes,
        ):
            for run, outcome in outcomes:
                n_failed += isinstance(outcome, Failure)
                self._keep(run, outcome)
                advance(run.seconds(has_gpu))
        return n_failed

    def _define(self) -> list[Experiment]:
        """A stored plan keeps its precision, so that a command means the same on every machine."""
        experiments = define(self._request, self.executor.precision())
        stored = self.store.manifest(experiments[0].name)
        wanted = experiments[0].protocol.get("precision")
        kept = stored.protocol.get("precision", wanted) if stored else wanted
        if self._request.precision or not wanted or kept == wanted:
            return experiments
        self._say(
            f"Going on in {kept}, like the stored plan. --precision {wanted} would replace it."
        )
        return define(self._request, str(kept))

    def _say_what_stored_runs_offer(self, plan: Plan) -> None:
        keys = (plan.stored_keys.get(run.key, run.key) for run in plan.runs if not run.config)
        defaults = {key: self.store.contents(key) for key in keys}
        missing = [defaults.pop(run.key, []) for run in plan.missing]
        n_lacking = sum(
            AVERAGED_PROCEDURES[0].choice not in contents for contents in defaults.values()
        )
        if n_lacking and self._request.studies is None:
            self._say(
                f"Stored without the procedures beyond the paper: {counted(n_lacking, 'run')}. "
                "--study procedures, with any other studies that you want, trains them again."
            )
        is_extended = plan.experiment.criteria or plan.experiment.calibrators
        if is_extended and any(LOGITS in contents for contents in missing):
            self._say("Some runs have their logits: `rtc-bench replay` would not train them again.")

    def _keep(self, run: Run, outcome: Outcome) -> None:
        store = self.store
        if isinstance(outcome, Failure):
            details = store.failure_path(run.key)
            self._say(f"Failed: {run.planned}: {outcome.cause} (details in {details})")
            store.save_failure(run.key, outcome.cause, outcome.traceback)
            return
        stored = store.run(run.key)
        if stored and not stored.same_training(outcome.record):
            self._say(f"{run.planned} trained differently this time, and replaces the stored run.")
        store.add_run(run.key, outcome.record)
        if outcome.predictions:
            save_arrays(store.predictions_path(run.key), **outcome.predictions.arrays())
        discard_checkpoint(store.folder, run.key)


def _announcement(plan: Plan) -> str:
    experiment = plan.experiment
    factors = [
        counted(len({run.data.source.name for run in plan.runs}), "dataset"),
        f"{counted(len(experiment.models), 'model')} "
        f"({', '.join(model.name for model in experiment.models)})",
        counted(experiment.splits, "split"),
    ]
    if experiment.configs:
        factors.append(f"{experiment.configs + 1} configurations")
    return (
        f"Experiment {experiment.name}: {' × '.join(factors)} = {counted(len(plan.runs), 'run')}, "
        f"{len(plan.runs) - len(plan.missing):,} already stored."
    )
