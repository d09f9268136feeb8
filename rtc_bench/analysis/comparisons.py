"""The table of comparisons, from which every verdict, table and sentence takes its numbers."""

import math
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from rtc_bench.analysis import paired_tests
from rtc_bench.analysis.evidence import at_chance
from rtc_bench.analysis.paired_tests import MIN_EFFECTIVE, PairedTest
from rtc_bench.analysis.pairs import case_columns, on_same_runs
from rtc_bench.analysis.procedures import MAIN, Procedure, recorded, rows_of
from rtc_bench.analysis.question import USUAL_QUESTION, Question
from rtc_bench.analysis.units import COMPARISON, described, paired_units

LEVEL = 0.05
# An interval within this many percent of 0 shows that there is no effect to speak of.
NEGLIGIBLE = 1.0
MIN_SEEDS = 5
# In simulations, this many splits found most real differences. Far more add little.
ENOUGH_SPLITS, _MOST_SPLITS = 20, 50
# A change that lies this many standard errors beyond the test's limit is found four times in five.
_SURE = 0.84
_TESTS = {
    "dataset": paired_tests.rank_test,
    "seed": paired_tests.t_test,
    "split": paired_tests.split_test,
}

COLUMNS = [
    *(*COMPARISON, "unit", "n", "n_datasets"),
    *("typical", "low", "high", "p", "finding", "needed", "mean", "wins", "ties", "losses"),
    *("worst", "worst_change", "missing_splits", "loss", "baseline_loss", "rank", "baseline_rank"),
]


class Finding(StrEnum):
    """What a comparison shows, in the words that readers get."""

    BETTER = "better"
    WORSE = "worse"
    NEGLIGIBLE = f"within {NEGLIGIBLE:g}%"
    NOISE = "could be noise"
    # The rest have no test.
    SAME = "the same"
    TOO_FEW = "too few to tell"
    FEW_GROUPS = "too few groups"
    CHANCE = "at chance"


def comparisons(scores: pd.DataFrame, question: Question = USUAL_QUESTION) -> pd.DataFrame:
    """The question's procedures, or all, against its baseline, for each model of one experiment.

    docs/methods.md explains the columns. Only `rank` depends on which others are asked for.
    A dataset on which a model is at chance does not count. A model that is so on all has no test.
    """
    baseline, metric, named = question
    if scores.empty:
        return pd.DataFrame(columns=COLUMNS)
    procedures = [one for one in dict.fromkeys(named or recorded(scores)) if one != baseline]
    failed, case = at_chance(scores), case_columns(scores)
    learnt = scores[~failed]
    scores = scores[~failed | ~on_same_runs(scores, learnt, case)]
    if (units := paired_units(scores, procedures, baseline, metric)).empty:
        return pd.DataFrame(columns=COLUMNS)

    table, members = described(units), units.groupby(COMPARISON).indices
    changes = _changes(units)
    table["changes"] = [changes[members[key]] for key in table.index]
    table = table.reset_index()
    table["test"] = [_TESTS[row.unit](row.changes) for row in table.itertuples()]
    table["has_learnt"] = on_same_runs(table, learnt, case)
    n_effective = scores.get("n_effective", pd.Series(math.inf, scores.index))
    table["few_groups"] = table["dataset"].isin(scores.loc[n_effective < MIN_EFFECTIVE, "dataset"])
    table = table.join(_corrections(table, learnt, baseline))
    table = table.join(pd.DataFrame(map(_judged, table.itertuples())))
    in_order = pd.DataFrame(procedures).merge(table)
    return in_order.reindex(columns=COLUMNS)


def _changes(units: pd.DataFrame) -> np.ndarray:
    """What each unit gives its test: the log ratio, or for a split the change in percent."""
    levels = units.groupby(COMPARISON)[["loss", "baseline_loss"]].transform("mean")
    # Against a baseline of 0, the splits come to a mean of 100 %.
    level = levels["baseline_loss"].where(levels["baseline_loss"] > 0, levels["loss"])
    gaps = 100 * (units["loss"] - units["baseline_loss"]) / level
    is_ratio = (units["unit"] != "split") | (units["log_ratio"] == 0)
    return units["log_ratio"].where(is_ratio, gaps).to_numpy()


def _corrections(table: pd.DataFrame, scores: pd.DataFrame, baseline: Procedure) -> pd.DataFrame:
    """Over how many models each comparison is corrected, and the `factor` for its p-value.

    Within a setting, it is Holm's over a procedure's models. On a single table it is Bonferroni's
    over the models and the procedures that one might pick the best from. For a main procedure
    those are the main ones, so that it does not matter what else is recorded.
    """
    found = pd.DataFrame({"n_models": 1.0, "factor": 1.0}, table.index)
    tested, by_split = table[table["has_learnt"]], table["unit"] == "split"
    for _, own in tested[~by_split[tested.index]].groupby(["setting", *Procedure._fields]):
        p = pd.Series([test.p for test in own["test"]], own.index).clip(1e-300).sort_values()
        found.loc[p.index, "factor"] = (p * np.arange(len(p), 0, -1)).cummax() / p
        found.loc[p.index, "n_models"] = len(p)
    for (setting, dataset), own in tested[by_split[tested.index]].groupby(["setting", "dataset"]):
        rivals = scores[(scores["setting"] == setting) & (scores["dataset"] == dataset)]
        rivals = rivals[COMPARISON].drop_duplicates()
        n_main = rivals["model"].nunique() * (len(MAIN) - 1)
        found.loc[own.index, "factor"] = max(len(rivals) - len(rows_of(rivals, [baseline])), n_main)
        found.loc[rows_of(own, MAIN).index, "factor"] = n_main
    return found


def _judged(row: Any) -> dict[str, Any]:
    test: PairedTest = row.test
    fewest = {
        "split": 2,
        "seed": MIN_SEEDS,
        "dataset": paired_tests.fewest_for_rank_test(LEVEL / row.n_models),
    }[row.unit]
    judged: dict[str, Any] = {"typical": test.typical}
    if not row.has_learnt:
        return judged | {"finding": Finding.CHANCE.value}
    if row.n < fewest:
        needed = ENOUGH_SPLITS if row.unit == "split" else fewest
        return judged | {"finding": Finding.TOO_FEW.value, "needed": needed}
    if row.ties == row.n:
        return judged | {"finding": Finding.SAME.value, "low": 0.0, "high": 0.0}
    if row.few_groups:
        return judged | {"finding": Finding.FEW_GROUPS.value}
    level = LEVEL / row.factor
    low, high = test.interval(level)
    if math.isnan(low) and row.unit == "dataset":  # The tables that tie leave the test too few.
        needed = row.n * paired_tests.fewest_for_rank_test(level) / (row.n - row.ties)
        return judged | {"finding": Finding.TOO_FEW.value, "needed": math.ceil(needed)}
    if (finding := _finding(low, high)) == Finding.NOISE and row.unit == "split":
        judged["needed"] = _splits_needed(row.changes, level)
    elif finding == Finding.NOISE and test.p < 0.5:
        # The test's statistic grows as the root of the number of units.
        growth = (_SURE - ndtri(level / 2)) / ndtri(test.p / 2)
        judged["needed"] = math.ceil(row.n * growth**2)
    p = min(test.p * row.factor, 1.0)
    return judged | {"low": low, "high": high, "p": p, "finding": finding.value}


def _finding(low: float, high: float) -> Finding:
    if high < 0:
        return Finding.BETTER
    if low > 0:
        return Finding.WORSE
    return Finding.NEGLIGIBLE if low >= -NEGLIGIBLE and high <= NEGLIGIBLE else Finding.NOISE


def _splits_needed(changes: np.ndarray, level: float) -> float:
    """With how many splits a change of this size and spread would be found. NaN if with none.

    A few splits say too little of the spread to ask for fewer than ENOUGH_SPLITS, or to give up.
    """
    counts = np.arange(max(len(changes) + 1, ENOUGH_SPLITS), _MOST_SPLITS + 1)
    spread = changes.std(ddof=1)
    reach = paired_tests.split_reach(spread, counts, level)
    is_found = reach + _SURE * paired_tests.split_error(spread, counts) < abs(changes.mean())
    return min(
        counts[is_found], default=ENOUGH_SPLITS if len(changes) < ENOUGH_SPLITS else math.nan
    )
