"""Dates and times of day, as the number of days that spreadsheets store for them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtc_bench.data.reading.numbers import Parsed
from rtc_bench.data.reading.text import (
    TEXT,
    ambiguity,
    arrow,
    cite,
    figures,
    matches,
    sample,
    share,
)
from rtc_bench.errors import InputError

YEAR = r"(?:19|20)\d\d"
# A format fits if this share of the cells has it. The rest are typos.
MOST = 0.8

_DAY, _UNIX_EPOCH_IN_DAYS = 86_400, 25_569
# `strptime` reads the years 00 to 68 as 2000 to 2068. Past this one, that is in doubt.
_LAST_USUAL_YEAR = 2035
# `strptime` puts a time without a date there.
_START_OF_1900 = -2_208_988_800
# A spreadsheet shows durations of over a day as dates up to there.
_END_OF_1900_IN_DAYS = 367
# The formats of a date whose fields are set apart by spaces: those with one reading,
_CERTAIN = ["%Y %m %d", "%Y %m", "%m %Y", "%d %b %Y", "%b %d %Y", "%b %d %y", "%Y %b %d", "%b %Y"]
# and the others, by the field that comes first.
_ORDERS = {
    "day": ["%d %m %Y", "%d %m %y", "%d %b %y"],
    "month": ["%m %d %Y", "%m %d %y", "%d %b %y"],
    "year": ["%y %m %d", "%y %b %d"],
}
_EXAMPLES = {"day": "'%d/%m/%Y'", "month": "'%m/%d/%Y'", "year": "'%y/%m/%d'"}
# Dates seldom span more than the first, and days that are taken for years span the second.
_USUAL_SPAN, _SPAN_OF_MISREAD_DAYS = 25 * 365, 27 * 365
_MINUTES = [one + zone for zone in ("", "%z") for one in ("%M:%S", "%M", "%M:%S.%f", "%M%S")]
# The hour is kept from `strptime`, since that of a duration may be 24 or more.
_PARTS = r"^(?P<date>.*?)(?:(?:^|[-_t:,日 ])(?P<hour>\d\d?):(?P<minutes>\d\d.*))?$"
# What brings a cell, its date and its minutes into the forms above.
_TIDY_CELL = {
    r"^(\d{9,10})$": r"\g<1>00",
    rf"^({YEAR})(0\d|1[0-2])(\d\d)[t_ ]?(\d\d):?": r"\1 \2 \3 \4:",
    rf"^(\d\d?)(\d\d)({YEAR})[t_ ]?(\d\d):?": r"\1 \2 \3 \4:",
    rf"^(\D+\d\d?)( \d\d:.*) ({YEAR})$": r"\1 \3\2",
}
_TIDY_DATE = {
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(\d)(?:st|nd|rd|th)": r"\1",
    rf"^(\d\d?)(\d\d)({YEAR})$": r"\1 \2 \3",
    "([a-z]{3})(?:r?uary|ch|il|t?ember|o?ber|ust|[ety])?": r" \1 ",
    "[-_/., 年月日년월일]+": " ",
    "^ | $": "",
}
_TIDY_MINUTES = {" |[ap]m|z|utc|gmt": "", r"([-+]\d\d)$": r"\1:00"}
_DAY_FIRST_BY_CUSTOM = r"\D*\d+(\.|\W?[A-Za-z]{3}).*|\d{4}\D.*"
_SEVERAL_FIELDS = rf"(?i).*(\d(st|nd|rd|th)?[^\da-z]+\d|\d\W*[a-z]{{3}}\D*\d\d\b|{YEAR}).*"
# 1.2.10 is a version, 1 2 3 a list, 2020/12 a fraction, and 3.1415 no month of the year 1415.
_LOOKALIKES = (
    r"\d\.\d+\.\d\d?|\d\d\.\d\.\d\d?|\d+ [\d ]+|\d{4}(?:[^-\d]\d+|-\d)"
    r"|\d\d?\D(?:[03-9]\d|1[0-8]|2[1-9])\d\d"
)


def fits_format(cells: pd.Series, date_format: str | None) -> bool:
    """Whether most cells are written as --date-format says."""
    if not date_format or cells.dtype.kind == "M" or not len(text := sample(cells)):
        return False
    if "%" not in date_format:
        raise InputError(f"--date-format {date_format!r} has no field. An example is '%d/%m/%Y'.")
    return bool(np.isfinite(_by_format(text, date_format)).mean() >= MOST)


def date_share(cells: pd.Series) -> float:
    """About what share of the filled cells are dates or times."""
    if cells.dtype != TEXT:
        return float(cells.dtype.kind == "M")
    text = sample(cells)
    may_be_date = matches(text, _SEVERAL_FIELDS) & ~matches(text, _LOOKALIKES)
    if may_be_date.sum() <= len(text) / 4:  # Trying the formats is slow.
        return 0.0
    return float(np.mean(may_be_date & np.isfinite([*_readings(text).values()]).any(axis=0)))


def read_dates(cells: pd.Series, date_format: str | None, only_order: bool = False) -> Parsed:
    """Times with a zone are taken in UTC. With `only_order`, readings that sort alike agree."""
    if cells.dtype.kind == "M":
        return Parsed(_days(_unix_seconds(arrow(cells))), cells.iloc[:0], "date")
    text = figures(cells)
    _refuse_half_converted(text)
    if date_format and fits_format(cells, date_format):
        return Parsed.of(cells, text, _days(_by_format(text, date_format)), kind="date")
    _refuse_minutes_beside_hours(text)
    readings = _readings(text)
    if all(np.array_equal(readings["day"], one, equal_nan=True) for one in readings.values()):
        return Parsed.of(cells, text, readings["day"], kind="date")
    # --date-format says which field comes first even for columns that it does not fit.
    if given := re.match(r"(?=.*%d)(?=.*%m)[^%]*%([dmy])", date_format or ""):
        first = next(field for field in _ORDERS if field[0] == given[1])
    elif only_order:
        first = _settle(text, _fitting(readings), only_order)
    else:
        plausible = _plausible(_fitting(readings))
        first = "day" if _is_day_first_by_custom(text, plausible) else _settle(text, plausible)
    return Parsed.of(cells, text, readings[first], kind="date", spelling=f"{first} first")


def _refuse_half_converted(text: pd.Series) -> None:
    """A spreadsheet of another country makes 2 January of 01/02/2021, and leaves 13/02/2021."""
    few = sample(text)
    converted = matches(few, rf"{YEAR}-\d\d-(0\d|1[0-2])\b.*")
    left = matches(few, r"((1[3-9]|[23]\d)[-/.]\d\d?|\d\d?[-/.](1[3-9]|[23]\d))[-/.]\d\d.*")
    if min(converted.sum(), left.sum()) >= 5 and (converted | left).all():
        reason = f"{cite(few[converted])} may have its day and month swapped, since the dates that "
        reason += f"cannot be swapped are text, such as {cite(few[left])}"
        raise ambiguity(text, reason, "Import the dates again as text, or pass them to --drop.")


def _refuse_minutes_beside_hours(text: pd.Series) -> None:
    """59:30 beside 1:00:21. A few short ones may be times of day that lost their :00."""
    few, short = sample(text), r"\d\d?:\d\d"
    may_be_minutes = share(few, short) > 0.5 or share(few, r"(2[4-9]|[3-5]\d):\d\d")
    if may_be_minutes and share(text, r"\d+(:\d\d){2}"):
        reason = f"{cite(few[matches(few, short)])} may start with hours or with minutes"
        raise ambiguity(text, reason, "Write all like 0:59:30, or pass the column to --drop.")


def _fitting(readings: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The readings with the year at one end, if more cells are dates so, or else all."""
    n_read = {first: np.isfinite(days).sum() for first, days in readings.items()}
    n_most = max(n_read["day"], n_read["month"])
    if 0.9 * n_read["year"] > n_most:
        return {"year": readings["year"]}
    return _year_last(readings) if n_read["year"] < n_most else readings


def _plausible(readings: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A first field that runs from 1 to 28 or more, within a few years, is presumed no year."""
    if "day" not in readings or "year" not in readings:
        return readings
    is_scattered = _span(readings["year"]) >= _SPAN_OF_MISREAD_DAYS
    is_presumed = is_scattered and _span(readings["day"]) < _USUAL_SPAN
    return _year_last(readings) if is_presumed else readings


def _year_last(readings: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {first: readings[first] for first in ("day", "month")}


def _span(days: np.ndarray) -> float:
    return np.fmax.reduce(days) - np.fmin.reduce(days)


def _is_day_first_by_custom(text: pd.Series, readings: dict[str, np.ndarray]) -> bool:
    """Whether the dates have dots or a month's name, and nothing speaks against the day first."""
    if "day" not in readings or (np.isnan(readings["day"]) > np.isnan(readings["month"])).any():
        return False
    if "year" in readings and _span(readings["day"]) > max(_USUAL_SPAN, _span(readings["year"])):
        return False
    return bool(matches(sample(text), _DAY_FIRST_BY_CUSTOM).all())


def _settle(text: pd.Series, readings: dict[str, np.ndarray], only_order: bool = False) -> str:
    """The reading that has a date for every cell that any has, if all such readings agree."""
    n_dates = np.isfinite([*readings.values()]).any(axis=0).sum()
    fitting = [first for first, days in readings.items() if np.isfinite(days).sum() == n_dates]
    table = pd.DataFrame({first: readings[first] for first in fitting or readings})
    if only_order and fitting:
        table = table.rank()
    one, *others = table
    for other in others:
        if (differ := (table[one].fillna(-1) != table[other].fillna(-1)).to_numpy()).any():
            formats = " or ".join(f"{_EXAMPLES[first]} for the {first} first" for first in table)
            doubt = f"may have the {one} or the {other} first"
            raise ambiguity(
                text,
                f"{cite(text[differ])} {doubt if fitting else 'has another order than others'}",
                f"Add --date-format {formats}, or pass the column to --drop.",
            )
    return one


def _readings(text: pd.Series) -> dict[str, np.ndarray]:
    """The days, or NaN, for each order of the fields."""
    with suppress(pa.ArrowInvalid):  # Arrow casts a million ISO times in a tenth of the time.
        arrow(text)[:200].cast(pa.timestamp("us"))  # A long cast that fails is slow.
        return dict.fromkeys(_ORDERS, _days(_unix_seconds(arrow(text))))
    codes, spelled = text.factorize()
    moments = _tidied(pd.Series(spelled).str.lower(), _TIDY_CELL)
    parts = pc.extract_regex(arrow(moments).combine_chunks(), _PARTS).flatten()
    dates, hours, minutes = (pd.Series(one, dtype=TEXT, name=text.name) for one in parts)
    hour = hours.fillna("").replace("", "0").astype("int8[pyarrow]").to_numpy(int)
    is_pm = matches(minutes, ".*pm.*")
    hour = np.where(is_pm | matches(minutes, ".*am.*"), hour % 12 + 12 * is_pm, hour)
    minutes = _tidied(minutes.replace("", "00"), _TIDY_MINUTES)
    times = 3600 * hour + _seconds(minutes, _MINUTES) - _START_OF_1900
    undated, dates, readings = matches(dates, ""), _tidied(dates, _TIDY_DATE), {}
    certain = _seconds(dates, _CERTAIN)
    for first, formats in _ORDERS.items():
        days = _days(np.fmax(certain, _seconds(dates.where(np.isnan(certain)), formats)) + times)
        # Among dates, a bare time is what a workbook gives for a zero or for a day before 1900.
        are_dates = np.sum(days > _END_OF_1900_IN_DAYS) > undated.sum()
        readings[first] = (days if are_dates else np.where(undated, times / _DAY, days))[codes]
    return readings


def _by_format(text: pd.Series, date_format: str) -> np.ndarray:
    """A date that was stored as a number gets back the zero that it lost at either end."""
    if "%d" in date_format and re.fullmatch("(%[dmyYHMS])+", date_format):
        width = len(date_format) + 2 * date_format.count("Y")
        text = text.where(matches(text, rf"\d{{{width - 1},}}")).str.pad(width, fillchar="0")
    elif re.fullmatch(r"%.\.%[dmy]", date_format) and (
        date_format.endswith("y") or matches(text, r"\d+\.0\d").any()
    ):
        text = text.str.replace(r"\.(\d)$", r".\g<1>0", regex=True)  # 2020.1 beside 2020.01.
    return _seconds(text, [date_format])


def _tidied(text: pd.Series, replacements: Mapping[str, str]) -> pd.Series:
    codes, values = text.fillna("?").factorize()
    for pattern, replacement in replacements.items():
        values = values.str.replace(pattern, replacement, regex=True)
    return pd.Series(values[codes], name=text.name)


def _seconds(text: pd.Series, formats: Sequence[str]) -> np.ndarray:
    """Unix time by the first format that fits each cell, or NaN."""
    codes, values = text.factorize()
    spelled, seconds = values.to_numpy(), np.full(len(values), np.nan)
    for one in formats:
        if (rest := np.isnan(seconds)).any():
            try:
                moments = pd.to_datetime(spelled[rest], format=one, errors="coerce", utc=True)
            except (ValueError, re.error) as error:
                raise InputError(f"--date-format: {error}. An example is '%d/%m/%Y'.") from error
            if "%y" in one and moments.year.max() > _LAST_USUAL_YEAR:
                moments = _with_centuries(moments, text)
            seconds[rest] = _unix_seconds(pa.array(moments))
    # factorize marks a missing value as −1, which picks the NaN at the end.
    return np.append(seconds, np.nan)[codes]


def start_of_run(short_years: np.ndarray) -> int | None:
    """Years of two digits form one run, which starts after the widest gap, if one stands out."""
    years = np.unique(short_years)
    gaps = np.diff(years, prepend=years[-1] - 100)
    stands_out = gaps.max() >= 25 or gaps.max() >= max(10, 2 * np.sort(gaps)[-2])
    return int(years[gaps.argmax()]) if stands_out else None


def _with_centuries(moments: pd.DatetimeIndex, text: pd.Series) -> pd.DatetimeIndex:
    years = moments.dropna().year.to_numpy() % 100
    if (start := start_of_run(years)) is None:
        reason = "its years have two digits, and may be of either century"
        raise ambiguity(text, reason, "Write them with four, or pass the column to --drop.")
    first = 2000 + start
    if first > _LAST_USUAL_YEAR or first + ((years - start) % 100).max() > 2068:
        first -= 100
    return moments.where(~(moments.year >= first + 100), moments - pd.DateOffset(years=100))


def _unix_seconds(moments: pa.Array) -> np.ndarray:
    times = moments.cast(pa.timestamp("us"), safe=False).to_numpy(zero_copy_only=False)
    return (times - np.datetime64(0, "us")) / np.timedelta64(1, "s")


def _days(unix_seconds: np.ndarray) -> np.ndarray:
    return unix_seconds / _DAY + _UNIX_EPOCH_IN_DAYS
