"""`Posterior` for two classes, ten times as quick and precise enough for a criterion.

A round of a binary booster is so short that the general form would add half as much again. Here b
is one number, the difference of the two intercepts, and the pass is vectorised in float32.
"""

import math

import numpy as np

from rtc_bench.calibration.gaps import BLOCK, WIDEST_GAP
from rtc_bench.calibration.jit import EXP_CUTOFF, exp_minus, f32, lean_kernel
from rtc_bench.calibration.posterior import NewtonStep, Posterior, Rows

_N_SUMS = 6


class BinaryPosterior(Posterior):
    def __init__(self, parts: list[Rows], sigma: float, has_intercept: bool) -> None:
        super().__init__(parts, sigma, has_intercept)
        n_rows = sum(len(part.labels) for part in parts)
        # Whole blocks, filled up with rows of no weight.
        self._columns, first = np.zeros((3, -(-n_rows // BLOCK) * BLOCK), f32), 0
        for part in parts:
            _to_columns(*part, self._columns, first)
            first += len(part.labels)

    def _no_intercept(self) -> float:
        return 0.0

    def _newton_step(self, log_beta: float, intercept: float) -> NewtonStep:
        sums = np.zeros((_N_SUMS, BLOCK))
        _add_margins(self._columns, math.exp(log_beta), intercept, sums.ravel())
        loss, slope, variance, gradient, mixed, curvature = sums.sum(axis=1).tolist()
        # The two intercepts are ± half of their difference, which halves its prior's precision.
        precision, to_minimum, per_step = self._precision / 2, 0.0, 0.0
        if self._has_intercept:
            gradient += precision * intercept
            to_minimum = -gradient / (curvature + precision)
            per_step = -mixed / (curvature + precision)
        sharpness = max(variance + mixed * per_step, 0.0)
        step = self._step(log_beta, slope, mixed * to_minimum, sharpness)
        shift = to_minimum + step * per_step
        return NewtonStep(
            loss + (self._precision * log_beta**2 + precision * intercept**2) / 2,
            step,
            shift,
            max(abs(step), abs(shift) / 2),
            -step * (slope + self._precision * log_beta) - shift * gradient,
            sharpness,
        )


@lean_kernel
def _to_columns(
    logits: np.ndarray, labels: np.ndarray, weights: np.ndarray, columns: np.ndarray, first: int
) -> None:
    """Each row's margin, its label as ∓1, and its weight."""
    for i in range(len(labels)):
        margin = np.float64(logits[i, 1]) - logits[i, 0]
        margin = margin if margin < WIDEST_GAP else WIDEST_GAP
        columns[0, first + i] = margin if margin > -WIDEST_GAP else -WIDEST_GAP
        columns[1, first + i] = 1 - 2 * labels[i]
        columns[2, first + i] = weights[i]


@lean_kernel
def _add_margins(columns: np.ndarray, beta: float, intercept: float, sums: np.ndarray) -> None:
    """For each place in a block: the loss, and its first and second derivatives in log β and b."""
    scale, shift = f32(beta), f32(intercept)
    for block in range(columns.shape[1] // BLOCK):
        for i in range(BLOCK):
            row = np.uint64(block * BLOCK + i)
            scaled, sign, weight = scale * columns[0, row], columns[1, row], columns[2, row]
            # The log-odds of the wrong class.
            wrong = sign * (scaled + shift)
            size = wrong if wrong > 0 else -wrong
            odds = exp_minus(size if size < EXP_CUTOFF else EXP_CUTOFF)
            likelier = f32(1) / (f32(1) + odds)
            # log(1 + odds) from the series of 2·artanh, since a call of log would not vectorise.
            s = odds / (f32(2) + odds)
            q = s * s
            tail = f32(2 / 7) + q * (f32(2 / 9) + q * (f32(2 / 11) + q * f32(2 / 13)))
            loss = s * (f32(2) + q * (f32(2 / 3) + q * (f32(2 / 5) + q * tail)))
            residual = weight * sign * (likelier if wrong > 0 else odds * likelier)
            curvature = weight * odds * likelier * likelier
            sums[i] += np.float64(weight) * (loss + (wrong if wrong > 0 else f32(0)))
            sums[BLOCK + i] += np.float64(residual) * scaled
            sums[2 * BLOCK + i] += curvature * scaled * scaled
            sums[3 * BLOCK + i] += residual
            sums[4 * BLOCK + i] += curvature * scaled
            sums[5 * BLOCK + i] += curvature
