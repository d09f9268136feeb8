"""What each column of a user's table is to a model: numbers, categories or nothing."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rtc_bench.data.dataset import Column
from rtc_bench.data.reading.categories import Categories, read_categories
from rtc_bench.data.reading.dates import (
    YEAR,
    are_dates_without_separators,
    date_share,
    fits_format,
    read_dates,
)
from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.numbers import NumberReader, number_share
from rtc_bench.data.reading.readings import Parsed, ambiguity
from rtc_bench.data.reading.text import (
    MISSING,
    cite,
    filled,
    listed,
    matches,
    quoted,
    sample,
    spread,
)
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
_CENTS = r"\d[\d,.' ]*[.,]\d\d"
# Text that could not be read and hardly repeats, but is not like an identifier either.
_NEAR_MISSES = {
    rf"(\d\d[-./_ ]\d\d[-./_ ]{YEAR}|{YEAR}-\d\d-\d\d|{YEAR}\d{{4}} \d\d:\d\d)( .{{1,20}})?": (
        "a date",
        "Add --date-format",
    ),
    rf"\D{{1,8}}{_CENTS}\D{{0,8}}|{_CENTS} .{{1,10}}": ("an amount", "Leave only its numbers"),
}


@dataclass(frozen=True)
class Feature:
    """A dropped column has neither numbers nor categories."""

    about: Column
    numbers: np.ndarray | None = None
    categories: Categories | None = None
    is_pooled: bool = False


def dropped(name: str, reason: str) -> Feature:
    return Feature(Column(name, "dropped", reason))


class FeatureReader:
    """Types are decided on all rows, and values kept for `rows`. Adds to the grid's notes."""

    def __init__(self, grid: Grid, rows: np.ndarray) -> None:
        self._grid, self._rows = grid, rows
        self._numbers, self._date_format = NumberReader(grid), grid.choices.date_format

    def infer(self, name: str) -> Feature:
        cells = self._grid.cells(name)
        if self._grid.is_nominal(name):
            return self._text(cells)
        if fits_format(cells, self._date_format):
            return self.as_numbers(name)
        parsed = self._parse(cells)
        if parsed is None or _is_scale(cells, parsed):
            return self._text(cells)
        if parsed.kind == "number" and is_row_number(name, parsed.values):
            return self._drop(name, "a row number or identifier", "--numerical")
        n_read = np.count_nonzero(~np.isnan(parsed.values))
        has_two_units = parsed.unit and matches(parsed.unread, r".*\d.*").any()
        if n_read >= _CLEAN_SHARE * (n_read + len(parsed.unread)) and not has_two_units:
            return self._numerical(name, parsed)
        _refuse_mixture(cells, parsed)
        return self._text(cells)

    def _parse(self, cells: pd.Series) -> Parsed | None:
        """The cells as dates or as numbers, if half of their values are."""
        if number_share(cells) >= 0.8 and not are_dates_without_separators(cells):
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
        return self._numerical(name, parsed)

    def as_categories(self, name: str) -> Feature:
        return self._categorical(name, read_categories(self._grid.cells(name), as_written=True))

    def _drop(self, name: str, reason: str, flag: str | None = None) -> Feature:
        remedy = f" {flag} keeps it." if flag else ""
        self._grid.notes.append(f"Dropped {quoted(name)}: {reason}.{remedy}")
        return dropped(name, reason)

    def _text(self, cells: pd.Series) -> Feature:
        if _hardly_repeats(cells):
            _refuse_near_miss(sample(cells))
            reason = "an identifier or free text, as its values hardly repeat"
            return self._drop(cells.name, reason, "--categorical")
        return self._categorical(cells.name, read_categories(cells))

    def _categorical(self, name: str, categories: Categories) -> Feature:
        if not categories.names:
            return self._drop(name, "it is empty")
        categories = categories.take(self._rows)
        details = f"{counted(len(categories.names), 'value')}: {listed(categories.names, 4)}"
        if n_missing := np.count_nonzero(categories.codes == 0):
            details += f"; {n_missing:,} missing"
        return Feature(Column(name, "categorical", details), categories=categories)

    def _numerical(self, name: str, parsed: Parsed) -> Feature:
        values, kind, too_large = parsed.values, parsed.kind, ()
        if (huge := np.abs(values) > np.finfo(np.float32).max).any():
            values, too_large = np.where(huge, np.nan, values), self._grid.cells(name)[huge]
        for cells, fault in ((parsed.unread, f"no {kind}"), (too_large, "infinite or too large")):
            if len(cells):
                self._grid.notes.append(
                    f"{quoted(name)}: took {counted(len(cells), 'cell')} as missing, such as "
                    f"{cite(cells)}, which is {fault}."
                )
        values = values[self._rows] if len(self._rows) < len(values) else values
        n_missing = np.count_nonzero(np.isnan(values))
        if n_missing == len(values):
            return self._drop(name, "it is empty")
        low, high = np.nanmin(values), np.nanmax(values)
        details = [f"{low:.7g} to {high:.7g}", ", ".join(parsed.spelling)]
        if kind == "date":
            details[0] = f"{_date(low)} to {_date(high)}, in days"
            how = f" ({details[1]})" if parsed.spelling else ""
            self._grid.notes.append(f"Read {quoted(name)} as dates or times{how}, in days.")
        if 0 < high - low < abs(low) / 1000:  # float32 would blur such values.
            values = values - low
            details.append("counted from the smallest")
        if n_missing:
            details.append(f"{n_missing:,} missing")
        about = Column(
            name, "date" if kind == "date" else "numerical", "; ".join(filter(None, details))
        )
        # Adding 0 makes −0 a plain 0, which a spreadsheet also does.
        return Feature(about, numbers=values.astype(np.float32) + 0)


def _is_scale(cells: pd.Series, parsed: Parsed) -> bool:
    """Whether the column is a short list of steps, such as 1, 2, 3+ or 36 months, 60 months."""
    has_words = len(parsed.unread) or (parsed.unit and not (parsed.values % 1 > 0).any())
    return bool(
        has_words and parsed.kind == "number" and cells.nunique(dropna=False) <= _SCALE_LENGTH
    )


def _refuse_mixture(cells: pd.Series, parsed: Parsed) -> None:
    """Read as text, amounts beside "unknown" or in two units would lose their order."""
    forms = parsed.unread.str.replace(r"\d[\d.,]*", "0", regex=True).unique().tolist()
    n_numbered = sum("0" in form for form in forms)
    are_codes = n_numbered > _MAX_UNITS
    are_whole = not (parsed.values % 1 > 0).any()
    are_steps = are_whole and n_numbered == len(forms) and cells.nunique() <= MAX_CATEGORIES
    n_values = pd.Series(parsed.values).nunique()
    if n_values > _SCALE_LENGTH and not are_codes and (not are_steps or _hardly_repeats(cells)):
        name = shlex.quote(cells.name)
        raise ambiguity(
            cells,
            f"it has {parsed.kind}s such as {cite(cells[~np.isnan(parsed.values)])}, but also "
            f"{counted(len(parsed.unread), 'cell')} such as {cite(parsed.unread)}",
            f"Add --numerical {name} to take those as missing, or --categorical or --drop.",
        )


def _refuse_near_miss(few: pd.Series) -> None:
    for pattern, (kind, remedy) in _NEAR_MISSES.items():
        if matches(few, pattern).sum() > _CLEAN_SHARE * len(few):
            reason = f"{cite(few)} may be {kind} or an identifier"
            raise ambiguity(few, reason, f"{remedy}, or pass the column to --drop.")


def _hardly_repeats(cells: pd.Series) -> bool:
    counts = cells.value_counts(sort=False)
    counts = counts.iloc[filled(pd.Series(counts.index), MISSING).index]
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
    return replace(feature, about=about, categories=pooled, is_pooled=True)
