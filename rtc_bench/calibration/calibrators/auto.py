"""The default calibrator."""

import math
from typing import ClassVar

import numpy as np

from rtc_bench.calibration.auto import fit_auto
from rtc_bench.calibration.calibrators.base import Calibrator
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.probabilities import softmax


class Auto(Calibrator):
    """softmax(βz + b), where b is 0 and β stays near 1 unless the rows clearly ask for more."""

    name = "auto"
    parameters: ClassVar = {"beta": 0, "intercept": 1}
    beta: float
    intercept: np.ndarray
    # Whether `rtc_bench.fold` has given it to a model.
    is_folded = False

    def __init__(self, intercept: bool = True) -> None:
        self._may_shift = intercept

    def _fit(self, val: Predictions) -> None:
        fit = fit_auto(val, self._may_shift)
        self.beta, self.intercept = math.exp(fit.log_beta), fit.intercept

    def _predict(self, logits: np.ndarray) -> np.ndarray:
        return softmax(logits, self.beta, self.intercept)
