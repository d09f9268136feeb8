"""What the adapters for boosted trees share."""

from typing import Any

import numpy as np

from rtc_bench.calibration.calibrators import Calibrator
from rtc_bench.calibration.calibrators.auto import Auto
from rtc_bench.calibration.folding import CannotFoldError, Rescaling, distance, nothing_left
from rtc_bench.calibration.inputs import as_logits
from rtc_bench.errors import InputError
from rtc_bench.integrations.base import Adapter, callers, from_json, notes_in, to_json

# Of `distance`. Margins are sums of up to thousands of float32 leaves.
TOLERANCE = 1e-4


class BoosterAdapter(Adapter):
    """An adapter for boosted trees, whose best model is a number of rounds."""

    _booster: Any = None
    _earlier_rounds = 0

    @property
    def best_round(self) -> int:
        """The number of rounds in the best model."""
        return self._earlier_rounds + self.best_step

    def predict_proba(self, data: Any) -> np.ndarray:
        """The best model's calibrated probabilities (n, K)."""
        if self._booster is None:
            raise InputError("There is no model yet: train with this stopper first.")
        # The model may have had its calibrator folded since.
        if self._held(self._booster):
            return self.calibrated_proba(self._booster, data)
        return self.calibrator.predict_proba(as_logits(self._logits(self._booster, data)))

    @classmethod
    def calibrated_proba(cls, model: Any, data: Any) -> np.ndarray:
        """Probabilities (n, K) from a model and the calibrator that it holds, as after loading."""
        calibrator = cls.calibrator_of(model)
        if offset := notes_in(cls._held(model)).get("offset"):
            raise InputError(
                f"The calibrator was fitted to scores that include {offset}, which the model's "
                "predictions leave out. Add it to the raw scores, and apply calibrator_of(model)."
            )
        return calibrator.predict_proba(cls._logits(model, data))

    @classmethod
    def calibrator_of(cls, model: Any) -> Calibrator:
        """The calibrator that the model still needs, after training with this kind of stopper."""
        text, n_rounds = cls._held(model), cls._n_rounds(model)
        calibrator = from_json(text)
        if (fitted_at := notes_in(text)["n_rounds"]) != n_rounds:
            raise InputError(
                f"The model has {n_rounds} rounds, but its calibrator was fitted to {fitted_at}. "
                "Train the further rounds with a stopper too."
            )
        return calibrator

    @classmethod
    def fold_into(cls, model: Any, calibrator: Auto) -> None:
        """Change the model's leaves in place, so that its own predictions are calibrated."""
        notes = notes_in(cls._held(model))
        if cause := cls._obstacle(model) or notes.get("obstacle"):
            raise InputError(f"No calibrator can be folded into this model: {cause}.")
        if notes.get("folded") == _summary(calibrator):
            raise InputError("This calibrator is already folded into the model.")
        cls._fold(model, calibrator)

    @classmethod
    def _fold(cls, model: Any, calibrator: Auto) -> None:
        notes = {"n_rounds": cls._n_rounds(model), "folded": _summary(calibrator)}
        cls._rewrite(model, Rescaling.of(calibrator), to_json(nothing_left(calibrator), **notes))

    def _refuse_pipeline(self, rows_argument: str | None = None) -> None:
        """A pipeline transforms no validation rows, but for an argument that it is told to."""
        for frame in callers():
            owner = frame.f_locals.get("self") if frame.f_code.co_name == "fit" else None
            kinds = {kind.__name__ for kind in type(owner).__mro__}
            if "RefinementClassifier" in kinds:
                return  # It holds out rows that are already transformed.
            steps = getattr(owner, "steps", ()) if "Pipeline" in kinds else ()
            transforms = any(hasattr(step, "transform") for _, step in steps[:-1])
            if transforms and rows_argument not in (getattr(owner, "transform_input", None) or ()):
                raise InputError(
                    f"{type(self).__name__}'s validation rows do not pass through a Pipeline's "
                    "earlier steps. End the pipeline with rtc_bench.RefinementClassifier(model)."
                )

    def _begin(self, obstacle: str | None) -> None:
        """Start a training, unless its model could not take the calibrator."""
        if obstacle and self._folds:
            raise CannotFoldError(obstacle)
        self._restart()
        self._booster, self._notes = None, {"obstacle": obstacle} if obstacle else {}

    def _finish(self, model: Any, rows: Any, scored: np.ndarray) -> None:
        """Calibrate the best model, which must give these rows the logits that were scored."""
        calibrator, expected = self._stopper.calibrator, as_logits(scored)
        if self._folds:
            self._fold(model, calibrator)
            self.folded, expected = calibrator, Rescaling.of(calibrator).apply(expected)
        else:
            held = to_json(calibrator, n_rounds=self._n_rounds(model), **self._notes)
            self._rewrite(model, None, held)
        self._booster = model
        self._check_is_scored(expected, self._margins(model, rows))

    def _check_is_scored(self, scored: np.ndarray, found: np.ndarray) -> None:
        if distance(scored, as_logits(found)) > TOLERANCE:
            raise InputError(
                f"The model of round {self.best_round} does not give the logits that were scored, "
                "so later rounds or another callback have changed it. Train for that many rounds "
                "without a stopper, and calibrate with rtc_bench.fit_calibrator and rtc_bench.fold."
            )

    @classmethod
    def _margins(cls, model: Any, data: Any) -> np.ndarray:
        """The logits, without any rounding of small probabilities."""
        return cls._logits(model, data)

    @staticmethod
    def _logits(model: Any, data: Any) -> np.ndarray:
        """What the calibrator takes: logits (n, K), or margins."""
        raise NotImplementedError

    @staticmethod
    def _held(model: Any) -> str | None:
        """The model's calibrator as JSON, if it has one."""
        raise NotImplementedError

    @staticmethod
    def _n_rounds(model: Any) -> int:
        raise NotImplementedError

    @staticmethod
    def _obstacle(model: Any) -> str | None:
        """Why the model's probabilities are not the softmax of its leaves' sums; or None."""
        raise NotImplementedError

    @staticmethod
    def _rewrite(model: Any, rescaling: Rescaling | None, held: str | None) -> None:
        """In place: rescale the leaves, and replace the calibrator that the model holds."""
        raise NotImplementedError


def _summary(calibrator: Auto) -> list[float]:
    return [calibrator.beta, *calibrator.intercept.tolist()]
