"""Judging criteria and calibrators on the stored trajectory of one run."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

from rtc_bench.calibration.calibrators import built_in
from rtc_bench.calibration.criteria import Criterion
from rtc_bench.experiment import procedures
from rtc_bench.experiment.kept_runs import KeptRun
from rtc_bench.experiment.procedures import RecordedProcedure, Recording, stored_name
from rtc_bench.experiment.recorder import Recorder
from rtc_bench.npz import DamagedArraysError
from rtc_bench.plugins.plugin import Plugin
from rtc_bench.store.keys import curve_column
from rtc_bench.store.records import Choice, Rows, curve_rows, score_rows, scores_table
from rtc_bench.store.tables import CASE, CURVES

# Another processor sums float32 logits in another order.
_TOLERANCE = 1e-5


class Replayed(NamedTuple):
    rows: Rows
    # Whether the procedures that the run already had came out as stored. None if it had none.
    repeats: bool | None
    # The users' criteria that returned NaN at some step.
    undefined: Collection[str]


class Unusable(NamedTuple):
    """Why nothing was computed from a run's logits, and the files that are at fault."""

    cause: str
    files: Sequence[Path] = ()


def replay_run(
    run: KeptRun, criteria: Sequence[Plugin], calibrators: Sequence[Plugin]
) -> Replayed | Unusable:
    trajectory = run.trajectory
    if trajectory.n_stored() < run.row["n_steps"]:
        for path in trajectory.cut_files():
            return Unusable(f"{path} is damaged", [path])
        fault = "lacks some steps" if trajectory.n_stored() else "is missing or empty"
        return Unusable(f"{trajectory.folder} {fault}")
    new = {stored_name(plugin): plugin for plugin in criteria}
    try:
        recorder = _record(run, new, calibrators)
    except DamagedArraysError as error:
        return Unusable(f"{error.path} is damaged", [error.path])
    if recorder is None:
        files = list(trajectory.folder.glob("*.npz"))
        return Unusable(f"{trajectory.folder} is of another training than its run", files)

    choices = recorder.choices()
    repeats = _repeats(choices, run.choices)
    _keep_ties((one for one in choices.values() if "keep" not in one), run.single_steps.values())
    for name in choices.keys() - new.keys():
        choices[name] = {**run.choices[name], "test": choices[name]["test"]}
    curve = {column: recorder.curve[column] for column in map(curve_column, new)}
    case = {column: run.row[column] for column in ("experiment", *CASE, "training")}
    rows = {
        scores_table(run.row["config"]): list(score_rows(run.row, choices)),
        CURVES: list(curve_rows(case, curve)),
    }
    return Replayed(rows, repeats, [new[n].name for n in recorder.undefined if new[n].version])


def _record(run: KeptRun, new: dict[str, Plugin], calibrators: Sequence[Plugin]) -> Recorder | None:
    """The recorder after the last step, or None if the logits are not the run's own."""
    steps = run.trajectory.numbered()
    first_number, first = next(steps)
    recorder: Recorder = Recorder(
        first.val_labels,
        first.test_labels,
        _recording(run, new, calibrators, lambda: recorder.n_steps),
        smoothing=run.suite.smoothing,
        ties=run.ties,
        val_weights=first.val_weights,
        test_weights=first.test_weights,
    )
    # The whole curve of logloss, or else its value at its choice, tells one training from another.
    baseline = run.choices["logloss"]
    known = dict(enumerate(run.val_logloss, 1)) | {baseline["step"]: baseline["val"]}
    for number, step in chain([(first_number, first)], steps):
        if number in known:
            loss = recorder.val_predictions(step.val_logits).raw_losses.logloss
            if not math.isclose(loss, known.pop(number), rel_tol=_TOLERANCE):
                return None
        recorder.observe(step.val_logits, step.test_logits.view, number)
    return None if known else recorder


def _recording(
    run: KeptRun,
    new: dict[str, Plugin],
    calibrators: Sequence[Plugin],
    step_number: Callable[[], int],
) -> Recording:
    """What to record in a replay. An earlier criterion is stood in for by its stored choice."""

    def picking(step: int) -> Criterion:
        return lambda _: float(step_number() != step)

    known = [name for name in run.calibrators if name in built_in()]
    own = {plugin.name: plugin for plugin in procedures.find_calibrators(known, run.suite, ())}
    added = {stored_name(plugin): plugin for plugin in calibrators}
    earlier = {
        name: Plugin(name, picking(choice["step"]), built_in=True)
        for name, choice in run.single_steps.items()
        if added and name not in new
    }
    pairs = procedures.with_calibrators(new, own | added)
    pairs += [RecordedProcedure(criterion, name) for criterion in earlier for name in added]
    return Recording(earlier | new, own | added, tuple(pairs), curve=bool(run.val_logloss and new))


def _keep_ties(found: Iterable[Choice], stored: Iterable[Choice]) -> None:
    """Give a choice the stored scores of the same choice by another criterion, in place.

    They may be from another processor, whose last digits would turn a tie into a win or a loss.
    """
    for new, old in product(found, stored):
        if new["step"] != old["step"]:
            continue
        for name in new["test"].keys() & old["test"].keys():
            losses = new["test"][name]["logloss"], old["test"][name]["logloss"]
            if math.isclose(*losses, rel_tol=_TOLERANCE):
                new["test"][name] = old["test"][name]


def _repeats(found: Mapping[str, Choice], stored: Mapping[str, Choice]) -> bool | None:
    agreements = [
        found[name]["step"] == stored[name]["step"]
        and math.isclose(scores["logloss"], before["logloss"], rel_tol=_TOLERANCE)
        for name in found.keys() & stored.keys()
        for calibrator, scores in found[name]["test"].items()
        if (before := stored[name]["test"].get(calibrator))
    ]
    return all(agreements) if agreements else None
