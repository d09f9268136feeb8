"""Every procedure against the baseline: the numbers and findings behind all verdicts."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rtc_bench.analysis.comparison import (
    USUAL_QUESTION,
    Question,
    as_loss,
    compare,
    is_by_seed,
    on_same_runs,
)
from rtc_bench.analysis.effects import Finding, describe, effects
from rtc_bench.analysis.evidence import CASE, at_chance, copies
from rtc_bench.analysis.noise import differences
from rtc_bench.analysis.procedures import Procedure, recorded, rows_of

COLUMNS = [
    *("experiment", *CASE, *Procedure._fields, "unit", "n", "median", "mean", "low", "high"),
    *("ratio", "ratio_low", "ratio_high", "wins", "ties", "losses", "p", "finding"),
    *("missing_splits", "loss", "baseline_loss", "rank", "baseline_rank"),
]


def summarise(
    scores: pd.DataFrame,
    notes: Mapping[str, Any] | None = None,
    question: Question = USUAL_QUESTION,
) -> pd.DataFrame:
    """The question's procedures, or all, against its baseline, by experiment, setting and model.

    `unit` is what `n`, the `median` change in percent, the geometric-mean `ratio` and the wins
    count: "dataset", or the "seed" or "split" of the one named in `dataset`. `low` to `high` is the
    95% interval of the median or, over splits, of the change in the `mean` loss.
    `missing_splits` counts the splits of its datasets that the baseline has and it lacks.
    `loss` is the mean of the metric over the datasets, and `rank` the mean place, from 1, among the
    baseline and those of the procedures that have all its runs.
    Given the experiments' `notes`, datasets with equal fingerprints count once.
    """
    tables = []
    for name, rows in scores.groupby("experiment") if len(scores) else []:
        rows = rows[~rows["dataset"].isin(list(copies((notes or {}).get(name, {}))))]
        others = [p for p in question.procedures or recorded(rows) if p != question.baseline]
        if len(table := findings(rows, question._replace(procedures=others))):
            tables.append(table.assign(experiment=name))
    return (pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()).reindex(
        columns=COLUMNS
    )


def findings(scores: pd.DataFrame, question: Question) -> pd.DataFrame:
    """The summary of one experiment, with all the columns of `effects`.

    A dataset on which a model is at chance does not count. A model that is so on all has no test.
    """
    failed = at_chance(scores)
    keys = CASE if is_by_seed(scores) else ["setting", "model"]
    useless = scores[~on_same_runs(scores, scores[~failed], keys)]
    untested = _tested(useless, question).assign(finding=Finding.CHANCE.value)
    untested = untested.drop(
        columns=["p", "low", "high", "ratio_low", "ratio_high", "within"], errors="ignore"
    )
    tables = [table for table in (_tested(scores[~failed], question), untested) if len(table)]
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    if len(table):
        missing = _missing_splits(scores)
        levels = _levels(pd.concat([scores[~failed], useless]), question)
        table = table.join(missing, on=missing.index.names).join(levels, on=levels.index.names)
    return table.reindex(columns=list(dict.fromkeys([*COLUMNS, "within", *table])))


def _missing_splits(scores: pd.DataFrame) -> pd.Series:
    """By setting, model and procedure."""
    counts = scores.groupby([*CASE, *Procedure._fields]).size()
    missing = counts.groupby(CASE).transform("max") - counts
    return missing.groupby(["setting", "model", *Procedure._fields]).sum().rename("missing_splits")


def _levels(scores: pd.DataFrame, question: Question) -> pd.DataFrame:
    """Each procedure's mean loss and rank, and the baseline's on the same runs."""
    baseline, metric, procedures = question
    case = CASE if is_by_seed(scores) else ["setting", "model"]
    keys, run = [*case, *Procedure._fields], [*CASE, "split"]
    rows = rows_of(scores[[*run, *Procedure._fields, metric]], [baseline, *procedures]).dropna()
    rows = rows.assign(loss=as_loss(rows[metric], metric))
    of_baseline = rows_of(rows, [baseline]).set_index(run)
    rows = rows.join(of_baseline["loss"].rename("baseline_loss"), on=run, how="inner")
    n_runs = rows.groupby(keys)["loss"].transform("size")
    is_whole = n_runs == n_runs.groupby([rows[name] for name in case]).transform("max")
    rows["rank"] = rows[is_whole].groupby(run)["loss"].rank()
    ranks = rows_of(rows, [baseline]).set_index(run)["rank"].rename("baseline_rank")
    rows = rows.join(ranks, on=run)
    columns = ["loss", "baseline_loss", "rank", "baseline_rank"]
    return rows.groupby([*CASE, *Procedure._fields])[columns].mean().groupby(keys).mean()


def _tested(scores: pd.DataFrame, question: Question) -> pd.DataFrame:
    """Where a row rests on one table, its splits are the units."""
    baseline, metric, procedures = question
    table = effects(scores, procedures, baseline, metric=metric, each_alone=True)
    if table.empty or is_by_seed(scores) or not (single := table["n"] == 1).any():
        return table
    keys = ["setting", "model", *Procedure._fields]
    splits = compare(scores, procedures, metric, by_split=True, baseline=baseline)
    splits = splits.merge(table.loc[single, keys])
    counted = pd.DataFrame(
        {**dict(zip([*keys, "dataset"], key, strict=True)), **describe(units), "unit": "split"}
        for key, units in splits.groupby([*keys, "dataset"], sort=False)
    )
    judged = table.loc[single, keys].merge(counted).merge(differences(scores, question))
    return pd.concat([table[~single], judged.set_axis(table.index[single])]).sort_index()
