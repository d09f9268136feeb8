"""What each column of a user's table is to a model: numbers, categories or nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from rtc_bench.data.dataset import Column
from rtc_bench.data.reading.categories import Categories, read_categories
from rtc_bench.data.reading.dates import date_share, read_dates
from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.identifiers import is_free_text, is_row_number
from rtc_bench.data.reading.numbers import NumberReader, Parsed
from rtc_bench.data.reading.text import counted, is_text, listed, quoted
from rtc_bench.errors import InputError

MAX_CATEGORIES = 100
# The width of the one-hot layer, for which columns are cut down to no fewer than _MIN_CAP values.
MAX_INDICATORS = 2000
_MIN_CAP = 8
# A column is numbers with typos if this share of it reads as numbers,
_CLEAN_SHARE = 0.9
# unless it is a short scale such as 1, 2, 3, "4+".
_SCALE_LENGTH = 12


@dataclass(frozen=True)
class Feature:
    """A dropped column has neither numbers nor categories."""

    about: Column
    numbers: np.ndarray | None = None
    categories: Categories | None = None


def dropped(name: str, reason: str) -> Feature:
    return Feature(Column(name, "dropped", reason))


class FeatureReader:
    """Types are decided on all rows, and values kept for `rows`. Adds to the grid's notes."""

    def __init__(self, grid: Grid, rows: np.ndarray) -> None:
        self._grid, self._rows = grid, rows
        self._numbers = NumberReader(grid)

    def infer(self, name: str) -> Feature:
        cells = self._grid.cells(name)
        if name in self._grid.nominal:
            return self._text(name, cells)
        share = self._numbers.share(cells)
        if share >= 0.8:
            parsed = self._numbers.read(name, cells)
            if is_row_number(name, parsed.values):
                return self._drop(name, "a row number or identifier", "--numerical")
            if _is_clean(parsed) and not (parsed.unread.any() and _is_scale(cells)):
                return self._numerical(name, parsed, "number")
        elif date_share(cells) >= 0.8 and _is_clean(parsed := read_dates(self._grid, name, cells)):
            return self._numerical(name, parsed, "date")
        if share >= 0.5:
            self._grid.notes.append(
                f"{quoted(name)} mixes numbers and text, and was read as text. "
                "--numerical reads the numbers and takes the rest as missing."
            )
        return self._text(name, cells)

    def as_numbers(self, name: str) -> Feature:
        cells = self._grid.cells(name)
        is_date = date_share(cells) > self._numbers.share(cells)
        parsed = read_dates(self._grid, name, cells) if is_date else self._numbers.read(name, cells)
        if parsed.unread.any() and np.isnan(parsed.values).all():
            raise InputError(
                f"--numerical {quoted(name)} holds no number, but text such as "
                f"{self._grid.cite(name, parsed.unread.argmax())}."
            )
        return self._numerical(name, parsed, "date" if is_date else "number")

    def as_categories(self, name: str) -> Feature:
        return self._categorical(name, read_categories(self._grid.cells(name), literal=True))

    def _drop(self, name: str, reason: str, flag: str | None = None) -> Feature:
        remedy = f" {flag} keeps it." if flag else ""
        self._grid.notes.append(f"Dropped {quoted(name)}: {reason}.{remedy}")
        return dropped(name, reason)

    def _text(self, name: str, cells: pa.Array) -> Feature:
        if is_free_text(cells):
            reason = "an identifier or free text, as its values hardly repeat"
            return self._drop(name, reason, "--categorical")
        return self._categorical(name, read_categories(cells))

    def _categorical(self, name: str, categories: Categories) -> Feature:
        if not categories.names:
            return self._drop(name, "it is empty")
        categories = categories.take(self._rows)
        details = f"{counted(len(categories.names), 'value')}: {listed(categories.names, 4)}"
        if n_missing := np.count_nonzero(categories.codes == 0):
            details += f"; {n_missing:,} missing"
        return Feature(Column(name, "categorical", details), categories=categories)

    def _numerical(self, name: str, parsed: Parsed, kind: str) -> Feature:
        huge = np.abs(parsed.values) > np.finfo(np.float32).max
        for cells, fault in ((parsed.unread, f"no {kind}"), (huge, "infinite or too large")):
            if cells.any():
                self._grid.notes.append(
                    f"{quoted(name)}: took {counted(cells.sum(), 'cell')} as missing, such as "
                    f"{self._grid.cite(name, cells.argmax())}, which is {fault}."
                )
        values = np.where(huge, np.nan, parsed.values)[self._rows]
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
    return bool(n_read >= _CLEAN_SHARE * (n_read + parsed.unread.sum()))


def _is_scale(cells: pa.Array) -> bool:
    return is_text(cells) and len(cells.unique()) <= _SCALE_LENGTH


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
    return replace(feature, about=about, categories=pooled)
