"""Which figures the studies beyond the paper get, under which names and captions."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from rtc_bench.analysis import sizes, stopping
from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.names import procedure_label
from rtc_bench.analysis.pairs import is_by_seed
from rtc_bench.analysis.procedures import (
    AUTO,
    AUTO_CONTROL,
    BASELINE,
    PRIOR,
    REFINE_THEN_CALIBRATE,
    TOP_TEN,
    Procedure,
    other_calibrators,
    recorded,
    rows_of,
)
from rtc_bench.report.figures.boxes import box_plot
from rtc_bench.report.figures.captions import captioned
from rtc_bench.report.figures.patience import draw_patience
from rtc_bench.report.figures.style import Named
from rtc_bench.report.figures.subsamples import draw_subsamples

_BEYOND = "Not in the paper. "
_BAND = "A dot is the typical change, and the band its 95% interval where that can be tested."
_AUTO = (
    f"{_BEYOND}Auto-Ref.+Auto is what Stopper does unless told otherwise. Its control stops on "
    "logloss, and has the same calibrator. "
)
_TOP_TEN = (
    f"{_BEYOND}The prior is on the temperature, in the criterion and in the calibrator. The others "
    "average the logits, or the weights, of the ten best steps: by that criterion, or as a control "
    "by logloss. "
)


def study_figures(evidence: Evidence) -> Named:
    judged = evidence.above_chance()
    yield from _procedures(evidence)
    for ending, procedure in (("", REFINE_THEN_CALIBRATE), ("-prior", PRIOR)):
        if len(scores := sizes.size_scores(judged.sizes, procedure)):
            yield f"validation-subsamples{ending}", partial(_subsamples, judged, scores, procedure)
    if len(evidence.curves):
        yield "oracle-regret", partial(_regret, evidence)
    if len(judged.curves):
        yield "patience", partial(_patience, judged)


def _procedures(evidence: Evidence) -> Named:
    for setting, scores in evidence.scores.groupby("setting"):
        subject = f"against Logloss+TS: {setting} models"
        if len(rows_of(scores, [PRIOR, *TOP_TEN])):
            stem, title = f"procedures-{setting}", f"Refine, average, calibrate, {subject}"
            shown = [BASELINE, REFINE_THEN_CALIBRATE, PRIOR, *TOP_TEN]
            yield from box_plot(stem, title, evidence, scores, shown, preface=_TOP_TEN)
        if len(rows_of(scores, [AUTO])):
            stem, title = f"auto-{setting}", f"The library's default, {subject}"
            shown = [BASELINE, REFINE_THEN_CALIBRATE, AUTO_CONTROL, AUTO]
            yield from box_plot(stem, title, evidence, scores, shown, preface=_AUTO)
        if others := other_calibrators(scores):
            stem, title = f"calibrators-{setting}", f"Other calibrators {subject}"
            shown = recorded(rows_of(scores, [*others, *(Procedure(p.criterion) for p in others)]))
            yield from box_plot(stem, title, evidence, scores, shown, preface=_BEYOND)


def _subsamples(evidence: Evidence, scores: pd.DataFrame, procedure: Procedure) -> Figure:
    by_seed, name = is_by_seed(scores), procedure_label(procedure)
    figure = draw_subsamples(sizes.size_changes(scores), sizes.size_comparisons(scores), by_seed)
    title = f"{name} against Logloss+TS when the same runs have fewer validation rows"
    caption = (
        f"{_BEYOND}Both choose their step and temperature on the same subsamples. A grey line is "
        f"one {'seed' if by_seed else 'dataset'}. {_BAND} A size is safe if from there on the "
        f"band stays below +{sizes.SAFE_MARGIN}%, also with the whole validation sets. "
        "The axis is linear within ±1%."
    )
    return captioned(figure, title, evidence, scores, caption)


def _regret(evidence: Evidence) -> Figure:
    scores, rules = stopping.with_oracle(evidence.scores, evidence.curves)
    title = "Regret against an oracle that picks the step by test loss"
    ((_, draw),) = box_plot(
        "oracle-regret", title, evidence, scores, rules, baseline=stopping.ORACLE, preface=_BEYOND
    )
    figure = draw()
    top = -figure.axes[0].get_ylim()[0]  # The room for the legend moves up with it.
    for axes in figure.axes:
        axes.set_ylim(-0.1, top)
        axes.set_ylabel("Test logloss above the oracle's (%)" if axes.get_ylabel() else "")
        if (legend := axes.get_legend()) and legend.get_bbox_to_anchor() is axes.bbox:
            legend.set_loc("upper left")
    return figure


def _patience(evidence: Evidence) -> Figure:
    table = stopping.patience_comparisons(evidence.scores, evidence.curves)
    title = "What stopping with patience saves and costs, against Logloss+TS without it"
    caption = (
        f"{_BEYOND}From the left, the patience is {', '.join(map(str, stopping.PATIENCES))} steps "
        f"and none; schedules stay those of the whole run. {_BAND} The axis is linear within ±1%."
    )
    return captioned(draw_patience(table), title, evidence, evidence.curves, caption)
