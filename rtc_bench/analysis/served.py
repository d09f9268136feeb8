"""What users of the adapters get, from the table that benchmarks/served.py fills."""

import pandas as pd

from rtc_bench.analysis.comparisons import comparisons
from rtc_bench.analysis.procedures import AUTO, Procedure
from rtc_bench.analysis.question import Question


def served_comparisons(
    served: pd.DataFrame, baseline: Procedure, metric: str = "logloss"
) -> pd.DataFrame:
    """The default against a baseline, by library and kind of class weights.

    A library whose runs are unfinished is left out, since its tables are not a fair sample.
    """
    if len(served):
        n_rows = served.groupby("model")["model"].transform("size")
        served = served[n_rows == n_rows.max()]
    return comparisons(served, Question(baseline, metric, [AUTO]))
