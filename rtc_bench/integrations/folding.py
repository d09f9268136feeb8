"""Folding a calibrator into a model of any supported library."""

from importlib import import_module
from typing import Any

from rtc_bench.calibration.calibrators.auto import Auto
from rtc_bench.calibration.calibrators.uncalibrated import Uncalibrated
from rtc_bench.errors import InputError
from rtc_bench.integrations.base import libraries_of

_ADAPTERS = {
    "xgboost": "XGBoostStopper",
    "lightgbm": "LightGBMStopper",
    "catboost": "CatBoostStopper",
}


def fold(model: Any, calibrator: Any, example: Any = None) -> Any:
    """Change a trained model in place, so that its own predictions are calibrated, and return it.

    A booster's logits are its raw scores, except in LightGBM's `rf` mode or with its `sigmoid` set,
    where they are the log of the predicted probabilities. For a last layer without a bias, pass
    `intercept=False` to `fit_calibrator`.

    Args:
        model: of XGBoost, LightGBM or CatBoost, also as a scikit-learn classifier; or of torch.
        calibrator: an `auto` calibrator, fitted to this model's logits on held-out rows.
        example: for torch, a batch of inputs, a tuple or dict of them, or a function from the model
            to logits. The last layer is found, and the result checked, on it.
    """
    if isinstance(calibrator, Uncalibrated):
        return model
    if not (isinstance(calibrator, Auto) and calibrator.n_classes):
        name = getattr(calibrator, "name", type(calibrator).__name__)
        raise InputError(
            f"Only a fitted 'auto' calibrator can be folded, not this {name!r}: the others need "
            "more than a scale and a shift. Fit one with rtc_bench.fit_calibrator(logits, labels)."
        )
    _fold_by_library(model, calibrator, example)
    calibrator.is_folded = True
    return model


def _fold_by_library(model: Any, calibrator: Auto, example: Any) -> None:
    libraries = libraries_of(model)
    for library in libraries & _ADAPTERS.keys():
        module = import_module(f"{__package__}.{library}")
        getattr(module, _ADAPTERS[library]).fold_into(model, calibrator)
        return
    if "torch" not in libraries:
        raise InputError(
            f"A {type(model).__name__} cannot take a calibrator. fold is for models of XGBoost, "
            "LightGBM, CatBoost and torch."
        )
    if example is None:
        raise InputError("A torch model needs a batch of its inputs: fold(..., example=x).")
    from rtc_bench.integrations.network import fold_into_network

    fold_into_network(model, calibrator, example)
