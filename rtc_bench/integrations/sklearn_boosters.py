"""Training the scikit-learn classifiers of XGBoost, LightGBM and CatBoost with their adapters."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from rtc_bench.calibration.weights import Weights
from rtc_bench.errors import InputError
from rtc_bench.integrations.base import libraries_of
from rtc_bench.integrations.booster import BoosterAdapter


class Rows(NamedTuple):
    features: Any
    labels: np.ndarray
    weights: Weights


# Takes a model, training and validation rows, and an adapter's options. Gives model and adapter.
Training = Callable[[Any, Rows, Rows, dict[str, Any]], tuple[Any, BoosterAdapter]]


def booster_training(model: Any) -> Training | None:
    """How to train this classifier, if it is one of those libraries'."""
    trainings = {"xgboost": _xgboost, "lightgbm": _lightgbm, "catboost": _catboost}
    return next((trainings[name] for name in libraries_of(model) & trainings.keys()), None)


def with_classes_numbered(model: Any, classes: np.ndarray) -> Any:
    """A copy of a booster's classifier, with its class weights keyed by place in `classes`."""
    parameters = deepcopy(model.get_params())
    names, place = (
        parameters.pop("class_names", None),
        {c: k for k, c in enumerate(classes.tolist())},
    )
    if names is not None and isinstance(parameters.get("class_weights"), list | tuple):
        parameters["class_weights"] = dict(zip(names, parameters["class_weights"], strict=True))
    for name in "class_weight", "class_weights":
        if isinstance(weights := parameters.get(name), dict):
            for label in weights.keys() - place.keys():
                raise InputError(f"{name} names the class {label!r}, which y does not have.")
            parameters[name] = {k: weights.get(label, 1.0) for label, k in place.items()}
    return type(model)(**parameters)


def _xgboost(model: Any, train: Rows, val: Rows, options: Any) -> tuple[Any, BoosterAdapter]:
    from xgboost import DMatrix

    from rtc_bench.integrations.xgboost import XGBoostStopper

    coding = {
        name: getattr(model, name) for name in ("missing", "enable_categorical", "feature_types")
    }
    stopper = XGBoostStopper(
        DMatrix(val.features, val.labels, weight=val.weights, **coding), **options
    )
    callbacks = model.callbacks
    model.set_params(callbacks=[stopper, *(callbacks or ())])
    model.fit(train.features, train.labels, sample_weight=train.weights)
    model.callbacks = callbacks
    return model, stopper


def _lightgbm(model: Any, train: Rows, val: Rows, options: Any) -> tuple[Any, BoosterAdapter]:
    from rtc_bench.integrations.lightgbm import LightGBMStopper

    stopper = LightGBMStopper(**options)
    model.fit(
        train.features,
        train.labels,
        sample_weight=train.weights,
        eval_X=val.features,
        eval_y=val.labels,
        eval_sample_weight=None if val.weights is None else [val.weights],
        callbacks=[stopper],
    )
    return model, stopper


def _catboost(model: Any, train: Rows, val: Rows, options: Any) -> tuple[Any, BoosterAdapter]:
    from catboost import Pool

    from rtc_bench.integrations.catboost import CatBoostStopper

    kinds = ("cat_features", "text_features", "embedding_features")
    columns = {name: model.get_params().get(name) for name in kinds}
    held_out = Pool(val.features, val.labels, weight=val.weights, **columns)
    stopper = CatBoostStopper(**options)
    arguments = {"eval_set": held_out, "sample_weight": train.weights}
    return stopper.train(model, train.features, train.labels, **arguments), stopper
