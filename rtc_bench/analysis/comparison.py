"""Paired comparisons of procedures with a baseline, by default logloss and then calibrating."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from rtc_bench.analysis.procedures import BASELINE, Procedure, find_procedure, rows_of
from rtc_bench.errors import unknown

METRICS = ("logloss", "brier", "error", "auroc", "ece", "smece")
LARGE_ROWS = 10_000
RUN = ["dataset", "model", "split"]
# A positive loss has no ratio to a baseline of 0. It gets this, the top of the box plots' range.
OVER_ZERO = 100.0


class Question(NamedTuple):
    """Which procedures are to be compared with which, and in which test metric."""

    baseline: Procedure = BASELINE
    metric: str = "logloss"
    # With none, whatever asks takes its usual ones.
    procedures: Sequence[Procedure] = ()

    @classmethod
    def of(
        cls,
        scores: pd.DataFrame,
        baseline: str | None = None,
        metric: str = "logloss",
        procedures: Sequence[str] = (),
    ) -> Self:
        """From names as a user writes them. Raises for one that the scores do not have."""
        check_metric(metric)
        if scores.empty:
            return cls()
        names = [procedures] if isinstance(procedures, str) else procedures
        found = [find_procedure(name, scores) for name in names]
        return cls(find_procedure(baseline, scores) if baseline else BASELINE, metric, found)


USUAL_QUESTION = Question()


def check_metric(name: str) -> None:
    if name not in METRICS:
        raise unknown("metric", name, METRICS)


def compare(
    scores: pd.DataFrame,
    procedures: Sequence[Procedure],
    metric: str = "logloss",
    *,
    by_split: bool = False,
    baseline: Procedure = BASELINE,
) -> pd.DataFrame:
    """Each procedure against the baseline within one experiment, on the runs that both have.

    A row is a procedure and a unit: a (setting, dataset, model), whose splits are averaged first,
    or each split if `by_split` and in vision. It has the `value` (for "auroc", 1 − AUROC), the
    `baseline`, the `change` in percent, and `at_bound`: whether β hit a bound on either side.
    """
    if scores["experiment"].nunique() > 1:
        raise ValueError("compare takes the scores of one experiment")
    run = ["setting", *RUN]
    rows = scores[[*run, *Procedure._fields, "n_rows", "n_val", "beta_at_bound"]]
    rows = rows.assign(value=as_loss(scores[metric], metric))
    rows = rows.dropna(subset="value")
    theirs = rows_of(rows, [baseline])[[*run, "value", "beta_at_bound"]]
    rows = rows_of(rows, procedures).merge(theirs.set_axis([*run, "baseline", "bound"], axis=1))
    rows["at_bound"] = rows[["beta_at_bound", "bound"]].isin([True]).any(axis=1)
    unit = run if by_split or is_by_seed(scores) else run[:-1]
    table = rows.groupby([*unit, *Procedure._fields], as_index=False, sort=False).agg(
        value=("value", "mean"),
        baseline=("baseline", "mean"),
        n_rows=("n_rows", "first"),
        n_val=("n_val", "first"),
        n_splits=("split", "size"),
        at_bound=("at_bound", "any"),
    )
    return table.assign(change=percent_change(table["value"], table["baseline"]))


def as_loss(values: pd.Series, metric: str) -> pd.Series:
    """A test metric, turned so that lower is better."""
    return 1 - values if metric == "auroc" else values


def on_same_runs(table: pd.DataFrame, other: pd.DataFrame, keys: list[str] = RUN) -> np.ndarray:
    """For each row of `table`, whether a row of `other` has its `keys`."""
    return pd.MultiIndex.from_frame(table[keys]).isin(pd.MultiIndex.from_frame(other[keys]))


def is_by_seed(table: pd.DataFrame) -> bool:
    """Vision has few datasets, so each is judged apart, over its seeds."""
    return bool((table["suite"] == "vision").any())


def as_scores(scores: pd.DataFrame, choices: pd.DataFrame) -> pd.DataFrame:
    """The default configurations' scores, joined by further calibrated choices from their runs."""
    default = scores[scores["setting"] == "default"]
    about_run = default[["experiment", "suite", "setting", *RUN, "n_rows", "n_val"]]
    added = choices[[*RUN, "criterion", "logloss", "beta_at_bound"]].assign(calibration="ts")
    return pd.concat([default, added.merge(about_run.drop_duplicates())], ignore_index=True)


def percent_change(value: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """100·(value / baseline − 1). Against a baseline of 0: 0 for another 0, else OVER_ZERO."""
    ratio = value / np.where(baseline > 0, baseline, 1)
    change = np.where(baseline > 0, 100 * (ratio - 1), np.where(value > 0, OVER_ZERO, 0))
    # Equal means summed in another order differ in their last digits, and must still tie.
    return np.where(np.abs(change) < 1e-10, 0, change)
