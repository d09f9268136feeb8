"""How large a difference between procedures is, and how sure, over datasets or seeds."""

import math
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from rtc_bench.analysis.comparison import compare, is_by_seed
from rtc_bench.analysis.evidence import CASE
from rtc_bench.analysis.procedures import BASELINE, Procedure
from rtc_bench.analysis.shift import mean_shift, rank_shift, rank_test, t_test

LEVEL = 0.05
# A bootstrap of fewer values gives an interval that is far too narrow.
MIN_UNITS = 5
# An interval within this many percent of 0 shows that there is no effect to speak of.
NEGLIGIBLE = 1.0

_N_RESAMPLES = 10_000
_SMALLEST_LOSS = 1e-12


class Finding(StrEnum):
    """What a comparison shows, in the words that readers get."""

    BETTER = "better, by more than noise"
    WORSE = "worse, by more than noise"
    NOISE = "could be noise"
    # The rest have no test.
    SAME = "the same loss on every split"
    ONE_SPLIT = "one split cannot tell that from noise"
    NO_SPREAD = "the same on every split, so the noise cannot be estimated"
    FEW_UNITS = "too few groups or rows carry the weight to tell that from noise"
    TOO_FEW = "too few to test"
    CHANCE = "no better than chance, so no verdict"


def effects(
    scores: pd.DataFrame,
    procedures: Sequence[Procedure],
    baseline: Procedure = BASELINE,
    *,
    metric: str = "logloss",
    one_sided: bool = False,
    each_alone: bool = False,
) -> pd.DataFrame:
    """A row of `effect` for each case and procedure, on the runs that the procedure has.

    `p` is corrected within each setting, and if `each_alone` within each procedure.
    """
    by_seed, table = is_by_seed(scores), compare(scores, procedures, metric, baseline=baseline)
    parts = dict(list(table.groupby(list(Procedure._fields))))
    rows = [
        {**case, **procedure._asdict(), **effect(units, by_seed, one_sided)}
        for procedure in dict.fromkeys(procedures)
        if procedure in parts
        for case, units in cases(parts[procedure], by_seed)
    ]
    return corrected(rows, Procedure._fields if each_alone else ())


def cases(table: pd.DataFrame, by_seed: bool) -> Iterator[tuple[dict[str, str], pd.DataFrame]]:
    """What is judged apart. `dataset` is empty, except in vision, where the units are its seeds."""
    keys = CASE if by_seed else ["setting", "model"]
    for values, units in table.groupby(keys, sort=False):
        yield {"dataset": "", **dict(zip(keys, values, strict=True))}, units


def describe(units: pd.DataFrame) -> dict[str, Any]:
    """The statistics of a comparison's rows that do not need them to be independent."""
    return {
        **_signs(units["change"].to_numpy()),
        "ratio": math.exp(_log_ratios(units).mean()),
        "difference": np.median(units["value"].to_numpy() - units["baseline"].to_numpy()),
        "n_at_bound": int(units["at_bound"].sum()),
    }


def effect(units: pd.DataFrame, by_seed: bool, one_sided: bool = False) -> dict[str, Any]:
    """`describe`, with intervals and a test of the log ratios."""
    log_ratios = _log_ratios(units)
    low, high = np.exp(interval(log_ratios, of_median=False))
    tested = median_test(units["change"].to_numpy(), by_seed, one_sided, log_ratios)
    return {**describe(units), **tested, "ratio_low": low, "ratio_high": high}


def median_test(
    changes: np.ndarray,
    by_seed: bool,
    one_sided: bool = False,
    log_ratios: np.ndarray | None = None,
) -> dict[str, Any]:
    """The median and its interval, the signs, and a test of `log_ratios` or else of the changes.

    `shift_at` is for `corrected`, which knows the level that the test must reach.
    """
    tested = changes if log_ratios is None else log_ratios

    def shift_at(level: float) -> np.ndarray:
        shift = mean_shift if _is_t_test(tested, by_seed) else rank_shift
        found = np.array(shift(tested, level))
        found[1:] = math.nan if one_sided or len(tested) < MIN_UNITS else found[1:]
        return found if log_ratios is None else 100 * np.expm1(found)

    (low, high), (p, direction) = interval(changes), paired_test(tested, by_seed, one_sided)
    test = {"p": p, "sign": direction, "shift_at": shift_at}
    return {
        **_signs(changes),
        "unit": "seed" if by_seed else "dataset",
        "low": low,
        "high": high,
        **test,
    }


def _signs(changes: np.ndarray) -> dict[str, Any]:
    wins, ties, losses = (int((np.sign(changes) == sign).sum()) for sign in (-1, 0, 1))
    median = np.median(changes)
    return {"n": len(changes), "median": median, "wins": wins, "ties": ties, "losses": losses}


def _log_ratios(units: pd.DataFrame) -> np.ndarray:
    value, baseline = (units[c].to_numpy().clip(_SMALLEST_LOSS) for c in ("value", "baseline"))
    return np.where(units["change"].to_numpy() == 0, 0, np.log(value / baseline))


def interval(values: np.ndarray, of_median: bool = True) -> tuple[float, float]:
    """A percentile bootstrap of the median or the mean, the same in any order of the values."""
    if (n := len(values)) < MIN_UNITS:
        return math.nan, math.nan
    (middles, shares), ordered = _resamples(n), np.sort(values)
    estimates = ordered[middles].mean(axis=1) if of_median else shares @ ordered
    low, high = np.quantile(estimates, [LEVEL / 2, 1 - LEVEL / 2])
    return low, high


@lru_cache(maxsize=4)
def _resamples(n: int) -> tuple[np.ndarray, np.ndarray]:
    """For each resample of n sorted values: its two middle indices, and each value's share."""
    picks = np.sort(np.random.default_rng(0).choice(n, (_N_RESAMPLES, n)), axis=1)
    cells = picks + n * np.arange(_N_RESAMPLES)[:, None]
    counts = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
    return picks[:, [(n - 1) // 2, n // 2]], counts / n


def paired_test(differences: np.ndarray, by_seed: bool, one_sided: bool) -> tuple[float, int]:
    """The p-value, and the sign of the shift that it is about. One-sided asks for below 0.

    Datasets differ by orders of magnitude, so they are ranked (Wilcoxon). Seeds are alike, and too
    few for ranks, so they get a t-test.
    """
    if len(differences) < MIN_UNITS or not differences.any():
        return 1.0, 0
    return (t_test if _is_t_test(differences, by_seed) else rank_test)(differences, one_sided)


def _is_t_test(differences: np.ndarray, by_seed: bool) -> bool:
    return by_seed and np.ptp(differences) > 0


def corrected(rows: Sequence[dict[str, Any]], apart: Sequence[str] = ()) -> pd.DataFrame:
    """Adds the `finding`, after Holm's correction of `p` within each setting and each `apart`.

    Also adds the typical `shift`, whose interval excludes 0 just when the corrected test rejects,
    and `within`: how near to 0 the interval stays, if that is negligible and nothing was found.
    """
    table = pd.DataFrame(rows)
    if table.empty:
        return table
    factors = table.groupby(["setting", *apart])["p"].transform(
        lambda p: _holm_factors(p.to_numpy())
    )
    p = (table["p"] * factors).clip(upper=1)
    shifts = [at(LEVEL / factor) for at, factor in zip(table.pop("shift_at"), factors, strict=True)]
    table[["shift", "shift_low", "shift_high"]] = np.array(shifts)
    sure = np.where(p < LEVEL, table["sign"], 0)
    first_that_holds = {
        Finding.TOO_FEW: table["n"] < MIN_UNITS,
        Finding.SAME: table["ties"] == table["n"],
        Finding.BETTER: sure < 0,
        Finding.WORSE: sure > 0,
    }
    finding = np.select(list(first_that_holds.values()), list(first_that_holds), Finding.NOISE)
    reach = np.maximum(table["shift_low"].abs(), table["shift_high"].abs())
    return table.assign(
        p=p, finding=finding, within=reach.where((reach <= NEGLIGIBLE) & (sure == 0))
    )


def holm(p_values: np.ndarray) -> np.ndarray:
    return np.minimum(p_values * _holm_factors(p_values), 1)


def _holm_factors(p_values: np.ndarray) -> np.ndarray:
    """What Holm's correction multiplies each p-value by."""
    order, p_values = np.argsort(p_values), p_values.clip(1e-300)
    raised = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return raised[np.argsort(order)] / p_values
