"""Time to fit against test loss, a point for each calibrator: the paper's figures 4 and D.1."""

import math
from collections.abc import Sequence
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter
from seaborn import color_palette

from rtc_bench.analysis.timings import summarise_timings
from rtc_bench.report import calibrator_labels as labels
from rtc_bench.report.figures import style
from rtc_bench.report.labels import in_order, short

_SMOOTHED = ("ts-ls", "isotonic-ls")
# Several methods reach the same loss, and the figure may be printed in grey: each has a shape.
_POINTS = {
    "ts": ("*", style.VERMILION),
    "bisection": ("o", style.GREEN),
    "guo": ("v", style.BLUE),
    "torchuncertainty": ("^", style.ORANGE),
    "autogluon": ("s", style.PINK),
    "torchcal": ("D", style.BLACK),
    "scikit-learn": ("P", style.SKY),
    "probmetrics": ("X", style.YELLOW),
    "ts-ls": ("p", style.PINK),
    "isotonic-ls": ("h", "0.55"),
}
_LINES = {"bisection": ("Bisection's loss", style.GREEN), "none": (labels.METHODS["none"], "0.55")}
_LOSS_AXES = {
    "logloss": "Test logloss",
    "normalised_logloss": "Normalised test logloss",
    "normalised_brier": "Normalised test Brier score",
}


def calibrator_figures(preset: str, rows: pd.DataFrame, planned: int) -> style.Named:
    summary = summarise_timings(rows)
    source = labels.source_note(preset, rows)
    if (done := rows.groupby(["dataset", "split"]).ngroups) < planned:
        source += f" Unfinished: {done:,} of {planned:,} (dataset, split) pairs are done."
    protocol = labels.protocol_note(rows)
    yield "temperature-scaling", partial(_temperature_scaling, summary, source, protocol)
    yield "all-calibrators", partial(_all_calibrators, summary, source, protocol)


def _temperature_scaling(summary: pd.DataFrame, source: str, protocol: str) -> Figure:
    figure = _draw(summary.drop(index=list(_SMOOTHED), errors="ignore"), ["logloss"])
    figure.axes[0].set_xlim(left=0)
    title = "Temperature scaling: time to fit against test loss"
    return style.annotate(figure, title, f"{source} {protocol}")


def _all_calibrators(summary: pd.DataFrame, source: str, protocol: str) -> Figure:
    figure = _draw(summary, ["normalised_logloss", "normalised_brier"])
    # On a linear axis of half the width, the faster methods would hide one another.
    for axes in figure.axes:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(FuncFormatter(lambda time, _: f"{time:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    title = "Calibrators: time to fit against normalised test loss"
    terms = "Losses are divided by those of the class frequencies. LS is Laplace smoothing."
    return style.annotate(figure, title, f"{source} {terms} {protocol}")


def _draw(summary: pd.DataFrame, losses: Sequence[str]) -> Figure:
    beside = style.width() >= style.WIDTH
    figure, all_axes = style.panels(len(losses), 3.7 if beside else 5)
    for axes, loss in zip(all_axes, losses, strict=True):
        _draw_panel(axes, summary, loss)
    legend = all_axes[-1].legend(
        loc="center left" if beside else "upper center",
        bbox_to_anchor=(1.02, 0.5) if beside else (0.5, -0.25),
        title="Method (ms per 1,000 rows)",
        alignment="left",
        fontsize=7.5,
        labelspacing=0.7,
    )
    legend.get_title().set_fontsize(7.5)
    return figure


def _draw_panel(axes: Axes, summary: pd.DataFrame, loss: str) -> None:
    points = summary.loc[in_order(set(summary.index) - {"none"}, _POINTS)]
    for index, (method, row) in enumerate(points.iterrows()):
        marker, colour = _POINTS.get(
            method, ("<>d8"[index % 4], color_palette("colorblind")[index % 10])
        )
        milliseconds = row["ms_per_1000_rows"]
        decimals = max(0, 1 - math.floor(math.log10(milliseconds)))  # Two significant digits.
        axes.plot(
            milliseconds,
            row[loss],
            marker,
            color=colour,
            markersize=11 if method == "ts" else 6.5,
            markeredgecolor="0.15",
            markeredgewidth=0.5,
            # The fastest points lie on the y axis, which would cut them in half.
            clip_on=False,
            zorder=4,
            label=f"{short(labels.METHODS.get(method, method))} ({milliseconds:.{decimals}f})",
        )
    for method, (label, colour) in _LINES.items():
        level = summary.loc[method, loss]
        axes.axhline(level, color=colour, linestyle="--", linewidth=0.9, label=label)
    axes.margins(0.08)
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.set(xlabel="Time to fit (ms per 1,000 rows)", ylabel=_LOSS_AXES[loss])
