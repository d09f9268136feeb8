"""What stopping with patience saves in steps and costs in test logloss."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from rtc_bench.analysis.names import criterion_label
from rtc_bench.report.figures import style

_CRITERION_COLOURS = {"logloss": style.BLACK, "ts-refinement": style.VERMILION}


def draw_patience(table: pd.DataFrame) -> Figure:
    figure, panels = style.case_panels(table, 3.4)
    for (model, dataset), axes in panels.items():
        own = table[(table["model"] == model) & (table["dataset"] == dataset)]
        for criterion, line in own.groupby("criterion"):
            label, colour = criterion_label(criterion), _CRITERION_COLOURS[criterion]
            band = line["trained"], line["low"], line["high"]
            axes.fill_between(*band, color=colour, alpha=0.15, linewidth=0)
            axes.plot(
                line["trained"], line["typical"], "o-", color=colour, markersize=3.5, label=label
            )
        axes.set(xlabel="Steps trained", xlim=(0, 1.05))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        style.change_axis(axes, table[["typical", "low", "high"]].fillna(0).to_numpy())
    figure.axes[0].legend(loc="lower left", fontsize=8)
    return figure
