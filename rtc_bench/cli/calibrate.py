"""`rtc-bench calibrate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rtc_bench.cli import options
from rtc_bench.cli.console import print_table, say
from rtc_bench.errors import InputError

if TYPE_CHECKING:
    from rtc_bench.user_logits.assessment import Assessment
    from rtc_bench.user_logits.job import Outcome
    from rtc_bench.user_logits.scale import Scale

_METRICS = {"logloss": "Logloss", "brier": "Brier score", "error": "Error", "ece": "ECE"}


def _column(help: str) -> Any:
    return typer.Option(metavar="COLUMN", help=help)


def _file(help: str) -> Any:
    return typer.Option(metavar="FILE", help=help)


def calibrate(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A table or .npz: a column for each class, or one binary score."
        ),
    ],
    target: Annotated[str | None, _column("The true labels. Required without --load.")] = None,
    positive: Annotated[
        str | None, typer.Option(metavar="LABEL", help="The class that one score is high for.")
    ] = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="The values are probabilities, from 0 to 1.")
    ] = False,
    percentages: Annotated[
        bool, typer.Option("--percentages", help="The values are percentages, from 0 to 100.")
    ] = False,
    logits: Annotated[
        bool, typer.Option("--logits", help="The values are logits, whatever they look like.")
    ] = False,
    step: Annotated[str | None, _column("The column that numbers checkpoints.")] = None,
    weight: Annotated[str | None, _column("The rows' weights in the fit and the scores.")] = None,
    drop: Annotated[list[str] | None, _column("It holds no logits. Repeatable.")] = None,
    missing: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="A cell with this text is empty. Repeatable."),
    ] = None,
    calibrator: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Default: auto. Several, or 'all', are cross-validated."),
    ] = None,
    save: Annotated[Path | None, _file("Save the fitted calibrator: .json.")] = None,
    load: Annotated[Path | None, _file("Apply a saved calibrator instead of fitting one.")] = None,
    output: Annotated[Path | None, _file("Write probabilities: .csv, .tsv, .parquet.")] = None,
    diagram: Annotated[Path | None, _file("Draw a reliability diagram: .png, .pdf, .svg.")] = None,
    sep: options.Sep = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Split the loss of your own logits into calibration and refinement, and calibrate them."""
    from rtc_bench.data.dataset import ColumnChoices
    from rtc_bench.user_logits.file import LogitsOptions
    from rtc_bench.user_logits.job import Job

    scales: dict[Scale, bool] = {
        "probabilities": probabilities,
        "percentages": percentages,
        "logits": logits,
    }
    if sum(scales.values()) > 1:
        raise InputError("Give only one of --probabilities, --percentages and --logits.")
    table = ColumnChoices(
        target,
        tuple(drop or ()),
        sep=sep,
        decimal=decimal,
        encoding=encoding,
        missing=tuple(missing or ()),
    )
    scale = next((scale for scale, is_given in scales.items() if is_given), None)
    reading = LogitsOptions(table, scale, step, weight, positive)
    outcome = Job(file, reading, calibrator or (), load, save, output, diagram).run(say)
    if as_json:
        print(json.dumps(_as_json(outcome), indent=2))
    elif outcome.assessment:
        _print(outcome, outcome.assessment)


def _as_json(outcome: "Outcome") -> dict[str, Any]:
    """Users' programs read these keys. Unlike `refinement`, `ts_refinement` is smoothed."""
    fit, answer = outcome.assessment, dict[str, Any]()
    if fit:
        answer = {
            "rows": fit.n_rows,
            "beta": fit.beta,
            "temperature": 1 / fit.beta,
            "at_bound": fit.at_bound,
            "refinement": fit.refinement,
            "calibration": fit.calibration,
            "ts_refinement": fit.ts_refinement,
            **fit.raw,
            "calibrated": fit.calibrated,
        }
    answer.update(classes=outcome.layout.classes, columns=outcome.layout.columns)
    if steps := outcome.steps:
        values = [{"step": step, **criteria} for step, criteria in steps.values.items()]
        answer.update(step=steps.chosen, picks=steps.picks, steps=values)
    answer.update(calibrator=outcome.calibrator, cross_validated=outcome.cross_validated)
    return answer


def _print(outcome: "Outcome", fit: "Assessment") -> None:
    from rtc_bench.data.reading.text import listed

    if steps := outcome.steps:
        shown = ("logloss", "ts-refinement")
        print_table(
            ["Criterion", "Picks step", "Its value", "Logloss", "Logloss after TS"],
            [
                [name, step, *(f"{steps.values[step][key]:.5f}" for key in (name, *shown))]
                for name, step in steps.picks.items()
            ],
        )
        print(f"\nOf {len(steps.values):,} steps, {steps.criterion} picks step {steps.chosen}:")
    layout = outcome.layout
    print(f"{fit.n_rows:,} rows, {len(layout.classes):,} classes, from {listed(layout.columns)}")
    print(f"Temperature {1 / fit.beta:.5g} (beta = {fit.beta:.5g})")
    print(
        f"Logloss {fit.raw['logloss']:.5f} = "
        f"calibration {fit.calibration:.5f} + refinement {fit.refinement:.5f}\n"
    )
    if compared := outcome.cross_validated:
        rows = ([name, *(f"{row[key]:.5f}" for key in _METRICS)] for name, row in compared.items())
        print_table(["Cross-validated", *_METRICS.values()], rows)
        print(f"\nThe lowest logloss is that of {outcome.calibrator}. Fitted on all rows:")
    print_table(
        ["Metric", "As given", f"Calibrated ({outcome.calibrator})"],
        [
            [label, f"{fit.raw[name]:.5f}", f"{fit.calibrated[name]:.5f}"]
            for name, label in _METRICS.items()
        ],
    )
