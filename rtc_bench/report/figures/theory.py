"""Which theory figures a results folder gets, under which names and captions."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from rtc_bench.report.figures import style
from rtc_bench.report.figures.theory_curves import band_table, draw_bands
from rtc_bench.report.figures.theory_heatmaps import draw_heatmaps
from rtc_bench.store.results import Results
from rtc_bench.store.tables import THEORY_CURVES, THEORY_HEATMAP
from rtc_bench.wording import counted

_VARIANT_NOTES = {
    "exact": "exact errors",
    "smoothed": "probabilities smoothed to 0.99 p + 0.005 as in the paper",
}


def theory_figures(results: Results) -> style.Named:
    kinds = ("curves", THEORY_CURVES, _curves), ("heatmaps", THEORY_HEATMAP, _heatmaps)
    for stem, schema, draw in kinds:
        for name, notes in results.table(schema).notes.items():
            source = f"Theory: {notes['preset']} preset, {_VARIANT_NOTES[name]}."
            yield f"{stem}-{name}", partial(draw, results.table(schema).rows_of(name), name, source)


def _curves(rows: pd.DataFrame, variant: str, source: str) -> Figure:
    fits = rows[rows["source"] == "fit"]
    first = fits.iloc[0]
    caption = (
        f"{source} Spectrum Beta({first['alpha']:g}, {first['beta']:g}), r = {first['ratio']:g}, "
        f"Bayes error {first['bayes_error']:g}. Bands are 95% confidence intervals of the mean "
        f"over {counted(fits['seed'].nunique(), 'seed')}, with n = {first['n_rows']:,.0f}. "
        "Dots mark the limit's minima on this grid of λ."
    )
    if n_failed := (~rows["converged"]).sum():
        caption += f" Left out, as not converged: {counted(n_failed, 'point')}."
    title = f"Ridge logistic regression: the errors are lowest at different λ ({variant})"
    return style.annotate(draw_bands(band_table(rows)), title, caption)


def _heatmaps(rows: pd.DataFrame, variant: str, source: str) -> Figure:
    caption = (
        f"{source} Middle: log₁₀ λ at the calibration minimum minus log₁₀ λ at the refinement "
        "minimum; purple means that calibration error is minimised earlier, at the larger λ. "
        "Bottom: 100 (1 − min refinement error / min logloss), on a square-root colour scale. "
        "The Bayes errors are not evenly spaced."
    )
    if rows["refinement_at_bound"].any():
        caption += " Dots: refinement error falls all the way to the end of the range of λ."
    if n_failed := (~rows["converged"]).sum():
        caption += f" Grey: not converged ({counted(n_failed, 'cell')})."
    title = f"Where the two minima lie, and the gain from stopping on refinement ({variant})"
    return style.annotate(draw_heatmaps(rows), title, caption)
