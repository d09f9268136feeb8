"""XGBoost, one boosting round a step."""

import math
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar

import numpy as np

from rtc_bench.calibration.probabilities import to_logits
from rtc_bench.data.dataset import Problem, Shape
from rtc_bench.data.table import Features
from rtc_bench.models.base import Hyperparameters, Model, Part, Training, log_uniform

_SAMPLED_SHARES = ("subsample", "colsample_bytree", "colsample_bylevel")


class XGBoost(Model):
    name = "xgboost"
    default_steps = 100
    search_steps = 1000
    ties = "last"
    uses_train_weights = True
    required_packages = ("xgboost",)
    defaults: ClassVar[Hyperparameters] = {
        "eta": 0.3,
        "max_depth": 6,
        "min_child_weight": 1.0,
        "subsample": 1.0,
        "colsample_bytree": 1.0,
        "colsample_bylevel": 1.0,
        "alpha": 0.0,
        "lambda": 1.0,
        "gamma": 0.0,
    }

    @classmethod
    def library_release(cls) -> str:
        return _installed_release()

    @classmethod
    def sample(cls, rng: np.random.Generator) -> Hyperparameters:
        return {
            "eta": log_uniform(rng, 1e-3, 0.7),
            "max_depth": int(rng.integers(1, 12)),
            "min_child_weight": log_uniform(rng, 1e-5, 100),
            "subsample": rng.uniform(0.5, 1),
            "colsample_bytree": rng.uniform(0.5, 1),
            "colsample_bylevel": rng.uniform(0.5, 1),
            "alpha": log_uniform(rng, 1e-5, 5),
            "lambda": log_uniform(rng, 1e-5, 5),
            "gamma": log_uniform(rng, 1e-5, 5),
        }

    @classmethod
    def step_seconds(cls, shape: Shape, hyperparameters: Hyperparameters) -> float:
        n_trees = 1 if shape.n_classes == 2 else shape.n_classes
        per_row = 1e-9 * hyperparameters["max_depth"] * (shape.n_features + 10)
        return 2e-3 + n_trees * shape.n_rows * per_row

    def __init__(self, problem: Problem[Features], training: Training) -> None:
        import xgboost  # Here, so that the other models work where it is not installed.

        def matrix(features: Features, labels: np.ndarray | None = None) -> xgboost.DMatrix:
            values = np.hstack([features.numerical, features.categorical], dtype=np.float32)
            types = ["q"] * features.numerical.shape[1] + ["c"] * len(features.n_categories)
            return xgboost.DMatrix(
                values, labels, feature_types=types, enable_categorical=True, nthread=1
            )

        self._train = matrix(problem.train, problem.train_labels)
        self._train.set_info(weight=problem.train_weights)
        self._held_out = {"val": matrix(problem.val), "test": matrix(problem.test)}
        self._parameters = {
            **training.hyperparameters,
            **_objective(problem),
            "tree_method": "hist",
            "max_bin": 256,
            "nthread": 1,
            "seed": training.seed,
            # Otherwise sampling continues one random stream, which a saved state does not hold.
            "seed_per_iteration": True,
        }
        # The booster keeps running predictions for these matrices, so a round adds only its trees.
        self._booster = xgboost.Booster(self._parameters, [self._train, *self._held_out.values()])
        self._n_rounds = 0

    def step(self) -> None:
        self._booster.update(self._train, self._n_rounds)
        self._n_rounds += 1

    def logits(self, part: Part) -> np.ndarray:
        probabilities = self._booster.predict(self._held_out[part], validate_features=False)
        if probabilities.ndim == 1:
            probabilities = np.column_stack([1 - probabilities, probabilities])
        return to_logits(probabilities)

    def state(self) -> bytes:
        return bytes(self._booster.save_raw())

    def load_state(self, state: bytes) -> None:
        if all(self._parameters[share] == 1 for share in _SAMPLED_SHARES):
            self._booster.load_model(bytearray(state))
            self._booster.set_param(self._parameters)
            self._n_rounds = self._booster.num_boosted_rounds()
            return
        # XGBoost cannot save its samplers' state; only the same rounds bring it back.
        saved = type(self._booster)(model_file=bytearray(state))
        while self._n_rounds < saved.num_boosted_rounds():
            self.step()


@cache
def _installed_release() -> str:
    """Such as "xgboost 3.2". It is read from the package's file, since importing takes a second."""
    if not ((spec := find_spec("xgboost")) and spec.origin):
        return ""
    major, minor, *_ = Path(spec.origin).with_name("VERSION").read_text("ascii").split(".")
    return f"xgboost {major}.{minor}"


def _objective(problem: Problem[Features]) -> Hyperparameters:
    """The objective, with the intercept of the paper's XGBoost 2.1.3; later versions differ."""
    if problem.n_classes > 2:
        return {"objective": "multi:softprob", "num_class": problem.n_classes, "base_score": 0.5}
    margin = 4 * (np.average(problem.train_labels, weights=problem.train_weights) - 0.5)
    return {"objective": "binary:logistic", "base_score": 1 / (1 + math.exp(-margin))}
