"""Early stopping on TS-refinement as an XGBoost callback."""

import json
from copy import copy
from typing import Any

import numpy as np
from xgboost import Booster, DMatrix
from xgboost.callback import TrainingCallback

from rtc_bench.calibration.stopper import Stopper
from rtc_bench.errors import InputError


class XGBoostStopper(TrainingCallback):
    """Stops `xgboost.train` or `XGBClassifier.fit` on the TS-refinement of `validation`.

    Training then returns the model of the best round, whether or not `patience` ran out.
    """

    def __init__(self, validation: DMatrix, patience: int | None = None) -> None:
        super().__init__()
        _check_matrix(validation, "validation")
        if validation.get_label().size == 0:
            raise InputError("validation has no labels. Build it as xgboost.DMatrix(X, label=y).")
        if validation.get_weight().size:
            raise InputError("validation has weights, and TS-refinement takes none.")
        self._validation: DMatrix | None = validation
        self._labels = validation.get_label()
        self._stopper = Stopper(patience)
        self._booster: Booster | None = None
        self._earlier_rounds = 0
        self._can_cut = True

    @property
    def best_round(self) -> int:
        """The number of rounds in the best model."""
        return self._earlier_rounds + self._stopper.best_step

    @property
    def beta(self) -> float:
        """The inverse temperature fitted at the best round."""
        return self._stopper.beta

    @property
    def history(self) -> list[float]:
        """The TS-refinement after every round of the last training."""
        return self._stopper.history

    def predict_proba(self, data: DMatrix) -> np.ndarray:
        """The best model's probabilities (n, K), scaled and Laplace-smoothed."""
        _check_matrix(data, "data")
        if self._booster is None:
            raise InputError("There is no model yet: train with this stopper among the callbacks.")
        return self._stopper.calibrate(_margins(self._booster, data))

    def before_training(self, model: Any) -> Any:
        if not isinstance(model, Booster):
            raise InputError(
                "XGBoostStopper follows one model, so it cannot be used in xgboost.cv."
            )
        if self._validation is None:
            raise InputError("A pickled XGBoostStopper has no validation rows. Make a new one.")
        self._stopper, self._booster = Stopper(self._stopper.patience), None
        self._earlier_rounds = model.num_boosted_rounds()
        # DART reweighs earlier trees and the linear booster has none, so those have to be copied.
        kind = json.loads(model.save_config())["learner"]["gradient_booster"]["name"]
        self._can_cut = kind == "gbtree"
        return model

    def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
        # The booster keeps running predictions for a matrix it has seen, so this adds one round's
        # trees. An iteration range or a new matrix would predict with all of them again.
        margins = _margins(model, self._validation)
        return self._stopper.update(margins, self._labels, None if self._can_cut else model)

    def after_training(self, model: Any) -> Any:
        if not self.history:
            return model
        self._booster = model[: self.best_round] if self._can_cut else self._stopper.best_state
        return self._booster

    def __getstate__(self) -> dict[str, Any]:
        # A DMatrix cannot be pickled, and an XGBClassifier pickles its callbacks with it.
        return {**vars(self), "_validation": None}

    def __deepcopy__(self, memo: dict[int, Any]) -> "XGBoostStopper":
        # For sklearn.clone. Sharing is safe: training replaces the other attributes.
        twin = copy(self)
        twin._validation = self._validation
        return twin


def _margins(booster: Booster, data: Any) -> np.ndarray:
    margins = booster.predict(data, output_margin=True, strict_shape=True)
    return margins[:, 0] if margins.shape[1] == 1 else margins


def _check_matrix(value: Any, name: str) -> None:
    if not isinstance(value, DMatrix):
        raise InputError(f"{name} must be an xgboost.DMatrix, but is a {type(value).__name__}.")
