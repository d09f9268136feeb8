"""Makes the replay set from the lossless trainings of replay.yaml, and measures what that loses.

Usage: python experiments/talent-copies/replay_set.py TRAINED SET
TRAINED is the results folder of `rtc-bench run --spec replay.yaml`. SET gets thinned and rounded
logits, with scores that are computed from those, ready for `rtc-bench export --update`.
"""

import json
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from joblib import Parallel, delayed

from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.probabilities import replace_non_finite
from rtc_bench.experiment import procedures
from rtc_bench.experiment.kept_runs import KeptRun, kept_runs
from rtc_bench.experiment.procedures import RecordedProcedure, Recording
from rtc_bench.experiment.recorder import Recorder
from rtc_bench.experiment.suites import TABULAR
from rtc_bench.store.keys import PlannedRun, content_key
from rtc_bench.store.opening import open_to_read, open_to_write
from rtc_bench.store.plans import StoredPlan, stored_plans
from rtc_bench.store.records import Choice, Row, Rows, RunRecord
from rtc_bench.store.rounding import RoundedLogits
from rtc_bench.store.tables import PLANNED_COLUMNS, RUNS
from rtc_bench.store.trajectory import Step, Trajectory

NAME, N_STEPS = "talent-replay", 34
# A run's grids start here, and are made finer until rounding moves no step's logloss, plain or
# after temperature scaling, by STEP_TOLERANCE, and no built-in procedure's by TOLERANCE. That only
# brings the stored numbers nearer to the true ones, and favours no procedure.
VAL_GRID, TEST_GRID, FINEST_GRID = 1 / 64, 1 / 24, 2.0**-26
STEP_TOLERANCE, TOLERANCE = 0.005, 0.009
# A rule that has no say in the grid, and so shows what rounding does to a new one.
OUTSIDE_RULE = "examples/plugins.py:MovingAverage"


def kept_steps(n_steps: int) -> list[int]:
    numbers = [0]
    for index in range(1, N_STEPS + 1):
        numbers.append(max(math.ceil(n_steps * index**2 / N_STEPS**2), numbers[-1] + 1))
    return [number for number in numbers[1:] if number <= n_steps]


@cache
def published_recording(*criteria: str) -> Recording:
    """A default run's procedures, and as controls the same calibrators after each criterion."""
    rules = procedures.find_criteria(criteria, TABULAR, [Path(__file__).parents[2]])
    calibrators = procedures.find_calibrators(["ts-prior", "auto"], TABULAR, ())
    usual = procedures.recording_for(TABULAR, rules, calibrators, [procedures.PROCEDURES_STUDY])
    control = RecordedProcedure("logloss", "ts-prior", keep=10)
    return replace(usual, procedures=(*usual.procedures, control), curve=False)


def record(run: KeptRun, recording: Recording, numbers: Sequence[int], steps: Step) -> Recorder:
    """`steps` has the logits of all the numbered steps."""
    labels = steps.val_labels, steps.test_labels
    recorder = Recorder(*labels, recording, smoothing=TABULAR.smoothing, ties=run.ties)
    for number, val, test in zip(numbers, steps.val_logits, steps.test_logits, strict=True):
        recorder.observe(val, test.view, number)
    return recorder


def rounded(
    logits: np.ndarray,
    labels: np.ndarray,
    coarsest: float,
    is_true: Callable[[np.ndarray], bool],
) -> RoundedLogits:
    exact = [Predictions(step, labels) for step in logits]

    def is_close(step: np.ndarray, true: Predictions) -> bool:
        ours, n_rows = Predictions(step, labels), len(labels)
        pairs = [
            (ours.raw_losses, true.raw_losses),
            (ours.losses(true.beta, n_rows), true.smoothed_losses),
        ]
        return all(math.isclose(a.logloss, b.logloss, rel_tol=STEP_TOLERANCE) for a, b in pairs)

    for index in count():
        found = RoundedLogits.of(logits, coarsest * 2 ** (-index / 2))
        steps = found.logits()
        if found.grid <= FINEST_GRID or (all(map(is_close, steps, exact)) and is_true(steps)):
            break
    return found


def thin(run: KeptRun, stored: Row, folder: Path) -> tuple[PlannedRun, Rows, list[Row]]:
    """Store the run's thinned logits, and return its rows and the losses that `moves` takes."""
    numbers, recording = kept_steps(run.row["n_steps"]), published_recording()
    kept = [step for number, step in run.trajectory.numbered() if number in numbers]
    val, test = (replace_non_finite(np.stack([step[side] for step in kept])) for side in (0, 1))
    exact = kept[0]._replace(val_logits=val, test_logits=test)
    measured = published_recording(OUTSIDE_RULE)
    lossless = record(run, measured, numbers, exact)
    true_choices = lossless.choices()

    def ends_the_same(steps: Step, tolerance: float) -> bool:
        found = record(run, recording, numbers, steps)
        if any(found.best_steps(one) != lossless.best_steps(one) for one in recording.criteria):
            return False
        pairs = (
            (scores["logloss"], true_choices[name]["test"][calibrator]["logloss"])
            for name, choice in found.choices().items()
            for calibrator, scores in choice["test"].items()
        )
        return all(math.isclose(*pair, rel_tol=tolerance) for pair in pairs)

    def is_true_val(logits: np.ndarray) -> bool:
        return ends_the_same(exact._replace(val_logits=logits), TOLERANCE / 2)

    def is_true_test(logits: np.ndarray) -> bool:
        return ends_the_same(steps._replace(test_logits=logits), TOLERANCE)

    val_rounded = rounded(val, exact.val_labels, VAL_GRID, is_true_val)
    steps = exact._replace(val_logits=val_rounded.logits())
    test_rounded = rounded(test, exact.test_labels, TEST_GRID, is_true_test)
    steps = steps._replace(test_logits=test_rounded.logits())
    choices = record(run, measured, numbers, steps).choices()
    thinned = RunRecord(
        identity=json.loads(stored["identity"]) | {"thinned_to": N_STEPS},
        n_rows=run.row["n_rows"],
        n_val=run.row["n_val"],
        choices={name: one for name, one in choices.items() if name in recording.names},
        seconds=stored["seconds"],
        provenance=json.loads(stored["provenance"]),
        chance_logloss=run.row["chance_logloss"],
        ties=run.ties,
    )
    key = content_key([run.row["run"], thinned.identity])
    planned = PlannedRun(run.row["dataset"], run.row["model"], run.row["split"], 0, key)
    training_id = thinned.training_id(key)
    Trajectory(folder / "logits" / training_id).save_thinned(
        numbers, val_rounded, test_rounded, exact
    )
    columns = {name: run.row[name] for name in ("experiment", "suite", "preset")}
    losses = _losses({"whole": run.choices, "thinned": true_choices, "rounded": choices})
    case = {"dataset": planned.dataset, "model": planned.model}
    return planned, thinned.rows(columns, planned, training_id), [case | row for row in losses]


def _losses(choices: dict[str, dict[str, Choice]]) -> Iterator[Row]:
    for logits, by_criterion in choices.items():
        for criterion, choice in by_criterion.items():
            for calibrator, scores in choice["test"].items():
                procedure = {"criterion": criterion, "calibration": calibrator}
                yield {"logits": logits, **procedure, "logloss": scores["logloss"]}


def moves(losses: pd.DataFrame) -> pd.DataFrame:
    """How far rounding and thinning move a procedure's test logloss on a run, in percent."""
    table = losses.pivot_table(
        "logloss", ["criterion", "calibration", "dataset", "model"], "logits"
    )
    rounding = 100 * (table["rounded"] / table["thinned"] - 1)
    thinning = (100 * (table["thinned"] / table["whole"] - 1)).dropna()
    is_outside = table.index.get_level_values("criterion").str.startswith(OUTSIDE_RULE)
    is_average = thinning.index.get_level_values("criterion").str.contains("-top")
    kinds = {
        "rounding, built-in procedures": rounding[~is_outside].dropna(),
        "rounding, a rule without a say in the grid": rounding[is_outside],
        "thinning, single steps": thinning[~is_average],
        "thinning, averages of ten": thinning[is_average],
    }

    def describe(changes: pd.Series) -> dict[str, Any]:
        sizes = changes.abs()
        quantiles = {"median size": sizes.median(), "90th percentile": sizes.quantile(0.9)}
        worst = {"over 1": 100 * (sizes > 1).mean(), "largest": sizes.max()}
        return {"n": len(sizes), "median": changes.median(), **quantiles, **worst}

    return pd.DataFrame({kind: describe(changes) for kind, changes in kinds.items()}).T


def main(trained: str, target: str, n_jobs: int = -1) -> None:
    source, store = open_to_read(Path(trained), print), open_to_write(Path(target), print)
    notes, runs = stored_plans(source)[NAME].notes, list(kept_runs(source, source))
    if len(runs) != notes["planned"]:
        sys.exit(f"{trained} has the logits of {len(runs)} of {notes['planned']} runs.")
    stored = {row["training"]: row for row in source.read(RUNS).rows.to_dict("records")}
    tasks = (delayed(thin)(run, stored[run.row["training"]], store.folder) for run in runs)
    planned, rows, losses = zip(*Parallel(n_jobs)(tasks), strict=True)

    catalog = yaml.safe_load(Path(__file__).with_name("catalog.yaml").read_bytes())
    held_back = {one["name"] for one in catalog if "held-back" in one.get("collections", ())}
    notes["held_back"] = sorted(held_back & notes["data"].keys())
    notes["warnings"] = {}  # They tell how to train otherwise, which a replay cannot.
    notes["below_filter"] = []  # The set tests new rules, not the paper's claims.
    notes["protocol"] |= {"thinned_to": N_STEPS}
    notes["changes"] += f", thinned to {N_STEPS} steps"
    notes["required"] = list(published_recording().required)
    store.add(StoredPlan(notes, pd.DataFrame(planned, columns=PLANNED_COLUMNS)).tables(NAME))
    store.add_pending(rows, {})
    store.fold_pending()
    table = pd.DataFrame([row for of_run in losses for row in of_run])
    table.to_csv(store.folder / "losses.csv", index=False)
    print(moves(table).to_string(float_format="{:.3g}".format))


if __name__ == "__main__":
    main(*sys.argv[1:3])
