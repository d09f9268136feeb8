"""A column as numbers, by the decimal mark and the unit that fit its cells."""

import re
from collections import Counter
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtc_bench.data.reading.amounts import BEFORE, DIGITS, Amount, read_amount
from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.readings import Parsed, settle
from rtc_bench.data.reading.text import MISSING_NUMBER, TEXT, arrow, filled, matches, sample, spread

_MARKS = {".": "a decimal point", ",": "a decimal comma"}
_REMEDY = "Name the decimal mark: --decimal '.' or --decimal ','."
_TO_ONES = bytes.maketrans(b"0123456789", b"1" * 10)


class NumberReader:
    """Reads a grid's columns, and lets them settle each other's decimal mark."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    def read(self, cells: pd.Series) -> Parsed:
        if cells.dtype.kind == "M":
            return Parsed(np.full(len(cells), np.nan), cells.dropna())
        if cells.dtype != TEXT:
            return Parsed(arrow(cells).cast(pa.float64(), safe=False).to_numpy(), cells.iloc[:0])
        mark = self._grid.choices.decimal or _shown_mark(spread(cells))
        spelling = ("decimal comma",) if mark == "," else ()
        if (values := _plain(cells, mark)) is not None:
            return Parsed(values, cells.iloc[:0], spelling=spelling)
        text = filled(cells, MISSING_NUMBER)
        values = _plain(text, mark)
        parsed = self._read_any(text) if values is None else Parsed(values, text, spelling=spelling)
        return parsed._replace(
            values=pd.Series(parsed.values, text.index).reindex(cells.index).to_numpy(),
            unread=text[np.isnan(parsed.values)],
        )

    def _read_any(self, written: pd.Series) -> Parsed:
        text = _normalised(written)
        shapes, amounts = _shapes(text)
        unit = _unit(shapes, amounts)
        amounts = [one if _has_unit(one, unit) else Amount({}) for one in amounts]
        mark = self._grid.choices.decimal or self._mark(written, shapes, amounts)
        digits = text
        if any(one.sign != 1 or one.unit for one in amounts) or not matches(text, DIGITS).all():
            found = pc.extract_regex(arrow(text), f"^{BEFORE}(?P<digits>{DIGITS}|(?i:inf))")
            digits = pd.Series(pc.struct_field(found, 0).fill_null("0"), text.index, TEXT)
        # A number that is well formed only with the other mark leaves no doubt either.
        marks = [mark if mark in one.values else next(iter(one.values), "") for one in amounts]
        values = np.full(len(text), np.nan)
        for used in set(marks) - {""}:
            rows = np.array([one == used for one in marks])[shapes]
            values[rows] = _cast(_ungrouped(digits if rows.all() else digits[rows], used))
        values *= np.array([one.sign for one in amounts])[shapes]
        spelling = ["decimal comma"] if mark == "," else []
        if unit.unit == "%":
            is_percent = np.array([one.unit == "%" for one in amounts])[shapes]
            # Beside 12 %, 0.15 is a share, but 15 could be either.
            values = np.where(is_percent, values / 100, np.where(abs(values) > 1, np.nan, values))
            spelling.append("percent ÷ 100")
        elif unit.unit:
            spelling.append(f"in {unit.unit}")
        word = "" if unit.is_money or unit.unit == "%" else unit.unit
        return Parsed(values, written, spelling=tuple(spelling), unit=word)

    def _mark(self, text: pd.Series, shapes: np.ndarray, amounts: list[Amount]) -> str:
        """The decimal mark of cells such as 1.234, which are numbers with either."""
        needed = {mark for one in amounts if len(one.values) == 1 for mark in one.values}
        doubtful = [one.values for one in amounts if len(set(one.values.values())) > 1]
        if not doubtful or len(needed) == 1:
            return max(needed, default=".")
        if not needed and (mark := self._file_mark):
            # Whole numbers beside 12.345, and no 12.34, speak for a mark between thousands.
            has_decimals = any(one[mark] == min(one.values()) for one in doubtful)
            has_whole = len(doubtful) < sum(bool(one.values) for one in amounts)
            if not (has_decimals and has_whole) or (self._grid.separator, mark) == (",", "."):
                return mark
        readings = {
            name: np.array([one.values.get(mark, np.nan) for one in amounts])[shapes]
            for mark, name in _MARKS.items()
        }
        return "." if settle(text, readings, _REMEDY) == _MARKS["."] else ","

    @cached_property
    def _file_mark(self) -> str | None:
        """The one mark that the file's other numbers show."""
        starts = (self._grid.cells(name).iloc[:2000] for name in self._grid.columns)
        numerical = (one for one in starts if one.dtype == TEXT and number_share(one) > 0.9)
        marks = {_shown_mark(_normalised(filled(one))) for one in numerical} - {None}
        # A spreadsheet that writes decimal commas does not separate its cells by commas.
        return marks.pop() if len(marks) == 1 else "." if self._grid.separator == "," else None


def number_share(cells: pd.Series) -> float:
    """About what share of the filled cells are numbers, in any unit."""
    if cells.dtype != TEXT:
        return float(cells.dtype.kind != "M")
    if (few := _cast(spread(cells))) is not None and np.isfinite(few).any():
        return 1.0
    shapes, amounts = _shapes(_normalised(sample(cells)))
    return sum(bool(amounts[shape].values) for shape in shapes) / max(len(shapes), 1)


def _shapes(text: pd.Series) -> tuple[np.ndarray, list[Amount]]:
    """Each cell's index in a list of the ways of writing that occur, such as $1,111.11.

    Babel takes 40 µs for a number, so it judges each shape once, and Arrow converts the cells.
    """
    cells = _joined(text)
    *buffers, content = cells.buffers()
    ones = pa.py_buffer(content.to_pybytes().translate(_TO_ONES))
    shapes = pa.Array.from_buffers(pa.string(), len(cells), [*buffers, ones]).dictionary_encode()
    # 0,123 is not 123, so a leading zero is part of the shape.
    codes, found = pd.factorize(2 * shapes.indices.to_numpy() + matches(text, r"\D*0.*"))
    spelled = shapes.dictionary.to_pylist()
    return codes, [read_amount(spelled[n // 2].replace("1", "0", n % 2)) for n in found.tolist()]


def _shown_mark(cells: pd.Series) -> str | None:
    """The decimal mark of the first cell that is a number with only one of the two."""
    for cell in arrow(cells).drop_null().to_numpy():
        if "." in cell or "," in cell:
            values = read_amount(re.sub(r"(?<=[\d.,])\d|[1-9]", "1", cell)).values
            if len(values) == 1:
                return next(iter(values))
    return None


def _unit(shapes: np.ndarray, amounts: list[Amount]) -> Amount:
    """A number in the unit with which most cells can be read."""
    units = Counter[str]()
    for amount, count in zip(amounts, np.bincount(shapes), strict=True):
        units[amount.unit] += count if amount.values else 0
    n_bare = units.pop("", 0)
    for name, count in units.most_common(1):
        unit = next(one for one in amounts if one.unit == name)
        if count > n_bare or unit.is_money or name == "%":
            return unit
    return Amount({})


def _has_unit(amount: Amount, unit: Amount) -> bool:
    """A bare 500 is an amount of money beside $12, but beside 1.2k it is in another unit."""
    may_be_bare = unit.is_money or unit.unit == "%" or set(amount.values.values()) == {0}
    return amount.unit == unit.unit or (not amount.unit and may_be_bare)


def _joined(text: pd.Series) -> pa.Array:
    """The cells in one buffer, which is far quicker to search than they are."""
    return pa.concat_arrays([pa.array([], pa.string()), *arrow(text).chunks])


def _normalised(text: pd.Series) -> pd.Series:
    """With plain spaces and digits in place of narrow or wide ones."""
    if _joined(text).buffers()[2].to_pybytes().isascii():
        return text
    return pd.Series(pc.utf8_normalize(arrow(text), "NFKC"), text.index, TEXT, text.name)


def _ungrouped(digits: pd.Series, mark: str) -> pd.Series:
    content = _joined(digits).buffers()[2].to_pybytes()
    for separator in {*".,' ’"} - {mark}:
        if separator.encode() in content:
            digits = digits.str.replace(separator, "")
    return digits.str.replace(",", ".") if mark == "," else digits


def _plain(text: pd.Series, mark: str | None) -> np.ndarray | None:
    """The values, if they are written as programs write them."""
    if mark != "." and b"." in _joined(text).buffers()[2].to_pybytes():
        return None
    return _cast(text.str.replace(",", ".") if mark == "," else text)


def _cast(cells: pd.Series) -> np.ndarray | None:
    try:
        arrow(cells)[:200].cast(pa.float64(), safe=False)  # A long cast that fails is slow.
        return arrow(cells).cast(pa.float64(), safe=False).to_numpy()
    except pa.ArrowInvalid:
        return None
