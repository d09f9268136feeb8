"""Isotonic regression."""

from typing import Any

import numpy as np

from rtc_bench.calibration.calibrators.base import Calibrator
from rtc_bench.calibration.isotonic import Isotonic
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.probabilities import laplace_smooth, softmax


class IsotonicRegression(Calibrator):
    """An increasing map of each class's probability, renormalised and Laplace-smoothed."""

    name = "isotonic"
    maps: Isotonic

    def _fit(self, val: Predictions) -> None:
        self.maps = Isotonic.fit(val.probabilities, val.labels, val.weights)

    def _predict(self, logits: np.ndarray) -> np.ndarray:
        return laplace_smooth(self.maps.predict(softmax(logits)), self.n_fitted)

    def _saved_parameters(self) -> dict[str, Any]:
        # The x and y to interpolate for each class, or for class 1 of two.
        return {"knots": [np.array(knots).tolist() for knots in self.maps.knots.values()]}

    def _restore_parameters(self, saved: dict[str, Any]) -> None:
        self.maps = Isotonic({})
        classes = [1] if self.n_classes == 2 else range(self.n_classes)
        for k, knots in zip(classes, saved["knots"], strict=True):
            scores, rates = np.array(knots, np.float64)
            if not (np.diff([scores, rates], prepend=0, append=1) >= -1e-12).all() or not len(
                rates
            ):
                raise ValueError("knots must rise from 0 to 1")
            self.maps.knots[k] = scores, rates
