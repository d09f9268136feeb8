"""The table of comparisons, from which every verdict, table and sentence takes its numbers."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from rtc_bench.analysis import paired_tests
from rtc_bench.analysis.evidence import at_chance
from rtc_bench.analysis.paired_tests import MIN_EFFECTIVE, PairedTest, percent
from rtc_bench.analysis.pairs import (
    CASE,
    case_columns,
    is_by_seed,
    on_same_runs,
    paired_losses,
    percent_change,
)
from rtc_bench.analysis.procedures import MAIN, Procedure, recorded, rows_of
from rtc_bench.analysis.question import USUAL_QUESTION, Question

LEVEL = 0.05
# An interval within this many percent of 0 shows that there is no effect to speak of.
NEGLIGIBLE = 1.0
# Added to both losses for the mean change, so that a few tables near 0 cannot decide it.
LOSS_SHIFT = 0.01
MIN_SEEDS = 5
# In simulations, this many splits found most real differences. Far more add little.
ENOUGH_SPLITS, _MOST_SPLITS = 20, 50
_SMALLEST_LOSS = 1e-12

COLUMNS = [
    *(*CASE, *Procedure._fields, "unit", "n", "n_datasets"),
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
    if scores.empty:
        return pd.DataFrame(columns=COLUMNS)
    baseline, metric, named = question
    procedures = [one for one in dict.fromkeys(named or recorded(scores)) if one != baseline]
    failed = at_chance(scores)
    has_learnt = on_same_runs(scores, scores[~failed], case_columns(scores))
    scores = scores.assign(has_learnt=has_learnt)[~failed | ~has_learnt]
    runs = paired_losses(scores, [baseline, *procedures], metric, by_split=True, baseline=baseline)
    runs = _with_ranks(runs, baseline, case_columns(scores))
    context, found = _Context(scores, baseline), []
    for procedure in procedures:
        cases = rows_of(runs, [procedure]).groupby(case_columns(scores), sort=False)
        found += [_Comparison(procedure, own, context) for _, own in cases]
    rows = (one.row(factor) for one, factor in zip(found, _corrections(found), strict=True))
    return pd.DataFrame(rows, columns=COLUMNS)


class _Context:
    """What a comparison needs to know of the experiment beyond its own runs."""

    def __init__(self, scores: pd.DataFrame, baseline: Procedure) -> None:
        self.scores, self.baseline, self.by_seed = scores, baseline, is_by_seed(scores)
        learnt = scores.loc[scores["has_learnt"], CASE].drop_duplicates()
        self.learnt = set(learnt.itertuples(index=False, name=None))
        n_effective = scores.get("n_effective", pd.Series(math.inf, scores.index))
        self.few_groups = set(scores.loc[n_effective < MIN_EFFECTIVE, "dataset"])

    def n_looked_at(self, dataset: str, procedure: Procedure) -> int:
        """Among how many comparisons on one table the best might be picked after looking.

        The main procedures count only each other, so that recording more does not move them.
        """
        own = self.scores[self.scores["dataset"] == dataset].drop_duplicates(
            [*CASE, *Procedure._fields]
        )
        own = rows_of(own, MAIN) if procedure in MAIN else own
        return len(own) - len(rows_of(own, [self.baseline]))


@dataclass
class _Comparison:
    """One procedure's runs with one model and setting."""

    procedure: Procedure
    runs: pd.DataFrame
    context: _Context

    def __post_init__(self) -> None:
        self.setting, self.dataset, self.model = self.runs[CASE].iloc[0]
        self.has_learnt = (self.setting, self.dataset, self.model) in self.context.learnt
        self.n_datasets = self.runs["dataset"].nunique()
        self.unit = "seed" if self.context.by_seed else "split"
        columns = ["value", "baseline", "rank", "baseline_rank"]
        if self.n_datasets > 1:
            self.unit, self.dataset = "dataset", ""
            parts = self.runs.groupby(["family", "dataset"])[columns].mean()
        else:
            names = f"{self.unit} " + self.runs["split"].astype(str)
            parts = self.runs[columns].set_index([names, names])
        self.parts = parts.assign(
            log_ratio=_log_ratios(parts, 0), shifted=_log_ratios(parts, LOSS_SHIFT)
        )
        self.units = self.parts.groupby(level=0).mean()
        self.test = self._test()

    def _test(self) -> PairedTest:
        if self.unit == "split":
            return paired_tests.split_test(self._split_changes())
        test = paired_tests.t_test if self.unit == "seed" else paired_tests.rank_test
        return test(self.units["log_ratio"].to_numpy())

    def _split_changes(self) -> np.ndarray:
        gaps = (self.units["value"] - self.units["baseline"]).where(self.units["log_ratio"] != 0, 0)
        # Against a baseline of 0, they come to a mean of 100 %.
        level = self.units["baseline"].mean() or self.units["value"].mean() or 1
        return 100 * gaps.to_numpy() / level

    def row(self, correction: "_Correction") -> dict[str, Any]:
        means, signs = self.units.mean(), np.sign(self.units["log_ratio"].to_numpy())
        worst = self.parts["shifted"].idxmax()
        return {
            **{"setting": self.setting, "dataset": self.dataset, "model": self.model},
            **self.procedure._asdict(),
            **{"unit": self.unit, "n": len(self.units), "n_datasets": self.n_datasets},
            "typical": self.test.typical,
            **self._judged(correction),
            "mean": percent(means["shifted"]),
            **{"wins": (signs < 0).sum(), "ties": (signs == 0).sum(), "losses": (signs > 0).sum()},
            **{"worst": worst[1], "worst_change": percent(self.parts["shifted"].max())},
            "missing_splits": (self.runs["n_baseline"].groupby(self.runs["dataset"]).first()).sum()
            - len(self.runs),
            **{"loss": means["value"], "baseline_loss": means["baseline"]},
            **means[["rank", "baseline_rank"]],
        }

    def _judged(self, correction: "_Correction") -> dict[str, Any]:
        fewest = {
            "split": 2,
            "seed": MIN_SEEDS,
            "dataset": paired_tests.fewest_for_rank_test(LEVEL / correction.n_comparisons),
        }[self.unit]
        if not self.has_learnt:
            return {"finding": Finding.CHANCE.value}
        if len(self.units) < fewest:
            needed = ENOUGH_SPLITS if self.unit == "split" else fewest
            return {"finding": Finding.TOO_FEW.value, "needed": needed}
        if not self.units["log_ratio"].any():
            return {"finding": Finding.SAME.value, "low": 0.0, "high": 0.0}
        if self.dataset in self.context.few_groups:
            return {"finding": Finding.FEW_GROUPS.value}
        level = LEVEL / correction.factor
        (low, high), p = self.test.interval(level), min(self.test.p * correction.factor, 1.0)
        judged = {"low": low, "high": high, "p": p, "finding": _finding(low, high).value}
        if self.unit == "split" and judged["finding"] == Finding.NOISE:
            judged["needed"] = _splits_needed(self._split_changes(), level)
        return judged


@dataclass(frozen=True)
class _Correction:
    # What the p-value is multiplied by, and the level of the interval divided by.
    factor: float
    n_comparisons: int


def _corrections(found: Sequence[_Comparison]) -> list[_Correction]:
    """Holm's over a procedure's models. On a single table, Bonferroni's over procedures too."""
    corrections, groups = [_Correction(1, 1)] * len(found), defaultdict(list)
    for index, one in enumerate(found):
        if one.unit == "split":
            count = one.context.n_looked_at(one.dataset, one.procedure)
            corrections[index] = _Correction(count, count)
        elif one.has_learnt:
            groups[one.setting, one.procedure].append(index)
    for indices in groups.values():
        indices.sort(key=lambda index: found[index].test.p)
        p = np.array([found[index].test.p for index in indices]).clip(1e-300)
        raised = np.maximum.accumulate(p * np.arange(len(p), 0, -1))
        for index, factor in zip(indices, raised / p, strict=True):
            corrections[index] = _Correction(factor, len(indices))
    return corrections


def _finding(low: float, high: float) -> Finding:
    if high < 0:
        return Finding.BETTER
    if low > 0:
        return Finding.WORSE
    return Finding.NEGLIGIBLE if low >= -NEGLIGIBLE and high <= NEGLIGIBLE else Finding.NOISE


def _splits_needed(changes: np.ndarray, level: float) -> float:
    """With how many splits a change of this size and spread would be found. NaN if with none."""
    counts = np.arange(len(changes) + 1, _MOST_SPLITS + 1)
    reach = paired_tests.split_reach(changes.std(ddof=1), counts, level)
    return min(counts[reach < abs(changes.mean())], default=math.nan)


def _log_ratios(parts: pd.DataFrame, shift: float) -> np.ndarray:
    value, baseline = (parts[side].to_numpy() for side in ("value", "baseline"))
    ratios = (value + shift).clip(_SMALLEST_LOSS) / (baseline + shift).clip(_SMALLEST_LOSS)
    return np.where(percent_change(value, baseline) == 0, 0, np.log(ratios))


def _with_ranks(runs: pd.DataFrame, baseline: Procedure, case: list[str]) -> pd.DataFrame:
    """Each run's places among the procedures that have all runs, and the baseline's splits."""
    run = [*CASE, "split"]
    n_runs = runs.groupby([*case, *Procedure._fields])["value"].transform("size")
    is_whole = n_runs == n_runs.groupby([runs[name] for name in case]).transform("max")
    runs = runs.assign(rank=runs[is_whole].groupby(run)["value"].rank())
    theirs = rows_of(runs, [baseline])
    n_splits = theirs.groupby(CASE)["split"].transform("size")
    return runs.merge(theirs[run].assign(baseline_rank=theirs["rank"], n_baseline=n_splits))
