"""A scikit-learn classifier that stops another one early, and calibrates it."""

from collections.abc import Iterator
from copy import copy
from itertools import islice
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.model_selection import check_cv
from sklearn.utils import _safe_indexing, check_random_state, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from rtc_bench.calibration.calibrators.auto import Auto
from rtc_bench.calibration.criteria import DEFAULT_CRITERION
from rtc_bench.calibration.folding import distance
from rtc_bench.calibration.inputs import as_numbers, as_weights
from rtc_bench.calibration.probabilities import to_logits
from rtc_bench.calibration.stopper import Stopper
from rtc_bench.calibration.weights import select
from rtc_bench.errors import InputError
from rtc_bench.integrations.base import weights_or_none
from rtc_bench.integrations.booster import TOLERANCE
from rtc_bench.integrations.sklearn import logits_of
from rtc_bench.integrations.sklearn_boosters import Rows, booster_training, with_classes_numbered

_MAX_REPEATED_LOGITS = 10**6
# Where scikit-learn's ensembles keep something for each stage.
_BY_STAGE = (
    "estimators_",
    "estimator_weights_",
    "estimator_errors_",
    "oob_improvement_",
    "oob_scores_",
    "_predictors",
)


class RefinementClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Holds out rows, keeps the step of `estimator` that is best on them, and calibrates it.

    Earlier steps of a pipeline are fitted to the held-out rows too. Whole-number weights count as
    repeated rows, in smoothing too, unless that would make over a million validation logits.

    Args:
        estimator: a classifier of XGBoost, LightGBM or CatBoost; one with `staged_predict_proba`,
            which is trained to its end; or one with `partial_fit`, of which a step is one pass and
            `max_iter` the most steps. By default, a `HistGradientBoostingClassifier`.
        fold: whether a classifier of those three libraries takes over the calibrator.
        cv: a splitter whose first split replaces the stratified `validation_fraction`, such as
            `GroupShuffleSplit` with `fit(X, y, groups=...)`.

    Attributes:
        estimator_: the model of the best step. Those three libraries' models know the classes by
            their place in `classes_`.
        calibrator_: what remains to be applied to its logits.
        best_step_, history_: as for `Stopper`.
    """

    # The kind of adapter that trained a booster, and knows how to read its logits.
    _adapter: Any = None
    fold = True

    def __init__(
        self,
        estimator: Any = None,
        *,
        patience: int | None = None,
        criterion: Any = DEFAULT_CRITERION,
        calibrator: Any = Auto.name,
        fold: bool = True,
        max_iter: int = 100,
        validation_fraction: float = 0.2,
        cv: Any = None,
        random_state: Any = None,
    ) -> None:
        self.estimator, self.patience, self.max_iter = estimator, patience, max_iter
        self.criterion, self.calibrator, self.fold = criterion, calibrator, fold
        self.validation_fraction, self.cv, self.random_state = validation_fraction, cv, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Train, stop and calibrate. `groups` is for `cv`."""
        stopper: Any = Stopper(self.patience, self.criterion, self.calibrator)
        model = self._new_model()
        X, y = validate_data(self, X, y, skip_check_array=True)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(y)
        X, y = indexable(X if hasattr(X, "shape") else np.asarray(X), y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has one class, and there must be two or more.")
        if self.max_iter < 1:
            raise InputError(f"max_iter must be at least 1, but is {self.max_iter}.")
        as_weights(sample_weight, len(y))
        weights = np.ones(len(y)) if sample_weight is None else as_numbers(sample_weight, "weights")
        rng = check_random_state(self.random_state)
        train, val = (
            rows[weights[rows] > 0] for rows in self._split(X, labels, weights, groups, rng)
        )
        if not (len(train) and len(val)):
            raise InputError(
                f"{len(y)} samples leave none with a weight to train on, or to hold out."
            )
        given = None if sample_weight is None else weights
        order, val_weights = _repeated(weights[val], len(self.classes_))
        val = val[order]
        X_val = _safe_indexing(X, val)
        if train_booster := booster_training(model):
            options = {"patience": self.patience, "criterion": self.criterion, "fold": self.fold}
            self.estimator_, stopper = train_booster(
                with_classes_numbered(model, self.classes_),
                Rows(_safe_indexing(X, train), labels[train], select(given, train)),
                Rows(X_val, labels[val], val_weights),
                options | {"calibrator": self.calibrator},
            )
        else:
            for logits, state in self._steps(model, X, y, given, train, X_val, rng):
                if stopper.observe(logits, labels[val], state, val_weights):
                    break
            self.estimator_ = self._best_model(model, stopper, X_val)
        self._adapter = type(stopper) if train_booster else None
        self.calibrator_, self.best_step_ = stopper.calibrator, stopper.best_step
        self.history_, self.n_iter_ = stopper.history, len(stopper.history)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities, with a column for each of `classes_`."""
        check_is_fitted(self, "calibrator_")
        if self._adapter:
            return self.calibrator_.predict_proba(self._adapter._logits(self.estimator_, X))
        return self.calibrator_.predict_proba(self._logits(self.estimator_, X, self.best_step_))

    def predict(self, X: Any) -> np.ndarray:
        """The class of highest calibrated probability."""
        columns = self.predict_proba(X).argmax(axis=1)
        return self.classes_[columns]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if hasattr(model := self._new_model(), "__sklearn_tags__"):
            tags.input_tags = copy(get_tags(model).input_tags)
        return tags

    def _new_model(self) -> Any:
        if self.estimator is None:
            return HistGradientBoostingClassifier(
                max_iter=self.max_iter, early_stopping=False, random_state=self.random_state
            )
        if booster_training(self.estimator):
            return self.estimator  # It is copied later, as CatBoost's cannot always be cloned.
        model = clone(self.estimator)
        # Its own early stopping would end the training before ours does.
        if isinstance(model, HistGradientBoostingClassifier):
            model.early_stopping = model.early_stopping is True and not self.patience
        elif isinstance(model, GradientBoostingClassifier) and self.patience:
            model.n_iter_no_change = None
        return model

    def _split(self, X: Any, labels: Any, weights: Any, groups: Any, rng: Any) -> list[np.ndarray]:
        if self.cv is not None:
            splits = check_cv(self.cv, labels, classifier=True).split(X, labels, groups)
            return [np.arange(len(labels))[rows] for rows in next(iter(splits))]
        if groups is not None:
            raise InputError("groups needs a splitter, such as cv=GroupShuffleSplit().")
        if not 0 < self.validation_fraction < 1:
            raise InputError("validation_fraction must lie between 0 and 1.")
        held = np.full(len(labels), False)
        for label in range(len(self.classes_)):
            rows = rng.permutation(np.flatnonzero((labels == label) & (weights > 0)))
            # However rare the class, a row of it is left to train on.
            held[rows[1:][: max(round(self.validation_fraction * len(rows)), 1)]] = True
        return [np.flatnonzero(~held), np.flatnonzero(held)]

    def _steps(
        self, model: Any, X: Any, y: Any, weights: Any, train: Any, X_val: Any, rng: Any
    ) -> Iterator[tuple[np.ndarray, Any]]:
        """Each step's validation logits, and the model if later steps change it."""

        def call(method: Any, rows: np.ndarray, **options: Any) -> None:
            options |= {} if weights is None else {"sample_weight": weights[rows]}
            method(_safe_indexing(X, rows), y[rows], **options)

        if _is_staged(model):
            call(model.fit, train)
            yield from ((logits, None) for logits in self._stages(model, X_val))
        elif hasattr(model, "partial_fit"):
            for _ in range(self.max_iter):
                call(model.partial_fit, rng.permutation(train), classes=self.classes_)
                yield logits_of(model, X_val), model
        else:
            raise InputError(f"{model!r} has neither staged_predict_proba nor partial_fit.")

    def _best_model(self, model: Any, stopper: Stopper, X_val: Any) -> Any:
        """The model of the best step, once it has given the logits that were scored."""
        if _is_staged(model):
            _keep_stages(model, stopper.best_step)
        else:
            model = stopper.best_state
        found = self._logits(model, X_val, stopper.best_step)
        if distance(stopper.best_logits, found) > TOLERANCE:
            raise InputError(f"{model!r} does not repeat the predictions of its best step.")
        return model

    def _logits(self, model: Any, X: Any, step: int) -> np.ndarray:
        """By stage if it has stages, since another library's model may have more than the best."""
        if _is_staged(model):
            return next(islice(self._stages(model, X), step - 1, None))
        return logits_of(model, X)

    def _stages(self, model: Any, X: Any) -> Iterator[np.ndarray]:
        """Logits at each stage. A class that the training rows lack has probability 0."""
        known = np.searchsorted(self.classes_, model.classes_)
        for probabilities in model.staged_predict_proba(X):
            of_all = np.zeros((len(probabilities), len(self.classes_)))
            of_all[:, known] = probabilities[:, : len(known)]
            yield to_logits(of_all)


def _is_staged(model: Any) -> bool:
    return hasattr(model, "staged_predict_proba")


def _keep_stages(model: Any, n_stages: int) -> None:
    """Cut one of scikit-learn's ensembles in place, so that its own predictions are the best's."""
    if not any(kind.__module__.startswith("sklearn.ensemble.") for kind in type(model).__mro__):
        return
    for name in vars(model).keys() & _BY_STAGE:
        setattr(model, name, getattr(model, name)[:n_stages])
    if "n_estimators_" in vars(model):
        model.n_estimators_ = len(model.estimators_)


def _repeated(weights: np.ndarray, n_classes: int) -> tuple[np.ndarray, np.ndarray | None]:
    """Rows to score and their weights. scikit-learn counts whole weights as repeated rows."""
    rows = np.arange(len(weights))
    if (weights % 1).any() or weights.sum() * n_classes > _MAX_REPEATED_LOGITS:
        return rows, weights_or_none(weights)
    return np.repeat(rows, weights.astype(int)), None
