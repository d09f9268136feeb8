"""Refine, then calibrate: stop training on the loss after temperature scaling."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rtc_bench.calibration.api import decompose, fit_temperature, ts_refinement

__version__ = "0.1.0"
__all__ = ["decompose", "fit_temperature", "ts_refinement"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line does not wait for NumPy and numba.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module("rtc_bench.calibration.api"), name)
    return globals()[name]
