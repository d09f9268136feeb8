"""Logits and labels as callers hold them, turned into the arrays that the kernels take."""

from typing import Any

import numpy as np

from rtc_bench.errors import InputError

_ROWS_TO_JUDGE = 20


def as_logits(logits: Any) -> np.ndarray:
    """A row-major (n, K) array of float32 or float64. A binary margin m becomes (0, m)."""
    array = squeeze_column(as_numbers(logits, "logits"))
    if array.ndim == 1:
        margins, array = array, np.zeros((len(array), 2), array.dtype)
        array[:, 1] = margins
    if array.ndim != 2 or array.shape[1] < 2:
        raise InputError(
            "logits must have shape (n, K), or (n,) or (n, 1) for a binary margin, "
            f"but have shape {array.shape}."
        )
    if len(array) == 0:
        raise InputError("logits have no rows.")
    narrow = array.dtype.kind == "f" and array.itemsize <= 4
    return np.ascontiguousarray(array, np.float32 if narrow else np.float64)


def squeeze_column(values: Any) -> Any:
    """One column (n, 1) as (n,). Any other array or tensor stays as it is."""
    return values[:, 0] if values.shape[1:] == (1,) else values


def as_labels(labels: Any, n_rows: int) -> np.ndarray:
    """An (n,) array of int64."""
    array = squeeze_column(as_numbers(labels, "labels"))
    if array.shape != (n_rows,):
        raise InputError(
            f"labels must have shape ({n_rows},), one class index for each row of logits, "
            f"but have shape {array.shape}."
        )
    if array.dtype.kind == "f":
        (bad,) = np.nonzero(~np.isfinite(array) | (array != np.rint(array)))
        if len(bad):
            raise InputError(f"labels must be whole numbers, but row {bad[0]} is {array[bad[0]]}.")
    return np.ascontiguousarray(array, np.int64)


def as_new_logits(logits: Any, n_classes: int) -> np.ndarray:
    """Finite logits for a calibrator that was fitted to `n_classes` classes."""
    array = as_logits(logits)
    if len(array) >= _ROWS_TO_JUDGE:  # A few rows of logits can sum to 1 by chance.
        refuse_probabilities(logits)
    if array.shape[1] != n_classes:
        raise InputError(
            f"logits are of {array.shape[1]} classes, but the validation logits were of "
            f"{n_classes}. A single row has shape (1, {n_classes})."
        )
    if not np.isfinite(array).all():
        raise invalid_value(array, np.zeros(len(array), np.int64))
    return array


def as_weights(weights: Any, n_rows: int) -> np.ndarray | None:
    """An (n,) array of float64, scaled to a mean of 1 over the rows that have any weight."""
    if weights is None:
        return None
    array = as_numbers(weights, "sample weights").astype(np.float64)
    if array.shape != (n_rows,):
        raise InputError(
            f"sample weights must have shape ({n_rows},), one for each row of logits, "
            f"but have shape {array.shape}."
        )
    (bad,) = np.nonzero(~np.isfinite(array) | (array < 0))
    if len(bad):
        raise InputError(
            f"sample weights must be finite and not negative, but row {bad[0]} is {array[bad[0]]}."
        )
    if not array.any():
        raise InputError("sample weights are all 0. At least one weight must be above zero.")
    array /= array.max()  # So that the sum cannot overflow.
    return array * (np.count_nonzero(array) / array.sum())


def are_probabilities(logits: Any, labels: Any = None) -> bool:
    """Whether what was given as logits is plainly probabilities. Labels help with one column."""
    array = as_numbers(logits, "logits")
    # Nearly all logits leave here, without a pass over them.
    if not (array.size and 0 <= array.item(0) <= 1 and 0 <= array.item(-1) <= 1):
        return False
    array = squeeze_column(array)
    if not (array.min() >= 0 and array.max() <= 1):
        return False
    if np.isin(array, (0, 1)).all():  # These have one margin, and calibrate alike either way.
        return False
    if array.ndim > 1:
        sums = array.sum(axis=-1, dtype=np.float64)
        return bool(np.ptp(array) > 0 and np.allclose(sums, 1, atol=0.01))
    if len(array) < _ROWS_TO_JUDGE:
        return False
    if np.ptp(array) > 0.9:
        return True
    # A young model's margins lie in [0, 1] too: by chance, and then they do not forecast the
    # labels, or because the share of class 1 is the sigmoid of such a margin.
    outcomes = None if labels is None else as_labels(labels, len(array))
    if outcomes is None or 0.45 < outcomes.mean() < 0.78:
        return False
    return bool(np.mean((array - outcomes) ** 2) < (1 - 4 / len(array)) * outcomes.var())


def refuse_probabilities(logits: Any, labels: Any = None) -> None:
    if are_probabilities(logits, labels):
        raise probabilities_error()


def probabilities_error() -> InputError:
    return InputError(
        "These are probabilities, not logits. Pass the model's output before its softmax or "
        "sigmoid, or log(p + 1e-30) with a column for each class. If they really are logits, "
        "give a column for each class and subtract 1 from all of them."
    )


def invalid_value(logits: np.ndarray, labels: np.ndarray) -> InputError:
    """The error that names the first value which the kernels refused."""
    not_finite = np.argwhere(~np.isfinite(logits))
    if len(not_finite):
        row, column = not_finite[0]
        return InputError(
            f"logits must be finite, but row {row} holds {logits[row, column]}. "
            "To make logits from probabilities, take log(p + 1e-30)."
        )
    last = logits.shape[1] - 1
    row = np.flatnonzero((labels < 0) | (labels > last))[0]
    return InputError(f"labels must be class indices in 0..{last}, but row {row} is {labels[row]}.")


def as_numbers(values: Any, name: str) -> np.ndarray:
    """A NumPy array of numbers, from an array, a torch tensor, or a list of either."""
    if type(values) is np.ndarray and values.dtype.kind in "biuf":
        return values
    if isinstance(values, list | tuple) and values and getattr(values[0], "shape", ()):
        values = [as_numbers(part, name) for part in values]
    if np.ma.is_masked(values):
        raise InputError(
            f"{name} have masked entries. Leave those rows out, or fill them in with `filled`."
        )
    if hasattr(values, "detach"):  # A torch tensor, recognised without importing torch.
        values = values.detach().cpu()
        if values.is_floating_point() and values.element_size() < 4:
            values = values.float()
    try:
        array = np.asarray(values)
        if array.dtype == object:
            array = np.array(array.tolist())
    except ValueError as error:
        raise InputError(f"{name} must be a rectangular array of numbers: {error}") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must be numbers, but have the type {array.dtype}.")
    return array
