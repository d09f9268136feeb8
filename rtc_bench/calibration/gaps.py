"""Logits laid out for speed, and the passes over them.

Softmax depends only on the gaps between a row's largest logit and its other K − 1, so only those
are kept: one number a row for a binary task. They are float32, in blocks of rows with the class
as the outer axis, so every inner loop runs over adjacent rows and vectorises for any K.
"""

import math

import numpy as np

from rtc_bench.calibration.jit import EXP_CUTOFF, exp_minus, f32, jitable, kernel, lean_kernel
from rtc_bench.calibration.weights import Weights, weight_of

BLOCK = 128
# Wide enough to weigh nothing at any temperature, and still finite when multiplied by one.
WIDEST_GAP = 1e30


def pack(logits: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool]:
    """Return the gaps (blocks, K − 1, BLOCK), each label's gap, and whether the input is valid.

    It is not if a logit is not finite or a label is not a column; the arrays are then unusable.
    """
    n_rows, n_classes = logits.shape
    # From NumPy, whose large arrays get huge pages; numba's cost a page fault every 4 kB.
    gaps = np.empty(((n_rows + BLOCK - 1) // BLOCK, n_classes - 1, BLOCK), f32)
    gaps[-1] = WIDEST_GAP
    label_gaps = np.empty(n_rows)
    # The spare places keep the columns from all falling into the same few cache sets.
    columns = np.empty((n_classes, BLOCK + 8), logits.dtype)
    return gaps, label_gaps, _fill(logits, labels, gaps, label_gaps, columns)


@lean_kernel
def _fill(
    logits: np.ndarray,
    labels: np.ndarray,
    gaps: np.ndarray,
    label_gaps: np.ndarray,
    columns: np.ndarray,
) -> bool:
    n_classes = logits.shape[1]
    widest, all_finite = logits.dtype.type(WIDEST_GAP), True
    for block in range(len(gaps)):
        first = block * BLOCK
        rows = logits[first : first + BLOCK]
        transpose(rows, columns)
        # Carry the maximum along the row in column 0, and leave the K − 1 others behind.
        for k in range(1, n_classes):
            for i in range(len(rows)):
                logit, top = columns[k, i], columns[0, i]
                all_finite &= (logit - logit == 0) & (top - top == 0)
                columns[k, i] = logit if logit < top else top
                columns[0, i] = logit if logit > top else top
        for k in range(n_classes - 1):
            for i in range(len(rows)):
                gap = columns[0, i] - columns[k + 1, i]
                gaps[block, k, i] = gap if gap < widest else widest
        for i in range(len(rows)):
            row = np.uint64(first + i)
            label = np.uint64(labels[row])
            if label >= np.uint64(n_classes):
                return False
            label_gaps[row] = np.float64(columns[0, i]) - np.float64(rows[i, label])
    return all_finite


@lean_kernel
def transpose(rows: np.ndarray, columns: np.ndarray) -> None:
    """Four rows at a time, so that each store to a column's cache line carries four values."""
    n_rows, n_classes = rows.shape
    for first in range(n_rows // 4):
        i = 4 * first
        a, b, c, d = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        for k in range(n_classes):
            columns[k, i], columns[k, i + 1] = a[k], b[k]
            columns[k, i + 2], columns[k, i + 3] = c[k], d[k]
    for i in range(n_rows - n_rows % 4, n_rows):
        for k in range(n_classes):
            columns[k, i] = rows[i, k]


@jitable
def cumulants(gaps: np.ndarray, weights: Weights, beta: float) -> tuple[float, float, float]:
    """Mean, variance and third cumulant of β·gap under each row's softmax, summed over rows."""
    return _cumulants(gaps, weights, beta, np.zeros(4 * BLOCK, f32), np.zeros(3 * BLOCK))


@lean_kernel
def _cumulants(
    gaps: np.ndarray, weights: Weights, beta: float, sums: np.ndarray, totals: np.ndarray
) -> tuple[float, float, float]:
    """Each place in a block has its own sums and totals, since adding across would not vectorise.

    Both arrays are flat, which lets the compiler see that their parts do not overlap.
    """
    scale = f32(beta)
    for block in range(len(gaps)):
        for k in range(gaps.shape[1]):
            for i in range(BLOCK):
                u = scale * gaps[block, k, i]
                u = u if u < EXP_CUTOFF else EXP_CUTOFF
                weight = exp_minus(u)
                sums[i] += weight
                sums[BLOCK + i] += weight * u
                sums[2 * BLOCK + i] += weight * u * u
                sums[3 * BLOCK + i] += weight * u * u * u
        for i in range(BLOCK):
            top_probability = f32(1) / (f32(1) + sums[i])
            mean = sums[BLOCK + i] * top_probability
            square = sums[2 * BLOCK + i] * top_probability
            variance = square - mean * mean
            skew = sums[3 * BLOCK + i] * top_probability - mean * (square + f32(2) * variance)
            row_weight = weight_of(weights, block * BLOCK + i)
            totals[i] += row_weight * mean
            totals[BLOCK + i] += row_weight * variance
            totals[2 * BLOCK + i] += row_weight * skew
        for i in range(4 * BLOCK):
            sums[i] = 0
    first = second = third = 0.0
    for i in range(BLOCK):
        first += totals[i]
        second += totals[BLOCK + i]
        third += totals[2 * BLOCK + i]
    return first, second, third


@kernel
def exact_cumulants(
    logits: np.ndarray, weights: Weights, beta: float
) -> tuple[float, float, float]:
    """`cumulants` in float64, straight from the logits."""
    first = second = third = 0.0
    for i, row in enumerate(logits):
        top = np.float64(row.max())
        total = mean = square = cube = 0.0
        for logit in row:
            u = min(beta * (top - logit), 700.0)
            weight = math.exp(-u)
            total += weight
            mean += weight * u
            square += weight * u * u
            cube += weight * u * u * u
        mean, square, cube = mean / total, square / total, cube / total
        row_weight = weight_of(weights, i)
        first += row_weight * mean
        second += row_weight * (square - mean * mean)
        third += row_weight * (cube - mean * (3 * square - 2 * mean * mean))
    return first, second, third


@jitable
def mean_losses(
    gaps: np.ndarray, label_gaps: np.ndarray, weights: Weights, beta: float, uniform_share: float
) -> tuple[float, float]:
    """Logloss and Brier score of softmax(βz) mixed with that share of the uniform distribution."""
    sums, kept = np.empty(2 * BLOCK, f32), 1 - uniform_share
    logloss, brier, missed, total = _summed_losses(
        gaps, label_gaps, weights, beta, uniform_share, sums
    )
    of_uniform = uniform_share * uniform_share * (1 - 1 / (gaps.shape[1] + 1))
    return logloss / total, kept * (kept * brier + 2 * uniform_share * missed) / total + of_uniform


@lean_kernel
def _summed_losses(
    gaps: np.ndarray,
    label_gaps: np.ndarray,
    weights: Weights,
    beta: float,
    uniform_share: float,
    sums: np.ndarray,
) -> tuple[float, float, float, float]:
    """The mixture's logloss; the unmixed Brier score and 1 − p of the label; and the weight."""
    n_classes, scale, kept = gaps.shape[1] + 1, f32(beta), 1 - uniform_share
    logloss = brier = missed = total = 0.0
    for block in range(len(gaps)):
        for i in range(2 * BLOCK):
            sums[i] = 0
        for k in range(n_classes - 1):
            for i in range(BLOCK):
                scaled = scale * gaps[block, k, i]
                weight = exp_minus(scaled if scaled < EXP_CUTOFF else EXP_CUTOFF)
                sums[i] += weight
                sums[BLOCK + i] += weight * weight
        n_left = len(label_gaps) - block * BLOCK
        for i in range(n_left if n_left < BLOCK else BLOCK):
            # The top class's weight of 1 stays apart, so that tiny losses keep their digits.
            rest, rest_squared = np.float64(sums[i]), np.float64(sums[BLOCK + i])
            top_probability = 1 / (1 + rest)
            top_squared = top_probability * top_probability
            u = beta * label_gaps[block * BLOCK + i]
            row_weight = weight_of(weights, block * BLOCK + i)
            if u == 0:
                probability, miss = top_probability, rest * top_probability
                brier += row_weight * (miss * miss + rest_squared * top_squared)
            else:
                probability = math.exp(-u) * top_probability
                miss = 1 - probability
                brier += row_weight * (1 - 2 * probability + (1 + rest_squared) * top_squared)
            missed += row_weight * miss
            total += row_weight
            if uniform_share == 0:
                logloss += row_weight * (math.log1p(rest) + u)
            else:
                logloss -= row_weight * math.log(kept * probability + uniform_share / n_classes)
    return logloss, brier, missed, total
