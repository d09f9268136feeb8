"""Stopping criteria: functions of the validation predictions, where lower is better."""

import warnings
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from rtc_bench.calibration.auto import wide_refinement, without_wild_rows
from rtc_bench.calibration.isotonic import Isotonic
from rtc_bench.calibration.metrics import auroc, error_rate
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.prior import penalty
from rtc_bench.calibration.probabilities import laplace_smooth
from rtc_bench.calibration.weights import drop_weightless, select

Criterion = Callable[[Predictions], float]

DEFAULT_CRITERION = "auto-refinement"
_N_FOLDS = 5


def cross_validated_refinement(val: Predictions) -> float:
    """Out-of-fold logloss after temperature scaling and Laplace smoothing."""
    logits, labels, weights = drop_weightless(val.floored().logits, val.labels, val.weights)
    total = 0.0
    for folds in _folds(labels.tobytes()):
        fitted, held_out = (
            Predictions(logits.take(rows, axis=0), labels[rows], select(weights, rows))
            for rows in folds
        )
        share = len(held_out) if weights is None else float(weights[folds[1]].sum())
        total += share * held_out.losses(fitted.beta, len(fitted)).logloss
    return total / len(labels)


def prior_refinement(val: Predictions) -> float:
    """Logloss after temperature scaling with a prior and Laplace smoothing, plus its penalty."""
    beta, n_rows = val.prior_beta, val.n_weighted
    return val.losses(beta, n_rows).logloss + penalty(beta) / n_rows


def auto_refinement(val: Predictions, intercept: bool = True) -> float:
    """The loss that remains after `auto`: with a cautious temperature, or with its wide fit."""
    value = wide_refinement(val, prior_refinement(val), intercept)
    if tame := without_wild_rows(val, value * val.n_weighted):
        rest = wide_refinement(tame.rows, prior_refinement(tame.rows), intercept)
        return min(value, (rest * tame.rows.n_weighted + tame.cost) / val.n_weighted)
    return value


def isotonic_refinement(val: Predictions) -> float:
    """In-sample logloss after isotonic regression and Laplace smoothing."""
    calibrated = Isotonic.fit(val.probabilities, val.labels, val.weights).predict(val.probabilities)
    of_label = laplace_smooth(calibrated, val.n_weighted)[np.arange(len(val)), val.labels]
    return float(-np.average(np.log(of_label), weights=val.weights))


@lru_cache(maxsize=1)
def _folds(label_bytes: bytes) -> list[tuple[np.ndarray, np.ndarray]]:
    """The paper's folds, drawn once for all the steps of a run."""
    from sklearn.model_selection import KFold, StratifiedKFold

    labels = np.frombuffer(label_bytes, np.int64)
    # scikit-learn refuses to stratify when every class is rarer than the number of folds.
    kind = StratifiedKFold if np.bincount(labels).max() >= _N_FOLDS else KFold
    splitter = kind(min(_N_FOLDS, len(labels)), shuffle=True, random_state=0)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        return list(splitter.split(labels, labels))


CRITERIA: dict[str, Criterion] = {
    "logloss": lambda val: val.raw_losses.logloss,
    "brier": lambda val: val.raw_losses.brier,
    "error": lambda val: error_rate(val.logits, val.labels, val.weights),
    "auroc": lambda val: 1 - auroc(val.probabilities, val.labels, val.weights),
    "ts-refinement": lambda val: val.floored().smoothed_losses.logloss,
    "brier-refinement": lambda val: val.floored().smoothed_losses.brier,
    "ts-refinement-cv5": cross_validated_refinement,
    "isotonic-refinement": isotonic_refinement,
    "ts-refinement-prior": prior_refinement,
    DEFAULT_CRITERION: auto_refinement,
}

UNSMOOTHED_CRITERIA: dict[str, Criterion] = {
    **{name: CRITERIA[name] for name in ("logloss", "brier", "error")},
    "ts-refinement": lambda val: val.scaled_losses.logloss,
}
