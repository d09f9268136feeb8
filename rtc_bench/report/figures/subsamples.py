"""The gain from TS-refinement when the same runs have fewer validation rows."""

import pandas as pd
from matplotlib.figure import Figure

from rtc_bench.analysis.sizes import WHOLE, safe_sizes
from rtc_bench.report.figures import style


def draw_subsamples(changes: pd.DataFrame, by_size: pd.DataFrame, by_seed: bool) -> Figure:
    colours = style.model_colours(changes)
    figure, panels = style.case_panels(by_size, 3.5)
    for (model, dataset), axes in panels.items():
        own = changes[
            (changes["model"] == model) & ((changes["dataset"] == dataset) | (not by_seed))
        ]
        judged = by_size[(by_size["model"] == model) & (by_size["dataset"] == dataset)]
        summary = judged[judged["size"] < WHOLE]
        for _, unit in own.groupby("split" if by_seed else "dataset"):
            axes.plot(unit["size"], unit["change"], color="0.55", linewidth=0.5, alpha=0.7)
        band = summary["size"], summary["low"], summary["high"]
        axes.fill_between(*band, color=colours[model], alpha=0.25, linewidth=0)
        axes.plot(summary["size"], summary["typical"], "o-", color=colours[model], markersize=3.5)
        title = axes.get_title()
        if summary["high"].notna().any():
            (size,) = safe_sizes(judged)["safe_from"]
            title += f"\nsafe from {size:,} rows" if size else "\nnot shown to be safe"
        axes.set(title=title, xlabel="Validation rows used")
        style.plain_log_axis(axes)
        style.change_axis(axes, changes["change"].to_numpy())
    return figure
