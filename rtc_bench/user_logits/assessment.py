"""The numbers that `calibrate` prints."""

import math
from dataclasses import dataclass

from rtc_bench.calibration.criteria import CRITERIA
from rtc_bench.calibration.metrics import score
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.user_logits.file import LogitsFile, Step


@dataclass(frozen=True)
class Assessment:
    n_rows: int
    beta: float
    # Every metric of the logits as they are, and after temperature scaling and smoothing.
    raw: dict[str, float]
    calibrated: dict[str, float]
    refinement: float

    @property
    def calibration(self) -> float:
        return self.raw["logloss"] - self.refinement


def assess(predictions: Predictions) -> Assessment:
    raw = score(predictions)
    return Assessment(
        len(predictions),
        predictions.beta,
        raw,
        score(predictions, predictions.beta, len(predictions)),
        # β = 1 is a candidate too; this keeps rounding from making calibration error negative.
        min(predictions.scaled_losses.logloss, raw["logloss"]),
    )


def judge_steps(file: LogitsFile) -> dict[Step, dict[str, float]]:
    """Every criterion at every step."""
    values = {}
    for step in file.checkpoints:
        predictions = Predictions(*file.labelled(step))
        values[step] = {name: criterion(predictions) for name, criterion in CRITERIA.items()}
    return values


def pick_steps(values: dict[Step, dict[str, float]]) -> dict[str, Step]:
    """The first of each criterion's lowest steps. One that is undefined at all steps picks none."""
    picks = {}
    for name in CRITERIA:
        if defined := {
            step: row[name] for step, row in values.items() if not math.isnan(row[name])
        }:
            picks[name] = min(defined, key=defined.__getitem__)
    return picks
