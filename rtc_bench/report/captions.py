"""What a figure says about the results behind it."""

from typing import Any

import pandas as pd

from rtc_bench.analysis.comparison import OVER_ZERO, Comparison
from rtc_bench.report.labels import counted

_MAX_NAMED = 4


def source_note(name: str, about: dict[str, Any], shown: pd.DataFrame) -> str:
    """The experiment, its preset, how many datasets are shown, and whether runs are missing."""
    preset = f"{about['preset']} preset" + (f" with {about['changes']}" if about["changes"] else "")
    note = f"Experiment {name}: {preset}, {counted(shown['dataset'].nunique(), 'dataset')}."
    if about["done"] < about["planned"]:
        note += f" Unfinished: {about['done']:,} of {counted(about['planned'], 'run')} are done."
    return note


def comparison_note(comparison: Comparison) -> str:
    """What the comparison left out, and where it met a baseline of 0."""
    notes = []
    if len(comparison.left_out):
        names = sorted(set(comparison.left_out["dataset"]))
        where = ", ".join(names[:_MAX_NAMED]) + (", …" if len(names) > _MAX_NAMED else "")
        runs = counted(len(comparison.left_out), "run")
        notes.append(f"Left out, as a procedure has no score there: {runs} on {where}.")
    if (comparison.table["baseline"] == 0).any():
        notes.append(
            f"Against a baseline of 0, another 0 counts as 0% and more as +{OVER_ZERO:g}%."
        )
    return " ".join(notes)
