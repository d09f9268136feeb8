"""The inverse temperature β that minimises logloss.

The loss is convex in β, and its derivative is zero where the gap that the softmax expects equals
the labels' gap. Halley's method solves log(expected / observed) = 0 in log β, inside a bracket
that only shrinks, so it cannot diverge. It takes two to four passes where bisection takes 30.
"""

import math

import numpy as np

from rtc_bench.calibration.gaps import cumulants, exact_cumulants
from rtc_bench.calibration.jit import jitable, kernel
from rtc_bench.calibration.weights import Weights

LOG_BETA_BOUND = 16.0
MIN_BETA, MAX_BETA = math.exp(-LOG_BETA_BOUND), math.exp(LOG_BETA_BOUND)

# Convergence is cubic: a step this short leaves an error near 1e-8.
_LAST_STEP = 3e-3
_LAST_ROUGH_STEP = 0.25
# float32 gets the residual to about 2e-7. Below this slope that would move β by over 1e-5.
_FLAT_SLOPE = 0.05
_CLEAR_RESIDUAL = 1e-4
_TINY = math.ulp(0)


def at_bound(beta: float) -> bool:
    """Whether the fit stopped at a bound: the logits are separable, or no better than chance."""
    return not MIN_BETA < beta < MAX_BETA


@kernel
def fit_beta(logits: np.ndarray, gaps: np.ndarray, weights: Weights, observed: float) -> float:
    """`observed` is the sum of the labels' gaps. If the loss never rises, β is the upper bound."""
    if observed == 0:
        return MAX_BETA
    log_beta, trusted = _solve(logits, gaps, weights, observed, 0.0, False, _LAST_STEP)
    if not trusted:
        log_beta, _ = _solve(logits, gaps, weights, observed, log_beta, True, _LAST_STEP)
    return min(max(math.exp(log_beta), MIN_BETA), MAX_BETA)


@kernel
def rough_beta(logits: np.ndarray, gaps: np.ndarray, observed: float) -> float:
    """β to about a hundredth, in a pass or two fewer."""
    return math.exp(_solve(logits, gaps, None, observed, 0.0, False, _LAST_ROUGH_STEP)[0])


@jitable
def _solve(
    logits: np.ndarray,
    gaps: np.ndarray,
    weights: Weights,
    observed: float,
    log_beta: float,
    exact: bool,
    last_step: float,
) -> tuple[float, bool]:
    """Return log β, and whether float32 passes were precise enough to place it."""
    low, high = -math.inf, math.inf
    reach = 2.0
    for attempt in range(100):
        beta = math.exp(log_beta)
        first, second, third = (
            exact_cumulants(logits, weights, beta) if exact else cumulants(gaps, weights, beta)
        )
        ratio = first / max(beta * observed, _TINY)
        residual = math.log(ratio) if ratio > 0 else -math.inf
        if residual >= 0:
            low = log_beta
        else:
            high = log_beta
        if low >= LOG_BETA_BOUND or high <= -LOG_BETA_BOUND:
            return log_beta, _CLEAR_RESIDUAL < abs(residual) < math.inf

        step = reach if residual >= 0 else -reach
        if first > 0 and second > 0:
            slope = second / first
            newton = residual / slope
            damping = 1 + 0.5 * newton * (1 + slope - third / second)
            step = min(max(newton / max(damping, 0.25), -reach), reach)
            if abs(newton) * max(slope, 1.0) < last_step:
                return within_bounds(log_beta + step), slope > _FLAT_SLOPE
        if abs(step) == reach:
            reach *= 2
        log_beta = within_bounds(log_beta + step)
        if math.isfinite(high - low) and (attempt > 20 or not low < log_beta < high):
            log_beta = 0.5 * (low + high)
        if high - low < 1e-9:
            break
    return log_beta, False


@jitable
def within_bounds(log_beta: float) -> float:
    return min(max(log_beta, -LOG_BETA_BOUND), LOG_BETA_BOUND)
