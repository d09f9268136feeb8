"""Whether scores are logits, probabilities or percentages, and their conversion to logits."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from rtc_bench.calibration.probabilities import to_logits
from rtc_bench.data.reading.text import listed, quoted
from rtc_bench.errors import InputError
from rtc_bench.user_logits.classes import words_of

Scale = Literal["logits", "probabilities", "percentages", "log-probabilities"]

_TOTALS: dict[Scale, int] = {"probabilities": 1, "percentages": 100}
_LOGIT_NAME = re.compile(r"\b(logits?|margin|log ?odds|decision)\b|^[zm]\b")
_PROBABILITY_NAME = re.compile(r"\b(log|ln)?(p|prob[as]?|probabilit\w+|pct|percent\w*)\b")
_PERCENT_NAME = re.compile(r"\b(pct|percent\w*)\b")
_OTHER_BASE = re.compile(r"(?i)(?<![a-z])log(10|2)[\W_]*[a-z]")
_REMEDY = "Add --percentages, --probabilities or --logits to say which they are."
# In fewer rows, logits may well lie between 0 and 1.
_MIN_ROWS = 20
_LOG_OF_ZERO = np.log(1e-30)
_BLOCK_CELLS = 2**16


def find_scale(
    values: np.ndarray, columns: Sequence[str], given: Scale | None, saved: Scale | None
) -> Scale:
    """From a sample of the rows, what a flag says, and what a saved calibrator was fitted to."""
    if given != "logits" and (other := _OTHER_BASE.search(columns[0])):
        raise InputError(
            f"{quoted(columns[0])} is named as a logarithm to the base {other[1]}, but logits are "
            f"natural logarithms. Multiply by ln({other[1]}), or add --logits to take it as it is."
        )
    if saved == "logits" and given in _TOTALS:
        raise InputError(f"the calibrator was fitted to logits, and not to {given}. Fit it again.")
    is_single = len(columns) == 1
    if given == "probabilities" and is_single and values.max() <= 0 and values.any():
        return "log-probabilities"
    if given:
        return given
    if saved and is_single and len(values) < _MIN_ROWS:
        return saved
    evident = _evident_scale(values, columns)
    # Small percentages look like probabilities, unless their rows' sums tell them apart.
    is_proven = evident == "percentages" or (evident == "probabilities" and not is_single)
    if saved and evident not in (None, saved) and not (saved in _TOTALS and is_proven):
        raise InputError(
            f"its values look like {evident}, but the calibrator was fitted to {saved}. {_REMEDY}"
        )
    if scale := evident or saved:
        return scale
    if not is_single:
        doubt = ", but their rows do not sum to 1 or 100. Check that each class has one column, "
        doubt += "and pass others to --drop"
    elif _may_be_of_top_class(values):
        doubt = ". They must be of one class, and not the predicted class or the confidence in it"
    else:
        doubt = ""
    span = f"from {values.min():.4g} to {values.max():.4g}"
    raise InputError(f"the values of {listed(columns)} run {span}, unlike logits{doubt}. {_REMEDY}")


def _evident_scale(values: np.ndarray, columns: Sequence[str]) -> Scale | None:
    """None if the values could be of either kind. A few odd rows do not hide what the rest are."""
    name, is_long = words_of(columns[0]), len(values) >= _MIN_ROWS
    says_logit, says_probability = _LOGIT_NAME.search(name), _PROBABILITY_NAME.search(name)
    if len(columns) == 1 and values.max() <= 0 and values.any() and not says_logit:
        return "log-probabilities" if says_probability else None if is_long else "logits"
    if np.mean((values >= 0).all(axis=1)) < 0.95:
        # A regression's "probabilities" overshoot, and −1 may mark a row that was not scored.
        are_shares = np.mean(((values >= 0) & (values <= 1)).all(axis=1)) > 0.75
        has_marker = len(columns) == len(np.unique(values[values < 0])) == 1
        return None if (are_shares or has_marker) and is_long and not says_logit else "logits"
    are_small = np.mean((values <= 1).all(axis=1)) >= 0.9 and (is_long or not says_logit)
    are_large = 50 < values.max() < np.inf
    if len(columns) > 1:
        for scale, total in _TOTALS.items():
            if _sum_to(values, total).mean() >= 0.8:
                return scale
        are_counts = is_long and np.ptp(values.sum(axis=1)) < 1e-3
        is_odd = says_probability or are_counts or are_small or (are_large and not says_logit)
        return None if is_odd else "logits"
    if says_logit:
        return None if are_small else "logits"
    if _may_be_of_top_class(values):
        return None
    if "%" in columns[0] or _PERCENT_NAME.search(name):  # People call shares percentages too.
        return "percentages" if 1 < values.max() <= 100 else None
    if are_small:
        return "probabilities"
    if values.max() <= 100 and (says_probability or are_large):
        return "percentages"
    return None if is_long or are_large else "logits"


def _may_be_of_top_class(values: np.ndarray) -> bool:
    """Whether one column looks like the predicted labels, or like the confidence in them."""
    is_high = any(total / 2 <= values.min() <= values.max() <= total for total in _TOTALS.values())
    return bool(np.isin(values, (0, 1)).all() or (len(values) >= _MIN_ROWS and is_high))


def _sum_to(values: np.ndarray, total: int) -> np.ndarray:
    """Allowing for probabilities that were rounded to two decimals."""
    tolerance = min(0.015 + 0.005 * values.shape[1], 0.2)
    return np.abs(values.sum(axis=1) / total - 1) <= tolerance


def as_logits(
    values: np.ndarray, scale: Scale, columns: Sequence[str], rows: pd.Index
) -> np.ndarray:
    """Logits with a column for each class, made in place."""

    def require(valid: np.ndarray, complaint: str) -> None:
        if not valid.all():
            row, column = np.argwhere(~valid)[0]
            cell = f"{values[row, column]:.6g} in row {rows[row]}"
            raise InputError(f"column {quoted(columns[column])}: {cell} {complaint}")

    values = values.astype(np.result_type(values, np.float32), copy=False)
    is_single = len(columns) == 1
    if scale == "log-probabilities":
        values, scale = np.exp(values.astype(float)), "probabilities"
    if scale == "logits":
        if is_single:
            margins = np.nan_to_num(values, posinf=-_LOG_OF_ZERO, neginf=_LOG_OF_ZERO)
            return np.column_stack([np.zeros(len(values)), margins])
        require(values < np.inf, "is no logit. Correct it.")
        require(values.max(axis=1, keepdims=True) > -np.inf, "leaves no class. Correct the row.")
        for block in (values[one] for one in blocks(values) if values[one].min() == -np.inf):
            # −inf is the log of a probability of 0, and gets the floor that such a one gets.
            is_zero, top = np.isinf(block), np.logaddexp.reduce(block, axis=1, keepdims=True)
            lowest = block.min(axis=1, keepdims=True, where=~is_zero, initial=np.inf)
            np.copyto(block, np.minimum(lowest, top + _LOG_OF_ZERO), where=is_zero)
        return values
    total = _TOTALS[scale]
    outside = f"is outside [0, {total}]. Correct it, or use --percentages or --logits."
    require(values >= 0, outside)
    require(values <= total * (1 + 1e-6), outside)
    if is_single:
        values = np.column_stack([np.maximum(total - values.astype(float), 0), values])
    if len(off := np.flatnonzero(~_sum_to(values, total))):
        raise InputError(
            f"the {scale} in row {rows[off[0]]} sum to {values[off[0]].sum():.4g}, not {total}. "
            "Give each class one column. If each was scored alone, divide by the rows' sums."
        )
    for part in blocks(values):
        values[part] = to_logits(values[part].astype(float) / total)
    return values


def blocks(matrix: np.ndarray) -> list[slice]:
    """Runs of rows that are short enough for their float64 copies not to count."""
    length = _BLOCK_CELLS // matrix.shape[1] + 1
    return [slice(start, start + length) for start in range(0, len(matrix), length)]
