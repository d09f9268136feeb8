"""The functions that `rtc_bench` exports.

`logits` is (n, K), or (n,) for a binary margin, and `labels` holds class indices. NumPy arrays,
lists and torch tensors on any device all work. Bad input raises a `ValueError` naming the cause.
"""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from rtc_bench.calibration.isotonic import Isotonic
from rtc_bench.calibration.predictions import Losses, Predictions
from rtc_bench.calibration.temperature import LOG_BETA_BOUND, at_bound
from rtc_bench.errors import unknown


class TemperatureBoundWarning(UserWarning):
    """The fitted inverse temperature is e^−16 or e^16, not a minimum between them."""


@dataclass(frozen=True)
class Decomposition:
    """A loss, and the part of it that remains after calibration."""

    loss: float
    refinement: float

    @property
    def calibration(self) -> float:
        return self.loss - self.refinement


def fit_temperature(logits: Any, labels: Any) -> float:
    """The inverse temperature β = 1/T in [e^−16, e^16] that minimises the logloss of softmax(βz).

    Warns if β is a bound.
    """
    beta = Predictions(logits, labels).fit_beta()
    if at_bound(beta):
        cause = (
            "upper bound e^16: no label has a lower logit than another class, "
            "or the logits are nearly equal"
            if beta > 1
            else "lower bound e^-16: the logits are no better than chance, or are huge"
        )
        warnings.warn(f"β stopped at its {cause}.", TemperatureBoundWarning, stacklevel=2)
    return beta


def ts_refinement(logits: Any, labels: Any) -> float:
    """The logloss after temperature scaling and Laplace smoothing. Stop where this is lowest."""
    return Predictions(logits, labels).smoothed_losses.logloss


def decompose(
    logits: Any, labels: Any, loss: str = "logloss", calibrator: str = "ts"
) -> Decomposition:
    """Split `loss` ("logloss", "brier") into calibration and refinement error.

    The calibrator ("ts", "isotonic") is fitted to that loss on these rows, without smoothing.
    """
    if loss not in Losses._fields:
        raise unknown("loss", loss, Losses._fields)
    if calibrator not in ("ts", "isotonic"):
        raise unknown("calibrator", calibrator, ("ts", "isotonic"))
    predictions = Predictions(logits, labels)
    total = getattr(predictions.raw_losses, loss)
    if calibrator == "isotonic":
        return Decomposition(total, getattr(_isotonic_losses(predictions), loss))
    scaled = predictions.scaled_losses.logloss if loss == "logloss" else _least_brier(predictions)
    # β = 1 is a candidate too; this keeps rounding from making calibration error negative.
    return Decomposition(total, min(scaled, total))


def _isotonic_losses(predictions: Predictions) -> Losses:
    probabilities, labels = predictions.probabilities, predictions.labels
    calibrated = Isotonic.fit(probabilities, labels).predict(probabilities)
    of_label = calibrated[np.arange(len(labels)), labels]
    brier = 1 - 2 * of_label + (calibrated**2).sum(axis=1)
    return Losses(float(-np.log(of_label).mean()), float(brier.mean()))


def _least_brier(predictions: Predictions) -> float:
    """The Brier score is not convex in β, so scan log β and then close in on the best point."""
    low, high, n_points = -LOG_BETA_BOUND, LOG_BETA_BOUND, 129
    while True:
        grid = np.linspace(low, high, n_points)
        scores = [predictions.losses(math.exp(log_beta)).brier for log_beta in grid]
        best = int(np.argmin(scores))
        if high - low < 1e-3:
            return scores[best]
        low, high, n_points = grid[max(best - 1, 0)], grid[min(best + 1, n_points - 1)], 9
