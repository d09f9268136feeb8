"""What the built-in calibrators share: checks of their input, scoring and the saved file."""

import json
import os
from abc import ABC, abstractmethod
from operator import index
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from rtc_bench.calibration import metrics
from rtc_bench.calibration.inputs import as_new_logits
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.errors import InputError

FILE_FORMAT = "rtc-bench calibrator"
FILE_VERSION = 1


class Calibrator(ABC):
    """A map from logits to probabilities, fitted on held-out rows.

    A user's calibrator needs only `fit(logits, labels)` and `predict_proba`, and no base class.

    Attributes:
        max_classes: the most classes that it can be fitted to, if there is a limit.
        parameters: the fitted attributes that `save` writes, each with its number of axes. Every
            axis has one entry for each class.
        n_classes: the number of classes that it was fitted to; 0 before the fit.
        n_fitted: the number of rows that it was fitted to, not counting those of weight 0.
    """

    name: ClassVar[str]
    max_classes: ClassVar[int | None] = None
    parameters: ClassVar[dict[str, int]] = {}
    n_classes = 0
    n_fitted = 0

    def fit(self, logits: Any, labels: Any, sample_weight: Any = None) -> Self:
        """Fit to held-out logits (n, K), or margins (n,), and their class indices."""
        return self.fit_predictions(Predictions(logits, labels, sample_weight))

    def fit_predictions(self, val: Predictions) -> Self:
        """The same as `fit`, reusing the temperatures that `val` has already found."""
        self.check_classes(val.logits.shape[1])
        self.n_fitted, self.n_classes = val.n_weighted, val.logits.shape[1]
        self._fit(val)
        return self

    @classmethod
    def check_classes(cls, n_classes: int) -> None:
        """Refuse more than `max_classes` classes."""
        if cls.max_classes is not None and n_classes > cls.max_classes:
            raise InputError(
                f"The calibrator {cls.name!r} takes at most {cls.max_classes} classes, but the "
                f"logits have {n_classes}. Choose one with fewer parameters, such as 'svs'."
            )

    def predict_proba(self, logits: Any) -> np.ndarray:
        """Calibrated probabilities (n, K) in float64. A margin gives two columns."""
        self._check_fitted()
        return self._predict(as_new_logits(logits, self.n_classes))

    def test_scores(self, test: Predictions) -> dict[str, float]:
        """Every metric of the calibrated probabilities."""
        probabilities = self._predict(test.logits)
        return metrics.score_probabilities(probabilities, test.labels, test.weights)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a JSON file that `load_calibrator` reads."""
        Path(path).write_text(json.dumps(self.to_dict(), allow_nan=False) + "\n", encoding="utf-8")

    def to_dict(self) -> dict[str, Any]:
        """The content of the saved file."""
        self._check_fitted()
        return {
            "format": FILE_FORMAT,
            "version": FILE_VERSION,
            "method": self.name,
            "n_classes": self.n_classes,
            "n_fitted": self.n_fitted,
            **self._saved_parameters(),
        }

    @classmethod
    def restore(cls, saved: dict[str, Any]) -> Self:
        """From what `save` wrote. Damage raises a KeyError, TypeError or ValueError."""
        calibrator = cls()
        calibrator.n_classes, calibrator.n_fitted = (
            index(saved["n_classes"]),
            index(saved["n_fitted"]),
        )
        if calibrator.n_classes < 2 or calibrator.n_fitted < 1:
            raise ValueError("n_classes or n_fitted is too small")
        calibrator._restore_parameters(saved)
        return calibrator

    @abstractmethod
    def _fit(self, val: Predictions) -> None:
        """Set the fitted attributes."""

    @abstractmethod
    def _predict(self, logits: np.ndarray) -> np.ndarray:
        """Probabilities for checked logits."""

    def _saved_parameters(self) -> dict[str, Any]:
        return {name: np.asarray(getattr(self, name)).tolist() for name in self.parameters}

    def _restore_parameters(self, saved: dict[str, Any]) -> None:
        for name, n_axes in self.parameters.items():
            values, shape = np.array(saved[name]), (self.n_classes,) * n_axes
            if values.shape != shape or not np.isfinite(values).all():
                raise ValueError(f"{name} must be finite, and have the shape {shape}")
            setattr(self, name, values if n_axes else values.item())

    def _check_fitted(self) -> None:
        if not self.n_classes:
            raise InputError(f"The calibrator {self.name!r} is not fitted yet. Call `fit` first.")
