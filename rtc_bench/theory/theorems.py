"""Theorems 5.1 and 5.2: the errors of the classifier sigmoid(wᵀx), from m = wᵀμ and v = wᵀΣw."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, ndtr

from rtc_bench.errors import InputError, unknown
from rtc_bench.theory import quadrature as rule

LOSSES = ("logloss", "brier")

_SMOOTHING = 0.01  # The authors' solver replaces p by 0.99 p + 0.005.
_Z_EDGES = np.arange(-rule.GAUSSIAN_REACH, rule.GAUSSIAN_REACH + 0.1, rule.GAUSSIAN_STEP)
_LOGIT_EDGES = np.arange(-rule.LOGIT_REACH, rule.LOGIT_REACH + 0.1, rule.LOGIT_STEP)


@dataclass(frozen=True)
class Errors:
    loss: float
    calibration: float
    refinement: float
    error_rate: float


def gaussian_errors(
    m: float, v: float, *, loss: str = "logloss", smoothing: bool = False
) -> Errors:
    """Theorem 5.1. `loss` is logloss or brier; `smoothing` is that of the published numbers."""
    check_loss(loss)
    _check_moments(m, v)
    a, scale = alignment(m, v), math.sqrt(v)
    shifted_z, weights = _normal_rule(a / 2, slopes=(a, scale))
    both_classes = np.stack([shifted_z, -shifted_z])
    log_p, log_q = (_log_probabilities(slope * both_classes, smoothing) for slope in (a, scale))
    p = np.exp(log_p)
    if loss == "logloss":
        entropy, divergence = -p * log_p, p * (log_p - log_q)
    else:
        entropy, divergence = p * p[::-1], (p - np.exp(log_q)) ** 2
    refinement = float(entropy.sum(axis=0) @ weights)
    calibration = max(0.0, float(divergence.sum(axis=0) @ weights))  # KL can round below 0.
    return Errors(calibration + refinement, calibration, refinement, float(ndtr(-a / 2)))


def calibrating_scale(m: float, v: float) -> float:
    """Theorem 5.2: w times this has no calibration error, and the refinement error of w."""
    _check_moments(m, v)
    return 2 * m / v


def alignment(m: float, v: float) -> float:
    """a, the length of the Bayes weights along w. Refinement error depends on nothing else."""
    return 2 * m / math.sqrt(v)


def check_loss(loss: str) -> None:
    if loss not in LOSSES:
        raise unknown("loss", loss, LOSSES)


def _check_moments(m: float, v: float) -> None:
    if not (math.isfinite(m) and 0 < v < math.inf):
        raise InputError(f"m must be finite and v positive and finite, not m = {m:g}, v = {v:g}.")


def _normal_rule(mean: float, slopes: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    """Nodes and weights for u ~ N(mean, 1) that resolve sigmoid(slope × u) for both slopes."""
    # The second Gaussian grid is at the class boundary, where all of a tiny error comes from.
    cuts = [_Z_EDGES + mean, _Z_EDGES, *(_LOGIT_EDGES / s for s in slopes if abs(s) > 1)]
    edges = np.unique(np.concatenate(cuts))
    widths = np.diff(edges)[:, None]
    nodes = (edges[:-1, None] + widths * rule.UNIT_NODES).ravel()
    weights = (widths * rule.UNIT_WEIGHTS).ravel() * np.exp(-((nodes - mean) ** 2) / 2)
    return nodes, weights / weights.sum()


def _log_probabilities(logits: np.ndarray, smoothing: bool) -> np.ndarray:
    if smoothing:
        return np.log((1 - _SMOOTHING) * expit(logits) + _SMOOTHING / 2)
    return log_expit(logits)
