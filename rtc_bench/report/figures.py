"""Which figures an experiment gets, under which names and captions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from rtc_bench.analysis.comparison import LARGE_ROWS, REFINE_THEN_CALIBRATE, Procedure, compare
from rtc_bench.experiment.tables import Results
from rtc_bench.files import safe_name
from rtc_bench.report import boxes, labels, style
from rtc_bench.report.captions import comparison_note, source_note
from rtc_bench.report.stopping_times import draw_stopping_times, stopping_table
from rtc_bench.report.training_curve import curve_table, draw_curves
from rtc_bench.report.validation_size import draw_sizes, size_table

Named = Iterator[tuple[str, Figure]]


@dataclass(frozen=True)
class CurveChoice:
    """Whose training curves to draw. By default: the largest dataset, on its first split."""

    datasets: Sequence[str] = ()
    split: int | None = None


def write_figures(results: Results, folder: Path, curves: CurveChoice) -> Iterator[Path]:
    """Draw one experiment into a subfolder of its name, and yield each file."""
    (name,) = results.about
    with style.paper_style():
        for stem, figure in _Gallery(results).figures(curves):
            yield from style.save(figure, folder / name, stem)


class _Gallery:
    def __init__(self, results: Results) -> None:
        ((self._name, self._about),) = results.about.items()
        self._scores, self._curves = results.scores, results.curves

    def figures(self, curves: CurveChoice) -> Named:
        for setting, scores in self._scores.groupby("setting"):
            yield from self._sizes(scores, setting)
            yield from self._comparisons(scores, setting, "all", f"{setting} models")
            large = scores[scores["n_rows"] >= LARGE_ROWS]
            if 0 < len(large) < len(scores):
                subject = f"{setting} models, at least {LARGE_ROWS:,} rows"
                yield from self._comparisons(large, setting, "large", subject)
        yield from self._training_curves(curves)

    def _comparisons(self, scores: pd.DataFrame, setting: str, scope: str, subject: str) -> Named:
        stem = f"{setting}-{scope}"
        yield from self._boxes(f"boxplot-{stem}", scores, boxes.FOUR_PROCEDURES, "logloss", subject)
        criteria = labels.in_order(set(scores["criterion"]), labels.CRITERIA)
        every = [boxes.UNCALIBRATED, *map(Procedure, criteria)]
        for metric in labels.METRICS:
            yield from self._boxes(f"criteria-{metric}-{stem}", scores, every, metric, subject)
        if setting == "default":
            figure = draw_stopping_times(stopping_table(scores))
            caption = f"A dot is one split of one dataset. {boxes.BOX_LEGEND}"
            title = f"Where each criterion stops: {subject}"
            yield f"stopping-times-{scope}", self._annotate(figure, title, scores, caption)

    def _boxes(
        self,
        stem: str,
        scores: pd.DataFrame,
        procedures: Sequence[Procedure],
        metric: str,
        subject: str,
    ) -> Named:
        comparison = compare(scores, procedures, metric)
        table = boxes.box_table(comparison)
        if table.empty:
            return
        title = f"Test {labels.METRICS[metric]} against Logloss+TS: {subject}"
        caption = (
            f"{_dot_note(table)}, clipped to ±{boxes.CLIP:g}%. {boxes.BOX_LEGEND} "
            f"The axis is linear within ±1%. {comparison_note(comparison)}"
        )
        figure = boxes.draw_boxes(table, procedures, metric)
        yield stem, self._annotate(figure, title, table, caption)

    def _sizes(self, scores: pd.DataFrame, setting: str) -> Named:
        comparison = compare(scores, [REFINE_THEN_CALIBRATE])
        table = size_table(comparison)
        title = f"TS-Ref.+TS against Logloss+TS by validation size: {setting} models"
        caption = (
            f"{_dot_note(comparison.table)}, not clipped. The axis is linear within ±1%. "
            f"{comparison_note(comparison)}"
        )
        yield f"validation-size-{setting}", self._annotate(draw_sizes(table), title, table, caption)

    def _training_curves(self, choice: CurveChoice) -> Named:
        default = self._scores[self._scores["setting"] == "default"]
        if choice.split is not None:
            default = default[default["split"] == choice.split]
        runs = default.sort_values(["n_rows", "dataset", "split"], ascending=[False, True, True])
        runs = runs.drop_duplicates("dataset")
        runs = runs[runs["dataset"].isin(choice.datasets)] if choice.datasets else runs.head(1)
        for index, (dataset, split) in enumerate(zip(runs["dataset"], runs["split"], strict=True)):
            figure = draw_curves(curve_table(self._curves, dataset, split))
            title = f"Loss = calibration error + refinement error: {dataset}, split {split}"
            caption = "Default models, one run each, unsmoothed. Dots mark the minima."
            stem = f"training-curve-{safe_name(dataset)}"
            yield stem, self._annotate(figure, title, runs.iloc[[index]], caption)

    def _annotate(self, figure: Figure, title: str, shown: pd.DataFrame, caption: str) -> Figure:
        source = source_note(self._name, self._about, shown)
        return style.annotate(figure, title, f"{source} {caption}")


def _dot_note(table: pd.DataFrame) -> str:
    fewest, most = table["n_splits"].min(), table["n_splits"].max()
    splits = labels.counted(most, "split") if fewest == most else f"{fewest} to {most} splits"
    return f"A dot is one dataset's mean over {splits}"
