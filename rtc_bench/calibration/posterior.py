"""The most probable softmax(βz + b), under normal priors on t = log β and on b.

The objective is the summed logloss, plus t² / (2σ²), plus ‖b‖² / (2σ²). It is convex in (β, b) up
to β = e, and can have a second minimum beyond that. Newton's method finds the one near its start.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rtc_bench.calibration.gaps import WIDEST_GAP
from rtc_bench.calibration.jit import f32, lean_kernel
from rtc_bench.calibration.temperature import within_bounds

_LONGEST_STEP = 4.0
# Up to this length, a step gains at most about twice what Newton's model promises.
_SHORT_STEP = 1.0
# A class this far below the top has a probability that float64 cannot add to 1.
_NEGLIGIBLE = 40.0
_CHUNK_CELLS = 2**18


class Rows(NamedTuple):
    logits: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


class Fit(NamedTuple):
    value: float
    log_beta: float
    intercept: Any
    # The loss's second derivative in log β, when b follows β.
    sharpness: float


class NewtonStep(NamedTuple):
    """The objective at a point, and the changes of log β and of b that Newton's method proposes."""

    value: float
    step: float
    shift: Any
    # The largest of those changes, and how far the objective would fall if it kept its slope.
    length: float
    fall: float
    sharpness: float


class Posterior:
    """The objective on some sets of rows. Without `has_intercept`, b stays 0."""

    def __init__(self, parts: list[Rows], sigma: float, has_intercept: bool) -> None:
        self._parts, self._precision, self._has_intercept = parts, 1 / sigma**2, has_intercept

    def minimise(self, log_beta: float, tolerance: float, ceiling: float = math.inf) -> Fit:
        """Descend from there and b = 0, until a step gains less than `tolerance`.

        It ends sooner, with a rough value above `ceiling`, once the minimum is known to be above.
        """
        intercept = self._no_intercept()
        here = self._newton_step(log_beta, intercept)
        for _ in range(200):
            value, step, shift, length, fall, sharpness = here
            if length <= _SHORT_STEP and (fall < 2 * tolerance or value - fall > ceiling):
                return Fit(value - fall / 2, log_beta + step, intercept + shift, sharpness)

            share = _LONGEST_STEP / max(length, _LONGEST_STEP)
            while share * fall > tolerance:
                there = self._newton_step(log_beta + share * step, intercept + share * shift)
                if there.value <= value - 0.1 * share * fall:
                    break
                share /= 2
            else:
                break
            here, log_beta, intercept = there, log_beta + share * step, intercept + share * shift
        return Fit(here.value, log_beta, intercept, here.sharpness)

    def _no_intercept(self) -> Any:
        return np.zeros(self._parts[0].logits.shape[1])

    def _newton_step(self, log_beta: float, intercept: Any) -> NewtonStep:
        totals, (gradient, mixed), overlaps = self._sums(math.exp(log_beta), intercept)
        loss, slope, variance = totals.tolist()
        to_minimum = per_step = np.zeros_like(intercept)
        if self._has_intercept:
            gradient += self._precision * intercept
            # Each row of the loss's Hessian sums to 0. A diagonal made from that keeps its digits.
            hessian = np.diag(overlaps.sum(axis=1) + self._precision) - overlaps
            to_minimum, per_step = np.linalg.solve(hessian, -np.array([gradient, mixed]).T).T
        sharpness = max(variance + float(mixed @ per_step), 0.0)
        step = self._step(log_beta, slope, float(mixed @ to_minimum), sharpness)
        shift = to_minimum + step * per_step
        return NewtonStep(
            loss + self._precision * (log_beta**2 + float(intercept @ intercept)) / 2,
            step,
            shift,
            max(abs(step), float(np.abs(shift).max())),
            -step * (slope + self._precision * log_beta) - float(shift @ gradient),
            sharpness,
        )

    def _step(self, log_beta: float, slope: float, added_slope: float, sharpness: float) -> float:
        """The change of log β. `added_slope` is what moving b to its minimum adds to the slope."""
        # The loss is convex in β. In log β its slope adds to the curvature, and can outweigh it.
        convex = sharpness + self._precision
        curvature = max(convex + slope, convex / 10)
        step = -(slope + added_slope + self._precision * log_beta) / curvature
        return within_bounds(log_beta + step) - log_beta

    def _sums(self, beta: float, intercept: np.ndarray) -> tuple[np.ndarray, ...]:
        """What `_add_rows` adds up, and Σ w·p·pᵀ if b is fitted."""
        n_classes = len(intercept)
        totals, by_class = np.zeros(3), np.zeros((4, n_classes))
        overlaps = np.zeros((n_classes, n_classes) if self._has_intercept else 0)
        size = max(_CHUNK_CELLS // n_classes, 1)
        for part in self._parts:
            for first in range(0, len(part.labels), size):
                logits, labels, weights = (array[first : first + size] for array in part)
                roots = np.empty(logits.shape, f32)
                _add_rows(logits, labels, weights, beta, intercept, totals, by_class, roots)
                if self._has_intercept:
                    overlaps += roots.T @ roots
        return totals, by_class[:2], overlaps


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
    """Add the rows' losses and their derivatives, and fill `roots` with √w·p.

    `totals` has the loss, its slope in log β and its variance. `by_class` has the gradient in b,
    the mixed derivative, and two rows of work space: u = β(top − z), and the softmax's numerators.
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
