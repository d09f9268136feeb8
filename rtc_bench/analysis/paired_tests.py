"""Tests of paired losses, each with its estimate and the interval that it does not reject.

They are written on `scipy.special`, as importing `scipy.stats` takes longer than all of them.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

# In simulations, intervals from fewer groups or heavy rows than this missed the truth too often.
MIN_EFFECTIVE = 30
# Up to this many differences, Wilcoxon's test uses the exact distribution, as in SciPy.
_MAX_EXACT = 50
# Test rows per row that a procedure learns from. Those are its training and its validation rows.
_TEST_PER_SEEN = 0.2 / 0.8
# Losses that agree to this share differ by rounding alone.
_ROUNDING = 1e-10
_NO_INTERVAL = math.nan, math.nan


class PairedTest(NamedTuple):
    """A change in percent. At any level, its interval excludes 0 just when p is below that."""

    typical: float
    p: float = 1.0
    interval: Callable[[float], tuple[float, float]] = lambda _: _NO_INTERVAL


def rank_test(log_ratios: np.ndarray) -> PairedTest:
    """Wilcoxon's signed-rank test, with the Hodges–Lehmann estimate. Both leave out ties.

    It is for tables, whose changes differ by orders of magnitude.
    """
    if not len(unequal := log_ratios[log_ratios != 0]):
        return PairedTest(0.0)
    first, second = np.triu_indices(len(unequal))
    # The number of these means that are above 0 is the sum of the positive changes' ranks.
    means = percent(np.sort(unequal[first] + unequal[second]) / 2)
    chances = _rank_sum_cdf(len(unequal))

    def interval(level: float) -> tuple[float, float]:
        n_beyond = int((chances < level / 2).sum())
        return (means[n_beyond - 1], means[-n_beyond]) if n_beyond else _NO_INTERVAL

    p = 2 * chances[min((means >= 0).sum(), (means <= 0).sum())]
    return PairedTest(float(np.median(means)), min(p, 1.0), interval)


def fewest_for_rank_test(level: float) -> int:
    """How many wins without a loss the test needs to reach the level."""
    return math.floor(math.log2(2 / level)) + 1


def t_test(log_ratios: np.ndarray) -> PairedTest:
    """Student's test, with the geometric mean. It is for seeds, which are alike and few."""
    n, mean = len(log_ratios), log_ratios.mean()
    if np.ptp(log_ratios) <= _ROUNDING:
        return PairedTest(percent(mean))
    error = log_ratios.std(ddof=1) / math.sqrt(n)

    def interval(level: float) -> tuple[float, float]:
        reach = error * stdtrit(n - 1, 1 - level / 2)
        return percent(mean - reach), percent(mean + reach)

    return PairedTest(percent(mean), 2 * stdtr(n - 1, -abs(mean) / error), interval)


def split_test(changes: np.ndarray) -> PairedTest:
    """Nadeau and Bengio's corrected t-test, with the mean. It is for splits, which share rows.

    `changes` are in percent of the baseline's mean loss.
    """
    n, mean = len(changes), changes.mean()
    if np.ptp(changes) <= 100 * _ROUNDING:
        return PairedTest(mean)
    spread = changes.std(ddof=1)

    def interval(level: float) -> tuple[float, float]:
        reach = split_reach(spread, n, level)
        return max(mean - reach, -100), mean + reach

    return PairedTest(mean, 2 * stdtr(n - 1, -abs(mean) / split_error(spread, n)), interval)


def split_reach(spread: Any, n_splits: Any, level: float) -> Any:
    """Half the width of `split_test`'s interval, from the changes' standard deviation."""
    return split_error(spread, n_splits) * stdtrit(n_splits - 1, 1 - level / 2)


def percent(log_ratio: Any) -> Any:
    return 100 * np.expm1(log_ratio)


def split_error(spread: Any, n_splits: Any) -> Any:
    return spread * np.sqrt(1 / n_splits + _TEST_PER_SEEN)


@lru_cache(maxsize=64)
def _rank_sum_cdf(n: int) -> np.ndarray:
    """Of the sum of the ranks 1 to n, each of which counts with probability ½."""
    ranks = np.arange(1, n + 1)
    sums = np.arange(ranks.sum() + 1)
    if n > _MAX_EXACT:
        return ndtr((2 * sums - ranks.sum()) / np.linalg.norm(ranks))
    chances = (sums == 0).astype(float)
    for rank in ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    return chances.cumsum()
