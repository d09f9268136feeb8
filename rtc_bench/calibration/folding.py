"""What folding a calibrator into a model means, whichever library the model is from."""

from typing import NamedTuple, Self

import numpy as np

from rtc_bench.calibration.calibrators.auto import Auto
from rtc_bench.calibration.calibrators.uncalibrated import Uncalibrated
from rtc_bench.errors import InputError

_MASKED = 5000.0
_SMALLEST_SIZE = 0.01


class CannotFoldError(InputError):
    """The model cannot take over a calibrator."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return (
            f"The calibrator cannot be folded into this model: {self.cause}. With fold=False the "
            "stopper goes on without folding, and you apply its calibrator to the model's logits."
        )


class Rescaling(NamedTuple):
    """z ↦ βz + b, which a model's last layer or its leaves can take over."""

    beta: float
    intercept: np.ndarray

    @classmethod
    def of(cls, calibrator: Auto) -> Self:
        return cls(calibrator.beta, calibrator.intercept)

    def shifts(self, n_outputs: int) -> np.ndarray:
        """b for a model with one output for each class, or with the margin of two classes."""
        shifts = np.diff(self.intercept) if n_outputs == 1 else self.intercept
        if len(shifts) != n_outputs:
            raise InputError(
                f"The calibrator is for {len(self.intercept)} classes, "
                f"but the model has {max(n_outputs, 2)}."
            )
        return shifts

    def apply(self, logits: np.ndarray) -> np.ndarray:
        return self.beta * logits.astype(np.float64) + self.intercept


def nothing_left(calibrator: Auto) -> Uncalibrated:
    """The calibrator that remains to be applied once this one is folded."""
    remaining = Uncalibrated()
    remaining.n_classes, remaining.n_fitted = calibrator.n_classes, calibrator.n_fitted
    return remaining


def distance(expected: np.ndarray, found: np.ndarray) -> float:
    """How far two sets of logits (n, K) are apart, as a share of their size.

    What is added to a whole row changes no probability, and does not count.
    """
    if expected.shape != found.shape:
        return np.inf
    # A class that is masked with a huge negative logit must not hide the others' errors.
    is_live = expected > expected.max(axis=1, keepdims=True) - _MASKED
    errors = np.subtract(found, expected, dtype=np.float64)
    errors -= errors.mean(axis=1, keepdims=True, where=is_live)
    size = _root_mean_square(expected[is_live]) + _SMALLEST_SIZE
    return float(np.nan_to_num(_root_mean_square(errors[is_live]) / size, nan=np.inf))


def _root_mean_square(values: np.ndarray) -> float:
    return float(np.sqrt(np.square(values, dtype=np.float64).mean()))
