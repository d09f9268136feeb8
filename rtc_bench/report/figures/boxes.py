"""Box plots of the change in a test metric against a baseline."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.names import procedure_label
from rtc_bench.analysis.pairs import is_by_seed, paired_losses
from rtc_bench.analysis.procedures import BASELINE, Procedure, recorded
from rtc_bench.calibration.metric_names import METRICS
from rtc_bench.report import labels
from rtc_bench.report.figures import style
from rtc_bench.report.figures.captions import captioned, comparison_note, dot_note
from rtc_bench.report.figures.dots import name_dots

BOX_LEGEND = "Boxes: quartiles and median; whiskers: 10th and 90th percentiles."
_CLIP = 100.0
_CHARACTERS_ACROSS, _BOXES_ACROSS, _MODELS_IN_A_PANEL = 80, 48, 4
# The axis goes on for this factor past the lowest possible dot.
_LEGEND_ROOM = 6


def box_plot(
    stem: str,
    title: str,
    evidence: Evidence,
    scores: pd.DataFrame,
    procedures: Sequence[Procedure],
    metrics: Sequence[str] = ("logloss",),
    *,
    baseline: Procedure = BASELINE,
    preface: str = "",
    subset: tuple[str, pd.DataFrame] | None = None,
) -> style.Named:
    """The figure with its caption, or nothing if no run has any of the procedures.

    Each of several metrics gets a panel. So does `subset`, a title with some of the scores.
    """
    tables = {METRICS[m]: paired_losses(scores, procedures, m, baseline=baseline) for m in metrics}
    (name, table), by_seed = next(iter(tables.items())), is_by_seed(scores)
    if table.empty:
        return
    parts = {f"Test {name}": rows for name, rows in tables.items()} if metrics[1:] else {"": table}
    if subset:
        part = paired_losses(subset[1], procedures, metrics[0], baseline=baseline)
        parts = {"All datasets": table, subset[0]: part}
    elif by_seed:
        parts = dict(list(table.groupby("dataset", sort=False)))
    dots = pd.concat(rows.assign(panel=panel) for panel, rows in parts.items())
    # As in the paper, the dots are clipped before any quantile is taken.
    dots["change"] = dots["change"].clip(-_CLIP, _CLIP)
    present = recorded(table)
    shown = [procedure for procedure in dict.fromkeys(procedures) if procedure in present]
    caption = (
        f"{preface}{'A dot is one seed' if by_seed else dot_note(table)}, clipped to ±{_CLIP:g}%. "
        f"{BOX_LEGEND} The axis is linear within ±1%. {comparison_note(scores, table)}"
    )
    score = "score" if metrics[1:] else name
    yield stem, lambda: captioned(draw_boxes(dots, shown, score), title, evidence, table, caption)


def draw_boxes(table: pd.DataFrame, procedures: Sequence[Procedure], score: str) -> Figure:
    """A panel for each value of `panel`. Too many boxes for one row go in several."""
    colours, room = style.model_colours(table), style.across(_BOXES_ACROSS)
    most = min(_MODELS_IN_A_PANEL, max(1, room // len(procedures)))
    groups = [list(g) for g in np.array_split(list(colours), math.ceil(len(colours) / most))]
    parts = list(product(table.groupby("panel", sort=False), groups))
    side_by_side = len(groups) == 1 and len(parts) * len(colours) * len(procedures) <= room
    n_columns = min(len(parts), style.across(3)) if side_by_side else 1
    names = [procedure_label(procedure, labels.short) for procedure in procedures]
    text_style: dict[str, Any] = {}
    if len(names) * n_columns * max(map(len, names)) > style.across(_CHARACTERS_ACROSS):
        angle = 30 if len(names) * n_columns <= style.across(16) else 60
        text_style = {"rotation": angle, "ha": "right", "rotation_mode": "anchor", "fontsize": 8}
    label = style.change_label(score)
    figure, all_axes = style.panels(len(parts), 3.9 + style.tick_room(names), label, n_columns)

    for axes, ((title, part), models) in zip(all_axes, parts, strict=True):
        width, own = 0.8 / len(models), part[part["model"].isin(models)]
        for (*procedure, model), rows in own.groupby(["criterion", "calibration", "model"]):
            offset = (models.index(model) + 0.5) * width - 0.4
            position = procedures.index(Procedure(*procedure)) + offset
            draw_box(axes, position, 0.85 * width, rows, "change", colours[model])
        style.change_axis(axes, table["change"].to_numpy())
        axes.set_xticks(range(len(names)), names, **text_style)
        axes.set_xlim(-0.55, len(names) - 0.45)
        axes.set_title(labels.short(title, style.across(60) // n_columns))
        if axes is all_axes[0] or len(groups) > 1:
            _add_legend(axes, {m: colours[m] for m in models}, style.across(70) // n_columns)
    all_axes[0].set_ylim(bottom=_LEGEND_ROOM * all_axes[0].get_ylim()[0])
    return figure


def _add_legend(axes: Axes, colours: dict[str, style.Colour], n_characters: int) -> None:
    """Under the dots if it fits there in one row, and otherwise above the panel."""
    names = [labels.short(labels.model_label(model)) for model in colours]
    place: dict[str, Any] = {"loc": "lower left", "ncols": len(names), "borderaxespad": 0.2}
    if len("".join(names)) > n_characters:
        place |= {"ncols": 2, "bbox_to_anchor": (0, 1.08 if axes.get_title() else 1)}
    handles = [Patch(color=colour) for colour in colours.values()]
    axes.legend(handles, names, handlelength=1.1, fontsize=8, **place)


def draw_box(
    axes: Axes, position: float, width: float, rows: pd.DataFrame, column: str, colour: style.Colour
) -> None:
    """A box with every value drawn over it."""
    values = rows[column].to_numpy()
    quantiles = np.percentile(values, [10, 25, 50, 75, 90])
    line = {"color": "0.2", "linewidth": 0.7}
    axes.bxp(
        [dict(zip(("whislo", "q1", "med", "q3", "whishi"), quantiles, strict=True))],
        [position],
        widths=width,
        patch_artist=True,
        showfliers=False,
        manage_ticks=False,
        boxprops={"facecolor": (*colour, 0.4), "edgecolor": "0.2", "linewidth": 0.7},
        medianprops={**line, "linewidth": 1.5, "zorder": 4, "solid_capstyle": "butt"},
        whiskerprops=line,
        capprops=line,
    )
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(values)) * width
    size = 11 if len(values) < 40 else 4
    dots = axes.scatter(position + jitter, values, size, color=colour, ec="w", lw=0.25, zorder=3)
    name_dots(dots, rows)
