"""`rtc-bench plot`."""

from enum import StrEnum
from typing import Annotated

import typer

from rtc_bench.cli import options
from rtc_bench.errors import InputError, unknown


class Format(StrEnum):
    PNG = "png"
    PDF = "pdf"
    SVG = "svg"


def plot(
    results: options.ResultsFolder = options.DEFAULT_RESULTS,
    figures: options.FiguresFolder = options.DEFAULT_FIGURES,
    experiment: options.Experiments = None,
    baseline: options.Baseline = None,
    procedure: options.Procedures = None,
    held_back: options.HeldBack = False,
    dataset: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Whose training curve to draw, if not the largest. Repeatable."
        ),
    ] = None,
    split: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="The training curve's split, if not the first."),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            "--figure",
            metavar="NAME",
            help="Draw only these, such as 'boxplot-*' or 'theory/*'. Repeatable.",
        ),
    ] = None,
    formats: Annotated[
        list[Format] | None,
        typer.Option("--format", metavar="png|pdf|svg", help="Default: png and pdf. Repeatable."),
    ] = None,
    width: Annotated[
        float, typer.Option(metavar="INCHES", min=3, max=20, help="3.25 is one column of a paper.")
    ] = 7.0,
    captions: Annotated[bool, typer.Option(help="Draw each figure's title and caption.")] = True,
    debug: options.Debug = False,
) -> None:
    """Draw stored results, and print the files' paths."""
    from rtc_bench.analysis.question import Question
    from rtc_bench.cli.stored import read_results
    from rtc_bench.report.figures.experiment import CurveChoice
    from rtc_bench.report.figures.writing import Output, write_all

    stored = read_results(results, experiment or (), held_back=held_back)
    question = Question.of(stored.scores, stored.about, baseline, procedures=procedure or ())
    curves = CurveChoice(dataset or (), split)
    splits = [] if split is None else [str(split)]
    for kind, asked in (("dataset", curves.datasets), ("split", splits)):
        known = list(map(str, stored.curves[kind].unique())) if len(stored.curves) else []
        if asked and not known:
            raise InputError(f"--{kind} chooses a training curve, but {results} has no curves.")
        for value in asked:
            if value not in known:
                raise unknown(kind, value, known)
    output, path = Output(figures, formats or Output.formats, width, captions, only or ()), None
    for path in write_all(stored, curves, output, question):
        print(path, flush=True)
    if path is None:
        raise InputError(f"There is nothing to draw yet: too few runs in {results} have finished.")
