"""Dates and times of day, as the number of days that spreadsheets store for them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.numbers import Parsed
from rtc_bench.data.reading.text import (
    MISSING_NUMBER,
    as_mask,
    is_text,
    matches,
    quoted,
    sample,
    trimmed,
    value_sample,
)
from rtc_bench.errors import InputError

_DAY = 86_400
_UNIX_EPOCH_IN_DAYS = 25_569
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_DATE = (
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<first>\d{{4}}|\d\d?|{_MONTH})"
    rf"(?:st|nd|rd|th)?(?P<separator>[-/ 年]|\. ?)(?P<second>\d\d?|{_MONTH})(?:st|nd|rd|th)?"
    r"(?:[-/月]|[.,]? |\.)(?P<third>\d{4}|\d\d?)日?"
)
_TIME = (
    r"(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<zone_hours>[-+]\d\d):?(?P<zone_minutes>\d\d)?)?"
)
_DATE_OR_TIME = rf"(?:{_DATE})?(?:(?:^|t|,? +){_TIME})?"
# 1.2.10 is a version, and 1 2 3 a list.
_LOOKALIKES = r"\d\.\d+\.\d\d?|\d\d\.\d\.\d\d?|\d+ \d+ \d+|\d\d?\D\d+\D\d"
_WHOLE_MONTHS = {r"^(\d{4}-(?:0[1-9]|1[0-2]))$": r"\1-01", rf"^({_MONTH}[- ]\d{{4}})$": r"1 \1"}


def date_share(cells: pa.Array) -> float:
    """About what share of the filled cells are written like dates."""
    if not is_text(cells):
        return float(pa.types.is_timestamp(cells.type))
    text = _uniform(value_sample(cells))
    like_dates = matches(text, _DATE_OR_TIME) & ~matches(text, _LOOKALIKES)
    return float(like_dates.mean()) if len(text) else 0.0


def read_dates(grid: Grid, name: str, cells: pa.Array) -> Parsed:
    """Times with a zone are taken in UTC, and others as they are written."""
    if not is_text(cells):
        return Parsed(_timestamp_days(cells), np.zeros(len(cells), bool))
    text = trimmed(cells, MISSING_NUMBER)
    try:
        sample(text).cast(pa.timestamp("us"))  # A cast that fails is slow, so try a few first.
        return read_dates(grid, name, text.cast(pa.timestamp("us")))
    except pa.ArrowInvalid:
        pass
    coded = text.dictionary_encode()
    codes = coded.indices.fill_null(-1).to_numpy()
    fields = pc.extract_regex(_uniform(coded.dictionary), f"^{_DATE_OR_TIME}$")
    parts = dict(zip((field.name for field in fields.type), fields.flatten(), strict=True))
    first, second, third = (_numbers(parts[key]) for key in ("first", "second", "third"))

    year_first = matches(parts["first"], r"\d{4}")
    month_first = matches(parts["first"], _MONTH)
    open_order = matches(parts["first"], r"\d\d?") & matches(parts["second"], r"\d\d?")
    spelling = ""
    if open_order.any():
        day_leads, month_leads = open_order & (first > 12), open_order & (second > 12)
        day_leads, month_leads = day_leads & ~month_leads, month_leads & ~day_leads
        dotted = matches(parts["separator"], r"\. ?")[open_order].all()
        if day_leads.any() and month_leads.any():
            one, other = (
                grid.cite(name, np.argmax(codes == m.argmax())) for m in (day_leads, month_leads)
            )
            raise _ambiguity(name, f"{one} has the day first, but {other} the month")
        doubtful = open_order & (first != second) & (np.maximum(first, second) <= 12)
        if not (day_leads.any() or month_leads.any() or dotted) and doubtful.any():
            example = grid.cite(name, np.argmax(codes == doubtful.argmax()))
            raise _ambiguity(
                name, f"{example} may have the day or the month first, like all others"
            )
        month_first |= open_order & month_leads.any()
        spelling = "month first" if month_leads.any() else "day first"

    year = np.where(year_first, first, third)
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
    month = np.where(month_first, first, second)
    day = np.where(year_first, third, np.where(month_first, second, first))
    seconds = _seconds_of_day(parts)
    days = _days(_calendar_days(year, month, day) * _DAY + seconds)
    values = np.append(np.where(matches(parts["first"], ""), seconds / _DAY, days), np.nan)[codes]
    return Parsed(values, as_mask(text.is_valid()) & np.isnan(values), spelling)


def _ambiguity(name: str, reason: str) -> InputError:
    return InputError(
        f"the dates in column {quoted(name)} are ambiguous: {reason}. "
        "Write them as 2024-01-31, or pass the column to --categorical or --drop."
    )


def _uniform(text: pa.Array) -> pa.Array:
    text = pc.replace_substring_regex(pc.utf8_lower(text), "[\xa0\u202f]", " ")
    for pattern, replacement in _WHOLE_MONTHS.items():
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _numbers(part: pa.Array) -> np.ndarray:
    """A field's digits or month as a number, and NaN where it is absent."""
    coded = part.fill_null("").dictionary_encode()
    values = [
        _MONTHS.index(text[:3]) + 1 if text.isalpha() else float(text or "nan")
        for text in coded.dictionary.to_pylist()
    ]
    return np.array(values, float)[coded.indices.to_numpy()]


def _calendar_days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    """Days since 1970, and NaN for a date that does not exist."""
    months = np.nan_to_num((year - 1970) * 12 + month - 1).astype(int).astype("datetime64[M]")
    start, end = (bound.astype("datetime64[D]").astype(int) for bound in (months, months + 1))
    exists = (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    return np.where(exists, start + day - 1, np.nan)


def _seconds_of_day(parts: dict[str, pa.Array]) -> np.ndarray:
    hour, minute, seconds, zone_hours, zone_minutes = (
        np.nan_to_num(_numbers(parts[key]))
        for key in ("hour", "minute", "seconds", "zone_hours", "zone_minutes")
    )
    hour = np.where(matches(parts["half"], "[ap]m"), hour % 12, hour)
    hour += 12 * matches(parts["half"], "pm")
    zone = 60 * zone_hours + np.copysign(zone_minutes, zone_hours)
    return (60 * hour + minute - zone) * 60 + seconds


def _timestamp_days(cells: pa.Array) -> np.ndarray:
    times = cells.to_numpy(zero_copy_only=False).astype("datetime64[us]")
    return _days((times - np.datetime64(0, "us")) / np.timedelta64(1, "s"))


def _days(unix_seconds: np.ndarray) -> np.ndarray:
    return unix_seconds / _DAY + _UNIX_EPOCH_IN_DAYS
