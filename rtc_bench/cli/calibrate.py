"""`rtc-bench calibrate`."""

import json
import math
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rtc_bench.cli import options
from rtc_bench.cli.console import print_table, say
from rtc_bench.errors import InputError

if TYPE_CHECKING:
    from rtc_bench.user_logits.assessment import Assessment
    from rtc_bench.user_logits.file import LogitsFile, Step

_METRICS = {"logloss": "Logloss", "brier": "Brier score", "error": "Error", "ece": "ECE"}


def calibrate(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A table or .npz: a column for each class, or one binary margin."
        ),
    ],
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column of true labels. Required.")
    ] = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="The values are probabilities, not logits.")
    ] = False,
    step: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column that numbers checkpoints.")
    ] = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="It holds no logits. Repeatable.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write calibrated probabilities: .csv, .tsv, .parquet."),
    ] = None,
    diagram: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw a reliability diagram: .png, .pdf, .svg."),
    ] = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Split the loss of your own logits into calibration and refinement, and fit a temperature."""
    _check_destination("--output", output, (".csv", ".tsv", ".parquet"), file)
    _check_destination("--diagram", diagram, (".png", ".pdf", ".svg"), file)
    from rtc_bench.calibration.predictions import Predictions
    from rtc_bench.user_logits.assessment import assess, judge_steps, pick_steps
    from rtc_bench.user_logits.file import read_logits

    content = read_logits(file, target, step, drop or (), probabilities)
    for note in content.grid.notes:
        say(note)
    criteria = judge_steps(content) if step else {}
    picks = pick_steps(criteria)
    chosen = picks.get("ts-refinement")
    fit = assess(Predictions(*content.labelled(chosen)))
    _say_if_at_bound(fit.beta)

    if output:
        from rtc_bench.user_logits.export import write_probabilities

        write_probabilities(output, content, chosen, fit)
        say(f"Calibrated probabilities are in {output}.")
    if diagram:
        from rtc_bench.user_logits.diagram import write_diagram

        write_diagram(diagram, content, chosen, fit, file.name)
        say(f"The reliability diagram is in {diagram}.")

    if as_json:
        answer = {**_as_json(fit), "classes": content.class_names, "columns": content.logit_columns}
        if step:
            steps = [{"step": name, **_defined(values)} for name, values in criteria.items()]
            answer.update(step=chosen, picks=picks, steps=steps)
        print(json.dumps(answer, indent=2))
        return
    if step:
        _print_picks(picks, criteria)
    _print_fit(fit, content)


def _check_destination(flag: str, path: Path | None, kinds: tuple[str, ...], source: Path) -> None:
    if path is None:
        return
    if path.is_dir() or path.suffix.lower() not in kinds:
        raise InputError(f"{flag} {path} must be a file that ends in one of {', '.join(kinds)}.")
    if path.exists() and source.exists() and path.samefile(source):
        raise InputError(f"{flag} {path} would overwrite the logits. Choose another name.")


def _say_if_at_bound(beta: float) -> None:
    from rtc_bench.calibration.api import warn_at_bound

    with warnings.catch_warnings(record=True, action="always") as caught:
        warn_at_bound(beta, set())
    for warning in caught or ():
        say(f"Warning: {warning.message}")


def _defined(scores: Mapping[str, float]) -> dict[str, float | None]:
    """JSON has no NaN, which is the AUROC of a single class."""
    return {name: None if math.isnan(value) else value for name, value in scores.items()}


def _as_json(fit: "Assessment") -> dict[str, Any]:
    from rtc_bench.calibration.temperature import at_bound

    return {
        "rows": fit.n_rows,
        "beta": fit.beta,
        "temperature": 1 / fit.beta,
        "at_bound": at_bound(fit.beta),
        "refinement": fit.refinement,
        "calibration": fit.calibration,
        "ts_refinement": fit.calibrated["logloss"],
        **{name: fit.raw[name] for name in _METRICS},
        "calibrated": {name: fit.calibrated[name] for name in _METRICS},
    }


def _print_picks(picks: "dict[str, Step]", criteria: "dict[Step, dict[str, float]]") -> None:
    shown = ("logloss", "ts-refinement")
    print_table(
        ["Criterion", "Picks step", "Its value", "Logloss", "Logloss after TS"],
        [
            [name, step, *(f"{criteria[step][key]:.5f}" for key in (name, *shown))]
            for name, step in picks.items()
        ],
    )
    print(f"\nOf {len(criteria):,} steps, ts-refinement picks step {picks['ts-refinement']}:")


def _print_fit(fit: "Assessment", content: "LogitsFile") -> None:
    from rtc_bench.data.reading.text import listed

    n_classes, columns = len(content.class_names), listed(content.logit_columns)
    print(f"{fit.n_rows:,} rows, {n_classes:,} classes, from {columns}")
    print(f"Temperature {1 / fit.beta:.5g} (beta = {fit.beta:.5g})")
    print(
        f"Logloss {fit.raw['logloss']:.5f} = "
        f"calibration {fit.calibration:.5f} + refinement {fit.refinement:.5f}\n"
    )
    print_table(
        ["Metric", "As given", "Calibrated"],
        [
            [label, f"{fit.raw[name]:.5f}", f"{fit.calibrated[name]:.5f}"]
            for name, label in _METRICS.items()
        ],
    )
