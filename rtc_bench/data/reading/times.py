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
_WHOLE_DATES = (
    _DAY + _MONTH + _SHORT_YEAR + _CLOCK,
    _FIRST_MONTH + r"(?P<day>[0-3]\d)" + _SHORT_YEAR + _CLOCK,
    _LONG_YEAR + r"(?P<day>[0-3]\d)" + _MONTH,
)
_PARTS_OF_DATES = (
    r"(?P<day>\d{1,3})" + _LONG_YEAR,
    f"{_FIRST_MONTH}[.,]?{_SHORT_YEAR}",
    _DAY + _MONTH,
    rf"{_DAY}[.,]{_FIRST_MONTH}\.?",
    f"{_DAY}[.,]?{_FIRST_MONTH}{_LONG_YEAR}",
    f"{_LONG_YEAR}[.,]?{_PERIOD}",
    _LONG_YEAR + _FIRST_MONTH + _DAY,
)
_WEEK = f"{_PERIOD}[.,]?{_SHORT_YEAR}"
# Those of them that fit are offered in a refusal.
_FORMATS = (
    *("%d%m%y", "%m%d%y", "%y%m%d", "%Y%d%m", "%m%y", "%y%m", "%d%m", "%m%d", "%y"),
    *("%m.%y", "%y.%m", "%Y.%m", "%d.%m", "%m.%d", "%d.%m."),
)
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
    for pattern in _WHOLE_DATES:
        if share(text, pattern) > 0.95:
            fields = text.str.extract(f"^{pattern}$")
            if min(fields["day"].nunique() - 7, fields["month"].nunique()) > 5:
                raise _number_or_date(text[matches(text, pattern)])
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
    text = text.str.replace(r"^(\d\d?)[,' ](\d{3})[,' ](\d{3})$", r"\1\2\3", regex=True)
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
    # Years and short counters look like a few weeks, as 1999 and 2000 look like the 19th and 20th.
    weeks = [_WEEK] if few.str[:-2].nunique() > 12 else []
    for pattern in (*_WHOLE_DATES, *_PARTS_OF_DATES, *weeks):
        if share(few, pattern) > MOST:
            keys = _sort_keys(text, pattern)[np.argsort(numbers.values, kind="stable")]
            keys = keys[~np.isnan(keys)]
            if (np.diff(keys) < 0).any() and len(np.unique(keys // 10_000)) <= _MAX_YEARS:
                raise _number_or_date(text[matches(text, pattern)])
    if _may_cross_a_century(numbers.values):
        raise _number_or_date(text.dropna())
    return numbers.values


def _may_cross_a_century(values: np.ndarray) -> bool:
    """Whether the numbers may start with years of two digits, as 991231 and 000101 do."""
    if not len(values := values[np.isfinite(values)]) or values.min() < 0:
        return False
    years = np.unique(values // 10.0 ** (len(str(int(values.max()))) - 2))
    return bool(years[0] <= 5 and years[-1] >= 95 and np.diff(years).max() >= 100 - _MAX_YEARS)


def _sort_keys(text: pd.Series, pattern: str) -> np.ndarray:
    fields = text.str.extract(f"^{pattern}$").astype("float64[pyarrow]")
    return fields.to_numpy(float, na_value=np.nan) @ [_FIELDS[name] for name in fields]


def _number_or_date(text: pd.Series) -> InputError:
    formats = " or ".join(repr(one) for one in _FORMATS if fits_format(text, one))
    as_date = f"such as {formats}" if formats else "or write it like 2024-01-31 or 2024-W05"
    return ambiguity(
        text,
        f"{cite(text)} may be a number or a date, which sort differently",
        f"For a date add --date-format, {as_date}. Otherwise add --numerical "
        f"{shlex.quote(text.name)}.",
    )
