"""Whether a user should replace the early stopping that they have, and by what."""

import pandas as pd

from rtc_bench.analysis.comparisons import NEGLIGIBLE, Finding, comparisons
from rtc_bench.analysis.procedures import (
    MAIN,
    TOP_TEN,
    UNCALIBRATED,
    added_by_user,
    recorded,
    rows_of,
)
from rtc_bench.analysis.question import Question


def advice(scores: pd.DataFrame) -> pd.DataFrame:
    """For each model and setting, the row of `comparisons` that decides what to do.

    The baseline is a library's own early stopping, which does not calibrate. If any procedure is
    better, the row is the first of `MAIN`, or else of the rest, that does about as well as the
    best. Otherwise it is the most promising main or own one. The models of lowest loss come first.
    """
    suggested = [*MAIN, *added_by_user(scores)]
    # Averaging logits takes ten models to predict with, which is no small change.
    others = [one for one in recorded(scores) if one not in TOP_TEN]
    rows = comparisons(scores, Question(UNCALIBRATED, procedures=[*suggested, *others]))
    chosen = []
    for _, own in rows[rows["finding"] != Finding.CHANCE].groupby(["setting", "model"]):
        if len(better := own[own["finding"] == Finding.BETTER]):
            is_near = better["typical"] <= better["typical"].min() + NEGLIGIBLE
            is_worth = better["typical"] <= max(better["typical"].min(), -NEGLIGIBLE)
            chosen.append((is_near & is_worth).idxmax())
        elif len(own := rows_of(own, suggested)):
            chosen.append(own["typical"].idxmin())
    return rows.loc[chosen].sort_values("loss", kind="stable")
