"""Whether a user should replace the early stopping that they have, and by what."""

import pandas as pd

from rtc_bench.analysis.comparisons import NEGLIGIBLE, Finding, comparisons
from rtc_bench.analysis.procedures import MAIN, UNCALIBRATED
from rtc_bench.analysis.question import Question

# A library's own early stopping takes the step of lowest logloss, and does not calibrate.
_AGAINST_THE_USUAL = Question(UNCALIBRATED, procedures=MAIN)


def advice(scores: pd.DataFrame) -> pd.DataFrame:
    """For each model and setting, the row of `comparisons` that decides what to do.

    If any procedure is better, that is the first of `MAIN` that does about as well as the best of
    them. Otherwise it is the one of lowest loss. The models of lowest loss come first.
    """
    rows, chosen = comparisons(scores, _AGAINST_THE_USUAL), []
    for _, own in rows[rows["finding"] != Finding.CHANCE].groupby(["setting", "model"]):
        if len(better := own[own["finding"] == Finding.BETTER]):
            chosen.append((better["typical"] <= better["typical"].min() + NEGLIGIBLE).idxmax())
        else:
            chosen.append(own["typical"].idxmin())
    return rows.loc[chosen].sort_values("loss", kind="stable")
