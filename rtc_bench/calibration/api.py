"""The functions that `rtc_bench` exports.

`logits` is (n, K), or one column for a binary margin, and `labels` holds class indices. Arrays,
lists and torch tensors on any device all work. Bad input raises a `ValueError` naming the cause.

Weights are scaled to a mean of 1, so the n of smoothing, of the prior and of the ridge stays the
number of rows that have any weight. For `fit_temperature` and `decompose`, whole-number weights
equal repeated rows. Negative, NaN or all-zero weights are refused.
"""

import json
import math
import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rtc_bench.calibration.calibrators import built_in, new_calibrator
from rtc_bench.calibration.calibrators.auto import Auto
from rtc_bench.calibration.calibrators.base import FILE_FORMAT, FILE_VERSION, Calibrator
from rtc_bench.calibration.inputs import as_labels, as_logits, refuse_probabilities
from rtc_bench.calibration.isotonic import Isotonic
from rtc_bench.calibration.metrics import probability_losses
from rtc_bench.calibration.one_pass import one_pass_beta
from rtc_bench.calibration.predictions import Losses, Predictions, UsersPredictions
from rtc_bench.calibration.temperature import LOG_BETA_BOUND, at_bound
from rtc_bench.calibration.weights import call_with_weights
from rtc_bench.errors import InputError, unknown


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


def fit_temperature(logits: Any, labels: Any, sample_weight: Any = None) -> float:
    """The inverse temperature β = 1/T in [e^−16, e^16] that minimises the logloss of softmax(βz).

    Warns if β is a bound.
    """
    refuse_probabilities(logits, labels)
    logits = as_logits(logits)
    labels = as_labels(labels, len(logits))
    beta = one_pass_beta(logits, labels) if sample_weight is None else None
    if beta is None:
        beta = Predictions(logits, labels, sample_weight).fit_beta()
    warn_at_bound(beta)
    return beta


def fit_calibrator(
    logits: Any,
    labels: Any,
    method: Any = "auto",
    sample_weight: Any = None,
    *,
    intercept: bool = True,
) -> Any:
    """A calibrator fitted to held-out rows, with `predict_proba(logits)` and `save(path)`.

    `method` is a built-in name, or a class or object with `fit` and `predict_proba`. With
    `intercept=False`, `auto` fits β alone, for a model whose last layer has no bias.
    """
    if not (intercept or method == Auto.name):
        raise InputError(f"intercept=False is for the calibrator 'auto', not for {method!r}.")
    calibrator = new_calibrator(method) if intercept else Auto(intercept=False)
    val = _checked(logits, labels, sample_weight)
    if isinstance(method, str):
        calibrator.fit_predictions(val)
    else:
        call_with_weights(calibrator.fit, val.logits, val.labels, val.weights)
    if method == "ts":
        warn_at_bound(val.beta)
    return calibrator


def load_calibrator(path: str | os.PathLike[str]) -> Calibrator:
    """The built-in calibrator that `save` wrote to this file."""
    return parse_calibrator(Path(path).read_bytes(), str(path))


def parse_calibrator(content: str | bytes, source: str) -> Calibrator:
    """The built-in calibrator in this JSON. Errors name it as `source`."""
    try:
        saved = json.loads(content)
        if saved["format"] != FILE_FORMAT:
            raise ValueError(f"its format is {saved['format']!r}")
        if saved["version"] <= FILE_VERSION and saved["method"] in built_in():
            return built_in()[saved["method"]].restore(saved)
    except (KeyError, TypeError, ValueError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{source} is damaged, or is not a saved calibrator: {cause}. Fit and save it again."
        ) from error
    raise InputError(
        f"{source} holds a calibrator that this rtc-bench does not know (format version "
        f"{saved['version']}, method {saved.get('method')!r}). Upgrade rtc-bench to read it."
    )


def warn_at_bound(beta: float) -> None:
    """Warn the caller's caller if β is a bound."""
    if not at_bound(beta):
        return
    bound, cause = (
        ("upper bound e^16", "every row is classified correctly, or the logits are nearly equal")
        if beta > 1
        else ("lower bound e^-16", "the logits are no better than chance, or are huge")
    )
    message = f"β stopped at its {bound}: {cause}."
    warnings.warn(message, TemperatureBoundWarning, stacklevel=3)


def ts_refinement(logits: Any, labels: Any, sample_weight: Any = None) -> float:
    """The logloss after temperature scaling and Laplace smoothing. Stop where this is lowest."""
    return _checked(logits, labels, sample_weight).smoothed_losses.logloss


def decompose(
    logits: Any,
    labels: Any,
    loss: str = "logloss",
    calibrator: str = "ts",
    sample_weight: Any = None,
) -> Decomposition:
    """Split `loss` ("logloss", "brier") into calibration and refinement error.

    The calibrator ("ts", "isotonic") is fitted to that loss on these rows, without smoothing.
    Calibration error is never negative, except with "isotonic" on more than two classes: there
    each class is fitted apart and the rows are renormalised, which need not lower the loss.
    "isotonic" also overfits small sets, and so overstates their calibration error. The Brier score
    sums over all classes, so for two it is twice scikit-learn's.
    """
    if loss not in Losses._fields:
        raise unknown("loss", str(loss), Losses._fields)
    if calibrator not in ("ts", "isotonic"):
        raise unknown("calibrator", str(calibrator), ("ts", "isotonic"))
    predictions = _checked(logits, labels, sample_weight)
    total = getattr(predictions.raw_losses, loss)
    # The identity is a candidate too; `min` keeps rounding from making calibration error negative.
    if calibrator == "isotonic":
        pooled = getattr(_isotonic_losses(predictions), loss)
        binary = predictions.logits.shape[1] == 2
        return Decomposition(total, min(pooled, total) if binary else pooled)
    scaled = predictions.scaled_losses.logloss if loss == "logloss" else _least_brier(predictions)
    return Decomposition(total, min(scaled, total))


def _checked(logits: Any, labels: Any, weights: Any) -> Predictions:
    predictions = UsersPredictions(logits, labels, weights)
    refuse_probabilities(logits, predictions.labels)
    return predictions


def _isotonic_losses(predictions: Predictions) -> Losses:
    scores, labels = predictions.probabilities, predictions.labels
    if scores.shape[1] == 2:
        # Margins have the order of p₁, and keep it where p₁ rounds to 1.
        scores = predictions.logits - predictions.logits[:, :1].astype(np.float64)
    calibrated = Isotonic.fit(scores, labels, predictions.weights).predict(scores)
    return probability_losses(calibrated, labels, predictions.weights)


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
