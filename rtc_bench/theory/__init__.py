"""Calibration and refinement error of logistic regression on two Gaussian classes."""

from rtc_bench.theory.limit import ConvergenceError, limit_curve
from rtc_bench.theory.minima import find_minima
from rtc_bench.theory.problem import Problem, Spectrum
from rtc_bench.theory.theorems import calibrating_scale, gaussian_errors

__all__ = [
    "ConvergenceError",
    "Problem",
    "Spectrum",
    "calibrating_scale",
    "find_minima",
    "gaussian_errors",
    "limit_curve",
]
