"""Drawing the studies beyond the paper that are not box plots."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from rtc_bench.analysis.sizes import safe_sizes, with_whole_sets
from rtc_bench.report import labels, style

_CHANGE_LABEL = "Change in test logloss (%)\n← better    worse →"
_CRITERION_COLOURS = {"logloss": style.GREEN, "ts-refinement": style.RED}


def draw_subsamples(changes: pd.DataFrame, by_size: pd.DataFrame, by_seed: bool) -> Figure:
    colours = style.model_colours(labels.in_order(set(changes["model"]), labels.MODELS))
    figure, all_axes = style.panels(len(colours), 3.5, sharey=True)
    for axes, (model, colour) in zip(all_axes, colours.items(), strict=True):
        own, summary = changes[changes["model"] == model], by_size[by_size["model"] == model]
        for _, unit in own.groupby(["dataset", "split"] if by_seed else "dataset"):
            axes.plot(unit["size"], unit["change"], color="0.55", linewidth=0.5, alpha=0.7)
        for _, line in summary.groupby("dataset"):
            band = line["size"], line["median_low"], line["median_high"]
            axes.fill_between(*band, color=colour, alpha=0.25, linewidth=0)
            axes.plot(line["size"], line["median"], "o-", color=colour, markersize=3.5)
        title = labels.model_label(model)
        if summary["median_high"].notna().any():
            sizes = safe_sizes(with_whole_sets(summary, own, by_seed))["safe_from"]
            title += (
                f"\nsafe from {sizes.max():,} rows" if sizes.all() else "\nnot shown to be safe"
            )
        axes.set(title=title, xlabel="Validation rows used")
        style.plain_log_axis(axes)
        style.change_axis(axes, changes["change"].to_numpy())
    all_axes[0].set_ylabel(_CHANGE_LABEL)
    return figure


def draw_patience(table: pd.DataFrame) -> Figure:
    models = labels.in_order(set(table["model"]), labels.MODELS)
    figure, all_axes = style.panels(len(models), 3.4, sharey=True)
    for axes, model in zip(all_axes, models, strict=True):
        for (criterion, _), line in table[table["model"] == model].groupby(
            ["criterion", "dataset"]
        ):
            label, colour = labels.criterion_label(criterion), _CRITERION_COLOURS[criterion]
            band = line["trained"], line["median_low"], line["median_high"]
            axes.fill_between(*band, color=colour, alpha=0.15, linewidth=0)
            axes.plot(
                line["trained"], line["median"], "o-", color=colour, markersize=3.5, label=label
            )
        axes.set(title=labels.model_label(model), xlabel="Steps trained", xlim=(0, 1.05))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        style.change_axis(axes, table[["median", "median_low", "median_high"]].fillna(0).to_numpy())
    all_axes[0].set_ylabel(_CHANGE_LABEL)
    lines, names = all_axes[0].get_legend_handles_labels()
    by_name = dict(zip(names, lines, strict=True))
    all_axes[0].legend(by_name.values(), by_name, loc="lower left", fontsize=8)
    return figure
