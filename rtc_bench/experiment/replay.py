"""Judging new criteria and calibrators on stored trajectories, without training."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from rtc_bench.calibration.calibrators import built_in
from rtc_bench.calibration.criteria import Criterion
from rtc_bench.errors import InputError
from rtc_bench.experiment import procedures
from rtc_bench.experiment.procedures import RecordedProcedure, Recording, stored_name
from rtc_bench.experiment.recorder import Recorder
from rtc_bench.experiment.suites import SUITES, Suite
from rtc_bench.models import find_model
from rtc_bench.npz import DamagedArraysError
from rtc_bench.plugins.plugin import Plugin, labels_of
from rtc_bench.progress import Listener
from rtc_bench.store.folder import Store
from rtc_bench.store.keys import curve_column, procedure_key, split_version, versioned
from rtc_bench.store.notes import ExperimentNotes
from rtc_bench.store.opening import open_to_write
from rtc_bench.store.reading import read_results
from rtc_bench.store.records import Choice, Row, Rows, curve_rows, score_rows, scores_table
from rtc_bench.store.results import Results
from rtc_bench.store.tables import CANDIDATES, CASE, CASE_AND_CONFIG, CURVES, RUNS, SCORES
from rtc_bench.store.trajectory import Trajectory

# A criterion that a run crosses only with the calibrators that it crosses with all.
_PLAIN_CRITERION = "error"


class ReplayOutcome(NamedTuple):
    results: Results
    # Runs whose logits are not whole.
    n_lost: int

    def failures(self) -> str:
        """A sentence on what failed, or nothing."""
        remedy = "Their `run --keep-logits` makes them again."
        return f"Runs without whole logits: {self.n_lost:,}. {remedy}" if self.n_lost else ""


@dataclass(frozen=True)
class KeptRun:
    """A run whose logits were kept, with what its experiment has recorded of it."""

    # One of its rows of scores, for the columns that all of them share.
    row: Row
    # By criterion, without the test scores.
    choices: dict[str, Choice]
    # Those that follow every criterion.
    calibrators: list[str]
    # Empty if its curve was not kept.
    val_logloss: Sequence[float]
    ties: str
    trajectory: Trajectory

    @property
    def suite(self) -> Suite:
        return SUITES[self.row["suite"]]


def replay(
    folder: Path, criteria: Sequence[Any], calibrators: Sequence[Any], listener: Listener
) -> ReplayOutcome:
    """Judge new criteria and calibrators on every run whose logits were kept, and store the rows.

    The new calibrators follow the new criteria, and also those that each run already has.
    """
    if not (criteria or calibrators):
        raise InputError("Name what to replay, with --criterion or --calibrator.")
    store = open_to_write(folder, listener.say)
    if not (runs := list(kept_runs(store))):
        raise InputError(f"{folder} has no logits. Make some with `rtc-bench run --keep-logits`.")
    plugins = {
        suite: (
            procedures.find_criteria(criteria, SUITES[suite], [Path()]),
            procedures.find_calibrators(calibrators, SUITES[suite], [Path()]),
        )
        for suite in {run.suite.name for run in runs}
    }
    named = {plugin.name for _, found in plugins.values() for plugin in found}
    earlier = {split_version(name)[0] for run in runs for name in run.calibrators}
    if criteria and (unnamed := sorted(earlier - named - built_in().keys())):
        listener.say(f"To have {', '.join(unnamed)} follow the new criteria, add --calibrator.")

    n_lost = 0
    try:
        with listener.track([1.0] * len(runs)) as advance:
            for run in runs:
                if rows := _replay_or_discard(run, *plugins[run.suite.name], listener):
                    notes = {run.row["experiment"]: _notes(*plugins[run.suite.name])}
                    store.add_pending([rows], notes)
                else:
                    n_lost += 1
                advance(1)
    finally:
        store.fold_pending()
    names = sorted({run.row["experiment"] for run in runs})
    return ReplayOutcome(read_results(store, names), n_lost)


def kept_runs(store: Store) -> Iterator[KeptRun]:
    """The runs of every experiment whose logits were kept. It only reads the store."""
    runs = store.read(RUNS, ["ties"], store.notes()).rows
    training_ids = runs.get("training", ())
    kept = [
        training_id for training_id in training_ids if store.logits_folder(training_id).exists()
    ]
    if not kept:
        return
    ties, names = dict(zip(training_ids, runs["ties"], strict=True)), set(runs["experiment"])
    curves: dict[str, Sequence[float]] = {}
    for steps in store.batches(CURVES, ["val_logloss"]):
        steps = steps[steps["training"].isin(kept)].drop_duplicates(["training", "step"])
        curves |= steps.groupby("training")["val_logloss"].agg(list).to_dict()
    for schema in (SCORES, CANDIDATES):
        for batch in store.batches(schema):
            batch = batch[batch["training"].isin(kept) & batch["experiment"].isin(names)]
            for (*_, training_id), rows in batch.groupby(
                ["experiment", *CASE_AND_CONFIG, "training"]
            ):
                curve = curves.get(training_id, ()) if schema == SCORES else ()
                trajectory = Trajectory(store.logits_folder(training_id))
                yield _kept_run(rows, curve, ties[training_id], trajectory)


def _kept_run(
    rows: pd.DataFrame, curve: Sequence[float], ties: str, trajectory: Trajectory
) -> KeptRun:
    choices, calibrators, records = {}, [], rows.to_dict("records")
    for row in records:
        choice = Choice(step=row["step"], val=row["val"], beta=row["beta"], test={})
        choices[versioned(row["criterion"], row["criterion_version"])] = choice
        if row["criterion"] == _PLAIN_CRITERION:
            calibrators.append(versioned(row["calibration"], row["calibration_version"]))
    first = records[0]
    ties = ties or find_model(first["model"], first["suite"]).ties
    return KeptRun(first, choices, calibrators, curve, ties, trajectory)


def _notes(criteria: Sequence[Plugin], calibrators: Sequence[Plugin]) -> ExperimentNotes:
    pairs = [procedure_key(_PLAIN_CRITERION, stored_name(plugin)) for plugin in calibrators]
    return ExperimentNotes(
        required=[*map(stored_name, criteria), *pairs],
        versions={p.name: p.version for p in (*criteria, *calibrators) if p.version},
        labels=labels_of(criterion=criteria, calibration=calibrators),
    )


def _replay_or_discard(
    run: KeptRun, criteria: list[Plugin], calibrators: list[Plugin], listener: Listener
) -> Rows | None:
    """The run's new rows, or None. Unusable logits are removed, so that `run` remakes them."""
    if run.trajectory.n_stored() < run.row["n_steps"]:
        return None
    try:
        rows = replay_run(run, criteria, calibrators)
    except DamagedArraysError as error:
        listener.say(f"{error.path} is damaged, and is removed.")
        error.path.unlink()
        return None
    if rows is None:
        folder = run.trajectory.folder
        listener.say(f"{folder} is of another training than its run, and is removed.")
        run.trajectory.clear()
    return rows


def replay_run(run: KeptRun, criteria: list[Plugin], calibrators: list[Plugin]) -> Rows | None:
    """The rows of the new procedures, or None if the logits are not the run's own."""
    first = next(iter(run.trajectory))
    new = {stored_name(p): p for p in criteria if p.version or p.name not in run.choices}
    averages = {procedure.choice for procedure in procedures.AVERAGED_PROCEDURES}
    earlier = {name: one for name, one in run.choices.items() if name not in {*new, *averages}}
    recorder = Recorder(
        first.val_labels,
        first.test_labels,
        _recording(run, new, earlier, calibrators),
        smoothing=run.suite.smoothing,
        ties=run.ties,
        val_weights=first.val_weights,
        test_weights=first.test_weights,
    )
    # The whole curve of logloss, or else its value at its choice, tells one training from another.
    baseline = run.choices["logloss"]
    known = dict(enumerate(run.val_logloss, 1)) | {baseline["step"]: baseline["val"]}
    for number, step in enumerate(run.trajectory, 1):
        if number in known:
            loss = recorder.val_predictions(step.val_logits).raw_losses.logloss
            if not math.isclose(loss, known[number], rel_tol=1e-5):
                return None
        recorder.observe(step.val_logits, step.test_logits.view)

    choices = recorder.choices()
    for name in choices.keys() & earlier.keys():
        choices[name] = {**earlier[name], "test": choices[name]["test"]}
    curve = {column: recorder.curve[column] for column in map(curve_column, new)}
    case = {column: run.row[column] for column in ("experiment", *CASE, "training")}
    return {
        scores_table(run.row["config"]): list(score_rows(run.row, choices)),
        CURVES: list(curve_rows(case, curve)),
    }


def _recording(
    run: KeptRun,
    new: dict[str, Plugin],
    earlier: Mapping[str, Choice],
    calibrators: list[Plugin],
) -> Recording:
    """What to record in a replay. An earlier criterion is stood in for by its stored choice."""
    known = [name for name in run.calibrators if name in built_in()]
    own = {plugin.name: plugin for plugin in procedures.find_calibrators(known, run.suite, ())}
    added = {stored_name(p): p for p in calibrators if p.name not in run.suite.calibrators}
    fixed = {
        name: Plugin(name, _criterion_that_picks(choice["step"]), built_in=True)
        for name, choice in earlier.items()
    }
    pairs = [RecordedProcedure(criterion, name) for criterion in new for name in own | added]
    pairs += [RecordedProcedure(criterion, name) for criterion in earlier for name in added]
    return Recording(fixed | new, own | added, tuple(pairs), curve=bool(run.val_logloss and new))


def _criterion_that_picks(step: int) -> Criterion:
    steps = count(1)
    return lambda _: float(next(steps) != step)
