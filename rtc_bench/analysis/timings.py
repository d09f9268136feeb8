"""Each calibrator's time and losses, summarised over one preset's rows."""

import pandas as pd

LOSSES = ["logloss", "brier", "normalised_logloss", "normalised_brier"]
# The paper times fits of 10,000 rows or more, since call overhead is most of a small one.
# Presets without such validation sets take the next threshold.
_LEAST_TIMED_ROWS = (10_000, 1_000)


def timed_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows whose times count."""
    least = next((least for least in _LEAST_TIMED_ROWS if rows["n_val"].max() >= least), 0)
    return rows[rows["n_val"] >= least]


def summarise_timings(rows: pd.DataFrame) -> pd.DataFrame:
    """By method: `ms_per_1000_rows`, and the losses averaged over splits and then datasets.

    A method that some split lacks is left out, so that all are averaged over the same data.
    """
    n_splits = rows.groupby(["dataset", "split"]).ngroups
    rows = rows[rows.groupby("method")["split"].transform("size") == n_splits]
    by_dataset = rows.groupby(["method", "dataset"], sort=False)[LOSSES].mean()
    timed = timed_rows(rows)
    rates = 1e6 * timed["seconds"] / timed["n_val"]
    losses = by_dataset.groupby("method", sort=False).mean()
    return losses.assign(ms_per_1000_rows=rates.groupby(timed["method"]).mean())
