"""Numbers that are dates, and the order of the rows by --time, of which none is guessed."""

import re
import shlex
from itertools import product

import numpy as np
import pandas as pd

from rtc_bench.data.reading.dates import (
    MOST,
    YEAR,
    date_share,
    fits_format,
    read_dates,
    start_of_run,
)
from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.numbers import NumberReader, number_share
from rtc_bench.data.reading.text import (
    ambiguity,
    arrow,
    cite,
    figures,
    matches,
    quoted,
    sample,
    share,
)
from rtc_bench.errors import InputError

# By `strptime`'s letters, from the coarsest field to the finest.
_FIELDS = {
    "Y": YEAR,
    "y": r"\d\d",
    "m": "1[0-2]|0?[1-9]",
    "W": r"[1-4]\d|5[0-3]|0?[1-9]",
    "j": r"[0-3]\d\d|[1-9]\d?",
    "d": r"[12]\d|3[01]|0?[1-9]",
}
_ORDERS = "dmY mdY Ymd Ydm dmy mdy ymd dm md mY Ym my ym WY YW Wy yW jY Yj"
# Every way to write a date that is also a number: its fields run together, or around a mark.
_FORMATS = [
    "".join(f"%{field}{mark}" for field, mark in zip(order, marks, strict=True))
    for order in _ORDERS.split()
    for marks in product(("", ".", ","), repeat=len(order))
    if len("".join(marks[:-1])) <= 1 and marks[-1] != ","
]
_CLOCK = r"(?:(?:[01]\d|2[0-3])(?:[0-5]\d){0,2})?"
# Months, quarters and weeks, which have one order: 01.2021, 012021, Q1 2021, 1Q2021, 2021-W05.
_PERIODS = (
    f"(?i:[QHWM]|[CK]W)? ?(?P<W>{_FIELDS['W']})(?i:[QH])?[-/., ]?(?P<Y>{YEAR})",
    f"(?P<Y>{YEAR})(?:[-/ ]|[-/ ]?(?i:[QHWM]|[CK]W) ?)(?P<W>{_FIELDS['W']}|00)",
)
# What has no order without --date-format.
_SHORT_FORMATS = [
    *(f"%{one}{mark}%{other}" for one, other in ("md", "dm", "my", "ym") for mark in "/-."),
    *("%y", "%b-%y", "%y-%b", "%d-%b"),
    *("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p"),
]


def are_dates_in_digits(cells: pd.Series) -> bool:
    """Whether numbers are like 31012021, 2021013109 or 01.2021. Those like 310121 are refused."""
    starts = map(str, arrow(cells)[:50].drop_null()[:5].to_pylist())
    if sum(bool(re.fullmatch(rf"\s*(\d{{5,14}}(\.0)?|\d\d?\.{YEAR})\s*", n)) for n in starts) < 3:
        return False
    text = sample(cells)
    n_days = text.str.replace(YEAR, "", n=1, regex=True).str[:4].nunique()
    # Chance makes no such column, unless its numbers all lie close together.
    if n_days > 2 and date_share(text) >= 0.9:
        return True
    for pattern in map(_pattern, ("%d%m%y", "%m%d%y", "%Y%d%m")):
        if share(text, pattern) > 0.95:
            fields = _fields(text, pattern)
            if fields["d"].nunique() > 12 and fields["m"].nunique() > 5:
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
            return _sort_keys(_fields(text, pattern))
    if date_share(text) >= MOST or date_share(text) > number_share(cells):
        days = read_dates(text, date_format, only_order=True).values
        if np.fmax.reduce(days) <= 1 and (np.diff(days) < 0).any():
            reason = f"{cite(few)} has no date, so the rows may be of several days"
            raise ambiguity(cells, reason, f"Add the dates. {_ask_for_format(few, 'one day')}")
        return days
    numbers = NumberReader(grid).read(cells)
    if numbers.unit:  # As in "3 days ago" or "9 pm", a larger number need not be later.
        reason = f"{cite(cells)} may count forwards or backwards"
        raise ambiguity(cells, reason, f"If forwards, add --numerical {shlex.quote(name)}.")
    if len(few) and np.isnan(numbers.values).all():
        raise InputError(
            f"--time needs a date or a number in every row, but {quoted(name)} has {cite(few)}. "
            + _ask_for_format(few)
        )
    for pattern in map(_pattern, _fitting_formats(few)):
        if _are_in_another_order(_fields(text, pattern), numbers.values):
            raise _number_or_date(text[matches(text, pattern)])
    if _may_cross_a_century(numbers.values):
        raise _number_or_date(text.dropna())
    return numbers.values


def _fitting_formats(few: pd.Series) -> list[str]:
    return [one for one in _FORMATS if share(few, _pattern(one)) > MOST]


def _pattern(date_format: str) -> str:
    """A field may lack its leading zero where a mark, an end or a year in full sets it apart."""
    parts, pattern = re.findall(r"%(.)([.,]?)", date_format), ""
    for index, (field, mark) in enumerate(parts):
        is_apart = index == 0 or (parts[index - 1][1] and (mark or index == len(parts) - 1))
        digits = _FIELDS[field].replace("0?", "0?" if is_apart or "Y" in date_format else "0")
        pattern += f"(?P<{field}>{digits}){re.escape(mark)}"
    return pattern + _CLOCK if len(parts) == 3 else pattern


def _fields(text: pd.Series, pattern: str) -> pd.DataFrame:
    return text.str.extract(f"^{pattern}$").astype("float64[pyarrow]")


def _sort_keys(fields: pd.DataFrame) -> np.ndarray:
    ranked = fields[[field for field in _FIELDS if field in fields]]
    return np.polyval(ranked.to_numpy(float, na_value=np.nan).T, 1000)


def _are_in_another_order(fields: pd.DataFrame, numbers: np.ndarray) -> bool:
    """Whether these are dates that sort unlike their numbers."""
    # The end of a counter fits as a year of two digits, but spreads over all such years.
    if "y" in fields:
        has_few_weeks = "W" in fields and fields["W"].nunique() <= 12
        if has_few_weeks or start_of_run(fields["y"].dropna().to_numpy(int)) is None:
            return False
    keys = _sort_keys(fields)[np.argsort(numbers, kind="stable")]
    return bool((np.diff(keys[~np.isnan(keys)]) < 0).any())


def _may_cross_a_century(values: np.ndarray) -> bool:
    """Whether the numbers may start with years of two digits, as 991231 and 000101 do."""
    if not len(values := values[np.isfinite(values)]) or values.min() < 0:
        return False
    years = np.unique(values // 10.0 ** (len(str(int(values.max()))) - 2))
    return bool(years[0] <= 5 and years[-1] >= 95 and np.diff(years).max() >= 60)


def _number_or_date(text: pd.Series) -> InputError:
    reason = f"{cite(text)} may be a number or a date, which sort differently"
    as_number = f"If it is a number, add --numerical {shlex.quote(text.name)}."
    return ambiguity(text, reason, f"{_ask_for_format(text)} {as_number}")


def _ask_for_format(text: pd.Series, case: str = "a date") -> str:
    offered = dict.fromkeys([*_fitting_formats(few := sample(text)), *_SHORT_FORMATS])
    # `strptime` reads no week without its day.
    formats = " or ".join(repr(one) for one in offered if "W" not in one and fits_format(few, one))
    example = f"such as {formats}" if formats else "or write it like 2024-01-31 or 2024-W05"
    return f"For {case} add --date-format, {example}."
