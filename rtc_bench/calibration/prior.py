"""The most probable inverse temperature, under a normal prior on t = log β.

The objective is the summed logloss plus t² / (2σ²). Its minima lie between 0 and the t of plain
temperature scaling. The loss is convex in β, and so is the penalty up to β = e. Beyond that there
can be several minima, and the lowest is wanted.
"""

import math

import numpy as np

from rtc_bench.calibration.gaps import cumulants, mean_losses
from rtc_bench.calibration.jit import jitable, kernel
from rtc_bench.calibration.weights import Weights

SIGMA = 0.5
_PRECISION = 1 / SIGMA**2
# The penalty's second derivative in β is nowhere below minus this.
_PENALTY_CONCAVITY = _PRECISION / (2 * math.e**3)
_SCAN_STEP = 0.25
# Convergence is cubic: a step this short leaves an error near 1e-7.
_LAST_STEP = 5e-3


@jitable
def penalty(beta: float) -> float:
    """What the prior adds to the summed logloss."""
    return 0.5 * _PRECISION * math.log(beta) ** 2


@kernel
def fit_prior_beta(
    gaps: np.ndarray, label_gaps: np.ndarray, weights: Weights, observed: float, plain_beta: float
) -> float:
    """`observed` is the sum of the labels' gaps, and `plain_beta` the fit without a prior."""
    plain = math.log(plain_beta)
    moments = cumulants(gaps, weights, plain_beta)
    # At any smaller β the loss has at least 1/K of the curvature that it has here.
    least_curvature = moments[1] / plain_beta**2 / (gaps.shape[1] + 1)
    if plain <= 1 or least_curvature > _PENALTY_CONCAVITY:
        low, high = min(plain, 0.0), max(plain, 0.0)
        return math.exp(_descend(gaps, weights, observed, low, high, plain, moments))

    n_rows = len(label_gaps) if weights is None else weights.sum()
    best, lowest = plain_beta, math.inf
    low, high, falling = 0.0, 1.0, True
    while low < plain and penalty(math.exp(low)) < lowest:
        moments = cumulants(gaps, weights, math.exp(high))
        rising = high == plain or _derivatives(moments, observed, high)[0] >= 0
        if falling and rising:
            beta = math.exp(_descend(gaps, weights, observed, low, high, high, moments))
            value = n_rows * mean_losses(gaps, label_gaps, weights, beta, 0.0)[0] + penalty(beta)
            if value < lowest:
                best, lowest = beta, value
        low, high, falling = high, min(high + _SCAN_STEP, plain), not rising
    return best


@jitable
def _descend(
    gaps: np.ndarray,
    weights: Weights,
    observed: float,
    low: float,
    high: float,
    t: float,
    moments: tuple[float, float, float],
) -> float:
    """A minimum in [low, high], by Halley's method from t, whose cumulants are `moments`."""
    for attempt in range(100):
        first, second, third = _derivatives(moments, observed, t)
        if first < 0:
            low = t
        else:
            high = t
        if second > 0:
            newton = -first / second
            bend = 0.5 * newton * third / second
            t += newton / max(1 + bend, 0.25)
            if max(abs(newton), abs(bend)) < _LAST_STEP:
                return min(max(t, low), high)
        if attempt > 20 or not low < t < high:
            t = 0.5 * (low + high)
        if high - low < 1e-9:
            break
        moments = cumulants(gaps, weights, math.exp(t))
    return t


@jitable
def _derivatives(
    moments: tuple[float, float, float], observed: float, t: float
) -> tuple[float, float, float]:
    """The objective's first three derivatives in t."""
    mean, variance, skew = moments
    slope = math.exp(t) * observed - mean
    return slope + _PRECISION * t, slope + variance + _PRECISION, slope + 3 * variance - skew
