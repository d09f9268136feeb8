"""How large a difference between procedures is, and how sure, over datasets or seeds."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from rtc_bench.analysis.comparison import BASELINE, Procedure, compare_by_model, is_by_seed

LEVEL = 0.05
# A bootstrap of fewer values gives an interval that is far too narrow.
MIN_UNITS = 5
# What is judged apart. `dataset` is empty, except in vision, where the units are one's seeds.
CASE = ["setting", "dataset", "model"]

_N_RESAMPLES = 10_000
_SMALLEST_LOSS = 1e-12


def effects(
    scores: pd.DataFrame,
    procedures: Sequence[Procedure],
    baseline: Procedure = BASELINE,
    *,
    one_sided: bool = False,
) -> pd.DataFrame:
    """A row of `effect` for each case and procedure, with `p` corrected within each setting.

    Each procedure is compared by itself, so one that few runs have does not shrink the others.
    """
    by_seed, rows = is_by_seed(scores), []
    for setting, part in scores.groupby("setting"):
        for procedure in procedures:
            if (part["criterion"] == procedure.criterion).any():
                table = compare_by_model(part, [procedure], baseline).table.assign(setting=setting)
                rows += [
                    {**case, **procedure._asdict(), **effect(units, by_seed, one_sided)}
                    for case, units in cases(table, by_seed)
                ]
    return corrected(rows)


def can_be_significant(scores: pd.DataFrame) -> bool:
    """Whether there are enough units for a clean sweep of wins to pass the corrected test."""
    if is_by_seed(scores):
        return bool(scores["split"].nunique() >= MIN_UNITS)
    smallest_p = 2 * 0.5 ** scores["dataset"].nunique()
    return bool(scores["model"].nunique() * smallest_p < LEVEL)


def cases(table: pd.DataFrame, by_seed: bool) -> Iterator[tuple[dict[str, str], pd.DataFrame]]:
    keys = CASE if by_seed else ["setting", "model"]
    for values, units in table.groupby(keys, sort=False):
        yield {"dataset": "", **dict(zip(keys, values, strict=True))}, units


def effect(units: pd.DataFrame, by_seed: bool, one_sided: bool = False) -> dict[str, Any]:
    """From each unit's `value`, `baseline`, `change` and `at_bound`."""
    value, baseline = (units[c].clip(lower=_SMALLEST_LOSS) for c in ("value", "baseline"))
    log_ratios = np.log(value / baseline).to_numpy()
    log_ratios = np.where(units["change"] == 0, 0, log_ratios)
    low, high = interval(log_ratios, np.mean)
    return {
        **shift(units["change"].to_numpy(), by_seed, one_sided, tested=log_ratios),
        "ratio": math.exp(log_ratios.mean()),
        "ratio_low": math.exp(low),
        "ratio_high": math.exp(high),
        "difference": (units["value"] - units["baseline"]).median(),
        "n_at_bound": int(units["at_bound"].sum()),
    }


def shift(
    changes: np.ndarray, by_seed: bool, one_sided: bool = False, tested: np.ndarray | None = None
) -> dict[str, Any]:
    """The median and its interval, the signs, and a test of `tested`, or else of the changes."""
    low, high = interval(changes, np.median)
    p, direction = paired_test(changes if tested is None else tested, by_seed, one_sided)
    return {
        "median": np.median(changes),
        "median_low": low,
        "median_high": high,
        "wins": int((changes < 0).sum()),
        "ties": int((changes == 0).sum()),
        "losses": int((changes > 0).sum()),
        "p": p,
        "direction": direction,
    }


def interval(values: np.ndarray, statistic: Any) -> tuple[float, float]:
    """A percentile bootstrap. Sorting first makes it the same in any order of the units."""
    if len(values) < MIN_UNITS:
        return math.nan, math.nan
    resamples = np.random.default_rng(0).choice(np.sort(values), (_N_RESAMPLES, len(values)))
    low, high = np.quantile(statistic(resamples, axis=1), [LEVEL / 2, 1 - LEVEL / 2])
    return low, high


def paired_test(differences: np.ndarray, by_seed: bool, one_sided: bool) -> tuple[float, int]:
    """The p-value, and the sign of the shift that it is about. One-sided asks for below 0.

    Datasets differ by orders of magnitude, so they are ranked (Wilcoxon). Seeds are alike, and too
    few for ranks, so they get a t-test.
    """
    alternative = "less" if one_sided else "two-sided"
    unequal = differences[differences != 0]
    if len(differences) < MIN_UNITS or not len(unequal):
        return 1.0, 0
    if by_seed and np.ptp(differences) > 0:
        result = stats.ttest_1samp(differences, 0, alternative=alternative)
        return result.pvalue, int(np.sign(differences.mean()))
    signed_ranks = np.sign(unequal) @ stats.rankdata(np.abs(unequal))
    p = 1.0 if len(unequal) == 1 else stats.wilcoxon(unequal, alternative=alternative).pvalue
    return p, int(np.sign(signed_ranks))


def corrected(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    if table.empty:
        return table
    return table.assign(p=table.groupby("setting")["p"].transform(lambda p: holm(p.to_numpy())))


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(raised, 1)[np.argsort(order)]
