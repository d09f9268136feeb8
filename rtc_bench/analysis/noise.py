"""Whether a procedure's lead on one dataset is more than the noise of its splits.

Every procedure gets an interval for its difference from the baseline, and the intervals allow for
each other. So the best one's interval is valid, although it is picked after looking.
"""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from rtc_bench.analysis.comparison import USUAL_QUESTION, Question, compare, percent_change
from rtc_bench.analysis.effects import LEVEL, Finding
from rtc_bench.analysis.evidence import CASE
from rtc_bench.analysis.procedures import PAPER, Procedure, recorded, rows_of

# Test rows per row that a procedure learns from. Those are its training and its validation rows.
_TEST_PER_SEEN = 0.2 / 0.8
# Losses that agree to this share differ by rounding alone.
_ROUNDING = 1e-10
# In simulations, intervals from fewer groups or heavy rows than this missed the truth too often.
MIN_EFFECTIVE = 30


def differences(scores: pd.DataFrame, question: Question = USUAL_QUESTION) -> pd.DataFrame:
    """Each procedure of one tabular experiment against the question's baseline, in its metric.

    A row has `CASE`, the procedure, the number `n` of splits that both have, the change in the
    `mean` loss with its interval `low` to `high`, all in percent, and `p` and the `finding`.
    """
    others = [procedure for procedure in recorded(scores) if procedure != question.baseline]
    pairs = compare(scores, others, question.metric, by_split=True, baseline=question.baseline)
    pairs["gap"] = pairs["value"] - pairs["baseline"]
    table = pairs.groupby([*CASE, *Procedure._fields], as_index=False, sort=False).agg(
        n=("gap", "size"), gap=("gap", "mean"), spread=("gap", "std"), level=("baseline", "mean")
    )
    gap, spread, level = (table.pop(name).to_numpy() for name in ("gap", "spread", "level"))
    # The paper's procedures allow only for each other, so that recording more does not move them.
    papers = rows_of(table, PAPER).index
    n_comparisons = np.where(table.index.isin(papers), len(papers), len(table))
    table = table.assign(**judge(gap, spread, level, table["n"].to_numpy(), n_comparisons))
    if "n_effective" in scores:
        few = scores.loc[scores["n_effective"] < MIN_EFFECTIVE, "dataset"]
        untested = table["dataset"].isin(few) & (table["finding"] != Finding.SAME)
        table.loc[untested, ["low", "high", "p"]] = np.nan
        table.loc[untested, "finding"] = Finding.FEW_UNITS.value
    return table


def judge(
    gap: np.ndarray, spread: np.ndarray, level: np.ndarray, n: np.ndarray, n_comparisons: np.ndarray
) -> pd.DataFrame:
    """From the mean and standard deviation of `n` differences, and the baseline's mean loss."""
    # Nadeau and Bengio's corrected resampled t, at Bonferroni's level.
    error = np.where(spread > _ROUNDING * level, spread * np.sqrt(1 / n + _TEST_PER_SEEN), np.nan)
    reach = stdtrit(n - 1, 1 - LEVEL / (2 * n_comparisons)) * error
    p = np.minimum(2 * n_comparisons * stdtr(n - 1, -np.abs(gap) / error), 1)
    first_that_holds = {
        Finding.SAME: np.isnan(error) & (np.abs(gap) <= _ROUNDING * level),
        Finding.ONE_SPLIT: n == 1,
        Finding.NO_SPREAD: np.isnan(error),
        Finding.BETTER: gap + reach < 0,
        Finding.WORSE: gap - reach > 0,
    }
    finding = np.select(list(first_that_holds.values()), list(first_that_holds), Finding.NOISE)
    mean = percent_change(level + gap, level)
    reach = 100 * reach / np.where(level > 0, level, np.nan)
    low, high = np.maximum(mean - reach, -100), mean + reach
    return pd.DataFrame({"mean": mean, "low": low, "high": high, "p": p, "finding": finding})
