"""What each column of a user's table is to a model: numbers, categories or nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rtc_bench.data.dataset import Column
from rtc_bench.data.reading.categories import Categories, read_categories
from rtc_bench.data.reading.dates import date_share, fits_format, read_dates
from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.numbers import NumberReader, Parsed
from rtc_bench.data.reading.text import MISSING, cite, filled, listed, quoted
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
# In fewer rows, values are often all different by chance.
_MIN_ID_ROWS = 20
_ID_NAME = re.compile(r"(?i:(^|[^a-z])(id|index)$|^id[^a-z]|^unnamed: \d|^column 1$)|[a-z]I[dD]$")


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
        share = self._numbers.share(cells)
        if share >= 0.8:
            parsed = self._numbers.read(cells)
            if is_row_number(name, parsed.values):
                return self._drop(name, "a row number or identifier", "--numerical")
            is_scale = len(parsed.unread) and cells.nunique(dropna=False) <= _SCALE_LENGTH
            if _is_clean(parsed) and not is_scale:
                return self._numerical(name, parsed, "number")
        elif date_share(cells) >= 0.8 and _is_clean(parsed := read_dates(cells, self._date_format)):
            return self._numerical(name, parsed, "date")
        if share >= 0.5:
            self._grid.notes.append(
                f"{quoted(name)} mixes numbers and text, and was read as text. "
                "--numerical reads the numbers and takes the rest as missing."
            )
        return self._text(cells)

    def parse(self, name: str) -> tuple[Parsed, str]:
        """All the cells as a "date" or as a "number", whichever more of them are."""
        cells = self._grid.cells(name)
        if fits_format(cells, self._date_format) or date_share(cells) > self._numbers.share(cells):
            return read_dates(cells, self._date_format), "date"
        return self._numbers.read(cells), "number"

    def as_numbers(self, name: str) -> Feature:
        parsed, kind = self.parse(name)
        if len(parsed.unread) and np.isnan(parsed.values).all():
            raise InputError(f"--numerical {quoted(name)} holds no number: {cite(parsed.unread)}.")
        return self._numerical(name, parsed, kind)

    def as_categories(self, name: str) -> Feature:
        return self._categorical(name, read_categories(self._grid.cells(name), missing=()))

    def _drop(self, name: str, reason: str, flag: str | None = None) -> Feature:
        remedy = f" {flag} keeps it." if flag else ""
        self._grid.notes.append(f"Dropped {quoted(name)}: {reason}.{remedy}")
        return dropped(name, reason)

    def _text(self, cells: pd.Series) -> Feature:
        if _hardly_repeats(cells):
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

    def _numerical(self, name: str, parsed: Parsed, kind: str) -> Feature:
        values, too_large = parsed.values, ()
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
        details = [f"{low:.7g} to {high:.7g}", parsed.spelling]
        if kind == "date":
            details[0] = f"{_date(low)} to {_date(high)}, in days"
            how = f" ({parsed.spelling})" if parsed.spelling else ""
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


def _is_clean(parsed: Parsed) -> bool:
    n_read = np.count_nonzero(~np.isnan(parsed.values))
    return bool(n_read >= _CLEAN_SHARE * (n_read + len(parsed.unread)))


def _hardly_repeats(cells: pd.Series) -> bool:
    counts = filled(cells, MISSING).value_counts(sort=False)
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
