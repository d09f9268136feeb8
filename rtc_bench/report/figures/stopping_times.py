"""Where each criterion stops."""

import pandas as pd
from matplotlib.figure import Figure

from rtc_bench.analysis.names import criterion_label
from rtc_bench.analysis.procedures import recorded, rows_of, stopping_rules
from rtc_bench.report import labels
from rtc_bench.report.figures import style
from rtc_bench.report.figures.boxes import draw_box

_BOXES_ACROSS = 27
_NOT_IN_FIGURE_F6 = ("ts-refinement-cv5", "isotonic-refinement")


def stopping_table(scores: pd.DataFrame) -> pd.DataFrame:
    rules = [rule for rule in stopping_rules(scores) if rule.criterion not in _NOT_IN_FIGURE_F6]
    return rows_of(scores, rules)


def draw_stopping_times(table: pd.DataFrame) -> Figure:
    colours = style.model_colours(table)
    criteria = [rule.criterion for rule in recorded(table)]
    counts, n_datasets = table.groupby("criterion")["dataset"].nunique(), table["dataset"].nunique()
    names = [
        labels.short(criterion_label(one))
        + (f" ({counts[one]} of {n_datasets} datasets)" if counts[one] < n_datasets else "")
        for one in criteria
    ]
    n_columns = max(1, min(3, style.across(_BOXES_ACROSS) // len(names)))
    figure, all_axes = style.panels(
        len(colours), 3.6 + 2 * style.tick_room(names), n_columns=n_columns
    )
    for axes, (model, colour) in zip(all_axes, colours.items(), strict=True):
        runs = table[table["model"] == model]
        for criterion, chosen in runs.groupby("criterion"):
            draw_box(axes, criteria.index(criterion), 0.7, chosen, "step", colour)
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
        axes.set(
            title=style.model_title(model),
            ylabel=f"Best {labels.step_label(model).lower()}",
            xlim=(-0.6, len(names) - 0.4),
            ylim=(0, 1.04 * runs["n_steps"].max()),
        )
    return figure
