"""Early stopping and calibration for CatBoost."""

import io
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
from catboost import CatBoost, Pool

from rtc_bench.calibration.folding import Rescaling
from rtc_bench.calibration.inputs import as_logits
from rtc_bench.errors import InputError
from rtc_bench.integrations.base import CALIBRATOR_KEY, weights_or_none
from rtc_bench.integrations.booster import BoosterAdapter

_LOSSES = ("Logloss", "CrossEntropy", "MultiClass", "Focal", "PythonUserDefinedPerObject")
_OWN_STOPPING = ("early_stopping_rounds", "od_wait", "od_pval")


class CatBoostStopper(BoosterAdapter):
    """Trains a `CatBoostClassifier`, and stops it on the criterion of held-out rows."""

    def train(self, model: Any, X: Any, y: Any = None, *, eval_set: Any, **options: Any) -> Any:
        """A trained and calibrated copy of `model`, at the best round.

        `eval_set` is one `Pool`, or a pair (X, y). `options` go to the model's `fit`. The criterion
        replaces the model's `eval_metric`.
        """
        if not isinstance(eval_set, Pool | tuple):
            raise InputError("eval_set must be one catboost.Pool, or a pair (X, y).")
        parameters = model.get_params()
        for name in _OWN_STOPPING if self._stopper.patience else ():
            if parameters.get(name) or options.get(name):
                raise self._own_stopping_error(f"CatBoost's {name}")
        rows = eval_set[0] if isinstance(eval_set, tuple) else eval_set
        is_pool = isinstance(rows, Pool)
        has_offset = is_pool and rows.get_baseline().size > 0
        offset = "β would have to scale the rows' baseline too"
        self._begin(offset if has_offset else self._obstacle(model))
        self._earlier_rounds = _n_trees(options.get("init_model"))
        # Not the weights that a metric is handed, which include those of the classes.
        weights = weights_or_none(rows.get_weight()) if is_pool else None
        if parameters.get("classes_count") or parameters.get("class_names") is not None:
            # CatBoost hands a metric the first class in place of one that no training row has.
            labels = rows.get_label() if is_pool else np.ravel(eval_set[1])
            is_trained = np.isin(labels, X.get_label() if isinstance(X, Pool) else y)
            if is_trained.any() and not is_trained.all():  # Labels in a file match none.
                weights = is_trained * (1.0 if weights is None else weights)
        metric = Criterion(partial(self._score, weights=weights))
        trained = type(model)(**parameters | {"metric_period": 1, "eval_metric": metric})
        options |= {"metric_period": 1, "callbacks": [metric, *(options.get("callbacks") or ())]}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Can't optimze method")  # Sic.
            trained.fit(X, y, eval_set=eval_set, **options)
        if metric.error:
            raise metric.error

        # A fitted model refuses `set_params`, and with the metric it could not be pickled.
        state, model = trained.__getstate__(), type(model)(**parameters)
        ours = {"eval_metric", "metric_period"}
        model.__setstate__({key: state[key] for key in state.keys() - ours})
        self._cut(model, rows)
        self._finish(model, rows, self._stopper.best_logits)
        return model

    @classmethod
    def calibrated_proba(cls, model: Any, data: Any) -> np.ndarray:
        """As CatBoost does, it gives 0 to a declared class that no training row had."""
        of_trained = super().calibrated_proba(model, data)
        if len(getattr(model, "classes_", ())) <= of_trained.shape[1]:
            return of_trained
        raw = model.predict(data, prediction_type="RawFormulaVal")
        probabilities = np.zeros(raw.shape)
        probabilities[np.isfinite(raw)] = of_trained.ravel()
        return probabilities

    def _score(self, margins: Any, labels: Any, weights: Any) -> tuple[float, bool]:
        stop = self._stopper.observe(np.array(margins).T, labels, None, weights)
        return self.history[-1], stop

    def _cut(self, model: Any, validation: Any) -> None:
        """Leave the model as it was after the best round. `use_best_model` may have done so."""
        used = model.get_all_params()
        if model.tree_count_ > self.best_round and used["grow_policy"] == "SymmetricTree":
            model.shrink(self.best_round)
        elif model.tree_count_ > self.best_round:  # No other kind of tree can be removed.
            leaves = _editable_leaves(model)
            leaves[model.get_tree_leaf_counts()[: self.best_round].sum() :] = 0
            model.set_leaf_values(leaves.ravel())
        if used.get("model_shrink_rate"):  # Later rounds have scaled all earlier trees alike.
            shrunk, scored = as_logits(self._logits(model, validation)), self._stopper.best_logits
            spread = shrunk - shrunk.mean(axis=0)
            factor = np.vdot(scored, spread) / np.vdot(spread, spread) if spread.any() else 1.0
            self._rewrite(model, Rescaling(factor, (scored - factor * shrunk).mean(axis=0)), None)

    @staticmethod
    def _logits(model: Any, data: Any) -> np.ndarray:
        """Without the −inf of a class that no training row had, for which it has no leaves."""
        raw = model.predict(data, prediction_type="RawFormulaVal")
        return raw[:, ~np.isneginf(raw).any(axis=0)] if raw.ndim == 2 else raw

    @staticmethod
    def _held(model: Any) -> str | None:
        return model.get_metadata().get(CALIBRATOR_KEY)

    @staticmethod
    def _n_rounds(model: Any) -> int:
        return model.tree_count_

    @staticmethod
    def _obstacle(model: Any) -> str | None:
        parameters = model.get_all_params() if model.is_fitted() else model.get_params()
        loss = parameters.get("loss_function", parameters.get("objective"))
        if isinstance(loss, str) and loss.partition(":")[0] not in _LOSSES:
            return f"the loss {loss} does not take the softmax of its scores"
        return None

    @staticmethod
    def _rewrite(model: Any, rescaling: Rescaling | None, held: str | None) -> None:
        if rescaling:
            # A model's own scale and bias would be simpler to set, but break SHAP values and ONNX.
            leaves, (scale, bias) = _editable_leaves(model), model.get_scale_and_bias()
            shifts = rescaling.shifts(leaves.shape[1]) + (rescaling.beta - 1) * np.array(bias)
            leaves *= rescaling.beta
            leaves[: model.get_tree_leaf_counts()[0]] += shifts / scale
            model.set_leaf_values(leaves.ravel())
        model.get_metadata()[CALIBRATOR_KEY] = held or ""


def _n_trees(init_model: Any) -> int:
    if init_model is None:
        return 0
    is_loaded = isinstance(init_model, CatBoost)
    return (init_model if is_loaded else CatBoost().load_model(init_model)).tree_count_


def _editable_leaves(model: Any) -> np.ndarray:
    """A row for each leaf. A copied or unpickled model is read-only until it is loaded again."""
    model.load_model(stream=io.BytesIO(model._serialize_model()))
    return model.get_leaf_values().reshape(model.get_tree_leaf_counts().sum(), -1)


class Criterion:
    """The metric and callback of one training. CatBoost's logs show this class's name."""

    def __init__(self, score: Callable[[Any, Any], tuple[float, bool]]) -> None:
        self.score, self.stop, self.n_calls = score, False, 0
        self.error: Exception | None = None

    def evaluate(self, margins: Any, labels: Any, weights: Any) -> tuple[float, float]:
        # Each round brings the training rows and then the held-out ones, without saying which.
        value, self.n_calls = 0.0, self.n_calls + 1
        if self.n_calls == 2:
            try:
                value, self.stop = self.score(margins, labels)
            except Exception as error:  # CatBoost would turn it into an error of its own.
                self.error, self.stop = error, True
        return value, 1.0

    def after_iteration(self, info: Any) -> bool:
        self.n_calls = 0
        return not self.stop

    def get_final_error(self, error: float, weight: float) -> float:
        del self  # CatBoost would compile, at every training, a method that does not name `self`.
        return error

    def is_max_optimal(self) -> bool:
        return False

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # CatBoost copies its parameters, and the metric must remain the callback.
        return self
