"""A stopping criterion as a scikit-learn scorer."""

import math
from collections.abc import Callable
from copy import deepcopy
from typing import Any, Self

import numpy as np

from rtc_bench.calibration.criteria import DEFAULT_CRITERION
from rtc_bench.calibration.inputs import as_weights
from rtc_bench.calibration.probabilities import to_logits
from rtc_bench.calibration.stopper import Stopper
from rtc_bench.calibration.weights import select
from rtc_bench.errors import InputError


class RefinementScorer:
    """Minus the loss after calibration, for `scoring=` in `GridSearchCV` or `cross_val_score`.

    It reads `predict_proba`, or `decision_function` if there is none. Labels may be of any type.
    Rows of a class that a training fold lacks play no part in the criterion. Each loses what
    Laplace smoothing would give it, log(K·(n + 1)).
    """

    criterion: str | Callable[..., Any] = DEFAULT_CRITERION
    _weights_request: bool | str | None = None

    def __init__(self, criterion: str | Callable[..., Any] = DEFAULT_CRITERION) -> None:
        Stopper(criterion=criterion)  # Refuses an unknown name now, not in every fold.
        self.criterion = criterion

    def __repr__(self) -> str:
        return f"RefinementScorer({self.criterion!r})"

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        logits = logits_of(estimator, X)
        labels = _columns(y, estimator.classes_, len(logits))
        weights, n_known = as_weights(sample_weight, len(logits)), logits.shape[1]
        counted = np.full(len(logits), True) if weights is None else weights > 0
        known = counted & (labels < n_known)
        of_known = 0.0
        if n_known > 1 and known.any():
            stopper = Stopper(None, self.criterion, "none")
            stopper.observe(logits[known], labels[known], None, select(weights, known))
            of_known = stopper.history[0]
        n_classes = n_known + len(set(labels[counted & ~known]))
        of_unknown = math.log(n_classes * (counted.sum() + 1))
        return -float(np.average(np.where(known, of_known, of_unknown), weights=weights))

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """With metadata routing: whether to take the weights, or under which name."""
        self._weights_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=self._weights_request)
        return request

    def _accept_sample_weight(self) -> bool:
        # Without metadata routing, a search with several scorers asks each of them this.
        return True


def logits_of(estimator: Any, X: Any) -> np.ndarray:
    """A column for each of `estimator.classes_`."""
    name = type(estimator).__name__
    if hasattr(estimator, "predict_proba"):
        output = estimator.predict_proba(X)
        if isinstance(output, list):
            raise InputError(f"{name} predicts several targets, and refinement is scored on one.")
        logits = to_logits(np.asarray(output))
    elif hasattr(estimator, "decision_function"):
        if getattr(_decider(estimator), "decision_function_shape", None) == "ovo":
            # With three classes, the scores of the three pairs would pass for the classes' own.
            estimator = deepcopy(estimator)
            _decider(estimator).decision_function_shape = "ovr"
        logits = np.asarray(estimator.decision_function(X))
        if logits.ndim == 1:
            logits = np.column_stack([np.zeros_like(logits), logits])
    else:
        raise InputError(f"{name} has neither predict_proba nor decision_function.")
    if not hasattr(estimator, "classes_"):
        raise InputError(f"{name} has no classes_, so it is not a classifier.")
    if logits.shape[1:] != (len(estimator.classes_),):
        raise InputError(
            f"{name} gives scores of shape {logits.shape}, "
            f"not a column for each of its {len(estimator.classes_)} classes."
        )
    return logits


def _decider(estimator: Any) -> Any:
    """The estimator inside pipelines, searches and other wrappers that has the last word."""
    attributes = vars(estimator)
    if isinstance(attributes.get("steps"), list):
        return _decider(estimator.steps[-1][1])
    for name in ("best_estimator_", "final_estimator_", "estimator_", "estimator"):
        if hasattr(attributes.get(name), "decision_function"):
            return _decider(attributes[name])
    return estimator


def _columns(y: Any, classes: Any, n_rows: int) -> np.ndarray:
    """Each label's column. Classes that the estimator lacks are numbered on after its own."""
    array = np.asarray(y)
    if array.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(f"y must have shape ({n_rows},), but has shape {array.shape}.")
    values, known = array.ravel().tolist(), np.asarray(classes).tolist()
    column_of = {value: column for column, value in enumerate(known)}
    for row, value in enumerate(values):
        if value not in column_of:
            if value is None or str(value) in ("nan", "<NA>"):
                raise InputError(f"y must have no missing labels, but row {row} is {value}.")
            column_of[value] = len(column_of)
    columns = np.array([column_of[value] for value in values])
    if not (columns < len(known)).any():
        raise InputError(
            f"No label in y, such as {values[0]!r}, is among the estimator's classes {known}. "
            "Use labels of the same type, and stratified or shuffled folds."
        )
    return columns
