"""What a model, a criterion and a calibrator must do. The built-in ones pass the same checks.

Each check raises a `ValueError` that names the plug-in and what it lacks.
"""

import inspect
import json
import math
import warnings
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from rtc_bench.calibration.predictions import Predictions
from rtc_bench.data.dataset import Split
from rtc_bench.data.images import Images
from rtc_bench.data.table import code_table
from rtc_bench.errors import InputError
from rtc_bench.models.base import Model, Training, checked_logits
from rtc_bench.plugins.adapters import UserCalibrator, UserCriterion, seed_global_generators

_METHODS = {
    "model": ("step()", "logits(part)", "state()", "load_state(state)"),
    "criterion": ("__call__(logits, labels)",),
    "calibrator": ("fit(logits, labels)", "predict_proba(logits)"),
}


def check_parts(kind: str, name: str, target: Any) -> None:
    """The checks that run none of the plug-in's code."""
    owners = target.__mro__ if isinstance(target, type) else (target, *type(target).__mro__)
    members = {member for owner in owners for member in getattr(owner, "__dict__", ())}
    members -= set(getattr(target, "__abstractmethods__", ()))
    if lacking := [call for call in _METHODS[kind] if call.partition("(")[0] not in members]:
        raise InputError(f"{name} is not a {kind}: it lacks {' and '.join(lacking)}.")
    if kind != "model":
        return
    if not (isinstance(target, type) and issubclass(target, Model)):
        raise InputError(f"{name} is not a model: it must be a subclass of rtc_bench.Model.")
    if inspect.isabstract(target):
        raise InputError(f"{name} lacks {' and '.join(sorted(target.__abstractmethods__))}.")
    for call in ("__init__(problem, training)", *_METHODS[kind]):
        method, _, arguments = call.rstrip(")").partition("(")
        try:
            inspect.signature(getattr(target, method)).bind(None, *arguments.split())
        except TypeError as error:
            raise InputError(f"{name} lacks {call}: {error}.") from None
    if target.search_steps and target.sample.__func__ is Model.sample.__func__:  # type: ignore[attr-defined]
        raise InputError(f"{name} has search_steps, but lacks sample(rng).")
    try:
        json.dumps([dict(target.defaults), target.search_steps and target.sample(_rng())])
    except Exception as error:
        raise InputError(f"{name}'s hyperparameters must be plain JSON: {error!r}.") from error


def check_criterion(
    criterion: Any, n_classes: int = 3, name: str | None = None, weighted: bool = False
) -> None:
    """Check that a function or class gives one number for simulated logits and labels."""
    name = name or getattr(criterion, "__name__", repr(criterion))
    check_parts("criterion", name, criterion)
    UserCriterion(name, criterion)(_simulated_logits(n_classes, weighted))


def check_calibrator(
    calibrator: Any, n_classes: int = 3, name: str | None = None, weighted: bool = False
) -> None:
    """Check that a class, fitted to simulated logits and labels, gives probabilities."""
    name = name or getattr(calibrator, "__name__", repr(calibrator))
    check_parts("calibrator", name, calibrator)
    val = _simulated_logits(n_classes, weighted)
    UserCalibrator(name, calibrator).fit_predictions(val).predict_proba(val.logits[:7])


def check_model(model: Any, n_steps: int = 2, device: str = "cpu", **hyperparameters: Any) -> None:
    """Train on simulated data, and check that a saved state goes on like an unbroken run."""
    name = getattr(model, "__name__", repr(model))
    check_parts("model", name, model)
    split = _simulated_split(model.suite)
    training = Training(model.defaults | hyperparameters, 2 * n_steps, 0, device)

    def seed(step: int) -> None:
        if not model.__module__.startswith("rtc_bench."):
            seed_global_generators(training.seed, step)

    def start() -> Model:
        seed(0)
        return model(split.problem, training)

    def logits(trainee: Model) -> np.ndarray:
        return checked_logits(trainee, "val", len(split.val_labels), split.problem.n_classes)

    def require(holds: bool, duty: str) -> None:
        if not holds:
            raise InputError(f"{name} must {duty}.")

    first, resumed, unbroken = start(), start(), start()
    for step in range(1, n_steps + 1):
        seed(step)
        first.step()
        halfway = logits(first)
        require(np.array_equal(logits(first), halfway), "give the same finite logits twice")
    require(isinstance(state := first.state(), bytes), "return bytes from state()")
    resumed.load_state(state)
    require(np.array_equal(logits(resumed), halfway), "have the saved logits after load_state()")
    for trainee, n_done in ((resumed, n_steps), (unbroken, 0)):
        for step in range(n_done + 1, 2 * n_steps + 1):
            seed(step)
            trainee.step()
    require(not np.array_equal(logits(resumed), halfway), "change its logits in step()")
    require(
        np.array_equal(resumed.logits("test"), unbroken.logits("test")),
        "take all randomness from training.seed, and save all that training needs in state()",
    )


def try_out(kind: str, target: Any) -> None:
    """Use a plug-in briefly on simulated data. Its faults are left to the checks and the runs."""
    for n_classes in (2, 3):
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            if kind == "criterion":
                check_criterion(target, n_classes)
            elif kind == "calibrator":
                check_calibrator(target, n_classes)
            else:
                training = Training(dict(target.defaults), target.default_steps, 0, "cpu")
                trainee = target(_simulated_split(target.suite, n_classes).problem, training)
                trainee.step()
                trainee.logits("val")


def _rng() -> np.random.Generator:
    return np.random.default_rng(0)


def _simulated_logits(n_classes: int, weighted: bool = False) -> Predictions:
    labels = np.arange(n_classes * math.ceil(max(200 / n_classes, 5))) % n_classes
    logits = _rng().standard_normal((len(labels), n_classes), np.float32)
    weights = np.linspace(1, 2, len(labels)) if weighted else None
    return Predictions(logits + np.eye(n_classes, dtype=np.float32)[labels], labels, weights)


def _simulated_split(suite: str, n_classes: int = 3) -> Split[Any]:
    if suite == "vision":
        pixels = _rng().integers(256, size=(6, 32, 32, 3), dtype=np.uint8)
        labels, names = np.arange(6) % n_classes, tuple(map(str, range(n_classes)))
        return Images(pixels[:4], labels[:4], pixels[4:], labels[4:], names).split(0)
    rows = _simulated_logits(n_classes)
    frame = pd.DataFrame(rows.logits).assign(kind=rows.logits.argmax(axis=1).astype(str))
    return code_table("simulated", frame.assign(y=rows.labels), "y").split(0)
