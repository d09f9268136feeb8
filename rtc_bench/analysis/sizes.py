"""The gain from TS-refinement when the same runs are judged on fewer validation rows."""

import math

import pandas as pd

from rtc_bench.analysis.comparisons import comparisons
from rtc_bench.analysis.pairs import CASE, LARGE_ROWS, RUN, case_columns, paired_losses
from rtc_bench.analysis.procedures import BASELINE, REFINE_THEN_CALIBRATE, Procedure
from rtc_bench.analysis.question import Question

# A size is safe if, from there on, the typical change is surely below this many percent.
SAFE_MARGIN = 0.5
# As a size: all of each dataset's validation rows, however many it has.
WHOLE = math.inf


def size_scores(study: pd.DataFrame, procedure: Procedure = REFINE_THEN_CALIBRATE) -> pd.DataFrame:
    """The procedure's and the baseline's scores at each `size`, as means over the subsamples.

    Only the large datasets count, if there are any: they alone reach the larger sizes.
    """
    if study.empty or (own := study[study["criterion"] == procedure.criterion]).empty:
        return pd.DataFrame()
    least_rows = LARGE_ROWS if own["n_rows"].max() >= LARGE_ROWS else 0
    is_paired = study["criterion"].isin([procedure.criterion, BASELINE.criterion])
    about_run = [
        name
        for name in ("experiment", "suite", "family", "n_rows", "n_val", "n_effective")
        if name in study
    ]
    subsamples = study[is_paired & (study["n_rows"] >= least_rows)].groupby(
        [*about_run, *RUN, "size", "criterion"], as_index=False, sort=False, dropna=False
    )
    # The study has one calibrator for each criterion, and does not name it.
    scores = subsamples["logloss"].mean().assign(setting="default", calibration="ts")
    return scores.replace({"criterion": {procedure.criterion: REFINE_THEN_CALIBRATE.criterion}})


def size_changes(scores: pd.DataFrame) -> pd.DataFrame:
    """From `size_scores`, each dataset's or seed's change at each `size`."""
    by_size = scores.groupby("size")
    pairs = (paired_losses(own, [REFINE_THEN_CALIBRATE]).assign(size=size) for size, own in by_size)
    return pd.concat(pairs, ignore_index=True)


def size_comparisons(scores: pd.DataFrame) -> pd.DataFrame:
    """From `size_scores`, the comparisons at the sizes that all of a model's runs reach.

    If some go on past those, the whole validation sets follow as the size WHOLE.
    """
    largest = scores.groupby(RUN)["size"].transform("max")
    case = [scores[name] for name in case_columns(scores)]
    n_rows = scores.groupby([*case, "size"])["size"].transform("size")
    is_shared = n_rows == n_rows.groupby(case).transform("max")
    is_whole = (scores["size"] == largest) & (largest.groupby(case).transform("nunique") > 1)
    shown = pd.concat([scores[is_shared], scores[is_whole].assign(size=WHOLE)])
    found = (comparisons(own).assign(size=size) for size, own in shown.groupby("size"))
    return pd.concat([table for table in found if len(table)], ignore_index=True)


def safe_sizes(by_size: pd.DataFrame) -> pd.DataFrame:
    """For each case of `size_comparisons`, `safe_from`, which is 0 if no size is safe."""
    rows = []
    for case, table in by_size.groupby(CASE, sort=False):
        descending = table.sort_values("size", ascending=False)
        safe = descending["size"][(descending["high"] < SAFE_MARGIN).cummin()]
        rows.append((*case, int(min(safe[safe < WHOLE], default=0))))
    return pd.DataFrame(rows, columns=[*CASE, "safe_from"])


def growth(scores: pd.DataFrame) -> pd.DataFrame:
    """From `size_scores`, the comparison with all rows, less that with the fewest rows.

    Each loss is divided by the same procedure's on the fewest rows, so that one ratio holds both.
    """
    ordered = scores.sort_values("size")
    by_size = ordered.groupby([*RUN, "criterion"])["logloss"]
    relative = ordered.assign(logloss=ordered["logloss"] / by_size.transform("first"))
    relative = relative[by_size.transform("size") > 1]
    last = relative.drop_duplicates([*RUN, "criterion"], keep="last")
    return comparisons(last, Question(procedures=[REFINE_THEN_CALIBRATE]))
