"""Each procedure's loss beside the baseline's, on the runs that both have."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rtc_bench.analysis.procedures import BASELINE, Procedure, rows_of

LARGE_ROWS = 10_000
RUN = ["dataset", "model", "split"]
CASE = ["setting", "dataset", "model"]
# A positive loss has no ratio to a baseline of 0. It gets this, the top of the box plots' range.
OVER_ZERO = 100.0


def paired_losses(
    scores: pd.DataFrame,
    procedures: Sequence[Procedure],
    metric: str = "logloss",
    *,
    by_split: bool = False,
    baseline: Procedure = BASELINE,
) -> pd.DataFrame:
    """Each procedure against the baseline within one experiment, on the runs that both have.

    A row is a procedure and a (setting, dataset, model), whose splits are averaged first, or each
    split if `by_split` and in vision. It has the `value` (for "auroc", 1 − AUROC), the `baseline`,
    the `change` in percent, and `at_bound`: whether β hit a bound on either side.
    """
    if scores["experiment"].nunique() > 1:
        raise ValueError("Only the scores of one experiment can be paired.")
    run = ["setting", *RUN]
    rows = scores.reindex(columns=[*run, *Procedure._fields, "n_rows", "n_val", "beta_at_bound"])
    rows = rows.assign(
        family=scores.get("family", scores["dataset"]),
        value=1 - scores[metric] if metric == "auroc" else scores[metric],
    ).dropna(subset="value")
    theirs = rows_of(rows, [baseline])[[*run, "value", "beta_at_bound"]]
    rows = rows_of(rows, procedures).merge(theirs.set_axis([*run, "baseline", "bound"], axis=1))
    rows["at_bound"] = rows[["beta_at_bound", "bound"]].isin([True]).any(axis=1)
    unit = run if by_split or is_by_seed(scores) else run[:-1]
    table = rows.groupby([*unit, *Procedure._fields], as_index=False, sort=False).agg(
        family=("family", "first"),
        value=("value", "mean"),
        baseline=("baseline", "mean"),
        n_rows=("n_rows", "first"),
        n_val=("n_val", "first"),
        n_splits=("split", "size"),
        at_bound=("at_bound", "any"),
    )
    return table.assign(change=percent_change(table["value"], table["baseline"]))


def on_same_runs(table: pd.DataFrame, other: pd.DataFrame, keys: list[str] = RUN) -> np.ndarray:
    """For each row of `table`, whether a row of `other` has its `keys`."""
    return pd.MultiIndex.from_frame(table[keys]).isin(pd.MultiIndex.from_frame(other[keys]))


def is_by_seed(table: pd.DataFrame) -> bool:
    """Vision has few datasets, so each is judged apart, over its seeds."""
    return "suite" in table and bool((table["suite"] == "vision").any())


def case_columns(table: pd.DataFrame) -> list[str]:
    """The columns that tell apart what is judged by itself."""
    return CASE if is_by_seed(table) else ["setting", "model"]


def percent_change(value: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """100·(value / baseline − 1). Against a baseline of 0: 0 for another 0, else OVER_ZERO."""
    ratio = value / np.where(baseline > 0, baseline, 1)
    change = np.where(baseline > 0, 100 * (ratio - 1), np.where(value > 0, OVER_ZERO, 0))
    # Equal means summed in another order differ in their last digits, and must still tie.
    return np.where(np.abs(change) < 1e-10, 0, change)
