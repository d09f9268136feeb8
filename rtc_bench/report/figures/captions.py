"""What a figure says about the results behind it."""

import pandas as pd
from matplotlib.figure import Figure

from rtc_bench.analysis.evidence import Evidence, copies
from rtc_bench.analysis.pairs import OVER_ZERO, RUN
from rtc_bench.report.figures import style
from rtc_bench.report.labels import counted_range, missing_note, short, some
from rtc_bench.wording import counted


def captioned(
    figure: Figure, title: str, evidence: Evidence, shown: pd.DataFrame, caption: str
) -> Figure:
    return style.annotate(figure, title, f"{source_note(evidence, shown)} {caption}")


def source_note(evidence: Evidence, shown: pd.DataFrame) -> str:
    """The experiment, its preset, how many datasets are shown, and what is missing."""
    notes, names = evidence.notes, set(shown["dataset"])
    preset = f"{notes['preset']} preset" + (f" with {notes['changes']}" if notes["changes"] else "")
    note = f"Experiment {evidence.name}: {preset}, {counted(len(names), 'dataset')}"
    if repeated := [copy for copy, original in copies(notes).items() if original in names]:
        note += f", not counting {counted(len(repeated), 'duplicate')}"
    if precision := notes["protocol"].get("precision"):
        note += f", trained in {precision}"
    return f"{note}. {missing_note(notes)}".strip()


def dot_note(table: pd.DataFrame) -> str:
    return f"A dot is one dataset's mean over {counted_range(table['n_splits'], 'split')}"


def comparison_note(scores: pd.DataFrame, table: pd.DataFrame) -> str:
    """What a comparison of these scores left out, and where it met a baseline of 0."""
    notes = []
    # A procedure that a model lacks altogether is plain from the figure.
    drawn = table[["model", "criterion", "calibration"]].drop_duplicates()
    keys = [*drawn, "dataset"]
    wanted = scores[RUN].drop_duplicates().merge(drawn).groupby(keys).size()
    lacking = wanted.sub(table.groupby(keys)["n_splits"].sum(), fill_value=0)
    lacking = lacking.groupby(["dataset", "model"]).max().loc[lambda n: n > 0]
    if len(lacking):
        where = some(set(map(short, lacking.index.get_level_values("dataset"))))
        runs = counted(int(lacking.sum()), "run")
        notes.append(f"Left out where a procedure has no score: {runs} on {where}.")
    if (table["baseline"] == 0).any():
        notes.append(f"Against a baseline of 0, another 0 is 0% and more is +{OVER_ZERO:g}%.")
    return " ".join(notes)
