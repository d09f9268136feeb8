"""Columns that name rows instead of describing them."""

import re

import numpy as np
import pyarrow as pa

from rtc_bench.data.reading.text import MISSING, trimmed

# In fewer rows, values are often all different by chance.
_MIN_ROWS = 20
_ID_NAME = re.compile(r"(?i:(^|[^a-z])(id|index)$|^id[^a-z]|^unnamed: \d|^column 1$)|[a-z]I[dD]$")


def is_row_number(name: str, values: np.ndarray) -> bool:
    """Whole numbers that all differ, and either count the rows or are named like an identifier."""
    if not np.isfinite(values).all():
        return False
    named = _ID_NAME.search(name) is not None
    if not named and (len(values) < _MIN_ROWS or np.ptp(values) != len(values) - 1):
        return False
    return bool((values == np.rint(values)).all()) and len(np.unique(values)) == len(values)


def is_free_text(cells: pa.Array) -> bool:
    """Most cells have a value of their own, and no value is common."""
    counts = trimmed(cells, MISSING).drop_null().value_counts().field("counts").to_numpy()
    many = len(counts) > max(counts.sum() / 2, _MIN_ROWS / 2)
    return bool(many and counts.max() <= max(2, counts.sum() / 20))
