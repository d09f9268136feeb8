"""What each column of a user's table is to a model: numbers, categories or nothing."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rtc_bench.data.dataset import Column
from rtc_bench.data.reading.categories import Categories, read_categories
from rtc_bench.data.reading.dates import MOST, YEAR, date_share, fits_format, read_dates
from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.numbers import NumberReader, Parsed, number_share
from rtc_bench.data.reading.text import (
    MISSING,
    ambiguity,
    cite,
    filled,
    listed,
    matches,
    quoted,
    sample,
    share,
    spread,
    ungarbled,
)
from rtc_bench.data.reading.times import are_dates_in_digits
from rtc_bench.errors import InputError
from rtc_bench.wording import counted

MAX_CATEGORIES = 100
# The width of the one-hot layer, for which columns are cut down to no fewer than _MIN_CAP values.
MAX_INDICATORS = 2000
_MIN_CAP = 8
# A column is numbers with typos if this share of it reads as numbers,
_CLEAN_SHARE = 0.9
# unless it is a short scale such as 1, 2, 3, "4+".
_SCALE_LENGTH = 12
# With more kinds of text around its numbers, a column holds codes or addresses.
_MAX_UNITS = 5
# In fewer rows, values are often all different by chance.
_MIN_ID_ROWS = 20
_ID_NAME = re.compile(r"(?i:(^|[^a-z])(id|index)$|^id[^a-z]|^unnamed: \d|^column 1$)|[a-z]I[dD]$")
# Text that could not be read and hardly repeats, but is not like an identifier either.
_NEAR_MISSES = {
    "an amount": r"(\D{1,8}|\d+_)\d[\d,.' _]*[.,]\d\d\D{0,8}|\d[\d,.' ]*[.,]\d+ \D.{0,9}",
    "a duration": r"(\d+ days?,? )?\d+(:[0-5]\d){1,2}(\.\d+)?|P(\d+D)?T([\d.]+[HMS])+"
    r"|(\d+ ?(d|days?|h|hours?|m|min|s|sec)\b,? ?)+",
    "a date": rf"(\pL+\.?,? )?\d\d?[\W_]+(\d\d|(de )?\pL+\.?( de)?)[\W_]{YEAR}( .{{1,20}})?"
    rf"|{YEAR}[-_/.]\d\d[-_/.]\d\d([T_ ][\d\W_]+\w{{0,4}})?"
    rf"|({YEAR}\d{{4}}|\d{{4}}{YEAR})[T_ ][\d:]{{2,8}}|\d\d-\pL{{3}}-\d\d \d.{{1,25}}"
    rf"|([\w.,]+ |\d\d?[-/.]){{0,4}}{YEAR}\W.{{0,10}}(\d:\d\d|-\d\d\.\d\d\.)[\d:.]*( .{{1,12}})?",
}


@dataclass(frozen=True)
class Feature:
    """A dropped column has neither numbers nor categories."""

    about: Column
    numbers: np.ndarray | None = None
    categories: Categories | None = None
    # A code for each value, where the model does not get all of them.
    lost_codes: np.ndarray | None = None


class FeatureReader:
    """Types are decided on all rows, and values kept for `rows`. Adds to the grid's notes."""

    def __init__(self, grid: Grid, rows: np.ndarray) -> None:
        self._grid, self._rows = grid, rows
        self._numbers, self._date_format = NumberReader(grid), grid.choices.date_format

    def infer(self, name: str) -> Feature:
        cells = self._grid.cells(name)
        parsed = None if self._grid.is_nominal(name) else self._parse(cells)
        if parsed is None or _is_scale(cells, parsed):
            return self._text(cells)
        if parsed.kind == "number" and is_row_number(name, parsed.values):
            return self.drop(name, "a row number or identifier, which --numerical would keep")
        if len(parsed.unread):
            n_read = np.count_nonzero(~np.isnan(parsed.values))
            if n_read < _CLEAN_SHARE * (n_read + len(parsed.unread)) or _has_two_units(parsed):
                _refuse_mixture(cells, parsed)
                return self._text(cells)
        return self._numerical(cells, parsed)

    def _parse(self, cells: pd.Series) -> Parsed | None:
        """The cells as dates or as numbers, if half of their values are."""
        is_id = _ID_NAME.search(cells.name)
        if fits_format(cells, self._date_format) or (not is_id and are_dates_in_digits(cells)):
            return read_dates(cells, self._date_format)
        if number_share(cells) >= MOST:
            return self._numbers.read(cells)
        values = spread(cells, 5000).drop_duplicates()
        if date_share(cells) >= 0.5 or date_share(values) >= 0.5:
            return read_dates(cells, self._date_format)
        return self._numbers.read(cells) if number_share(values) >= 0.5 else None

    def as_numbers(self, name: str) -> Feature:
        cells = self._grid.cells(name)
        if fits_format(cells, self._date_format) or date_share(cells) > number_share(cells):
            parsed = read_dates(cells, self._date_format)
        else:
            parsed = self._numbers.read(cells)
        if len(parsed.unread) and np.isnan(parsed.values).all():
            raise InputError(f"--numerical {quoted(name)} holds no number: {cite(parsed.unread)}.")
        return self._numerical(cells, parsed)

    def as_categories(self, name: str) -> Feature:
        return self._categorical(name, read_categories(self._grid.cells(name), as_written=True))

    def drop(self, name: str, reason: str = "", codes: np.ndarray | None = None) -> Feature:
        if reason:
            self._grid.notes.append(f"Dropped {quoted(name)}: {reason}.")
        codes = self._grid.cells(name).factorize()[0] if codes is None else codes
        return Feature(
            Column(name, "dropped", reason or "as --drop asks"), lost_codes=codes[self._rows]
        )

    def _text(self, cells: pd.Series) -> Feature:
        codes, values = cells.factorize()
        if not _hardly_repeats(codes, values):
            return self._categorical(cells.name, read_categories(cells))
        few = sample(cells)
        for kind, pattern in _NEAR_MISSES.items():
            if share(few, pattern) > _CLEAN_SHARE:
                remedy = "Add --date-format" if kind == "a date" else "Leave only its numbers"
                reason = f"{cite(few)} may be {kind} or an identifier"
                raise ambiguity(few, reason, f"{remedy}, or pass the column to --drop.")
        reason = "an identifier or free text, whose values hardly repeat. --categorical keeps it"
        return self.drop(cells.name, reason, codes)

    def _categorical(self, name: str, categories: Categories) -> Feature:
        if not categories.names:
            return self.drop(name, "it is empty")
        categories = categories.take(self._rows)
        details = f"{counted(len(categories.names), 'value')}: {listed(categories.names, 4)}"
        if n_missing := np.count_nonzero(categories.codes == 0):
            details += f"; {n_missing:,} missing"
        return Feature(Column(name, "categorical", details), categories=categories)

    def _numerical(self, cells: pd.Series, parsed: Parsed) -> Feature:
        name, values, unread = cells.name, parsed.values, parsed.unread
        if (is_huge := np.abs(values) > np.finfo(np.float32).max).any():
            values, unread = np.where(is_huge, np.nan, values), pd.concat([unread, cells[is_huge]])
        if len(unread):
            what = f"{counted(len(unread), 'cell')} of {quoted(name)} with no usable {parsed.kind}"
            self._grid.leave_out(what, f", such as {cite(unread)}")
        values = values[self._rows] if len(self._rows) < len(values) else values
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        if np.isnan(low):
            return self.drop(name, "it is empty")
        details = [f"{low:.7g} to {high:.7g}", parsed.spelling]
        if parsed.kind == "date":
            details[0] = f"{_date(low)} to {_date(high)}, in days"
        if 0 < high - low < abs(low) / 1000:  # float32 would blur such values.
            values = values - low
            details.append("counted from the smallest")
        numbers = values.astype(np.float32) + 0  # That makes −0 a plain 0, as a spreadsheet does.
        if n_missing := np.count_nonzero(np.isnan(numbers)):
            details.append(f"{n_missing:,} missing")
        kind = "date" if parsed.kind == "date" else "numerical"
        return Feature(Column(name, kind, "; ".join(filter(None, details))), numbers)


def _is_scale(cells: pd.Series, parsed: Parsed) -> bool:
    """Whether the column is a short list of steps, such as 1, 2, 3+ or 36 months, 60 months."""
    has_words = len(parsed.unread) or (parsed.unit and not (parsed.values % 1 > 0).any())
    return bool(
        has_words and parsed.kind == "number" and cells.nunique(dropna=False) <= _SCALE_LENGTH
    )


def _has_two_units(parsed: Parsed) -> bool:
    """Whether the unread cells are amounts too, as 4.8K is beside 929. Two of them may be typos."""
    numbered = parsed.unread[matches(parsed.unread, r".*\d.*")]
    if parsed.unit or any(ungarbled(one) != one for one in spread(numbered)):
        return len(numbered) > 0
    return parsed.kind == "number" and len(numbered) > 2 and number_share(numbered) > 0.5


def _refuse_mixture(cells: pd.Series, parsed: Parsed) -> None:
    """Read as text, amounts beside "unknown" or in two units would lose their order."""
    forms = parsed.unread.str.replace(r"\d[\d.,]*", "0", regex=True).unique().tolist()
    n_numbered, (codes, values) = sum("0" in form for form in forms), cells.factorize()
    are_codes = n_numbered > _MAX_UNITS
    are_whole = not (parsed.values % 1 > 0).any()
    are_few = len(values) <= MAX_CATEGORIES and not _hardly_repeats(codes, values)
    are_steps = are_whole and are_few and n_numbered == len(forms)
    if pd.Series(parsed.values).nunique() > _SCALE_LENGTH and not (are_codes or are_steps):
        name = shlex.quote(cells.name)
        raise ambiguity(
            cells,
            f"it has {parsed.kind}s such as {cite(cells[~np.isnan(parsed.values)])}, but also "
            f"{counted(len(parsed.unread), 'cell')} such as {cite(parsed.unread)}",
            f"Add --numerical {name} to take those as missing, or --categorical or --drop.",
        )


def _hardly_repeats(codes: np.ndarray, values: pd.Index) -> bool:
    counts = np.bincount(codes + 1)[1:][filled(pd.Series(values), MISSING).index]
    n_filled = counts.sum()
    return len(counts) > max(n_filled, _MIN_ID_ROWS) / 2 and counts.max() <= max(2, n_filled / 20)


def is_row_number(name: str, values: np.ndarray) -> bool:
    """Whole numbers that all differ, and either count the rows or are named like an identifier."""
    if not np.isfinite(values).all():
        return False
    suspect = _ID_NAME.search(name) or _MIN_ID_ROWS <= len(values) == np.ptp(values) + 1
    return bool(suspect and (values % 1 == 0).all() and len(np.unique(values)) == len(values))


def _date(days: float) -> str:
    moment = str(np.datetime64("1899-12-30") + np.timedelta64(round(days * 86_400), "s"))
    return moment[11:] if 0 <= days < 1 else moment[:10]


def pool_rare_categories(features: Sequence[Feature], notes: list[str]) -> list[Feature]:
    """Keep each column's commonest values, and make one category of the others."""
    sizes = np.array([len(one.categories.names) for one in features if one.categories])
    cap = MAX_CATEGORIES
    while cap > _MIN_CAP and np.minimum(sizes, cap).sum() > MAX_INDICATORS:
        cap -= 1
    return [_pooled(feature, cap, notes) for feature in features]


def _pooled(feature: Feature, cap: int, notes: list[str]) -> Feature:
    categories, about = feature.categories, feature.about
    if categories is None or len(categories.names) <= cap:
        return feature
    kept = np.sort(np.argsort(-categories.counts(), kind="stable")[: cap - 1])
    recoded = np.full(len(categories.names) + 1, cap, np.int32)
    recoded[0], recoded[kept + 1] = 0, np.arange(1, cap)
    pooled = Categories(recoded[categories.codes], (*(categories.names[i] for i in kept), "other"))
    notes.append(
        f"{quoted(about.name)}: kept the {cap - 1} commonest of {len(categories.names):,} values, "
        f"and made one category of the rest ({counted(pooled.counts()[-1], 'row')})."
    )
    about = about._replace(details=f"{about.details}; pooled into {cap}")
    return replace(feature, about=about, categories=pooled, lost_codes=categories.codes)
