"""Tests of paired differences, and their typical shift with the interval that is not rejected.

They are written on `scipy.special`, as importing `scipy.stats` takes longer than all of them.
"""

import math
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtr, stdtrit

# Up to this many differences, Wilcoxon's test uses the exact distribution, as in SciPy.
_MAX_EXACT = 50

Shift = tuple[float, float, float]


def t_test(differences: np.ndarray, one_sided: bool) -> tuple[float, int]:
    """The p-value, and the sign of the mean. One-sided asks for below 0."""
    t, degrees = differences.mean() / _standard_error(differences), len(differences) - 1
    return stdtr(degrees, t) if one_sided else 2 * stdtr(degrees, -abs(t)), int(np.sign(t))


def rank_test(differences: np.ndarray, one_sided: bool) -> tuple[float, int]:
    """The same for Wilcoxon's signed-rank test, which leaves out differences of 0."""
    unequal = differences[differences != 0]
    # Doubled, since tied differences share the mean of their ranks.
    ranks = (2 * pd.Series(np.abs(unequal)).rank()).to_numpy(int)
    above, below = ranks[unequal > 0].sum(), ranks[unequal < 0].sum()
    chances = _sum_cdf(tuple(sorted(ranks.tolist())))
    p = chances[above] if one_sided else 2 * chances[min(above, below)]
    return min(p, 1.0), int(np.sign(above - below))


def mean_shift(differences: np.ndarray, level: float) -> Shift:
    """The mean, and the ends of the t-test's interval."""
    mean = differences.mean()
    reach = _standard_error(differences) * stdtrit(len(differences) - 1, 1 - level / 2)
    return mean, mean - reach, mean + reach


def rank_shift(differences: np.ndarray, level: float) -> Shift:
    """The Hodges–Lehmann estimate, and the ends of Wilcoxon's interval if it has any.

    Like the test, it leaves out differences of 0.
    """
    unequal = differences[differences != 0]
    if not len(unequal):
        return 0.0, 0.0, 0.0
    first, second = np.triu_indices(len(unequal))
    averages = np.sort(unequal[first] + unequal[second]) / 2
    n_beyond = int((_sum_cdf(tuple(range(1, len(unequal) + 1))) < level / 2).sum())
    low, high = (averages[n_beyond - 1], averages[-n_beyond]) if n_beyond else (math.nan,) * 2
    return float(np.median(averages)), low, high


def _standard_error(differences: np.ndarray) -> float:
    return differences.std(ddof=1) / math.sqrt(len(differences))


@lru_cache(maxsize=64)
def _sum_cdf(ranks: tuple[int, ...]) -> np.ndarray:
    """Of the sum of these ranks, each of which counts with probability ½."""
    sums = np.arange(sum(ranks) + 1)
    if len(ranks) > _MAX_EXACT:
        return ndtr((2 * sums - sum(ranks)) / np.linalg.norm(ranks))
    chances = (sums == 0).astype(float)
    for rank in ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    return chances.cumsum()
