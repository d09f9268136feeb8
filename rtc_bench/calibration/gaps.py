"""Logits laid out for speed, and the passes over them.

Softmax depends only on the gaps between a row's largest logit and its other K − 1, so only those
are kept: one number a row for a binary task. They are float32, in blocks of rows with the class
as the outer axis, so every inner loop runs over adjacent rows and vectorises for any K.
"""

import math

import numpy as np

from rtc_bench.calibration.jit import EXP_CUTOFF, exp_minus, f32, kernel

BLOCK = 128
# Wide enough to weigh nothing at any temperature, and still finite when multiplied by one.
_WIDEST_GAP = 1e30


@kernel
def pack(logits: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool]:
    """Return the gaps (blocks, K − 1, BLOCK), each label's gap, and whether the input is valid.

    It is not if a logit is not finite or a label is not a column; the arrays are then unusable.
    """
    n_rows, n_classes = logits.shape
    gaps = np.empty(((n_rows + BLOCK - 1) // BLOCK, n_classes - 1, BLOCK), f32)
    label_gaps = np.empty(n_rows)
    columns = np.zeros((n_classes, BLOCK), logits.dtype)
    top = np.empty(BLOCK, logits.dtype)
    limits = np.array([np.inf, _WIDEST_GAP]).astype(logits.dtype)
    infinity, widest = limits[0], limits[1]
    valid = True
    for block in range(len(gaps)):
        rows = logits[block * BLOCK : (block + 1) * BLOCK]
        for k in range(n_classes):
            for i in range(len(rows)):
                columns[k, i] = rows[i, k]
        for i in range(BLOCK):
            top[i] = columns[0, i]
            valid &= abs(top[i]) < infinity
        # Carry the maximum along the row and leave the K − 1 others behind.
        for k in range(1, n_classes):
            for i in range(BLOCK):
                logit = columns[k, i]
                valid &= abs(logit) < infinity
                columns[k, i] = min(logit, top[i])
                top[i] = max(logit, top[i])
        for k in range(1, n_classes):
            for i in range(BLOCK):
                gaps[block, k - 1, i] = min(top[i] - columns[k, i], widest)
        for i in range(len(rows)):
            label = np.uint64(labels[block * BLOCK + i])
            if label >= np.uint64(n_classes):
                return gaps, label_gaps, False
            label_gaps[block * BLOCK + i] = np.float64(top[i]) - np.float64(rows[i, label])
    gaps[-1, :, n_rows - (len(gaps) - 1) * BLOCK :] = _WIDEST_GAP
    return gaps, label_gaps, valid


@kernel
def cumulants(gaps: np.ndarray, beta: float) -> tuple[float, float, float]:
    """Mean, variance and third cumulant of β·gap under each row's softmax, summed over rows."""
    scale = f32(beta)
    sums = np.empty((4, BLOCK), f32)
    first = second = third = 0.0
    for block in range(len(gaps)):
        sums[:] = 0
        for k in range(gaps.shape[1]):
            for i in range(BLOCK):
                u = min(scale * gaps[block, k, i], EXP_CUTOFF)
                weight = exp_minus(u)
                sums[0, i] += weight
                sums[1, i] += weight * u
                sums[2, i] += weight * u * u
                sums[3, i] += weight * u * u * u
        block_first = block_second = block_third = f32(0)
        for i in range(BLOCK):
            top_probability = f32(1) / (f32(1) + sums[0, i])
            mean = sums[1, i] * top_probability
            square = sums[2, i] * top_probability
            variance = square - mean * mean
            block_first += mean
            block_second += variance
            block_third += sums[3, i] * top_probability - mean * (square + f32(2) * variance)
        first += float(block_first)
        second += float(block_second)
        third += float(block_third)
    return first, second, third


@kernel
def exact_cumulants(logits: np.ndarray, beta: float) -> tuple[float, float, float]:
    """`cumulants` in float64, straight from the logits."""
    first = second = third = 0.0
    for row in logits:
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
        first += mean
        second += square - mean * mean
        third += cube - mean * (3 * square - 2 * mean * mean)
    return first, second, third


@kernel
def mean_losses(
    gaps: np.ndarray, label_gaps: np.ndarray, beta: float, uniform_share: float
) -> tuple[float, float]:
    """Logloss and Brier score of softmax(βz) mixed with that share of the uniform distribution."""
    n_rows, n_classes = len(label_gaps), gaps.shape[1] + 1
    scale, kept = f32(beta), 1 - uniform_share
    sums = np.empty((2, BLOCK), f32)
    logloss = brier = missed = 0.0
    for block in range(len(gaps)):
        sums[:] = 0
        for k in range(n_classes - 1):
            for i in range(BLOCK):
                weight = exp_minus(min(scale * gaps[block, k, i], EXP_CUTOFF))
                sums[0, i] += weight
                sums[1, i] += weight * weight
        for i in range(min(BLOCK, n_rows - block * BLOCK)):
            # The top class's weight of 1 stays apart, so that tiny losses keep their digits.
            rest, rest_squared = np.float64(sums[0, i]), np.float64(sums[1, i])
            top_probability = 1 / (1 + rest)
            u = beta * label_gaps[block * BLOCK + i]
            if u == 0:
                probability, miss = top_probability, rest * top_probability
                brier += miss**2 + rest_squared * top_probability**2
            else:
                probability = math.exp(-u) * top_probability
                miss = 1 - probability
                brier += 1 - 2 * probability + (1 + rest_squared) * top_probability**2
            missed += miss
            if uniform_share == 0:
                logloss += math.log1p(rest) + u
            else:
                logloss -= math.log(kept * probability + uniform_share / n_classes)
    mixed_brier = kept * (kept * brier + 2 * uniform_share * missed) / n_rows + uniform_share**2 * (
        1 - 1 / n_classes
    )
    return logloss / n_rows, mixed_brier
