"""An experiment's runs, set against those that the results folder already has."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from rtc_bench.data.dataset import Source
from rtc_bench.experiment.definition import Experiment
from rtc_bench.experiment.inspections import InspectedData, inspect_usable
from rtc_bench.experiment.runs import Run, runs_on
from rtc_bench.store.folder import Store
from rtc_bench.store.keys import LOGITS, run_key, search_key
from rtc_bench.store.trajectory import Trajectory

Say = Callable[[str], None]


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    runs: list[Run]
    missing: list[Run]
    # Sources that are not downloaded, and whose runs are therefore not planned.
    unavailable: list[Source]
    # For runs that are stored under another key: a whole search's, or a second training's.
    stored_keys: dict[str, str]

    @property
    def unlabelled(self) -> list[Source]:
        """The unavailable tables that will be left out, once their download shows no label."""
        return [source for source in self.unavailable if getattr(source, "unlabelled", False)]

    def runs_after_download(self) -> list[Run]:
        """Planned from the catalog's shapes, which is near enough for an estimate."""
        runs: list[Run] = []
        max_rows = self.experiment.max_rows
        for source in self.unavailable:
            if (shape := source.expected_shape()) and source not in self.unlabelled:
                shape = replace(shape, n_rows=min(shape.n_rows, max_rows or shape.n_rows))
                runs += runs_on(
                    self.experiment, InspectedData(source, max_rows, source.name, shape)
                )
        return runs


def make_plan(experiment: Experiment, store: Store, say: Say, *, dry: bool = False) -> Plan:
    unavailable = [source for source in experiment.sources if not source.is_local()]
    ready = [source for source in experiment.sources if source not in unavailable]
    found = inspect_usable(ready, experiment.max_rows, say, remember=not dry)
    runs = [run for data in found for run in runs_on(experiment, data)]
    keys = {} if experiment.keep_logits else _stored_searches(runs, store)
    keys |= _own_trainings(experiment.name, runs, store)
    missing = [run for run in runs if run.key not in keys and not is_done(run, store)]
    return Plan(experiment, runs, missing, unavailable, keys)


def is_done(run: Run, store: Store, stored_key: str = "") -> bool:
    key = stored_key or run.key
    if not run.keep_logits:
        return store.has_run(key, run.recording.required)
    n_stored = Trajectory(store.logits_folder(key)).n_stored()
    return store.has_run(key, [*run.recording.required, LOGITS]) and n_stored == run.n_steps


def _own_trainings(name: str, runs: Sequence[Run], store: Store) -> dict[str, str]:
    """The runs of which the experiment brought its own training, from other hardware."""
    listed = earlier.runs if (earlier := store.manifest(name)) else []
    own = {run_key(run.key): run.key for run in listed if run_key(run.key) != run.key}
    return {r.key: own[r.key] for r in runs if r.key in own and is_done(r, store, own[r.key])}


def _stored_searches(runs: Sequence[Run], store: Store) -> dict[str, str]:
    """The runs of searches whose winners came from an export in format 1, and are these runs."""
    groups = defaultdict(list)
    for run in runs:
        if run.config:
            groups[run.data.fingerprint, run.split, run.plugin.name, run.n_steps].append(run)
    found: dict[str, str] = {}
    for group, members in groups.items():
        key = search_key(*group, max(run.config for run in members))
        if record := store.run(key, members[0].recording.required):
            keys = {run.key for run in members}
            if all(choice["run"] in keys for choice in record.choices.values()):
                found |= dict.fromkeys(keys, key)
    return found
