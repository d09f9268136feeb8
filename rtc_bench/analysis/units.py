"""What a comparison counts, and what can be said of those units without a test.

A unit is a family of tables. With a single dataset it is a split, or in vision a seed.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rtc_bench.analysis.paired_tests import percent
from rtc_bench.analysis.pairs import CASE, case_columns, is_by_seed, paired_losses, percent_change
from rtc_bench.analysis.procedures import Procedure, rows_of

# The columns that tell one comparison from another. `dataset` is empty if it has several.
COMPARISON = [*CASE, *Procedure._fields]
# Added to both losses for the mean change, so that a few tables near 0 cannot decide it.
LOSS_SHIFT = 0.01
_SMALLEST_RATIO = 1e-12
_LEVELS = ["loss", "baseline_loss", "rank", "baseline_rank"]


def paired_units(
    scores: pd.DataFrame, procedures: Sequence[Procedure], baseline: Procedure, metric: str
) -> pd.DataFrame:
    """A row for each unit of each comparison, with the `log_ratio` of its losses."""
    case = case_columns(scores)
    runs = paired_losses(scores, [baseline, *procedures], metric, by_split=True, baseline=baseline)
    runs = rows_of(_with_ranks(runs, baseline, case), procedures)
    is_pooled = runs.groupby([*case, *Procedure._fields])["dataset"].transform("nunique") > 1
    single = "seed" if is_by_seed(scores) else "split"
    part = runs["dataset"].where(is_pooled, f"{single} " + runs["split"].astype(str))
    runs = runs.rename(columns={"value": "loss", "baseline": "baseline_loss"}).assign(
        dataset=runs["dataset"].mask(is_pooled, ""),
        unit=np.where(is_pooled, "dataset", single),
        family=runs["family"].where(is_pooled, part),
        part=part,
    )
    unit = [*COMPARISON, "unit", "family"]
    parts = runs.groupby([*unit, "part"], as_index=False, sort=False)[[*_LEVELS, "missing_splits"]]
    parts = parts.mean()
    parts = parts.assign(log_ratio=_log_ratios(parts, 0), shifted=_log_ratios(parts, LOSS_SHIFT))
    return (
        parts.sort_values("shifted", ascending=False, kind="stable")
        .groupby(unit, as_index=False)
        .agg(
            **{name: (name, "mean") for name in (*_LEVELS, "log_ratio", "shifted")},
            n_parts=("part", "size"),
            worst=("part", "first"),
            worst_shifted=("shifted", "first"),
            missing_splits=("missing_splits", "first"),
        )
    )


def described(units: pd.DataFrame) -> pd.DataFrame:
    """A row for each comparison, indexed by `COMPARISON`."""
    signs = np.sign(units["log_ratio"])
    units = units.assign(wins=signs < 0, ties=signs == 0, losses=signs > 0)
    table = (
        units.sort_values("worst_shifted", ascending=False, kind="stable")
        .groupby(COMPARISON)
        .agg(
            **{name: (name, "mean") for name in (*_LEVELS, "shifted")},
            **{name: (name, "sum") for name in ("wins", "ties", "losses", "n_parts")},
            **{name: (name, "first") for name in ("unit", "worst", "worst_shifted")},
            n=("unit", "size"),
            missing_splits=("missing_splits", "first"),
        )
    )
    # A table counts as its mean over the splits, also where it is the only one.
    shifted = table["shifted"].where(table["unit"] != "split", _log_ratios(table, LOSS_SHIFT))
    return table.assign(
        mean=percent(shifted),
        worst_change=percent(table["worst_shifted"]),
        n_datasets=table["n_parts"].where(table["unit"] == "dataset", 1),
        missing_splits=table["missing_splits"].astype(int),
    )


def _log_ratios(parts: pd.DataFrame, shift: float) -> np.ndarray:
    loss, baseline = (parts[side].to_numpy() for side in ("loss", "baseline_loss"))
    return np.log((1 + percent_change(loss + shift, baseline + shift) / 100).clip(_SMALLEST_RATIO))


def _with_ranks(runs: pd.DataFrame, baseline: Procedure, case: list[str]) -> pd.DataFrame:
    """Each run's places among the procedures that have all runs, and how many each lacks."""
    run = [*CASE, "split"]
    n_runs = runs.groupby([*case, *Procedure._fields])["value"].transform("size")
    missing = n_runs.groupby([runs[name] for name in case]).transform("max") - n_runs
    ranks = runs[missing == 0].groupby(run)["value"].rank()
    runs = runs.assign(rank=ranks, missing_splits=missing)
    theirs = rows_of(runs, [baseline])
    return runs.merge(theirs[run].assign(baseline_rank=theirs["rank"]))
