"""Timing and scoring every method on one split's logits.

A row of calibrators.parquet is one `method` on one `preset`, `dataset` and `split`, whose table has
the hash `data`. `seconds` is the median of three fits on one thread. `logloss` and `brier` are of
the test rows, and `normalised_*` divides them by the loss of predicting the class shares. `failed`
marks a fit that gave NaN, and is scored as uncalibrated.

One test row's logloss is capped at 69.08. That matters where the validation set is separable,
since there an exact fit without smoothing does worse than one that stops short.
"""

import statistics
import time
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from rtc_bench.calibration.metrics import frequency_losses
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.probabilities import softmax, to_logits
from rtc_bench.experiment.timing.methods import Method

_TIMED_FITS = 3


def measure_methods(
    val: Predictions, test: Predictions, methods: Mapping[str, Method]
) -> Iterator[dict[str, Any]]:
    divisors = frequency_losses(test.labels)
    for name, method in methods.items():
        # This fit is also the warm-up, which pays for imports and compilation.
        probabilities = method(val.logits, val.labels)(test.logits)
        failed = not np.isfinite(probabilities).all()
        if failed:
            probabilities = softmax(test.logits)
        losses = Predictions(to_logits(probabilities), test.labels).raw_losses
        yield {
            "method": name,
            "seconds": statistics.median(_time_fit(method, val) for _ in range(_TIMED_FITS)),
            "failed": failed,
            **losses._asdict(),
            **{
                f"normalised_{loss}": value / divisor if divisor > 0 else np.nan
                for loss, value, divisor in zip(losses._fields, losses, divisors, strict=True)
            },
        }


def _time_fit(method: Method, val: Predictions) -> float:
    started = time.perf_counter()
    method(val.logits, val.labels)
    return time.perf_counter() - started
