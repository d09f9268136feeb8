"""No calibration."""

import numpy as np

from rtc_bench.calibration import metrics
from rtc_bench.calibration.calibrators.base import Calibrator
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.probabilities import softmax


class Uncalibrated(Calibrator):
    """softmax(z), as the model gave it."""

    name = "none"
    beta = 1.0

    def test_scores(self, test: Predictions) -> dict[str, float]:
        return metrics.score(test)

    def _fit(self, val: Predictions) -> None:
        """There is nothing to fit."""

    def _predict(self, logits: np.ndarray) -> np.ndarray:
        return softmax(logits)
