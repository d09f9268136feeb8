"""Whether a procedure's lead on one dataset is more than the noise of its splits.

Every procedure gets an interval for its difference from the baseline, and all the intervals hold
together. So the best one's interval is valid, although it is picked after looking.
"""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from rtc_bench.analysis.comparison import BASELINE, Procedure, percent_change

FALSE_POSITIVE_RATE = 0.05
CASE = ["dataset", "model", "setting"]

# Test rows per row that a procedure learns from. Those are its training and its validation rows.
_TEST_PER_SEEN = 0.2 / 0.8
# Losses that agree to this share differ by rounding alone.
_ROUNDING = 1e-10


class Finding(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    NOISE = "noise"
    SAME = "same"
    # The rest have no interval, since the noise cannot be estimated.
    ONE_SPLIT = "one split"
    NO_SPREAD = "no spread"
    NOT_RESPLIT = "not resplit"


class Judgement(NamedTuple):
    """A value for each procedure. The numbers are percent of the baseline's mean loss."""

    finding: np.ndarray
    change: np.ndarray
    low: np.ndarray
    high: np.ndarray


def differences(scores: pd.DataFrame) -> pd.DataFrame:
    """Each procedure of one experiment against the baseline, in test logloss.

    A row has `CASE`, `criterion`, `calibration`, `n_splits` and a `Judgement`. Within a case,
    rows go from the best procedure to the worst.
    """
    if scores["experiment"].nunique() > 1:
        raise ValueError("differences takes the scores of one experiment")
    cases = {key: _losses(rows) for key, rows in scores.groupby(CASE, sort=False)}
    cases = {key: table for key, table in cases.items() if len(table) and BASELINE in table}
    n_comparisons = sum(table.shape[1] - 1 for table in cases.values())
    # Vision's seeds do not redraw the test rows, which the correction assumes.
    resplit = bool((scores["suite"] == "tabular").all())
    rows = [
        (*key, *row)
        for key, table in cases.items()
        for row in _against_baseline(table, n_comparisons, resplit)
    ]
    columns = [*CASE, *Procedure._fields, "n_splits", *Judgement._fields]
    return pd.DataFrame(rows, columns=columns)


def _losses(scores: pd.DataFrame) -> pd.DataFrame:
    """A column for each procedure, and a row for each split on which all have a loss."""
    table = scores.pivot(index="split", columns=list(Procedure._fields), values="logloss")
    return table[np.isfinite(table.to_numpy()).all(axis=1)]


def _against_baseline(table: pd.DataFrame, n_comparisons: int, resplit: bool) -> list[tuple]:
    rivals = table.loc[:, [procedure != BASELINE for procedure in table.columns]]
    if rivals.empty:
        return []
    judged = judge(rivals.to_numpy(), table[BASELINE].to_numpy(), n_comparisons, resplit)
    return [
        (*rivals.columns[index], len(table), *(column[index].item() for column in judged))
        for index in np.argsort(judged.change, kind="stable")
    ]


def judge(
    losses: np.ndarray, baseline: np.ndarray, n_comparisons: int, resplit: bool = True
) -> Judgement:
    """Compare `losses` (splits, procedures) with `baseline` (splits,)."""
    gaps = losses - baseline[:, None]
    n_splits, level, means = len(gaps), baseline.mean(), gaps.mean(axis=0)
    reach = np.full(len(means), np.nan)
    if n_splits > 1 and resplit:
        # Nadeau and Bengio's corrected resampled t, at Bonferroni's level.
        errors = np.sqrt((1 / n_splits + _TEST_PER_SEEN) * gaps.var(axis=0, ddof=1))
        quantile = stats.t.isf(FALSE_POSITIVE_RATE / (2 * n_comparisons), n_splits - 1)
        reach = np.where(errors > _ROUNDING * level, quantile * errors, np.nan)
    first_that_holds = {
        Finding.SAME: (np.abs(gaps) <= _ROUNDING * level).all(axis=0),
        Finding.ONE_SPLIT: n_splits == 1,
        Finding.NOT_RESPLIT: not resplit,
        Finding.NO_SPREAD: np.isnan(reach),
        Finding.BETTER: means + reach < 0,
        Finding.WORSE: means - reach > 0,
    }
    finding = np.select(list(first_that_holds.values()), list(first_that_holds), Finding.NOISE)
    change = percent_change(level + means, np.asarray(level))
    percent_reach = reach * (100 / level if level > 0 else np.nan)
    return Judgement(finding, change, change - percent_reach, change + percent_reach)
