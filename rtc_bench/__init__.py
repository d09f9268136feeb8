"""Refine, then calibrate: stop training on the loss after calibration."""

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rtc_bench.api import load, replay, run
    from rtc_bench.calibration.api import (
        TemperatureBoundWarning,
        decompose,
        fit_calibrator,
        fit_temperature,
        load_calibrator,
        ts_refinement,
    )
    from rtc_bench.calibration.stopper import Stopper
    from rtc_bench.data.dataset import Problem
    from rtc_bench.data.table import Features
    from rtc_bench.integrations.catboost import CatBoostStopper
    from rtc_bench.integrations.folding import fold
    from rtc_bench.integrations.lightgbm import LightGBMStopper
    from rtc_bench.integrations.lightning import LightningStopper
    from rtc_bench.integrations.sklearn import RefinementScorer
    from rtc_bench.integrations.sklearn_classifier import RefinementClassifier
    from rtc_bench.integrations.torch import CalibratedModule
    from rtc_bench.integrations.torchmetrics import RefinementMetric
    from rtc_bench.integrations.transformers import TrainerStopper
    from rtc_bench.integrations.xgboost import XGBoostStopper
    from rtc_bench.models.base import Model, Training
    from rtc_bench.plugins.contracts import check_calibrator, check_criterion, check_model
    from rtc_bench.store.results import Results

__version__ = "0.2.0"

_NAMES_BY_MODULE = {
    "api": ("load", "replay", "run"),
    "calibration.api": (
        "TemperatureBoundWarning",
        "decompose",
        "fit_calibrator",
        "fit_temperature",
        "load_calibrator",
        "ts_refinement",
    ),
    "calibration.stopper": ("Stopper",),
    "data.dataset": ("Problem",),
    "data.table": ("Features",),
    "integrations.catboost": ("CatBoostStopper",),
    "integrations.folding": ("fold",),
    "integrations.lightgbm": ("LightGBMStopper",),
    "integrations.lightning": ("LightningStopper",),
    "integrations.sklearn": ("RefinementScorer",),
    "integrations.sklearn_classifier": ("RefinementClassifier",),
    "integrations.torch": ("CalibratedModule",),
    "integrations.torchmetrics": ("RefinementMetric",),
    "integrations.transformers": ("TrainerStopper",),
    "integrations.xgboost": ("XGBoostStopper",),
    "models.base": ("Model", "Training"),
    "plugins.contracts": ("check_calibrator", "check_criterion", "check_model"),
    "store.results": ("Results",),
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

# What a module imports beyond NumPy and numba. Without those, its names are not listed.
_BENCHMARK = ("cloudpickle", "filelock", "pandas", "pyarrow", "pydantic", "rich", "scipy", "yaml")
_NEEDS = {
    **dict.fromkeys(("api", "data.table", "plugins.contracts", "store.results"), _BENCHMARK),
    "integrations.catboost": ("catboost",),
    "integrations.lightgbm": ("lightgbm",),
    "integrations.lightning": ("lightning",),
    "integrations.sklearn_classifier": ("sklearn",),
    "integrations.torch": ("torch",),
    "integrations.torchmetrics": ("torchmetrics",),
    "integrations.transformers": ("transformers",),
    "integrations.xgboost": ("xgboost",),
}
# Left out of `import *`, which would otherwise load every such library that is installed.
_OPTIONAL = {
    "CatBoostStopper",
    "LightGBMStopper",
    "LightningStopper",
    "RefinementMetric",
    "TrainerStopper",
}


def _available_names() -> set[str]:
    return {
        name
        for name, module in _MODULE_OF.items()
        if all(sys.modules.get(need) or find_spec(need) for need in _NEEDS.get(module, ()))
    }


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return sorted(_available_names() - _OPTIONAL)
    # Loaded on first use, so that the command line does not wait for NumPy and numba.
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_available_names()})
