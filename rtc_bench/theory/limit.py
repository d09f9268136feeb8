"""Ridge logistic regression as rows and features grow together: m and v as functions of λ."""

import math
from dataclasses import asdict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import root

from rtc_bench.errors import InputError
from rtc_bench.theory import fixed_point
from rtc_bench.theory.problem import Problem
from rtc_bench.theory.theorems import check_loss, gaussian_errors

_AT_INFINITE_PENALTY = np.log([0.5, 0.25, 0.25])  # η, γ and τ when w = 0
_TOLERANCE = 1e-10  # relative, on each of η, γ and τ
_LONGEST_STEP, _SHORTEST_STEP = 1.0, 1e-3  # in decades of λ
_MAX_LOG10_LAMBDA = 100
_CURVE_COLUMNS = ["log10_lambda", "m", "v", "loss", "calibration", "refinement", "error_rate"]


class ConvergenceError(ArithmeticError):
    """The equations of the limit could not be solved."""


class RidgePath:
    """Solves one problem at any λ, by continuation from the nearest λ already solved."""

    def __init__(self, problem: Problem) -> None:
        spectrum, separation = problem.spectrum, problem.separation
        self._parameters = float(problem.ratio), separation, spectrum.values, spectrum.weights
        self._solved: dict[float, np.ndarray] = {}
        # Well above this λ, w is all but 0 and underconfident, and its direction has settled.
        scale = spectrum.values.max() * (1 + problem.ratio)
        scale += problem.ratio * spectrum.moment(2) / separation**2
        self.log10_saturation = math.log10(scale)

    def moments(self, log10_lambda: float) -> tuple[float, float]:
        """m = wᵀμ and v = wᵀΣw."""
        log_unknowns = self._continue_to(log10_lambda)
        m, v, _ = fixed_point.moments(log_unknowns, 10.0**log10_lambda, *self._parameters)
        return m, v

    def _continue_to(self, target: float) -> np.ndarray:
        if not self._solved:
            start = max(target, self.log10_saturation + 1)
            if not self._solve(start, _AT_INFINITE_PENALTY):
                raise _not_converged(target)
        here = min(self._solved, key=lambda solved: abs(solved - target))
        step = _LONGEST_STEP
        while here != target:
            there = min(max(target, here - step), here + step)
            if self._solve(there, self._solved[here]):
                here, step = there, min(2 * step, _LONGEST_STEP)
            elif (step := abs(there - here) / 2) < _SHORTEST_STEP:
                raise _not_converged(target)
        return self._solved[target]

    def _solve(self, log10_lambda: float, guess: np.ndarray) -> bool:
        arguments = (10.0**log10_lambda, *self._parameters)
        result = root(fixed_point.residual, guess, arguments, tol=1e-13)
        # The residual decides: MINPACK's own flag is about step sizes.
        converged = bool(np.abs(result.fun).max() < _TOLERANCE)
        if converged:
            self._solved[log10_lambda] = result.x
        return converged


def limit_curve(
    problem: Problem,
    log10_lambdas: ArrayLike,
    *,
    loss: str = "logloss",
    smoothing: bool = False,
) -> pd.DataFrame:
    """A row for each λ, with m, v and the errors. They are NaN where `converged` is false."""
    check_loss(loss)
    path, rows = RidgePath(problem), []
    for log10_lambda in _checked(log10_lambdas):
        rows.append({"log10_lambda": log10_lambda})
        try:
            m, v = path.moments(log10_lambda)
        except ConvergenceError:
            continue
        rows[-1] |= {"m": m, "v": v} | asdict(gaussian_errors(m, v, loss=loss, smoothing=smoothing))
    curve = pd.DataFrame(rows, columns=_CURVE_COLUMNS, dtype=float)
    return curve.assign(converged=curve["m"].notna())


def _checked(log10_lambdas: ArrayLike) -> list[float]:
    values = np.asarray(log10_lambdas, dtype=float).ravel().tolist()
    for value in values:
        if not abs(value) <= _MAX_LOG10_LAMBDA:
            raise InputError(f"log10 λ must be within ±{_MAX_LOG10_LAMBDA}, and is {value:g}.")
    return values


def _not_converged(log10_lambda: float) -> ConvergenceError:
    return ConvergenceError(f"The limit did not converge at log10 λ = {log10_lambda:.2f}.")
