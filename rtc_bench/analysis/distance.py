"""How far apart two sets of results of the same experiment are."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from rtc_bench.analysis.comparisons import comparisons
from rtc_bench.analysis.pairs import RUN, percent_change
from rtc_bench.analysis.procedures import REFINE_THEN_CALIBRATE
from rtc_bench.analysis.question import Question

_CHOICE = ["setting", *RUN, "criterion", "calibration"]
_PAPERS_QUESTION = Question(procedures=[REFINE_THEN_CALIBRATE])


def n_unshared(ours: pd.DataFrame, theirs: pd.DataFrame) -> int:
    """How many of our runs they lack. A split's whole search counts as one, as in `n_runs`."""
    own, other = (set(side[["setting", *RUN]].itertuples(index=False)) for side in (ours, theirs))
    return len(own - other)


def distances(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """For each setting and model of one experiment, over the choices that both have."""
    both = ours.merge(theirs, on=_CHOICE, suffixes=("", "_theirs"))
    rows = []
    for (setting, model), shared in both.groupby(["setting", "model"], sort=False):
        # A criterion's choice counts once, however many calibrators follow it.
        chosen = shared.drop_duplicates([*RUN, "criterion"])
        same = (chosen["step"] == chosen["step_theirs"]) & (
            chosen["config"] == chosen["config_theirs"]
        )
        gaps = pd.Series(percent_change(shared["logloss"], shared["logloss_theirs"])).abs()
        changes = [
            comparisons(side.merge(shared[_CHOICE]), _PAPERS_QUESTION)["typical"].median()
            for side in (ours, theirs)
        ]
        n_runs = len(shared[RUN].drop_duplicates())
        rows.append((model, setting, n_runs, same.mean(), gaps.median(), gaps.max(), *changes))
    columns = ["same_choice", "median_gap", "largest_gap", "our_change", "their_change"]
    return pd.DataFrame(rows, columns=["model", "setting", "n_runs", *columns])


def setup_differences(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> Iterator[str]:
    if ours["protocol"] != theirs["protocol"]:
        yield "The two differ in their protocol."
    shared = sorted(ours["data"].keys() & theirs["data"].keys())
    if names := [name for name in shared if ours["data"][name] != theirs["data"][name]]:
        yield f"The two differ in their data: {', '.join(names)}."
    here, there = _blas_kernels(ours), _blas_kernels(theirs)
    if here and there and here != there:
        yield f"The two differ in their BLAS kernels, and so in rounding: {here} against {there}."


def _blas_kernels(notes: Mapping[str, Any]) -> str:
    names = {origin.get("blas_kernels") for origin in notes["provenance"]}
    return " and ".join(sorted(filter(None, names)))
