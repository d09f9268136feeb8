"""Users' criteria and calibrators, made anew and wrapped to behave like the built-in ones."""

import random
import sys
from copy import deepcopy
from typing import Any, Self

import numpy as np

from rtc_bench.calibration.calibrators.base import Calibrator
from rtc_bench.calibration.criteria import Criterion
from rtc_bench.calibration.metrics import score_probabilities
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.weights import call_with_weights, check_takes_weights
from rtc_bench.errors import InputError
from rtc_bench.plugins.plugin import Plugin


def criterion_of(plugin: Plugin) -> Criterion:
    return plugin.target if plugin.version is None else UserCriterion(plugin.name, plugin.copy())


def keep_of(plugin: Plugin) -> int:
    """How many of its best steps a criterion averages."""
    return 1 if plugin.version is None else UserCriterion(plugin.name, plugin.copy()).keep


def calibrator_of(plugin: Plugin) -> "Calibrator | UserCalibrator":
    return plugin.target() if plugin.version is None else UserCalibrator(plugin.name, plugin.copy())


def seed_global_generators(seed: int, step: int) -> None:
    """Make a user's model repeatable. Seeding every step also covers a run that is resumed."""
    state = int(np.random.SeedSequence([seed, step]).generate_state(1)[0])
    random.seed(state)
    np.random.seed(state)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(state)


def _fresh(name: str, target: Any) -> Any:
    """A new instance of a class, or a copy of an object."""
    try:
        return target() if isinstance(target, type) else deepcopy(target)
    except Exception as error:
        raise InputError(f"{name} must be made without arguments, but: {error!r}.") from error


def _call(function: Any, val: Predictions) -> Any:
    """With copies, since other criteria go on to read these arrays."""
    return call_with_weights(function, *deepcopy((val.logits, val.labels, val.weights)))


class UserCriterion:
    def __init__(self, name: str, target: Any) -> None:
        self._name, self._function = name, _fresh(name, target)
        keep = getattr(self._function, "keep", 1)
        if isinstance(keep, bool) or not (isinstance(keep, int | np.integer) and keep >= 1):
            raise InputError(
                f"{name}.keep is the number of best steps to average, so it must be a whole "
                f"number ≥ 1, but it is {keep!r}."
            )
        self.keep = int(keep)

    def __call__(self, val: Predictions) -> float:
        check_takes_weights(self._function, val.weights)
        try:
            return float(_call(self._function, val))
        except Exception as error:
            raise InputError(
                f"{self._name}(logits, labels) must return one number, but failed with {error!r}."
            ) from error


class UserCalibrator:
    def __init__(self, name: str, target: Any) -> None:
        self._name, self._calibrator = name, _fresh(name, target)

    def fit_predictions(self, val: Predictions) -> Self:
        check_takes_weights(self._calibrator.fit, val.weights)
        try:
            self._calibrator = _call(self._calibrator.fit, val)
        except Exception as error:
            raise InputError(f"{self._name}.fit(logits, labels) failed with {error!r}.") from error
        if not hasattr(self._calibrator, "predict_proba"):
            raise InputError(f"{self._name}.fit(logits, labels) must end with `return self`.")
        return self

    def predict_proba(self, logits: np.ndarray) -> np.ndarray:
        call = f"{self._name}.predict_proba(logits)"
        try:
            found = np.asarray(self._calibrator.predict_proba(logits.copy()), np.float64)
        except Exception as error:
            raise InputError(f"{call} failed with {error!r}.") from error
        if found.shape != logits.shape:
            raise InputError(f"{call} must have the shape {logits.shape}, but has {found.shape}.")
        if not ((found >= 0).all() and np.allclose(found.sum(axis=1), 1, atol=1e-4)):
            raise InputError(f"{call} must give rows of probabilities that sum to 1, without NaN.")
        return found

    def test_scores(self, test: Predictions) -> dict[str, float]:
        return score_probabilities(self.predict_proba(test.logits), test.labels, test.weights)
