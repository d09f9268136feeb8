"""Which figures an experiment gets, under which names and captions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from rtc_bench.analysis.evidence import Evidence, copies
from rtc_bench.analysis.names import procedure_label
from rtc_bench.analysis.pairs import LARGE_ROWS, RUN, is_by_seed, on_same_runs, paired_losses
from rtc_bench.analysis.procedures import (
    BASELINE,
    REFINE_THEN_CALIBRATE,
    UNCALIBRATED,
    Procedure,
    added_by_user,
    rows_of,
    stopping_rules,
)
from rtc_bench.calibration.metric_names import METRICS
from rtc_bench.files import safe_name
from rtc_bench.report import labels
from rtc_bench.report.figures.boxes import BOX_LEGEND, box_plot
from rtc_bench.report.figures.captions import captioned, comparison_note, dot_note
from rtc_bench.report.figures.stopping_times import draw_stopping_times, stopping_table
from rtc_bench.report.figures.style import Named
from rtc_bench.report.figures.training_curve import curve_table, draw_curves
from rtc_bench.report.figures.validation_size import draw_sizes

_FOUR_PROCEDURES = (UNCALIBRATED, BASELINE, REFINE_THEN_CALIBRATE, Procedure("error"))
_PAPERS_METRICS = ("logloss", "brier", "error", "auroc")
# Below this validation loss a curve follows a few rows, and shows little but noise.
_NEARLY_SEPARABLE = 0.01


@dataclass(frozen=True)
class CurveChoice:
    """Whose curves to draw. By default: the largest dataset that is not nearly separable."""

    datasets: Sequence[str] = ()
    split: int | None = None


def experiment_figures(evidence: Evidence, curves: CurveChoice, *, joined: bool = False) -> Named:
    """If `joined`, figures that differ only in their datasets or metric are panels of one."""
    if is_by_seed(evidence.scores):
        scores, subject = evidence.scores, "image networks"
        yield from _boxes(evidence, "boxplot", scores, subject, _main(scores))
        yield from _criteria(evidence, "criteria-logloss", scores, subject, ["logloss"])
    else:
        for setting, scores in evidence.scores.groupby("setting"):
            yield from (_joined if joined else _apart)(evidence, scores, setting)
            yield f"validation-size-{setting}", partial(_sizes, evidence, scores, setting)
    if len(evidence.curves):
        yield from _curves(evidence, curves)


def _main(scores: pd.DataFrame) -> list[Procedure]:
    """The procedures of the paper's box plot, and the user's own."""
    return [*_FOUR_PROCEDURES, *added_by_user(scores)]


def _large(scores: pd.DataFrame) -> tuple[str, pd.DataFrame] | None:
    """The large datasets, if they are only some."""
    large = scores[scores["n_rows"] >= LARGE_ROWS]
    return (f"At least {LARGE_ROWS:,} rows", large) if 0 < len(large) < len(scores) else None


def _apart(evidence: Evidence, scores: pd.DataFrame, setting: str) -> Named:
    scopes = {"all": (f"{setting} models", scores)}
    if large := _large(scores):
        scopes["large"] = f"{setting} models, {large[0].lower()}", large[1]
    for scope, (subject, shown) in scopes.items():
        stem = f"{setting}-{scope}"
        yield from _boxes(evidence, f"boxplot-{stem}", shown, subject, _main(shown))
        for metric in _PAPERS_METRICS:
            yield from _criteria(evidence, f"criteria-{metric}-{stem}", shown, subject, [metric])
        if setting == "default":
            yield f"stopping-times-{scope}", partial(_stopping_times, evidence, shown, subject)


def _joined(evidence: Evidence, scores: pd.DataFrame, setting: str) -> Named:
    subject, stem = f"{setting} models", f"boxplot-{setting}"
    yield from _boxes(evidence, stem, scores, subject, _main(scores), subset=_large(scores))
    yield from _criteria(evidence, f"criteria-{setting}", scores, subject, _PAPERS_METRICS)
    if setting == "default":
        yield "stopping-times-all", partial(_stopping_times, evidence, scores, subject)


def _stopping_times(evidence: Evidence, scores: pd.DataFrame, subject: str) -> Figure:
    figure = draw_stopping_times(stopping_table(scores))
    title = f"Where each criterion stops: {subject}"
    caption = f"A dot is one split of one dataset. {BOX_LEGEND}"
    return captioned(figure, title, evidence, scores, caption)


def _criteria(
    evidence: Evidence, stem: str, scores: pd.DataFrame, subject: str, metrics: Sequence[str]
) -> Named:
    """A criterion that only some runs have is drawn apart, on those runs."""
    if evidence.question.procedures:
        yield from _boxes(evidence, stem, scores, subject, (), metrics)
        return
    scored = scores.dropna(subset=metrics[0])
    n_runs = {rule: len(rows_of(scored, [rule])) for rule in stopping_rules(scored)}
    whole = [rule for rule, count in n_runs.items() if count >= n_runs.get(BASELINE, 0)]
    yield from _boxes(evidence, stem, scores, subject, [UNCALIBRATED, *whole], metrics)
    for rule in (rule for rule in n_runs if rule not in whole):
        shared = on_same_runs(scores, rows_of(scored, [rule]))
        own = scores.assign(**{metric: scores[metric].where(shared) for metric in metrics})
        name = f"{stem}-{safe_name(rule.criterion)}"
        yield from _boxes(evidence, name, own, subject, [*_FOUR_PROCEDURES, rule], metrics)


def _boxes(
    evidence: Evidence,
    stem: str,
    scores: pd.DataFrame,
    subject: str,
    procedures: Sequence[Procedure],
    metrics: Sequence[str] = ("logloss",),
    subset: tuple[str, pd.DataFrame] | None = None,
) -> Named:
    """The procedures that were asked for take the place of these."""
    baseline, _, asked = evidence.question
    shown = asked or procedures
    score = "scores" if metrics[1:] else METRICS[metrics[0]]
    title = f"Test {score} against {procedure_label(baseline, labels.short)}: {subject}"
    return box_plot(stem, title, evidence, scores, shown, metrics, baseline=baseline, subset=subset)


def _sizes(evidence: Evidence, scores: pd.DataFrame, setting: str) -> Figure:
    table = paired_losses(scores, [REFINE_THEN_CALIBRATE])
    title = f"TS-Ref.+TS against Logloss+TS by validation size: {setting} models"
    caption = (
        f"{dot_note(table)}, not clipped. The axis is linear within ±1%. "
        f"{comparison_note(scores, table)}"
    )
    return captioned(draw_sizes(table), title, evidence, table, caption)


def _curves(evidence: Evidence, choice: CurveChoice) -> Named:
    runs = rows_of(evidence.scores, [BASELINE]).query("setting == 'default'")
    runs = runs[on_same_runs(runs, evidence.curves[RUN].drop_duplicates())]
    if choice.split is not None:
        runs = runs[runs["split"] == choice.split]
    runs = runs.assign(
        separable=runs.groupby("dataset")["val"].transform("min") < _NEARLY_SEPARABLE
    )
    order = {"separable": True, "n_rows": False, "dataset": True, "split": True}
    runs = runs.sort_values(list(order), ascending=list(order.values()))
    runs = runs.drop_duplicates("dataset")
    asked = [copies(evidence.notes).get(name, name) for name in choice.datasets]
    runs = runs[runs["dataset"].isin(asked)] if asked else runs.head(1)
    for dataset, run in runs.groupby("dataset"):
        yield f"training-curve-{safe_name(dataset)}", partial(_curve, evidence, run)


def _curve(evidence: Evidence, run: pd.DataFrame) -> Figure:
    dataset, split = run.iloc[0][["dataset", "split"]]
    figure = draw_curves(curve_table(evidence.curves, dataset, split))
    name = labels.short(dataset, 60)
    title = f"Loss = calibration error + refinement error: {name}, split {split}"
    caption = "A panel is one untuned run, unsmoothed. Dots mark the minima."
    return captioned(figure, title, evidence, run, caption)
