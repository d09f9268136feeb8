"""How the comparison of calibrators is worded, in its table and in its figures."""

import pandas as pd

from rtc_bench.analysis.timings import timed_rows
from rtc_bench.wording import counted

METHODS = {
    "ts": "rtc-bench TS",
    "bisection": "Paper's bisection*",
    "guo": "Guo et al.*",
    "torchuncertainty": "TorchUncertainty*",
    "autogluon": "AutoGluon*",
    "torchcal": "TorchCal*",
    "scikit-learn": "scikit-learn",
    "probmetrics": "probmetrics",
    "ts-ls": "rtc-bench TS + LS",
    "isotonic-ls": "Isotonic + LS",
    "none": "No calibration",
}


def source_note(preset: str, rows: pd.DataFrame) -> str:
    """`preset` may also be the name of an experiment."""
    datasets = counted(rows["dataset"].nunique(), "dataset")
    splits = counted(rows["split"].nunique(), "split")
    return f"Default XGBoost stopped on validation error ({preset}): {datasets}, {splits}."


def protocol_note(rows: pd.DataFrame) -> str:
    """What was averaged and timed, and which fits went wrong."""
    timed = timed_rows(rows)
    fewest, most = timed["n_val"].min(), timed["n_val"].max()
    sizes = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    notes = [
        "Test losses are averaged over splits, then datasets.",
        f"Times are of fits to the validation rows of "
        f"{counted(timed['dataset'].nunique(), 'dataset')} ({sizes} rows), "
        "on one thread after a warm-up.",
    ]
    if n_bound := len(rows[rows["beta_at_bound"]].drop_duplicates(["dataset", "split"])):
        notes.append(f"The best β is a bound on {counted(n_bound, 'validation set')}.")
    for method, count in rows.loc[rows["failed"], "method"].value_counts().items():
        notes.append(
            f"{METHODS.get(method, method)} gave NaN in {counted(count, 'fit')}, "
            "scored as uncalibrated."
        )
    return " ".join([*notes, "A * marks our version of a recipe, not its authors' code."])
