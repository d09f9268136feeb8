"""The numbers that `calibrate` prints. Probabilities are made a block of rows at a time."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rtc_bench.calibration.calibrators import new_calibrator
from rtc_bench.calibration.calibrators.base import Calibrator
from rtc_bench.calibration.calibrators.temperature import Temperature
from rtc_bench.calibration.criteria import CRITERIA
from rtc_bench.calibration.metrics import error_rate, probability_losses
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.probabilities import softmax
from rtc_bench.calibration.temperature import at_bound
from rtc_bench.calibration.weights import select
from rtc_bench.errors import InputError
from rtc_bench.user_logits.checkpoints import Step
from rtc_bench.user_logits.file import LogitsFile
from rtc_bench.user_logits.scale import blocks

Scores = dict[str, float]
# Some rows, and their probabilities.
Block = tuple[slice | np.ndarray, np.ndarray]

_N_FOLDS, _ECE_BINS = 5, 15


@dataclass(frozen=True)
class Assessment:
    n_rows: int
    beta: float
    at_bound: bool
    refinement: float
    calibration: float
    ts_refinement: float
    raw: Scores
    calibrated: Scores


class Steps(NamedTuple):
    """Each criterion's value at each step, or None, and the first of its lowest steps."""

    values: dict[Step, dict[str, float | None]]
    picks: dict[str, Step]
    # The criterion whose pick is calibrated.
    criterion: str

    @property
    def chosen(self) -> Step:
        return self.picks[self.criterion]


def predicted(predict: Callable[[np.ndarray], np.ndarray], logits: np.ndarray) -> Iterator[Block]:
    return ((rows, predict(logits[rows])) for rows in blocks(logits))


def forecasts_and_outcomes(probabilities: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """What ECE bins: the second of two classes, or else the top class, and whether it is right."""
    classes = 1 if probabilities.shape[1] == 2 else probabilities.argmax(axis=1)
    return np.array([probabilities[np.arange(len(labels)), classes], labels == classes])


def assess(val: Predictions, calibrator: Calibrator) -> Assessment:
    raw = _scores(val, predicted(softmax, val.logits)) | val.raw_losses._asdict()
    calibrated = _scores(val, predicted(calibrator.predict_proba, val.logits))
    raw["error"] = error_rate(val.logits, val.labels, val.weights)
    if isinstance(calibrator, Temperature):  # Exact even where probabilities round to a tie or 0.
        smoothed_for = calibrator.n_fitted if calibrator.smoothing else None
        calibrated |= val.losses(calibrator.beta, smoothed_for)._asdict() | {"error": raw["error"]}
    # β = 1 is a candidate too; this keeps rounding from making calibration error negative.
    refinement = min(val.scaled_losses.logloss, raw["logloss"])
    parts = refinement, raw["logloss"] - refinement, val.smoothed_losses.logloss
    return Assessment(val.n_weighted, val.beta, at_bound(val.beta), *parts, raw, calibrated)


def _scores(val: Predictions, parts: Iterable[Block]) -> Scores:
    """The benchmark's logloss, Brier score, error and ECE, summed over the blocks."""
    shares = (np.ones(len(val)) if val.weights is None else val.weights) / val.n_weighted
    present, sums, gaps = np.unique(val.labels), np.zeros(3), np.zeros(_ECE_BINS)
    for rows, probabilities in parts:
        scored = probabilities, val.labels[rows], shares[rows]
        sums += shares[rows].sum() * np.array([*probability_losses(*scored), error_rate(*scored)])
        clamped = np.clip(probabilities[:, present], 1e-7, 1 - 1e-7)
        clamped /= clamped.sum(axis=1, keepdims=True)
        forecast, outcome = forecasts_and_outcomes(
            clamped, np.searchsorted(present, val.labels[rows])
        )
        bins = np.minimum((forecast * _ECE_BINS).astype(int), _ECE_BINS - 1)
        gaps += np.bincount(bins, shares[rows] * (forecast - outcome), _ECE_BINS)
    values = [*sums.tolist(), float(np.abs(gaps).sum())]
    return dict(zip(("logloss", "brier", "error", "ece"), values, strict=True))


def cross_validate(val: Predictions, names: Sequence[str]) -> dict[str, Scores]:
    """Each calibrator's scores on rows that it was not fitted to, in stratified folds.

    On the rows of its own fit, the richest calibrator would always win.
    """
    if len(val) < _N_FOLDS:
        raise InputError(f"Comparing calibrators takes {_N_FOLDS} labelled rows. Choose just one.")
    order = np.lexsort((np.random.default_rng(0).random(len(val)), val.labels))

    def held_out(name: str) -> Iterator[Block]:
        for rows in (order[fold::_N_FOLDS] for fold in range(_N_FOLDS)):
            rest, fitted = np.delete(np.arange(len(val)), rows), new_calibrator(name)
            fitted.fit(val.logits[rest], val.labels[rest], select(val.weights, rest))
            for part, probabilities in predicted(fitted.predict_proba, val.logits[rows]):
                yield rows[part], probabilities

    return {name: _scores(val, held_out(name)) for name in names}


def judge_steps(file: LogitsFile, criterion: str) -> Steps:
    """The criteria at every step. One that is undefined at all steps picks none."""
    values: dict[Step, dict[str, float | None]] = {step: {} for step in file.checkpoints}
    picks, lowest = {}, {name: math.inf for name in CRITERIA if name != "ts-refinement-prior"}
    for step, row in values.items():
        val = Predictions(*file.labelled(step))
        for name in lowest:
            row[name] = None if math.isnan(value := CRITERIA[name](val)) else value
            if value < lowest[name]:
                picks[name], lowest[name] = step, value
    return Steps(values, {n: picks[n] for n in lowest if n in picks}, criterion)
