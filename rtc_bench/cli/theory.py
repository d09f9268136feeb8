"""`rtc-bench theory`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rtc_bench.cli.console import Status, console, print_table, say
from rtc_bench.cli.options import DEFAULT_RESULTS, Debug, ResultsFolder
from rtc_bench.errors import InputError, unknown

if TYPE_CHECKING:
    from rtc_bench.theory import Problem
    from rtc_bench.theory.minima import Minima

_ONE_PROBLEM = "One problem, printed and not stored"
_SPEC_KEYS = ("preset", "smoothing")


def _problem_option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel=_ONE_PROBLEM)


def _spec_defaults(context: typer.Context, path: Path | None) -> None:
    from rtc_bench.experiment.spec import read_spec

    context.default_map = read_spec(path) if path else {}
    for key in context.default_map.keys() - _SPEC_KEYS:
        raise unknown(f"key of {path}", key, _SPEC_KEYS)


def theory(
    spec: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.yaml",
            help="A file with the keys preset and smoothing.",
            callback=_spec_defaults,
            is_eager=True,
        ),
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="quick (the default); standard or paper for full size."),
    ] = None,
    results: ResultsFolder = DEFAULT_RESULTS,
    smoothing: Annotated[
        bool, typer.Option("--smoothing", help="Use 0.99 p + 0.005, as the published numbers do.")
    ] = False,
    ratio: Annotated[float | None, _problem_option("R", "Features per training row.")] = None,
    bayes_error: Annotated[
        float | None, _problem_option("E", "The best possible error rate, between 0 and 0.5.")
    ] = None,
    alpha: Annotated[
        float | None, _problem_option("A", "Eigenvalues are 0.001 + Beta(A, B). Default: 1.")
    ] = None,
    beta: Annotated[float | None, _problem_option("B", "Default: 1.")] = None,
    eigenvalues: Annotated[
        Path | None, _problem_option("FILE", "Your own eigenvalues, as text or .npy.")
    ] = None,
    loss: Annotated[str | None, _problem_option("NAME", "logloss (the default) or brier.")] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one JSON value.", rich_help_panel=_ONE_PROBLEM)
    ] = False,
    debug: Debug = False,
) -> None:
    """Calibration and refinement of logistic regression in high dimension."""
    problem_flags = (ratio, bayes_error, alpha, beta, eigenvalues, loss)
    if not as_json and all(flag is None for flag in problem_flags):
        raise typer.Exit(_store_studies("quick" if preset is None else preset, results, smoothing))
    if ratio is None or bayes_error is None:
        raise InputError(
            "One problem needs both --ratio and --bayes-error. For the paper's figures, "
            "give only --preset, --results and --smoothing."
        )
    if preset is not None or results != DEFAULT_RESULTS:
        raise InputError("One problem is printed and not stored: drop --preset and --results.")
    problem = _problem(ratio, bayes_error, alpha, beta, eigenvalues)
    raise typer.Exit(_answer(problem, "logloss" if loss is None else loss, smoothing, as_json))


def _problem(
    ratio: float, bayes_error: float, alpha: float | None, beta: float | None, file: Path | None
) -> "Problem":
    from rtc_bench.theory import Problem, Spectrum
    from rtc_bench.theory.eigenvalues import read_spectrum

    if file is None:
        spectrum = Spectrum.beta(1 if alpha is None else alpha, 1 if beta is None else beta)
    elif alpha is None and beta is None:
        spectrum = read_spectrum(file)
    else:
        raise InputError("Give the spectrum by --eigenvalues or by --alpha and --beta, not both.")
    return Problem(ratio, bayes_error, spectrum)


def _answer(problem: "Problem", loss: str, smoothing: bool, as_json: bool) -> int:
    from rtc_bench.theory import ConvergenceError, find_minima

    try:
        minima = find_minima(problem, loss=loss, smoothing=smoothing)
    except ConvergenceError as error:
        say(f"Error: {error} A minimum could be there, so none is given.")
        return Status.FAILED
    if as_json:
        print(json.dumps(asdict(minima) | {"gain_percent": minima.gain_percent}, indent=2))
    else:
        _print_minima(minima, loss)
    return 0


def _print_minima(minima: "Minima", loss: str) -> None:
    stops = {loss: minima.loss, "calibration": minima.calibration, "refinement": minima.refinement}
    rows = []
    for name, stop in stops.items():
        errors = stop.loss, stop.calibration, stop.refinement, stop.error_rate
        where = f"{10**stop.log10_lambda:.3g}", f"{stop.log10_lambda:.2f}"
        rows.append([name, *where, *(f"{error:.6f}" for error in errors)])
    header = ["Minimum of", "λ", "log10 λ", "Loss", "Calibration", "Refinement", "Error rate"]
    print_table(header, rows)
    print(f"\nGain from stopping on refinement, then rescaling: {minima.gain_percent:.2f}%")
    for name, stop in stops.items():
        if stop.at_bound:
            say(f"The minimum of {name} is at an end of the range of λ searched, or beyond it.")


def _store_studies(preset_name: str, folder: Path, smoothing: bool) -> int:
    from rtc_bench.theory.studies import store_studies

    paths, n_failed = store_studies(preset_name, smoothing, folder, console)
    print(*paths, sep="\n", flush=True)
    if preset_name == "quick":
        say("This is coarser than the paper's figures. For those, add --preset paper.")
    where = "" if folder == DEFAULT_RESULTS else f" --results {folder}"
    say(f"Draw the figures with `rtc-bench plot{where}`.")
    return Status.FAILED if n_failed else 0
