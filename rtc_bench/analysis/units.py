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
_SMALLEST_LOSS = 1e-12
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
    n_runs = runs.groupby(COMPARISON)["split"].transform("size")
    runs = runs.rename(columns={"value": "loss", "baseline": "baseline_loss"}).assign(
        dataset=runs["dataset"].mask(is_pooled, ""),
        unit=np.where(is_pooled, "dataset", single),
        family=runs["family"].where(is_pooled, part),
        part=part,
        missing_splits=runs["n_baseline"] - n_runs,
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
            missing_splits=("missing_splits", "sum"),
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
            missing_sum=("missing_splits", "sum"),
            missing_each=("missing_splits", "first"),
        )
    )
    is_pooled = table["unit"] == "dataset"
    return table.assign(
        mean=percent(table["shifted"]),
        worst_change=percent(table["worst_shifted"]),
        n_datasets=table["n_parts"].where(is_pooled, 1),
        missing_splits=table["missing_sum"].where(is_pooled, table["missing_each"]).astype(int),
    )


def _log_ratios(parts: pd.DataFrame, shift: float) -> np.ndarray:
    loss, baseline = (parts[side].to_numpy() for side in ("loss", "baseline_loss"))
    ratios = (loss + shift).clip(_SMALLEST_LOSS) / (baseline + shift).clip(_SMALLEST_LOSS)
    return np.where(percent_change(loss, baseline) == 0, 0, np.log(ratios))


def _with_ranks(runs: pd.DataFrame, baseline: Procedure, case: list[str]) -> pd.DataFrame:
    """Each run's places among the procedures that have all runs, and the baseline's splits."""
    run = [*CASE, "split"]
    n_runs = runs.groupby([*case, *Procedure._fields])["value"].transform("size")
    is_whole = n_runs == n_runs.groupby([runs[name] for name in case]).transform("max")
    runs = runs.assign(rank=runs[is_whole].groupby(run)["value"].rank())
    theirs = rows_of(runs, [baseline])
    n_splits = theirs.groupby(CASE)["split"].transform("size")
    return runs.merge(theirs[run].assign(baseline_rank=theirs["rank"], n_baseline=n_splits))
