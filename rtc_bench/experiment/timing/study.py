"""Timing every method on the runner's logits, for the splits that the table still lacks."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import pandas as pd

from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.temperature import at_bound
from rtc_bench.errors import InputError
from rtc_bench.experiment.config import Config
from rtc_bench.experiment.plan import Finished
from rtc_bench.experiment.runs import Run
from rtc_bench.experiment.suites import find_suite
from rtc_bench.experiment.sweep import Destination, Sweep
from rtc_bench.experiment.timing.measure import measure_methods
from rtc_bench.experiment.timing.methods import Method, available_methods
from rtc_bench.experiment.train import one_thread
from rtc_bench.npz import DamagedArraysError
from rtc_bench.progress import Listener
from rtc_bench.store.finished import finished_runs
from rtc_bench.store.folder import Store
from rtc_bench.store.keys import UNLISTED
from rtc_bench.store.merge import timings_name
from rtc_bench.store.provenance import provenance
from rtc_bench.store.tables import CALIBRATORS, SCORES, StoredTable
from rtc_bench.store.trajectory import Step
from rtc_bench.wording import counted


class TimingOutcome(NamedTuple):
    # In the table's `preset` column: the preset, or the experiment if an option changes its data.
    name: str
    rows: pd.DataFrame
    n_failed: int


def time_calibrators(config: Config, listener: Listener) -> TimingOutcome:
    """Time the calibrators on each split that the folder lacks, storing each as it finishes."""
    if (source := find_suite(config.suite).calibrators_input) is None:
        raise InputError("Calibrators are compared on tables.")
    default_model = {"models": source[:1], "configs": 0, "steps": None, "hyperparameters": {}}
    default_model |= {"criteria": (), "calibrators": (), "keep_logits": False}
    sweep = Sweep(config.model_copy(update=default_model), listener)
    store, (work,), methods = sweep.store, sweep.plan(), available_methods(listener.say)
    plan, experiment = work.plan, work.plan.experiment
    if not (plan.runs or plan.unavailable):
        raise InputError("There is no dataset to train on.")
    is_preset = experiment.name == f"{config.suite}-{experiment.preset}"
    name = experiment.preset if is_preset and not config.max_rows else experiment.name
    stored = store.read(CALIBRATORS)
    name = timings_name(stored, name, plan.to_store.notes["data"])

    rows = stored.rows_of(name)
    missing = [(run, lacking) for run in plan.runs if (lacking := _lacking(run, rows, methods))]
    _train_for_logits(sweep, [run for run, _ in missing], listener)
    finished, steps = finished_runs(store), _chosen_steps(store, source[1])
    n_stored = len(plan.runs) - len(missing)
    listener.say(
        f"Splits to measure, on one thread: {len(missing):,}; {n_stored:,} already stored."
    )
    notes = {
        "planned": len(plan.runs) + len(plan.unavailable) * experiment.n_splits,
        "provenance": [provenance("cpu", "probmetrics")],
    }
    n_failed = len(plan.unavailable)
    with listener.track([run.data.shape.n_rows for run, _ in missing]) as advance:
        for run, lacking in missing:
            try:
                rows = _measure(run, _predictions(run, store, finished), lacking, steps)
            except Exception as error:
                n_failed += 1
                listener.say(f"Failed: {run.data.source.name}, split {run.split}: {error!r}")
            else:
                store.add([StoredTable(CALIBRATORS, rows.assign(preset=name), {name: notes})])
            advance(run.data.shape.n_rows)
    return TimingOutcome(name, store.read(CALIBRATORS).rows_of(name), n_failed)


def _lacking(run: Run, rows: pd.DataFrame, methods: Mapping[str, Method]) -> dict[str, Method]:
    """The methods that have not been measured on the run's split."""
    if rows.empty:
        return dict(methods)
    own = rows[(rows["dataset"] == run.data.source.name) & (rows["split"] == run.split)]
    return {name: method for name, method in methods.items() if name not in set(own["method"])}


def _train_for_logits(sweep: Sweep, runs: Sequence[Run], listener: Listener) -> None:
    """Train the runs that have no stored predictions. They are stored under no experiment."""
    runs = [run for run in runs if _predictions(run, sweep.store, sweep.finished) is None]
    if n_again := sum(run.key in sweep.finished for run in runs):
        listener.say(
            f"To be trained again: {counted(n_again, 'finished run')} without predictions."
        )
    columns = {"experiment": UNLISTED, "suite": runs[0].suite.name if runs else "", "preset": ""}
    destinations = {run.key: [Destination(columns, run.planned)] for run in runs}
    sweep.train(list({run.key: run for run in runs}.values()), destinations)


def _predictions(run: Run, store: Store, finished: Finished) -> tuple[str, Step] | None:
    """The id of a training of the run, and its logits at the chosen step."""
    for one in finished.get(run.key, ()):
        with suppress(FileNotFoundError, DamagedArraysError):
            return one.training_id, Step.load(store.predictions_path(one.training_id))
    return None


def _chosen_steps(store: Store, criterion: str) -> dict[str, int]:
    """The step that the criterion chose, by training id."""
    if (scores := store.read(SCORES, ["step"]).rows).empty:
        return {}
    chosen = scores[scores["criterion"] == criterion]
    return dict(zip(chosen["training"], chosen["step"], strict=True))


def _measure(
    run: Run,
    predictions: tuple[str, Step] | None,
    methods: Mapping[str, Method],
    steps: Mapping[str, int],
) -> pd.DataFrame:
    if predictions is None:
        raise InputError("its training failed")
    training_id, kept = predictions
    val = Predictions(kept.val_logits, kept.val_labels)
    with one_thread():
        rows = list(measure_methods(val, Predictions(kept.test_logits, kept.test_labels), methods))
    where = {"dataset": run.data.source.name, "split": run.split}
    facts = {
        "step": steps[training_id],
        "n_val": len(val),
        "beta_at_bound": at_bound(val.beta),
        "n_rows": run.data.shape.n_rows,
        "n_classes": run.data.shape.n_classes,
        "data": run.data.fingerprint,
    }
    return pd.DataFrame({**where, **row, **facts} for row in rows)
