"""Draws the gain of the paper's method against the number of configurations that are searched.

Usage: python experiments/talent-copies/search_size.py [RESULTS [FIGURES]]
A search of size N is that over the first N random configurations, which are all stored.
"""

import sys
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

import rtc_bench
from rtc_bench.analysis.comparisons import comparisons
from rtc_bench.analysis.evidence import Evidence, with_families
from rtc_bench.analysis.pairs import RUN, on_same_runs
from rtc_bench.analysis.procedures import BASELINE, REFINE_THEN_CALIBRATE, rows_of
from rtc_bench.report.figures import files, style
from rtc_bench.report.figures.captions import captioned
from rtc_bench.store.choosing import winners
from rtc_bench.store.opening import open_to_read
from rtc_bench.store.tables import CANDIDATES

EXPERIMENT = "talent-tuned"


def by_search_size(evidence: Evidence, candidates: pd.DataFrame) -> pd.DataFrame:
    """The comparisons at 1, 2, 4, … configurations and at the whole search, on the same runs."""
    tuned, largest = (
        evidence.scores.query("setting == 'tuned'"),
        evidence.notes["protocol"]["configs"],
    )
    candidates = rows_of(candidates, [BASELINE, REFINE_THEN_CALIBRATE])
    candidates = with_families(candidates[on_same_runs(candidates, tuned, RUN)], evidence.notes)
    sizes = sorted({*(2**power for power in range(largest.bit_length())), largest})
    return pd.concat(comparisons(winners(candidates, size)).assign(size=size) for size in sizes)


def draw(table: pd.DataFrame) -> Figure:
    colours, (figure, panels) = style.model_colours(table), style.case_panels(table, 3.3)
    for (model, _), axes in panels.items():
        own, colour = table[table["model"] == model], colours[model]
        axes.fill_between(own["size"], own["low"], own["high"], color=colour, alpha=0.25, lw=0)
        axes.plot(own["size"], own["typical"], "o-", color=colour, markersize=3.5, label="typical")
        axes.plot(own["size"], own["mean"], ":", color=colour, label="mean")
        axes.set(xlabel="Configurations searched", xscale="log")
        axes.set_xticks(own["size"], own["size"])
        axes.minorticks_off()
        axes.axhline(0, color="0.25", linestyle="--", linewidth=0.8)
    figure.axes[-1].legend(loc="lower right")
    return figure


def main(folder: str = "results/published", figures: str = "figures/published") -> None:
    evidence = Evidence.of(rtc_bench.load(folder, [EXPERIMENT])).above_chance()
    tuned = evidence.scores.query("setting == 'tuned'")
    candidates = open_to_read(Path(folder), print).read(CANDIDATES, experiments=[EXPERIMENT]).rows
    title = "TS-Ref.+TS against Logloss+TS as the search grows"
    caption = "The band is the typical change's 95% interval."
    with style.paper_style():
        figure = draw(by_search_size(evidence, candidates))
        figure = captioned(figure, title, evidence, tuned, caption)
        print(*files.save(figure, Path(figures) / EXPERIMENT, "search-size", ["png"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
