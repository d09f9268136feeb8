"""The default calibration: a cautious temperature, unless the rows clearly ask for more.

The *narrow* fit is a temperature with a tight prior. The *wide* fit has a loose prior and an
intercept, and must beat the narrow one by a toll that chance pays once in a hundred times. Neither
is smoothed, so that both can be folded into a model. One doubting row keeps β finite instead.

A few *wild* rows, which are wrong by a margin out of all scale, would drag β to 0 and so undo the
model. LightGBM's leaves give such rows for rare classes. They are given up if that costs less.
"""

import math
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from rtc_bench.calibration import prior
from rtc_bench.calibration.binary_posterior import BinaryPosterior
from rtc_bench.calibration.posterior import Fit, Posterior, Rows
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.probabilities import PROBABILITY_FLOOR
from rtc_bench.calibration.temperature import MIN_BETA, within_bounds
from rtc_bench.calibration.weights import select

_WIDE_SIGMA = 3.0
_DOUBT_WEIGHT = 1 / 8
_CONFIDENCE = 0.99
_ROWS_PER_INTERCEPT = 10
# A minimum this sharp is deeper than the priors can make any other.
_SHARP = 500.0
# Of the summed loss. The criterion needs only the minimum's value, which settles sooner.
_FIT_TOLERANCE, _VALUE_TOLERANCE = 1e-9, 1e-3
# A row is wild if its label lies this many median margins, and nats, below the top class.
_WILD_GAP = 100.0
# What a row costs that is given up: the logloss of a probability of 0.
_LOST_ROW = -math.log(PROBABILITY_FLOOR)


def fit_auto(val: Predictions, intercept: bool = True) -> Fit:
    """The better of the narrow and the wide fit. Without `intercept`, both have β alone."""
    fit = _narrow_or_wide(val, intercept)
    if tame := without_wild_rows(val, fit.value):
        other = _narrow_or_wide(tame.rows, intercept)
        return other if other.value + tame.cost < fit.value else fit
    return fit


class TameRows(NamedTuple):
    rows: Predictions
    # The summed loss of the others.
    cost: float


def without_wild_rows(val: Predictions, ceiling: float) -> TameRows | None:
    """None if no row is wild, or if giving them up costs more than `ceiling` by itself."""
    if val.label_gaps.max() <= _WILD_GAP:
        return None
    is_wild = val.label_gaps > _WILD_GAP * max(_median_row(val)[1], 1)
    weight = float(is_wild.sum() if val.weights is None else val.weights[is_wild].sum())
    if not 0 < weight < min(ceiling / _LOST_ROW, val.n_weighted / 2):
        return None
    rest = np.flatnonzero(~is_wild)
    rows = type(val)(val.logits[rest], val.labels[rest], select(val.weights, rest))
    return TameRows(rows, weight * _LOST_ROW)


def _narrow_or_wide(val: Predictions, intercept: bool) -> Fit:
    rows = _DoubtedRows(val, Posterior)
    narrow = rows.fit(prior.SIGMA, False, _FIT_TOLERANCE)
    wide = rows.wide_fit(intercept, _FIT_TOLERANCE, narrow.value)
    return wide if wide.value < narrow.value else narrow


def wide_refinement(val: Predictions, ceiling: float, intercept: bool = True) -> float:
    """The wide fit's value for one row, or `ceiling` if that is lower."""
    n_rows = val.n_weighted
    if n_rows * ceiling <= _toll(1):
        return ceiling
    rows = _DoubtedRows(val, BinaryPosterior if val.logits.shape[1] == 2 else Posterior)
    wide = rows.wide_fit(intercept, _VALUE_TOLERANCE, n_rows * ceiling)
    return min(float(wide.value) / n_rows, ceiling)


class _DoubtedRows:
    """The rows, and a light copy of the one of median margin, labelled with its runner-up."""

    def __init__(self, val: Predictions, kind: type[Posterior]) -> None:
        self._val, self._kind = val, kind
        row, self._margin = _median_row(val)
        runner_up = (-val.logits[row]).argsort(kind="stable")[1:2]
        weights = np.ones(len(val)) if val.weights is None else val.weights
        self._parts = [
            Rows(val.logits, val.labels, weights),
            Rows(val.logits[row : row + 1], runner_up, np.array([_DOUBT_WEIGHT])),
        ]

    def wide_fit(self, intercept: bool, tolerance: float, ceiling: float) -> Fit:
        """With the toll in its value. Above `ceiling` it is rough."""
        n_classes = self._val.logits.shape[1]
        has_intercept = intercept and self._val.n_weighted >= _ROWS_PER_INTERCEPT * n_classes
        toll = _toll(n_classes if has_intercept else 1)
        fit = self.fit(_WIDE_SIGMA, has_intercept, tolerance, ceiling - toll)
        return fit._replace(value=fit.value + toll)

    def fit(
        self, sigma: float, has_intercept: bool, tolerance: float, ceiling: float = math.inf
    ) -> Fit:
        """The lowest minimum. Of two, one lies near β = 1 and one where margins are near 1."""
        posterior = self._kind(self._parts, sigma, has_intercept)
        best = posterior.minimise(math.log(self._val.prior_beta), tolerance, ceiling)
        for start in (0.0, within_bounds(-math.log(max(self._margin, MIN_BETA)))):
            # Up to β = e the objective is convex.
            if max(start, best.log_beta) > 1 and best.sharpness < _SHARP:
                other = posterior.minimise(start, tolerance, min(ceiling, best.value))
                best = other if other.value < best.value else best
        return best


def _median_row(val: Predictions) -> tuple[int, float]:
    """The first row whose margin is the lower median, and that margin."""
    margins = val.margins()
    if val.weights is None:
        middle = (len(margins) - 1) // 2
        median = np.partition(margins, middle)[middle]
        return int((margins == median).argmax()), float(median)
    order = np.argsort(margins)
    # The slack keeps the sum's rounding from passing over an exact half.
    half = val.n_weighted / 2 * (1 - 1e-12)
    median = margins[order[np.searchsorted(np.cumsum(val.weights[order]), half)]]
    return int(np.argmax((margins == median) & (val.weights > 0))), float(median)


@cache
def _toll(n_parameters: int) -> float:
    """Half the χ² quantile with that many degrees of freedom, which is a gamma quantile."""
    shape = n_parameters / 2
    low, high = shape, shape + 6 * math.sqrt(shape) + 6
    while high - low > 1e-10 * high:
        middle = (low + high) / 2
        if _gamma_distribution(shape, middle) < _CONFIDENCE:
            low = middle
        else:
            high = middle
    return high


def _gamma_distribution(shape: float, x: float) -> float:
    """The regularised lower incomplete gamma function, from its series."""
    total, term = 0.0, math.exp(shape * math.log(x) - x - math.lgamma(shape + 1))
    for index in count(1):
        total += term
        term *= x / (shape + index)
        if term < 1e-17 * total:
            break
    return total
