"""The most probable softmax(βz + b), under normal priors on t = log β and on b.

The objective is the summed logloss, plus t² / (2σ²), plus ‖b‖² / (2σ²). It is convex in (β, b) up
to β = e, and can have a second minimum beyond that. Newton's method finds the one near its start.
"""

import math
from typing import NamedTuple

import numpy as np

from rtc_bench.calibration.gaps import WIDEST_GAP
from rtc_bench.calibration.jit import f32, lean_kernel
from rtc_bench.calibration.temperature import LOG_BETA_BOUND, within_bounds

_LONGEST_STEP = 4.0
# Up to this length, a step gains at most about twice what Newton's model promises.
_SHORT_STEP = 1.0
# A class this far below the top has a probability that float64 cannot add to 1.
_NEGLIGIBLE = 40.0
_CHUNK_CELLS = 2**21


class Rows(NamedTuple):
    logits: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


class Fit(NamedTuple):
    value: float
    log_beta: float
    intercept: np.ndarray
    # The loss's second derivative in log β, when b follows β.
    sharpness: float


class _Expansion(NamedTuple):
    """The objective at a point, and the loss's derivatives there."""

    value: float
    slope: float
    variance: float
    gradient: np.ndarray
    mixed: np.ndarray
    # Σ w·p·pᵀ, if b is fitted.
    overlaps: np.ndarray


class Posterior:
    """The objective on some sets of rows. Without `has_intercept`, b stays 0."""

    def __init__(self, parts: list[Rows], sigma: float, has_intercept: bool) -> None:
        self._n_classes = parts[0].logits.shape[1]
        self._precision, self._has_intercept = 1 / sigma**2, has_intercept
        size = max(_CHUNK_CELLS // self._n_classes, 1)
        self._chunks = [
            Rows(*(array[first : first + size] for array in part))
            for part in parts
            for first in range(0, len(part.labels), size)
        ]

    def minimise(self, log_beta: float, tolerance: float, ceiling: float = math.inf) -> Fit:
        """Descend from there and b = 0, until a step gains less than `tolerance`.

        It ends sooner, with a rough value above `ceiling`, once the minimum is known to be above.
        """
        intercept = np.zeros(self._n_classes)
        here = self._expand(log_beta, intercept)
        for _ in range(200):
            step, shift, sharpness = self._newton_step(here, log_beta, intercept)
            # How far the objective would fall, if it kept its slope along the step.
            fall = -step * (here.slope + self._precision * log_beta)
            fall -= shift @ (here.gradient + self._precision * intercept)
            length = max(abs(step), np.abs(shift).max())
            if length <= _SHORT_STEP and (fall < 2 * tolerance or here.value - fall > ceiling):
                return Fit(here.value - fall / 2, log_beta + step, intercept + shift, sharpness)

            share = _LONGEST_STEP / max(length, _LONGEST_STEP)
            while share * fall > tolerance:
                there = self._expand(log_beta + share * step, intercept + share * shift)
                if there.value <= here.value - 0.1 * share * fall:
                    break
                share /= 2
            else:
                break
            here, log_beta, intercept = there, log_beta + share * step, intercept + share * shift
        return Fit(here.value, log_beta, intercept, sharpness)

    def _newton_step(
        self, here: _Expansion, log_beta: float, intercept: np.ndarray
    ) -> tuple[float, np.ndarray, float]:
        """The changes of log β and of b, and the sharpness."""
        to_minimum = per_step = np.zeros(self._n_classes)
        if self._has_intercept:
            # Each row of the loss's Hessian sums to 0. A diagonal made from that keeps its digits.
            hessian = np.diag(here.overlaps.sum(axis=1) + self._precision) - here.overlaps
            gradient = here.gradient + self._precision * intercept
            to_minimum, per_step = np.linalg.solve(hessian, -np.array([gradient, here.mixed]).T).T
        sharpness = max(here.variance + here.mixed @ per_step, 0.0)
        slope = here.slope + self._precision * log_beta + here.mixed @ to_minimum
        # The loss is convex in β. In log β its slope adds to the curvature, and can outweigh it.
        convex = sharpness + self._precision
        step = -slope / max(convex + here.slope, convex / 10)
        if abs(log_beta + step) > LOG_BETA_BOUND:
            step = within_bounds(log_beta + step) - log_beta
        return step, to_minimum + step * per_step, sharpness

    def _expand(self, log_beta: float, intercept: np.ndarray) -> _Expansion:
        n_classes, beta = self._n_classes, math.exp(log_beta)
        totals, by_class = np.zeros(3), np.zeros((4, n_classes))
        overlaps = np.zeros((n_classes, n_classes) if self._has_intercept else 0)
        for rows in self._chunks:
            roots = np.empty(rows.logits.shape, f32)
            _add_rows(*rows, beta, intercept, totals, by_class, roots)
            if self._has_intercept:
                overlaps += roots.T @ roots
        loss, slope, variance = totals.tolist()
        value = loss + self._precision * (log_beta**2 + intercept @ intercept) / 2
        return _Expansion(value, slope, variance, by_class[0], by_class[1], overlaps)


@lean_kernel
def _add_rows(
    logits: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    beta: float,
    intercept: np.ndarray,
    totals: np.ndarray,
    by_class: np.ndarray,
    roots: np.ndarray,
) -> None:
    """Add the rows' terms of an `_Expansion`, and fill `roots` with √w·p.

    `totals` has the loss, its slope and its variance. `by_class` has the gradient in b, the mixed
    derivative, and two rows of work space: u = β(top − z), and the softmax's numerators.
    """
    n_rows, n_classes = logits.shape
    for i in range(n_rows):
        top = highest = -math.inf
        for k in range(n_classes):
            top = logits[i, k] if logits[i, k] > top else top
        for k in range(n_classes):
            gap = top - logits[i, k]
            by_class[2, k] = u = beta * (gap if gap < WIDEST_GAP else WIDEST_GAP)
            highest = intercept[k] - u if intercept[k] - u > highest else highest
        total = mean = 0.0
        for k in range(n_classes):
            below = highest - (intercept[k] - by_class[2, k])
            by_class[3, k] = numerator = math.exp(-below) if below < _NEGLIGIBLE else 0.0
            total += numerator
            mean += numerator * by_class[2, k]
        weight, label, inverse = weights[i], labels[i], 1 / total
        mean, root, variance = mean * inverse, math.sqrt(weight), 0.0
        for k in range(n_classes):
            p, excess = by_class[3, k] * inverse, mean - by_class[2, k]
            variance += p * excess * excess
            by_class[0, k] += weight * p
            by_class[1, k] += weight * p * excess
            roots[i, k] = root * p
        by_class[0, label] -= weight
        totals[0] += weight * (highest + math.log(total) - intercept[label] + by_class[2, label])
        totals[1] += weight * (by_class[2, label] - mean)
        totals[2] += weight * variance
