"""The order of the rows by --time. A wrong order trains on the future, so none is guessed."""

import shlex

import numpy as np
import pandas as pd

from rtc_bench.data.reading.dates import YEAR, date_share, fits_format, read_dates
from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.numbers import NumberReader, number_share
from rtc_bench.data.reading.readings import ambiguity
from rtc_bench.data.reading.text import TEXT, cite, matches, sample

_DAY, _MONTH = r"[12]\d|3[01]|0?[1-9]", r"0[1-9]|1[0-2]"
_PERIOD = r"[1-4]\d|5[0-3]|0?[1-9]"
_CLOCK = r"(?:(?:[01]\d|2[0-3])(?:[0-5]\d){1,2})?"
# Months, quarters and weeks, which have one order: 01.2021, 012021, Q1 2021, 2021-W05.
_PERIODS = (
    rf"(?i:[QHWM]|[CK]W)? ?(?P<month>{_PERIOD})[-/., ]?(?P<year>{YEAR})",
    rf"(?P<year>{YEAR})(?:[-/ ]|[-/ ]?(?i:[QHWM]|[CK]W) ?)(?P<month>{_PERIOD})",
)
# Dates that are also plausible as numbers, which then sort differently.
_LOOKALIKES = {
    "%d%m%y": rf"(?P<day>{_DAY})(?P<month>{_MONTH})(?P<year>\d\d){_CLOCK}",
    "%m%d%y": rf"(?P<month>1[0-2]|0?[1-9])(?P<day>[0-3]\d)(?P<year>\d\d){_CLOCK}",
    "%d%m%Y%H%M": rf"(?P<day>\d\d?)(?P<month>[0-3]\d)(?P<year>{YEAR})(?:\d\d){{1,3}}",
    "%Y%d%m": rf"(?P<year>{YEAR})(?P<day>[0-3]\d)(?P<month>{_MONTH})",
    "%j%Y": rf"(?P<day>\d{{1,3}})(?P<year>{YEAR})",
    "%m%y": r"(?P<month>1[0-2]|0?[1-9])(?P<year>\d\d)",
    "%d%m": rf"(?P<day>{_DAY})(?P<month>{_MONTH})",
    "%d.%m": rf"(?P<day>{_DAY})[.,](?P<month>{_MONTH})",
    "%m.%y": r"(?P<month>1[0-2]|0?[1-9])[.,](?P<year>\d\d)",
    "%Y.%m": rf"(?P<year>{YEAR})[.,](?P<month>{_PERIOD})",
    "%Y%m": rf"(?P<year>{YEAR})(?P<month>{_PERIOD})",
}
_FIELDS = {"year": 10_000, "month": 100, "day": 1}
# A reading fits if this share of the cells has it. The rest are typos, which are then refused.
_MOST = 0.8
# The last two digits of a counter take more values than years do.
_MAX_YEARS = 40


def read_times(grid: Grid, name: str, are_numbers: bool) -> np.ndarray:
    """Numbers in the order of the times, and NaN for a cell that is no time."""
    cells, date_format = grid.cells(name), grid.choices.date_format
    if are_numbers and number_share(cells) >= _MOST:
        return NumberReader(grid).read(cells).values
    if cells.dtype.kind == "M" or fits_format(cells, date_format):
        return read_dates(cells, date_format).values
    # A spreadsheet makes 1.202 of 01.2020, and a table with gaps 31012021.0 of 31012021.
    text = cells.astype(TEXT).str.strip().str.replace(r"^(\d{5,})\.0$", r"\1", regex=True)
    text = text.str.replace(r"^(\d\d?[.,](?:19|20)\d)$", r"\g<1>0", regex=True)
    for pattern in _PERIODS:
        if _fits(text, pattern):
            return _sort_keys(text, pattern)
    if date_share(text) >= _MOST or date_share(text) > number_share(cells):
        return read_dates(text, date_format, only_order=True).values
    numbers = NumberReader(grid).read(cells)
    if numbers.unit:  # As in "3 days ago" or "9 pm", a larger number need not be later.
        reason = f"{cite(cells)} may count forwards or backwards"
        raise ambiguity(cells, reason, f"If forwards, add --numerical {shlex.quote(name)}.")
    for example, pattern in _LOOKALIKES.items():
        if _fits(text, pattern):
            keys = _sort_keys(text, pattern)[np.argsort(numbers.values, kind="stable")]
            keys = keys[~np.isnan(keys)]
            if (np.diff(keys) < 0).any() and len(np.unique(keys // 10_000)) <= _MAX_YEARS:
                raise ambiguity(
                    cells,
                    f"{cite(text[matches(text, pattern)])} may be a number or a date, which sort "
                    "differently",
                    f"Add --date-format, such as {example!r}, or --numerical {shlex.quote(name)}.",
                )
    return numbers.values


def _fits(text: pd.Series, pattern: str) -> bool:
    few = sample(text)
    return bool(matches(few, pattern).sum() > _MOST * len(few))


def _sort_keys(text: pd.Series, pattern: str) -> np.ndarray:
    fields = text.str.extract(f"^(?:{pattern})$").astype("float64[pyarrow]")
    return fields.to_numpy(float, na_value=np.nan) @ [_FIELDS[name] for name in fields]
