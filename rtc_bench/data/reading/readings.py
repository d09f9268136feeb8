"""Choosing among the ways in which a column can be read."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from rtc_bench.data.reading.text import cite, quoted
from rtc_bench.errors import InputError


class Parsed(NamedTuple):
    """A column as float64, with NaN where a cell is missing or among the `unread`."""

    values: np.ndarray
    unread: pd.Series
    kind: str = "number"
    # How the values are written, where that is not the plain way.
    spelling: tuple[str, ...] = ()
    # What follows the numbers, if it is neither a currency nor a percent sign.
    unit: str = ""


def fitting(readings: Mapping[str, np.ndarray]) -> list[str]:
    """The readings that give a value, and not NaN, to every cell that any of them can read."""
    unread = np.isnan(list(readings.values())).all(axis=0)
    return [name for name, values in readings.items() if (np.isnan(values) == unread).all()]


def settle(text: pd.Series, readings: Mapping[str, np.ndarray], remedy: str) -> str:
    """The reading that fits, if all that fit agree. Each is named by what the cells then have."""
    (one, ours), (other, theirs) = readings.items()
    if not (names := fitting(readings)):
        only_ours, only_theirs = (
            np.isnan(theirs) > np.isnan(ours),
            np.isnan(ours) > np.isnan(theirs),
        )
        reason = f"{cite(text[only_ours])} has {one}, but {cite(text[only_theirs])} has {other}"
        raise ambiguity(text, reason, remedy)
    if len(names) > 1 and (differ := (ours != theirs) & ~np.isnan(ours)).any():
        raise ambiguity(text, f"{cite(text[differ])} may have {one} or {other}", remedy)
    return names[0]


def ambiguity(cells: pd.Series, reason: str, remedy: str) -> InputError:
    return InputError(f"column {quoted(cells.name)} is ambiguous: {reason}. {remedy}")
