"""Where along λ each error is lowest, and what stopping on refinement gains."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import pairwise

import numpy as np
from scipy.optimize import brentq, minimize_scalar

from rtc_bench.theory.limit import RidgePath
from rtc_bench.theory.problem import Problem
from rtc_bench.theory.theorems import (
    Errors,
    alignment,
    calibrating_scale,
    check_loss,
    gaussian_errors,
)

_SCAN_STEP = 0.25  # All four are in decades of λ.
_ABOVE_SATURATION = 3
_BELOW_SMALLEST_EIGENVALUE = 7
_POSITION_TOLERANCE = 1e-4
_ALIGNMENT_NOISE = 1e-10  # relative: the solver's tolerance
_LOSS_NOISE = 1e-14  # relative: rounding


@dataclass(frozen=True)
class Stop(Errors):
    """The errors at one λ. `at_bound`: it ends the range searched, and the error still falls."""

    log10_lambda: float
    at_bound: bool


@dataclass(frozen=True)
class Minima:
    """The stop that minimises each error. The error rate is lowest where refinement error is."""

    loss: Stop
    calibration: Stop
    refinement: Stop

    @property
    def gain_percent(self) -> float:
        """How much lower the loss is at the refinement minimum, once rescaled, than at its own."""
        return max(0.0, 100 * (1 - self.refinement.refinement / self.loss.loss))


def find_minima(problem: Problem, *, loss: str = "logloss", smoothing: bool = False) -> Minima:
    """Raises ConvergenceError if any λ fails, since the minimum could be there."""
    check_loss(loss)
    path = RidgePath(problem)
    highest = math.ceil(path.log10_saturation) + _ABOVE_SATURATION
    lowest = math.floor(math.log10(problem.spectrum.values.min())) - _BELOW_SMALLEST_EIGENVALUE
    scan = np.arange(highest, lowest - _SCAN_STEP / 2, -_SCAN_STEP).tolist()

    def errors(log10_lambda: float) -> Errors:
        return gaussian_errors(*path.moments(log10_lambda), loss=loss, smoothing=smoothing)

    def stop(log10_lambda: float) -> Stop:
        at_bound = log10_lambda in (highest, lowest)
        return Stop(**asdict(errors(log10_lambda)), log10_lambda=log10_lambda, at_bound=at_bound)

    # Refinement error falls as alignment rises, and alignment keeps its precision where
    # the error is flat. A plateau that reaches an end of the range is reported as that end.
    refined = _minimise(
        lambda x: -alignment(*path.moments(x)), scan, [highest, lowest], _ALIGNMENT_NOISE
    )
    calibrated = _calibrated_point(path, scan)
    if calibrated is None:
        calibrated = _minimise(lambda x: errors(x).calibration, scan, [], 0.0)
    # A loss that is flat to rounding has next to no refinement to gain, so calibration decides.
    best_loss = _minimise(lambda x: errors(x).loss, scan, [calibrated], _LOSS_NOISE)
    return Minima(stop(best_loss), stop(calibrated), stop(refined))


def _calibrated_point(path: RidgePath, scan: list[float]) -> float | None:
    """The largest λ at which Theorem 5.2 leaves w as it is, so that calibration error is 0."""

    def underconfidence(log10_lambda: float) -> float:
        return math.log(calibrating_scale(*path.moments(log10_lambda)))

    for larger, smaller in pairwise(scan):
        if underconfidence(larger) > 0 >= underconfidence(smaller):
            return float(brentq(underconfidence, smaller, larger, xtol=1e-9))
    return None


def _minimise(
    objective: Callable[[float], float], scan: list[float], preferred: list[float], noise: float
) -> float:
    """Refine the best point of the scan. A preferred point wins if it is as good within noise."""
    best = min(scan, key=objective)
    bounds = max(best - _SCAN_STEP, scan[-1]), min(best + _SCAN_STEP, scan[0])
    result = minimize_scalar(objective, bounds=bounds, options={"xatol": _POSITION_TOLERANCE})
    best = min(best, float(result.x), key=objective)
    good_enough = objective(best) + noise * abs(objective(best))
    return float(next((point for point in preferred if objective(point) <= good_enough), best))
