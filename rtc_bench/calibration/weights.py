"""Sample weights. None stands for equal weights, and kernels are compiled apart for it."""

from collections.abc import Callable
from inspect import signature
from typing import Any

import numpy as np

from rtc_bench.calibration.jit import lean_kernel
from rtc_bench.errors import InputError

Weights = np.ndarray | None


@lean_kernel
def weight_of(weights: Weights, row: int) -> float:
    """The row's weight. Rows that only pad a block get the last row's."""
    if weights is None:
        return 1.0
    return weights[row if row < len(weights) else len(weights) - 1]


def check_takes_weights(function: Callable[..., Any], weights: Weights) -> None:
    """Refuse weights for a user's function that has no place for them."""
    if weights is None:
        return
    try:
        signature(function).bind_partial(sample_weight=weights)
    except TypeError:
        name = getattr(function, "__qualname__", type(function).__name__)
        raise InputError(f"The rows have weights, so {name} must take `sample_weight`.") from None


def call_with_weights(
    function: Callable[..., Any], logits: np.ndarray, labels: np.ndarray, weights: Weights
) -> Any:
    """Call a criterion or a calibrator's `fit`, with `sample_weight` only if there are weights."""
    check_takes_weights(function, weights)
    return function(logits, labels, **({} if weights is None else {"sample_weight": weights}))


def select(weights: Weights, rows: np.ndarray) -> Weights:
    return None if weights is None else weights[rows]


def drop_weightless(
    scores: np.ndarray, labels: np.ndarray, weights: Weights
) -> tuple[np.ndarray, np.ndarray, Weights]:
    """Leave out the rows of weight 0."""
    if weights is None or weights.all():
        return scores, labels, weights
    return scores[weights > 0], labels[weights > 0], weights[weights > 0]


def sort_class(
    scores: np.ndarray, labels: np.ndarray, weights: Weights, k: int
) -> tuple[np.ndarray, Weights, np.ndarray, Weights]:
    """Column k in ascending order with its weights: for the rows of class k, then for all rows."""
    if weights is None:
        return np.sort(scores[labels == k, k]), None, np.sort(scores[:, k]), None
    order = np.argsort(scores[:, k])
    positive = order[labels[order] == k]
    return scores[positive, k], weights[positive], scores[order, k], weights[order]
