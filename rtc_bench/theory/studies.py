"""The tables behind the paper's two theory figures."""

from collections.abc import Callable
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from rtc_bench.progress import Listener
from rtc_bench.store.folder import lock
from rtc_bench.store.opening import open_to_write
from rtc_bench.store.provenance import provenance
from rtc_bench.store.tables import (
    THEORY_CURVES,
    THEORY_HEATMAP,
    VARIANTS,
    Schema,
    StoredTable,
)
from rtc_bench.theory import presets
from rtc_bench.theory.limit import ConvergenceError, limit_curve
from rtc_bench.theory.minima import find_minima
from rtc_bench.theory.presets import Resolution
from rtc_bench.theory.problem import Problem, Spectrum
from rtc_bench.theory.simulation import fitted_moments
from rtc_bench.theory.theorems import gaussian_errors

_ROWS_PER_CELL = 100  # For the time left: a seed of this many rows costs about one cell.
_MAX_NAMED = 5
_CELL_TYPES = {
    **dict.fromkeys(["alpha", "beta", "bayes_error", "log10_ratio", "c"], "float64"),
    "log10_lambda_calibration": "float64",
    "log10_lambda_refinement": "float64",
    "log10_lambda_logloss": "float64",
    "min_refinement": "float64",
    "min_logloss": "float64",
    "gain_percent": "float64",
    "refinement_at_bound": "bool",
    "converged": "bool",
}


def store_studies(
    preset_name: str, smoothing: bool, folder: Path, listener: Listener
) -> tuple[list[Path], int]:
    """Add a preset's rows to both tables. Returns their files, and how many rows are empty."""
    preset, variant = presets.preset_named(preset_name), VARIANTS[smoothing]
    schemas = THEORY_HEATMAP, THEORY_CURVES
    # A folder or file that cannot be used should fail before the work, not after it.
    results = open_to_write(folder, listener.say)
    with lock(folder):
        stored = results.read(THEORY_HEATMAP).rows_of(variant)
    listener.say(
        f"Theory, {preset.name} preset, {variant}: {preset.n_cells} heat map cells, "
        f"and {preset.n_seeds} real fits on {preset.n_rows:,} rows for the curves."
    )
    if len(stored) and set(stored["preset"]) != {preset.name}:
        listener.say(f"{folder} has other presets too, and its figures show the finest.")

    def store(schema: Schema, rows: pd.DataFrame) -> int:
        notes = {variant: {"provenance": [provenance("cpu", "scipy")]}}
        results.add([StoredTable(schema, rows.assign(preset=preset.name), notes)])
        if len(failed := rows.loc[~rows["converged"], list(schema.key[2:])]):
            listener.say(
                f"{len(failed):,} of {len(rows):,} rows of {folder / schema.file} did not "
                "converge. They are empty, with `converged` false. The first:\n"
                + failed.head(_MAX_NAMED).to_string(index=False)
            )
        return len(failed)

    seed_cost = preset.n_rows / _ROWS_PER_CELL
    with listener.track([1] * preset.n_cells + [seed_cost] * preset.n_seeds) as advance:
        n_failed = store(THEORY_HEATMAP, heatmap_table(preset, smoothing, lambda: advance(1)))
        n_failed += store(
            THEORY_CURVES, curves_table(preset, smoothing, lambda: advance(seed_cost))
        )
    return [folder / schema.file for schema in schemas], n_failed


def heatmap_table(
    preset: Resolution, smoothing: bool, after_cell: Callable[[], None] = lambda: None
) -> pd.DataFrame:
    cells = []
    for shape in presets.HEATMAP_SHAPES:
        for bayes_error, log10_ratio in product(preset.bayes_errors, preset.log10_ratios):
            cells.append(_cell(shape, bayes_error, log10_ratio, smoothing))
            after_cell()
    table = pd.DataFrame(cells, columns=list(_CELL_TYPES)).astype(_CELL_TYPES)
    return table.assign(smoothing=smoothing)


def curves_table(
    preset: Resolution, smoothing: bool, after_seed: Callable[[], None] = lambda: None
) -> pd.DataFrame:
    """The limit, and each seed's real fit, at each λ."""
    alpha, beta = presets.CURVE_SHAPE
    problem = Problem(presets.CURVE_RATIO, presets.CURVE_BAYES_ERROR, Spectrum.beta(alpha, beta))
    lambdas = presets.CURVE_LOG10_LAMBDAS
    rows = limit_curve(problem, lambdas, smoothing=smoothing).assign(source="limit")
    fits = []
    for seed in range(preset.n_seeds):
        path = fitted_moments(problem, lambdas, preset.n_rows, seed)
        for log10_lambda, moments in zip(lambdas, path, strict=True):
            fit: dict[str, Any] = {"source": "fit", "seed": seed, "n_rows": preset.n_rows}
            fit |= {"log10_lambda": log10_lambda, "converged": moments is not None}
            if moments is not None:
                m, v = moments
                fit |= {"m": m, "v": v, **asdict(gaussian_errors(m, v, smoothing=smoothing))}
            fits.append(fit)
        after_seed()
    return (
        pd.concat([rows, pd.DataFrame(fits)], ignore_index=True)
        .astype({"seed": "Int64", "n_rows": "Int64"})
        .rename(columns={"loss": "logloss"})
        .assign(alpha=float(alpha), beta=float(beta), ratio=problem.ratio)
        .assign(bayes_error=problem.bayes_error, smoothing=smoothing)
    )


def _cell(
    shape: tuple[float, float], bayes_error: float, log10_ratio: float, smoothing: bool
) -> dict[str, Any]:
    alpha, beta = shape
    problem = Problem(10**log10_ratio, bayes_error, Spectrum.beta(alpha, beta))
    cell = {"alpha": alpha, "beta": beta, "bayes_error": bayes_error, "log10_ratio": log10_ratio}
    cell["c"] = problem.separation
    try:
        minima = find_minima(problem, smoothing=smoothing)
    except ConvergenceError:
        return cell | {"refinement_at_bound": False, "converged": False}
    return cell | {
        "log10_lambda_calibration": minima.calibration.log10_lambda,
        "log10_lambda_refinement": minima.refinement.log10_lambda,
        "log10_lambda_logloss": minima.loss.log10_lambda,
        "min_refinement": minima.refinement.refinement,
        "min_logloss": minima.loss.loss,
        "gain_percent": minima.gain_percent,
        "refinement_at_bound": minima.refinement.at_bound,
        "converged": True,
    }
