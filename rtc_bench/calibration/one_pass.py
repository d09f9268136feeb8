"""The inverse temperature of many rows from one pass over their logits, which are not copied.

A fit to a few rows lands near the answer. There, five cumulants of the logits under the softmax
give the loss's derivative as a Taylor series in β, whose root is the answer to about 1e-6. Its
last digits depend on how the compiler orders the sums, so no stored result comes from here.
"""

import math

import numpy as np

from rtc_bench.calibration.gaps import BLOCK, pack
from rtc_bench.calibration.jit import exp2_all, f32, kernel, reordering_kernel
from rtc_bench.calibration.temperature import at_bound, rough_beta

_SAMPLE_ROWS = 2 * BLOCK
# From this many classes on, a row is long enough to fill the vector registers by itself.
_LONG_ROW = 32
_LN_2 = math.log(2)


def one_pass_beta(logits: np.ndarray, labels: np.ndarray) -> float | None:
    """β, or None where the general fit is faster, or the input is awkward or invalid."""
    n_rows, n_classes = logits.shape
    if n_rows < 8 * _SAMPLE_ROWS or n_classes == 2:
        return None
    stride = min(n_rows // _SAMPLE_ROWS, 32)
    end = n_rows // stride // BLOCK * BLOCK * stride
    sample = logits[:end:stride].copy()
    gaps, label_gaps, valid = pack(sample, labels[:end:stride].copy())
    observed = label_gaps.sum() if valid else 0.0
    if not observed or at_bound(beta := rough_beta(sample, gaps, observed)):
        return None
    beta = _refine(logits, labels, beta)
    return None if at_bound(beta) else beta


@kernel
def _refine(logits: np.ndarray, labels: np.ndarray, beta: float) -> float:
    """The root of the series at β, or NaN. A root that is too far off gets another pass."""
    for _ in range(3):
        c1, c2, c3, c4, c5 = _cumulants(logits, labels, beta)
        if not c2 > 0.01 * len(logits):  # Too flat for float32, or NaN.
            break
        step = 0.0
        for _ in range(8):
            value = c1 - step * (c2 - step * (c3 / 2 - step * (c4 / 6 - step * c5 / 24)))
            step += value / (c2 - step * (c3 - step * c4 / 2))
        if not abs(step) < 0.5:
            break
        beta *= 1 + step
        if (abs(c4) + abs(c5)) * abs(step) ** 5 < 5e-5 * c2 and abs(step) < 0.1:
            return beta
    return np.nan


@reordering_kernel
def _cumulants(logits: np.ndarray, labels: np.ndarray, beta: float) -> np.ndarray:
    """Five cumulants of u = β(z_label − z) under the softmax, summed over rows; NaN if invalid.

    The sums are of v = −u / log 2, whose power of two is the quickest to take.
    """
    (n_rows, n_classes), scale = logits.shape, f32(beta / _LN_2)
    totals, sums = np.zeros(5), np.empty((6, BLOCK), f32)
    if labels.min() < 0 or labels.max() >= n_classes:
        return totals * np.nan
    for start in range(0, n_rows, BLOCK):
        rows, row_labels = logits[start : start + BLOCK], labels[start : start + BLOCK]
        if n_classes < _LONG_ROW:
            _sum_across_rows(rows, row_labels, scale, sums)
        else:
            _sum_along_rows(rows, row_labels, scale, sums)
        c1 = c2 = c3 = c4 = c5 = f32(0)
        for i in range(len(rows)):
            # A label this far below the top leaves the higher cumulants no digits.
            share = f32(1) / (sums[0, i] if sums[0, i] < f32(1e12) else f32(np.nan))
            m1, m2, m3 = share * sums[1, i], share * sums[2, i], share * sums[3, i]
            m4, m5 = share * sums[4, i], share * sums[5, i]
            k2 = m2 - m1 * m1
            k3 = m3 - m1 * m2 - f32(2) * k2 * m1
            k4 = m4 - m1 * m3 - f32(3) * (k2 * m2 + k3 * m1)
            k5 = m5 - m1 * m4 - f32(4) * (k2 * m3 + k4 * m1) - f32(6) * k3 * m2
            c1, c2, c3, c4, c5 = c1 + m1, c2 + k2, c3 + k3, c4 + k4, c5 + k5
        for order, cumulant in enumerate((c1, c2, c3, c4, c5)):
            totals[order] += cumulant
    return totals * (-_LN_2) ** np.arange(1, 6)


@reordering_kernel
def _sum_across_rows(rows: np.ndarray, labels: np.ndarray, scale: f32, sums: np.ndarray) -> None:
    """Each row's sums of 2^v times the powers 0 to 5 of v, with a row in each vector lane."""
    v, weights, of_label = np.zeros(BLOCK, f32), np.empty(BLOCK, f32), np.empty(BLOCK, rows.dtype)
    for i in range(len(rows)):
        of_label[i] = rows[i, labels[i]]
    sums[:] = 0
    for k in range(rows.shape[1]):
        for i in range(len(rows)):
            v[i] = scale * f32(rows[i, k] - of_label[i])
        exp2_all(v, weights)
        for i in range(BLOCK):
            for power, term in enumerate(_terms(v[i], weights[i])):
                sums[power, i] += term


@reordering_kernel
def _sum_along_rows(rows: np.ndarray, labels: np.ndarray, scale: f32, sums: np.ndarray) -> None:
    """The same sums, with a class in each lane. Rows are padded to whole vectors."""
    n_rows, n_classes = rows.shape
    width = (n_classes + 7) // 8 * 8
    v, weights = np.full((8, width), -200, f32), np.empty((8, width), f32)
    # Views are made once: in the loop, counting their references would take a tenth of the time.
    flat_v, flat_weights = v.reshape(-1), weights.reshape(-1)
    for first in range(0, n_rows, 8):
        n_grouped = min(8, n_rows - first)
        for i in range(n_grouped):
            row = np.uint64(first + i)
            label_logit = rows[row, labels[row]]
            for k in range(n_classes):
                v[i, k] = scale * f32(rows[row, k] - label_logit)
        # In a loop of its own, since its constants and the six sums do not fit the registers.
        exp2_all(flat_v, flat_weights)
        for i in range(n_grouped):
            s0 = s1 = s2 = s3 = s4 = s5 = f32(0)
            for k in range(width):
                t0, t1, t2, t3, t4, t5 = _terms(v[i, k], weights[i, k])
                s0, s1, s2, s3, s4, s5 = s0 + t0, s1 + t1, s2 + t2, s3 + t3, s4 + t4, s5 + t5
            for power, total in enumerate((s0, s1, s2, s3, s4, s5)):
                sums[power, first + i] = total


@reordering_kernel
def _terms(v: np.float32, weight: np.float32) -> tuple[np.float32, ...]:
    """The weight times the powers 0 to 5 of v. An infinite v makes them NaN or infinite."""
    first, square = weight * v, v * v
    third = first * square
    return weight, first, first * v, third, third * v, third * square
