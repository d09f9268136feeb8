"""Early stopping on TS-refinement, for any training loop."""

import math
from copy import deepcopy
from numbers import Integral
from typing import Any

import numpy as np

from rtc_bench.calibration.api import warn_at_bound
from rtc_bench.calibration.inputs import as_logits, invalid_value
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.probabilities import laplace_smooth, softmax
from rtc_bench.errors import InputError


class Stopper:
    """Keeps the step of lowest TS-refinement, and says when `patience` steps have not beaten it.

    With `patience=None` it never asks to stop. Of equally good steps it keeps the first.

    Attributes:
        history: the TS-refinement of every step.
        best_step: the best step, counted from 1; 0 before the first.
        best_state: a deep copy of the state given at that step.
        beta: the inverse temperature fitted at that step.
    """

    def __init__(self, patience: int | None = None) -> None:
        if patience is not None and not (isinstance(patience, Integral) and patience >= 1):
            raise InputError(f"patience must be a whole number ≥ 1, or None, but is {patience!r}.")
        self.patience = patience
        self.history: list[float] = []
        self.best_step = 0
        self.best_state: Any = None
        self.beta = math.nan
        self._shape: tuple[int, ...] | None = None
        self._bounds_reported: set[float] = set()

    def update(self, logits: Any, labels: Any, state: Any = None) -> bool:
        """Score one step's validation logits, and return whether to stop.

        `state` is copied only if this step is the best so far. Warns once for each bound of β.
        """
        val = Predictions(logits, labels)
        if self._shape not in (None, val.logits.shape):
            raise InputError(
                f"logits have shape {val.logits.shape}, but had {self._shape} at earlier steps. "
                "Pass the whole validation set at every step, not one batch."
            )
        refinement = val.smoothed_losses.logloss
        if not self.history or refinement < self.history[self.best_step - 1]:
            self.best_state = _copy(state)
            self.best_step, self.beta = len(self.history) + 1, val.beta
        self.history.append(refinement)
        self._shape = val.logits.shape
        warn_at_bound(val.beta, self._bounds_reported, f" at step {len(self.history)}")
        return self.patience is not None and len(self.history) - self.best_step >= self.patience

    def calibrate(self, logits: Any) -> np.ndarray:
        """Probabilities (n, K) for new logits of the best state, scaled and Laplace-smoothed."""
        if self._shape is None:
            raise InputError("There is nothing to calibrate with: no step has been scored yet.")
        n_val, n_classes = self._shape
        array = as_logits(logits)
        if array.shape[1] != n_classes:
            raise InputError(
                f"logits are of {array.shape[1]} classes, but the validation logits were of "
                f"{n_classes}. A single row has shape (1, {n_classes})."
            )
        if not np.isfinite(array).all():
            raise invalid_value(array, np.zeros(len(array), np.int64))
        return laplace_smooth(softmax(array, self.beta), n_val)


def _copy(state: Any) -> Any:
    try:
        return deepcopy(state)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"state cannot be copied: {error} For a torch model, pass model.state_dict()."
        ) from error
