"""Early stopping and calibration as an XGBoost callback."""

import json
import operator
import pickle
import re
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
from xgboost import Booster, DMatrix, QuantileDMatrix, XGBModel, train
from xgboost.callback import EarlyStopping, TrainingCallback

from rtc_bench.calibration.calibrators.auto import Auto
from rtc_bench.calibration.criteria import DEFAULT_CRITERION
from rtc_bench.calibration.folding import Rescaling
from rtc_bench.calibration.inputs import as_labels
from rtc_bench.errors import InputError
from rtc_bench.integrations.base import CALIBRATOR_KEY, arguments_of, weights_or_none
from rtc_bench.integrations.booster import BoosterAdapter
from rtc_bench.integrations.xgboost_trees import first_rounds, rescale

_OBJECTIVES = (
    "binary:logistic",
    "binary:logitraw",
    "reg:logistic",
    "multi:softprob",
    "multi:softmax",
)


class XGBoostStopper(BoosterAdapter, TrainingCallback):
    """Stops `xgboost.train` or `XGBClassifier.fit` on the criterion of `validation`.

    Training then returns the calibrated model of the best round, whether or not `patience` ran out.
    Once it has trained, the stopper pickles without its validation rows.
    """

    def __init__(
        self,
        validation: DMatrix,
        patience: int | None = None,
        criterion: str | Callable[..., Any] = DEFAULT_CRITERION,
        calibrator: Any = Auto.name,
        *,
        fold: bool = True,
    ) -> None:
        _check_matrix(validation, "validation")
        if validation.get_label().size == 0:
            raise InputError("validation has no labels. Build it as xgboost.DMatrix(X, label=y).")
        super().__init__(patience, criterion, calibrator, fold=fold)
        self._validation: DMatrix | None = validation

    def before_training(self, model: Any) -> Any:
        if not isinstance(model, Booster):
            raise InputError(
                "XGBoostStopper follows one model, so it cannot be used in xgboost.cv."
            )
        if self._validation is None:
            raise InputError(
                "This XGBoostStopper was pickled without its validation rows, because it had "
                "trained or they were a QuantileDMatrix. Make a new one, with a DMatrix."
            )
        arguments = arguments_of(train)
        if any(isinstance(one, EarlyStopping) for one in arguments.get("callbacks") or ()):
            raise self._own_stopping_error("XGBoost's early_stopping_rounds or EarlyStopping")
        if not arguments.get("obj") and (cause := self._obstacle(model)):
            raise InputError(f"XGBoostStopper cannot score this model: {cause}.")
        self._refuse_pipeline()
        has_offset = self._validation.get_base_margin().size > 0
        self._begin("β would have to scale the rows' base_margin too" if has_offset else None)
        self._earlier_rounds, self._can_cut = model.num_boosted_rounds(), _can_cut(model)
        self._labels = as_labels(self._validation.get_label(), self._validation.num_row())
        self._weights = weights_or_none(self._validation.get_weight())
        return model

    def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
        # The booster keeps running predictions for a matrix it has seen, so this adds one round's
        # trees. An iteration range or a new matrix would predict with all of them again.
        options = {"output_margin": True, "validate_features": not self.history}
        logits, state = model.predict(self._validation, **options), None if self._can_cut else model
        return self._stopper.observe(logits, self._labels, state, self._weights)

    def after_training(self, model: Any) -> Any:
        if not self.history:
            return model
        assert self._validation is not None
        stopper = self._stopper
        best = first_rounds(model, self.best_round) if self._can_cut else stopper.best_state.copy()
        # An earlier training's choice would make XGBClassifier predict with fewer rounds.
        best.set_attr(best_iteration=None, best_score=None)
        self._finish(best, self._validation, stopper.best_logits)
        return best

    def __sklearn_clone__(self) -> Self:
        twin = self.__deepcopy__({})
        twin._restart()
        twin._booster = None
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # Sharing is safe: a training replaces the attributes that it changes.
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """An `XGBClassifier` pickles its callbacks, and must load where rtc_bench is missing.

        So the pickle looks this class up by name. Where it finds none, the stopper stays bytes.
        """
        rows = None if self.history else _to_bytes(self._validation)
        content = pickle.dumps((type(self), {**vars(self), "_validation": rows}))
        package = _Call(getattr, _Call(find_spec, "rtc_bench"), "name", "builtins")
        found = _Call(getattr, _Call(import_module, package), XGBoostStopper.__name__, None)
        return operator.call, (_Call(getattr, found, "_from_bytes", bytes), content)

    @staticmethod
    def _from_bytes(content: bytes) -> "XGBoostStopper":
        kind, attributes = pickle.loads(content)
        stopper = kind.__new__(kind)
        vars(stopper).update(attributes, _validation=_to_matrix(attributes["_validation"]))
        return stopper

    @staticmethod
    def _logits(model: Any, data: Any) -> np.ndarray:
        if isinstance(model, XGBModel):
            return model.predict(data, output_margin=True)
        _check_matrix(data, "data")
        return model.predict(data, output_margin=True, strict_shape=True)

    @staticmethod
    def _held(model: Any) -> str | None:
        return _booster_of(model).attr(CALIBRATOR_KEY)

    @staticmethod
    def _n_rounds(model: Any) -> int:
        return _booster_of(model).num_boosted_rounds()

    @staticmethod
    def _obstacle(model: Any) -> str | None:
        learner = json.loads(_booster_of(model).save_config())["learner"]
        objective, shape = learner["objective"]["name"], learner["learner_model_param"]
        # Only a custom objective trains several classes under the default one's name.
        if objective not in _OBJECTIVES and int(shape["num_class"]) < 2:
            return (
                f"the objective {objective} gives no logits of classes, "
                "as binary:logistic does, or binary:logitraw beside a custom objective"
            )
        if int(shape["num_target"]) > 1:
            return "it predicts several targets, not one class"
        return None

    @staticmethod
    def _rewrite(model: Any, rescaling: Rescaling | None, held: str | None) -> None:
        if rescaling:
            rescale(_booster_of(model), rescaling)
        _booster_of(model).set_attr(**{CALIBRATOR_KEY: held})


class _Call:
    """Pickles as a call, which is made when the pickle is loaded."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


def _booster_of(model: Any) -> Booster:
    return model.get_booster() if isinstance(model, XGBModel) else model


def _can_cut(booster: Booster) -> bool:
    """Whether later rounds leave earlier ones as they are. Dropout and a linear model do not."""
    config = booster.save_config()
    # From XGBoost 3.3, a model with dropout calls itself gbtree too.
    dropout = re.findall(r'"(?:rate_drop|one_drop)":"([^"]*)"', config)
    kind = json.loads(config)["learner"]["gradient_booster"]["name"]
    return kind == "gbtree" and not any(map(float, dropout))


def _to_bytes(matrix: DMatrix | None) -> bytes | None:
    """A DMatrix cannot be pickled, but it can be saved, unless it has only quantiles."""
    if matrix is None or isinstance(matrix, QuantileDMatrix):
        return None
    with TemporaryDirectory() as folder:
        matrix.save_binary(path := Path(folder, "rows"))
        return path.read_bytes()


def _to_matrix(content: bytes | None) -> DMatrix | None:
    if content is None:
        return None
    with TemporaryDirectory() as folder:
        (path := Path(folder, "rows")).write_bytes(content)
        return DMatrix(path, silent=True)


def _check_matrix(value: Any, name: str) -> None:
    if not isinstance(value, DMatrix):
        raise InputError(f"{name} must be an xgboost.DMatrix, but is a {type(value).__name__}.")
