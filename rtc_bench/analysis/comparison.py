"""Paired comparisons of procedures against stopping on logloss and then calibrating."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd


class Procedure(NamedTuple):
    criterion: str
    calibration: str = "ts"


BASELINE = Procedure("logloss")
REFINE_THEN_CALIBRATE = Procedure("ts-refinement")
UNCALIBRATED = Procedure("logloss", "none")
LARGE_ROWS = 10_000
RUN = ["dataset", "model", "split"]
# A positive loss has no ratio to a baseline of 0. It gets this, the top of the box plots' range.
OVER_ZERO = 100.0

_PROCEDURE = list(Procedure._fields)


@dataclass(frozen=True)
class Comparison:
    """`table` has `value`, `baseline` and `change` (percent) for each unit and procedure.

    Its `at_bound` says whether β hit a bound on either side, in any of the unit's runs.
    """

    table: pd.DataFrame
    # The (dataset, model, split) that some procedure lacks, and that all therefore leave out.
    left_out: pd.DataFrame


def compare(
    scores: pd.DataFrame,
    procedures: Sequence[Procedure],
    metric: str = "logloss",
    *,
    by_split: bool = False,
    baseline: Procedure = BASELINE,
) -> Comparison:
    """Compare within one experiment and setting. For "auroc", the value is 1 − AUROC.

    The unit is a (dataset, model), whose splits are averaged first, or each split if `by_split`.
    """
    if len(scores[["experiment", "setting"]].drop_duplicates()) > 1:
        raise ValueError("compare takes the scores of one experiment and one setting")
    needed = pd.DataFrame(list(dict.fromkeys([*procedures, baseline])))
    rows = scores.assign(value=1 - scores[metric] if metric == "auroc" else scores[metric])
    rows = rows.merge(needed, on=_PROCEDURE).dropna(subset="value")
    rows = rows[rows.groupby(RUN)["value"].transform("size") == len(needed)]
    kept = rows[RUN].drop_duplicates()
    left_out = pd.concat([scores[RUN].drop_duplicates(), kept]).drop_duplicates(keep=False)

    unit = RUN if by_split else ["dataset", "model"]
    means = rows.groupby(unit + _PROCEDURE, as_index=False, sort=False).agg(
        value=("value", "mean"),
        n_rows=("n_rows", "first"),
        n_val=("n_val", "first"),
        n_splits=("split", "size"),
        at_bound=("beta_at_bound", "any"),
    )
    others = means.merge(pd.DataFrame([baseline]))[[*unit, "value", "at_bound"]]
    table = means.merge(others.set_axis([*unit, "baseline", "other_at_bound"], axis=1), on=unit)
    table["at_bound"] |= table.pop("other_at_bound")
    table = table.merge(pd.DataFrame(list(procedures)), on=_PROCEDURE)
    change = percent_change(table["value"].to_numpy(), table["baseline"].to_numpy())
    return Comparison(table.assign(change=change), left_out)


def compare_by_model(
    scores: pd.DataFrame, procedures: Sequence[Procedure], baseline: Procedure = BASELINE
) -> Comparison:
    """In test logloss, with each model on those of the procedures that apply to it."""
    parts = [
        compare(rows, own, by_split=is_by_seed(rows), baseline=baseline)
        for _, rows in scores.groupby("model", sort=False)
        if (own := [p for p in procedures if (rows["criterion"] == p.criterion).any()])
    ]
    tables = [part.table for part in parts], [part.left_out for part in parts]
    return Comparison(*(pd.concat(frames, ignore_index=True) for frames in tables))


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


def verdict(
    scores: pd.DataFrame, procedure: Procedure = REFINE_THEN_CALIBRATE, *, by_split: bool = False
) -> pd.DataFrame:
    """For each setting and model: how the procedure fares against Logloss+TS in test logloss."""
    rows = []
    for (setting, model), group in scores.groupby(["setting", "model"], sort=False):
        change = compare(group, [procedure], by_split=by_split).table["change"]
        if change.empty:
            continue
        rows.append(
            {
                "model": model,
                "setting": setting,
                "median": change.median(),
                "wins": int((change < 0).sum()),
                "ties": int((change == 0).sum()),
                "losses": int((change > 0).sum()),
            }
        )
    return pd.DataFrame(rows)
