"""Dates and times of day, as the number of days that spreadsheets store for them."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtc_bench.data.reading.readings import Parsed, ambiguity, fitting, settle
from rtc_bench.data.reading.text import MISSING_NUMBER, TEXT, arrow, cite, filled, matches, sample
from rtc_bench.errors import InputError

YEAR = r"(?:19|20)\d\d"

_DAY, _UNIX_EPOCH_IN_DAYS = 86_400, 25_569
# `strptime` reads the years 00 to 68 as 2000 to 2068. Past this one, that is in doubt.
_LAST_USUAL_YEAR = 2035
# `strptime` puts a time without a date there.
_START_OF_1900 = -2_208_988_800
# Formats for `strptime`, once a date's fields are set apart by single spaces.
_NAMED = ["%d %b %Y", "%b %d %Y", "%b %d %y", "%Y %b %d", "%b %Y"]
_NAMED += [one.replace("b", "B") for one in _NAMED]
_BY_YEAR = ["%Y %m %d", "%Y %m", "%m %Y"]
_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST = "the day first", "the month first", "the year first"
_ORDERS = {
    _DAY_FIRST: ["%d %m %Y", "%d %m %y", "%d %b %y", "%d %B %y"],
    _MONTH_FIRST: ["%m %d %Y", "%m %d %y", "%d %b %y", "%d %B %y"],
    _YEAR_FIRST: ["%y %m %d", "%y %b %d"],
}
_MINUTES = [one + zone for zone in ("", "%z") for one in ("%M:%S", "%M", "%M:%S.%f")]
# The hour is kept from `strptime`, since that of a duration may be 24 or more.
_PARTS = r"^(?P<date>.*?)(?:(?:^|[-_t:,日\pZ])(?P<hour>\d\d?):(?P<minutes>\d\d.*))?$"
# 20240131T093000 and 2024_01_31, and the year that Unix and Twitter put after the time.
_TIDY_MOMENT = (
    (rf"^({YEAR})(\d\d)(\d\d)[t_ ](\d\d):?(\d\d):?(\d\d)", r"\1-\2-\3 \4:\5:\6"),
    (rf"^({YEAR})_(\d\d)_(\d\d)", r"\1-\2-\3"),
    (rf"^(\D+\d\d?)( \d\d:.*) ({YEAR})$", r"\1 \3\2"),
)
_TIDY_DATE = (
    (r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(\d)(?:st|nd|rd|th)|(sep)t\b", r"\1\2"),
    (rf"^(\d\d?)(\d\d)({YEAR})$", r"\1 \2 \3"),
    ("([a-z]+)", r" \1 "),
    ("[-/., \xa0\u202f年月日년월일]+", " "),
    ("^ | $", ""),
)
_TIDY_MINUTES = (("[ \xa0\u202f]|[ap]m|z|utc|gmt", ""), (r"([-+]\d\d)$", r"\1:00"), ("^$", "00"))
# Trying the formats is slow, so other words rule a column out first.
_WORDS_OF_DATES = (
    r"(?i:\PL|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*"
    "|st|nd|rd|th|[ap]m|utc|gmt|[tz年月日년월일])+"
)
# 1.2.10 is a version, 1 2 3 a list, and 2020/12 a fraction.
_LOOKALIKES = r"\d\.\d+\.\d\d?|\d\d\.\d\.\d\d?|\d+ [\d ]+|\d{4}(?:[^-\d]\d+|-\d)"
_AS_NUMBER = re.compile(rf"(?:\d\d?\.|\d{{3,4}}){YEAR}")
_REMEDY = (
    "Add --date-format '%d/%m/%Y' or '%m/%d/%Y', or pass the column to --categorical or --drop."
)


def fits_format(cells: pd.Series, date_format: str | None) -> bool:
    """Whether most cells are written as --date-format says."""
    if not date_format or cells.dtype.kind == "M" or not len(text := sample(cells)):
        return False
    try:
        if "%" not in date_format:
            raise ValueError(f"{date_format!r} has no field")
        return bool(np.isfinite(_by_format(text, date_format)).mean() >= 0.8)
    except InputError:
        raise
    except (ValueError, re.error) as error:
        raise InputError(f"--date-format: {error}. An example is '%d/%m/%Y'.") from error


def are_dates_without_separators(cells: pd.Series) -> bool:
    """Whether these numbers are like 31012021 or 01.2021, of which chance makes no column."""
    starts = arrow(cells)[:50].drop_null()[:5].to_pylist() if cells.dtype.kind != "M" else []
    if sum(bool(_AS_NUMBER.fullmatch(str(cell).strip())) for cell in starts) < 3:
        return False
    text = sample(cells)
    return text.str[:-4].nunique() > 2 and date_share(text) >= 0.9


def date_share(cells: pd.Series) -> float:
    """About what share of the filled cells are dates or times."""
    if cells.dtype != TEXT:
        return float(cells.dtype.kind == "M")
    text = sample(cells)
    may_be_date = matches(text, _WORDS_OF_DATES) & matches(text, r".*(\d\D+\d|\d{4}$).*")
    if may_be_date.sum() <= len(text) / 4:
        return 0.0
    is_date = ~np.isnan(list(_readings(text).values())).all(axis=0)
    return float(np.mean(is_date & ~matches(text, _LOOKALIKES)))


def read_dates(cells: pd.Series, date_format: str | None, only_order: bool = False) -> Parsed:
    """Times with a zone are taken in UTC. With `only_order`, readings that sort alike agree."""
    if cells.dtype.kind == "M":
        return Parsed(_days(_unix_seconds(arrow(cells))), cells.iloc[:0], "date")
    text, spelling = filled(cells, MISSING_NUMBER), tuple[str, ...]()
    if date_format and fits_format(cells, date_format):
        days = _days(_by_format(text, date_format))
    else:
        readings = _readings(text)
        days = readings[_DAY_FIRST]
        if not all(np.array_equal(days, one, equal_nan=True) for one in readings.values()):
            order = _order(text, readings, date_format or "", only_order)
            days, spelling = readings[order], (order.removeprefix("the "),)
    values = pd.Series(days, text.index).reindex(cells.index).to_numpy()
    return Parsed(values, text[np.isnan(days)], "date", spelling)


def _order(text: pd.Series, readings: dict[str, np.ndarray], given: str, only_order: bool) -> str:
    """Which field comes first. --date-format says so even for columns that it does not fit."""
    if first := re.match(r"(?=.*%d)(?=.*%m)[^%]*%([dmy])", given):
        return {"d": _DAY_FIRST, "m": _MONTH_FIRST, "y": _YEAR_FIRST}[first[1]]
    # With dots or a month's name, the day is presumed to come first.
    is_presumed = bool(matches(sample(text), r"\D*\d+(\.|\W?[A-Za-z]{3}).*|\d{4}\D.*").all())
    n_read = {name: np.isfinite(days).sum() for name, days in readings.items()}
    if 0.9 * n_read[_YEAR_FIRST] > max(n_read[_DAY_FIRST], n_read[_MONTH_FIRST]):
        return _YEAR_FIRST
    if _YEAR_FIRST in fitting(readings) and _may_start_with_year(readings, is_presumed):
        raise ambiguity(
            text,
            f"{cite(text[~np.isnan(readings[_YEAR_FIRST])])} may start or end with its year",
            "Add --date-format, such as '%y/%m/%d' or '%d/%m/%y'.",
        )
    readings = {name: readings[name] for name in (_DAY_FIRST, _MONTH_FIRST)}
    if is_presumed and _DAY_FIRST in fitting(readings):
        return _DAY_FIRST
    if only_order:
        readings = {name: pd.Series(days).rank().to_numpy() for name, days in readings.items()}
    return settle(text, readings, _REMEDY)


def _may_start_with_year(readings: dict[str, np.ndarray], is_presumed: bool) -> bool:
    """Days of the month that are taken for years scatter the dates over three decades."""
    span = {
        name: (pd.Series(days).max() - pd.Series(days).min()) / 365
        for name, days in readings.items()
    }
    return span[_YEAR_FIRST] < 25 and (not is_presumed or span[_DAY_FIRST] >= 25)


def _readings(text: pd.Series) -> dict[str, np.ndarray]:
    """The days, or NaN, for each order of the fields."""
    with suppress(pa.ArrowInvalid):
        arrow(text)[:200].cast(pa.timestamp("us"))  # A long cast that fails is slow.
        return dict.fromkeys(_ORDERS, _days(_unix_seconds(arrow(text))))
    cells, spelled = text.factorize()
    moments = _tidied(pd.Series(spelled).str.lower(), _TIDY_MOMENT)
    parts = pc.extract_regex(arrow(moments).combine_chunks(), _PARTS).flatten()
    dates, hours, minutes = (pd.Series(part, dtype=TEXT, name=text.name) for part in parts)
    dates, minutes = dates.fillna("?"), minutes.fillna("?")
    hour = hours.fillna("").replace("", "0").astype("int8[pyarrow]").to_numpy(int)
    hour = np.where(
        matches(minutes, ".*[ap]m.*"), hour % 12 + 12 * matches(minutes, ".*pm.*"), hour
    )
    times = 3600 * hour + _seconds(_tidied(minutes, _TIDY_MINUTES), _MINUTES) - _START_OF_1900
    undated, dates, readings = matches(dates, ""), _tidied(dates, _TIDY_DATE), {}
    is_named = matches(dates, ".*[a-z].*")
    certain = np.where(is_named, _seconds(dates.where(is_named), _NAMED), _seconds(dates, _BY_YEAR))
    for name, formats in _ORDERS.items():
        day = np.fmax(certain, _seconds(dates.where(np.isnan(certain)), formats))
        readings[name] = np.where(undated, times / _DAY, _days(day + times))[cells]
    return readings


def _by_format(text: pd.Series, date_format: str) -> np.ndarray:
    """Dates that were stored as numbers first get back the zeros that they lost."""
    if re.fullmatch("(%[dm])(%[dmyYHMS])+", date_format):
        width = len(date_format) + 2 * date_format.count("Y")
        text = text.mask(text.str.len() == width - 1, "0" + text)
    return _seconds(text, [date_format])


def _tidied(text: pd.Series, replacements: Sequence[tuple[str, str]]) -> pd.Series:
    codes, values = text.factorize()
    for pattern, replacement in replacements:
        values = values.str.replace(pattern, replacement, regex=True)
    return pd.Series(values[codes], name=text.name)


def _seconds(text: pd.Series, formats: Sequence[str]) -> np.ndarray:
    """Unix time by the first format that fits each cell, or NaN."""
    codes, values = text.factorize()
    seconds = np.full(len(values), np.nan)
    for one in formats:
        if (rest := np.isnan(seconds)).any():
            moments = pd.to_datetime(values[rest].to_numpy(), format=one, errors="coerce", utc=True)
            if "%y" in one and moments.year.max() > _LAST_USUAL_YEAR:
                moments = _with_centuries(moments, text)
            seconds[rest] = _unix_seconds(pa.array(moments))
    # factorize marks a missing value as −1, which picks the NaN at the end.
    return np.append(seconds, np.nan)[codes]


def _with_centuries(moments: pd.DatetimeIndex, text: pd.Series) -> pd.DatetimeIndex:
    """Years of two digits form one run, which starts after the widest gap among them."""
    years = np.unique(moments.dropna().year % 100)
    gaps = np.diff(years, prepend=years[-1] - 100)
    if gaps.max() < 25 and gaps.max() < max(10, 2 * np.sort(gaps)[-2]):
        reason = "its years have two digits, and may be of either century"
        raise ambiguity(text, reason, "Write them with four, or pass the column to --drop.")
    first = 2000 + years[gaps.argmax()]
    if first > _LAST_USUAL_YEAR or first + 100 - gaps.max() > 2068:
        first -= 100
    return moments.where(~(moments.year >= first + 100), moments - pd.DateOffset(years=100))


def _unix_seconds(moments: pa.Array) -> np.ndarray:
    times = moments.cast(pa.timestamp("us"), safe=False).to_numpy(zero_copy_only=False)
    return (times - np.datetime64(0, "us")) / np.timedelta64(1, "s")


def _days(unix_seconds: np.ndarray) -> np.ndarray:
    return unix_seconds / _DAY + _UNIX_EPOCH_IN_DAYS
