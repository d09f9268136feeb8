"""Numbers that are dates, and the order of the rows by --time, of which none is guessed."""

import re
import shlex

import numpy as np
import pandas as pd

from rtc_bench.data.reading.dates import MOST, YEAR, date_share, fits_format, read_dates
from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.numbers import NumberReader, number_share
from rtc_bench.data.reading.text import ambiguity, arrow, cite, figures, matches, sample, share
from rtc_bench.errors import InputError

_DAY, _MONTH = r"(?P<day>[12]\d|3[01]|0?[1-9])", r"(?P<month>0[1-9]|1[0-2])"
_FIRST_MONTH, _PERIOD = r"(?P<month>1[0-2]|0?[1-9])", r"(?P<month>[1-4]\d|5[0-3]|0?[1-9])"
_LONG_YEAR, _SHORT_YEAR = f"(?P<year>{YEAR})", r"(?P<year>\d\d)"
_CLOCK = r"(?:(?:[01]\d|2[0-3])(?:[0-5]\d){0,2})?"
# Months, quarters and weeks, which have one order: 01.2021, 012021, Q1 2021, 2021-W05.
_PERIODS = (
    f"(?i:[QHWM]|[CK]W)? ?{_PERIOD}[-/., ]?{_LONG_YEAR}",
    f"{_LONG_YEAR}(?:[-/ ]|[-/ ]?(?i:[QHWM]|[CK]W) ?){_PERIOD}",
)
# Dates that are also plausible as numbers, which then sort differently.
_WHOLE_DATES = {
    "%d%m%y": _DAY + _MONTH + _SHORT_YEAR + _CLOCK,
    "%m%d%y": _FIRST_MONTH + r"(?P<day>[0-3]\d)" + _SHORT_YEAR + _CLOCK,
    "%Y%d%m": _LONG_YEAR + r"(?P<day>[0-3]\d)" + _MONTH,
}
_PARTS_OF_DATES = {
    "%j%Y": r"(?P<day>\d{1,3})" + _LONG_YEAR,
    "%m%y": f"{_FIRST_MONTH}[.,]?{_SHORT_YEAR}",
    "%d%m": f"{_DAY}[.,]?{_MONTH}",
    "%Y%m": f"{_LONG_YEAR}[.,]?{_PERIOD}",
}
_FIELDS = {"year": 10_000, "month": 100, "day": 1}
# The last two digits of a counter take more values than years do.
_MAX_YEARS = 40


def are_dates_in_digits(cells: pd.Series) -> bool:
    """Whether numbers are like 31012021, 2021013109 or 01.2021. Those like 310121 are refused."""
    starts = arrow(cells)[:50].drop_null()[:5].to_pylist()
    if (
        sum(bool(re.fullmatch(rf"\s*(\d{{5,14}}(\.0)?|\d\d?\.{YEAR})\s*", str(n))) for n in starts)
        < 3
    ):
        return False
    text = sample(cells)
    n_days = text.str.replace(YEAR, "", n=1, regex=True).str[:4].nunique()
    # Chance makes no such column, unless its numbers all lie close together.
    if n_days > 2 and date_share(text) >= 0.9:
        return True
    for example, pattern in _WHOLE_DATES.items():
        if share(text, pattern) > 0.95:
            fields = text.str.extract(f"^{pattern}$")
            if min(fields["day"].nunique() - 7, fields["month"].nunique()) > 5:
                raise _number_or_date(text, pattern, example)
    return False


def read_times(grid: Grid, name: str) -> np.ndarray:
    """Numbers in the order of the times, and NaN for a cell that is no time."""
    cells, date_format = grid.cells(name), grid.choices.date_format
    are_numbers = name in (grid.find(given, "--numerical") for given in grid.choices.numerical)
    if are_numbers and number_share(cells) >= MOST:
        return NumberReader(grid).read(cells).values
    if cells.dtype.kind == "M" or fits_format(cells, date_format):
        return read_dates(cells, date_format).values
    # A spreadsheet makes 1.202 of 01.2020.
    text = figures(cells).reindex(cells.index)
    text = text.str.replace(r"^(\d\d?[.,](?:19|20)\d)$", r"\g<1>0", regex=True)
    few = sample(text)
    for pattern in _PERIODS:
        if share(few, pattern) > MOST:
            return _sort_keys(text, pattern)
    if date_share(text) >= MOST or date_share(text) > number_share(cells):
        return read_dates(text, date_format, only_order=True).values
    numbers = NumberReader(grid).read(cells)
    if numbers.unit:  # As in "3 days ago" or "9 pm", a larger number need not be later.
        reason = f"{cite(cells)} may count forwards or backwards"
        raise ambiguity(cells, reason, f"If forwards, add --numerical {shlex.quote(name)}.")
    for example, pattern in (_WHOLE_DATES | _PARTS_OF_DATES).items():
        if share(few, pattern) > MOST:
            keys = _sort_keys(text, pattern)[np.argsort(numbers.values, kind="stable")]
            keys = keys[~np.isnan(keys)]
            if (np.diff(keys) < 0).any() and len(np.unique(keys // 10_000)) <= _MAX_YEARS:
                raise _number_or_date(text, pattern, example)
    return numbers.values


def _sort_keys(text: pd.Series, pattern: str) -> np.ndarray:
    fields = text.str.extract(f"^{pattern}$").astype("float64[pyarrow]")
    return fields.to_numpy(float, na_value=np.nan) @ [_FIELDS[name] for name in fields]


def _number_or_date(text: pd.Series, pattern: str, example: str) -> InputError:
    return ambiguity(
        text,
        f"{cite(text[matches(text, pattern)])} may be a number or a date, which sort differently",
        f"Add --date-format, such as {example!r}, or --numerical {shlex.quote(text.name)}.",
    )
