"""What a worker returns of a finished run, and the rows that it becomes."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict

from rtc_bench.store.keys import Identity, PlannedRun, split_version, training_id_of
from rtc_bench.store.provenance import Provenance
from rtc_bench.store.tables import CANDIDATES, CURVES, RUNS, SCORES, STUDIES, Schema

Row = dict[str, Any]
Rows = dict[Schema, list[Row]]

LAST_LOGLOSS = "(last logloss)"


class Choice(TypedDict):
    """The checkpoint that a criterion chose."""

    step: int
    # The criterion's value there, and the inverse temperature fitted there.
    val: float
    beta: float
    # By calibrator, and then by metric.
    test: dict[str, dict[str, float]]
    # For a plug-in that averages its best steps: how many. A built-in average has that in its name.
    keep: NotRequired[int]


@dataclass(frozen=True)
class RunRecord:
    """All that one training of a run has recorded."""

    identity: Identity
    n_rows: int
    n_val: int
    # By criterion.
    choices: dict[str, Choice]
    # A list of every step's values for each column. Empty if it was not kept.
    curve: dict[str, list[float]] = field(default_factory=dict)
    # Each study's rows, by the name of its table.
    studies: dict[str, list[Row]] = field(default_factory=dict)
    seconds: float | None = None
    provenance: Provenance | None = None
    # The test logloss of predicting the training rows' class shares.
    chance_logloss: float | None = None
    # The model's rule for equally good steps.
    ties: str | None = None
    # With groups, times or weights: how many equal, independent units the table is worth.
    n_effective: float | None = None

    def training_id(self, key: str) -> str:
        return training_id_of(key, self.choices["logloss"]["step"], self.choices["logloss"]["val"])

    def marks(self) -> dict[str, float]:
        """What tells its trajectory from another: each criterion's step, and the last logloss."""
        marks: dict[str, float] = {name: choice["step"] for name, choice in self.choices.items()}
        return marks | ({LAST_LOGLOSS: self.curve["val_logloss"][-1]} if self.curve else {})

    def rows(
        self, experiment_columns: Mapping[str, str], run: PlannedRun, training_id: str
    ) -> Rows:
        """Its rows in one experiment. `experiment_columns` has its name, suite and preset."""
        case = {
            **experiment_columns,
            "dataset": run.dataset,
            "model": run.model,
            "split": run.split,
        }
        sizes = {"n_rows": self.n_rows, "n_val": self.n_val}
        shared = {
            **case,
            "setting": "random" if run.config_number else "default",
            "n_configs": 0,
            "config": run.config_number,
            "run": run.key,
            "training": training_id,
            "n_steps": self.identity["n_steps"],
            **sizes,
            "chance_logloss": self.chance_logloss or math.nan,
            **({"n_effective": self.n_effective} if self.n_effective else {}),
        }
        rows = {
            RUNS: [self.run_row(experiment_columns["experiment"], run, training_id)],
            scores_table(run.config_number): list(score_rows(shared, self.choices)),
        }
        if not run.config_number:
            case["training"] = training_id
            rows[CURVES] = list(curve_rows(case, self.curve))
            for schema in STUDIES:
                rows[schema] = [case | sizes | row for row in self.studies.get(schema.name, ())]
        return rows

    def run_row(self, experiment: str, run: PlannedRun, training_id: str) -> Row:
        """Its row in the table of runs, by which the run counts as done."""
        return {
            "experiment": experiment,
            **run.as_row(),
            "training": training_id,
            "identity": json.dumps(self.identity),
            "ties": self.ties or "",
            "seconds": math.nan if self.seconds is None else self.seconds,
            "provenance": json.dumps(self.provenance),
        }


def scores_table(config_number: int) -> Schema:
    """The table of a configuration's scores. A random one's reach `scores` only by winning."""
    return CANDIDATES if config_number else SCORES


def score_rows(shared: Mapping[str, Any], choices: Mapping[str, Choice]) -> Iterator[Row]:
    # Imported late, since commands that only read should not wait for numba.
    from rtc_bench.calibration.temperature import at_bound

    for rule, choice in choices.items():
        criterion, criterion_version = split_version(rule)
        for calibrator, metrics in choice["test"].items():
            calibration, calibration_version = split_version(calibrator)
            yield {
                **shared,
                "criterion": criterion,
                "criterion_version": criterion_version,
                "calibration": calibration,
                "calibration_version": calibration_version,
                "step": choice["step"],
                **metrics,
                "val": choice["val"],
                "beta": choice["beta"],
                "beta_at_bound": bool(at_bound(choice["beta"])),
                **({"keep": float(choice["keep"])} if "keep" in choice else {}),
            }


def curve_rows(shared: Mapping[str, Any], curve: Mapping[str, list[float]]) -> Iterator[Row]:
    for step, values in enumerate(zip(*curve.values(), strict=True), 1):
        yield {**shared, "step": step, **dict(zip(curve, values, strict=True))}
