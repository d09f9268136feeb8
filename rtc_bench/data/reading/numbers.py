"""A column as numbers: 1,234.5, 1.234,5, 1 234,5, (12), 12-, $12, 12 %, 12.5 kg, 1.0D+03."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from babel.numbers import NumberFormatError, get_group_symbol, parse_decimal

from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.text import (
    TEXT,
    ambiguity,
    arrow,
    cite,
    figures,
    matches,
    sample,
    spread,
)

# Locales that between them have every usual grouping of digits, with their decimal marks.
_LOCALES = {"en": ".", "en_IN": ".", "de": ","}
# The point of "Rs.12" is no digit. A price may end in ",-" for no cents, and an area in m2.
_AMOUNT = re.compile(
    r"((?:\D*?[A-Za-z]\.)?\D*?)"
    r"((?:[.,]\d+|\d(?:[\d.,' ’]*\d)?)(?:(?:[eE][-+]?|[dD][-+])\d+)?|(?i:inf(?:inity)?)$)"
    r"(?:[.,]-*)?(\D*(?:m\d)?)",
    re.ASCII,
)
# R 12 and R12.50 are rand, but R12 is a code.
_RAND = re.compile(r"[-(]?R(?: -?\d.*|-?[\d, ]+[.,]\d\d\)?)")
_SIGNS = {"n": 1, "+n": 1, "-n": -1, "n-": -1, "(n)": -1}
_TO_ONES = bytes.maketrans(b"0123456789", b"1" * 10)
# By the decimal mark. A point that is not known to be one becomes a comma, which no cast reads.
_TO_POINT = {",": bytes.maketrans(b",.", b".,"), None: bytes.maketrans(b".", b",")}


class Parsed(NamedTuple):
    """A column as float64, with NaN where a cell is missing or among the `unread`."""

    values: np.ndarray
    unread: pd.Series
    kind: str = "number"
    # How the values are written, where that is not the plain way.
    spelling: str = ""
    # What follows the numbers, if it is neither a currency nor a percent sign.
    unit: str = ""

    @classmethod
    def of(cls, cells: pd.Series, text: pd.Series, values: np.ndarray, **about: str) -> "Parsed":
        """From the values of `text`, which is the cells that are not missing."""
        in_place = pd.Series(values, text.index).reindex(cells.index).to_numpy()
        return cls(in_place, text[np.isnan(values)], **about)


class _Shape(NamedTuple):
    """One way to write a number, with ones for its digits, as in $1,111.11."""

    # The decimal marks with which the digits are well formed. None for other text.
    marks: tuple[str, ...] = ()
    digits: str = ""
    # How many characters stand before and after the digits.
    margins: tuple[int, int] = (0, 0)
    factor: float = np.nan
    unit: str = ""
    is_money: bool = False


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
        spelling = "decimal comma" if mark == "," else ""
        if (values := _plain(cells, mark)) is not None:
            return Parsed(values, cells.iloc[:0], spelling=spelling)
        if (values := _plain(text := figures(cells), mark)) is not None:
            return Parsed.of(cells, text, values, spelling=spelling)
        codes, shapes = _shapes(text)
        unit, shapes = _in_one_unit(codes, shapes)
        mark = self._grid.choices.decimal or self._mark(text, codes, shapes)
        values = _convert(text, codes, shapes, mark)
        spelling = "decimal comma" if mark == "," else ""
        if unit == "%":  # Beside 12 %, 0.15 is a share, but 15 could be either.
            is_percent = np.array([one.unit == "%" for one in shapes])[codes]
            values = np.where(is_percent, values / 100, np.where(abs(values) > 1, np.nan, values))
            return Parsed.of(cells, text, values, spelling="percent ÷ 100")
        return Parsed.of(cells, text, values, spelling=spelling, unit=unit)

    def _mark(self, text: pd.Series, codes: np.ndarray, shapes: list[_Shape]) -> str:
        """The decimal mark of cells such as 1.234, which are numbers with either."""
        needed = {one.marks[0] for one in shapes if len(one.marks) == 1}
        doubtful = [len(one.marks) > 1 and bool({*".,"} & {*one.digits}) for one in shapes]
        if len(needed) == 1 or not any(doubtful):
            return max(needed, default=".")
        if not needed and (mark := self._file_mark):
            # Whole numbers beside 12.345, and no 12.34, speak for a mark between thousands.
            has_whole = any(one.digits.isdigit() for one in shapes)
            has_decimals = any(mark in one.digits for one in shapes)
            is_money = any(one.is_money for one in shapes)
            is_presumed = (self._grid.separator, mark) == (",", ".") and not is_money
            if is_presumed or not (has_whole and has_decimals):
                return mark
        reason = f"{cite(text[np.array(doubtful)[codes]])} may have a decimal point or comma"
        raise ambiguity(text, reason, "Name the decimal mark: --decimal '.' or --decimal ','.")

    @cached_property
    def _file_mark(self) -> str | None:
        """The one mark that the file's other numbers show."""
        starts = (self._grid.cells(name).iloc[:2000] for name in self._grid.columns)
        numerical = (one for one in starts if one.dtype == TEXT and number_share(one) > 0.9)
        marks = {_shown_mark(figures(one)) for one in numerical} - {None}
        # A spreadsheet that writes decimal commas does not separate its cells by commas.
        return marks.pop() if len(marks) == 1 else "." if self._grid.separator == "," else None


def number_share(cells: pd.Series) -> float:
    """About what share of the filled cells are numbers, in any unit."""
    if cells.dtype != TEXT:
        return float(cells.dtype.kind != "M")
    if (few := _cast(arrow(spread(cells)))) is not None and np.isfinite(few).any():
        return 1.0
    codes, shapes = _shapes(sample(cells))
    return sum(bool(shapes[code].marks) for code in codes) / max(len(codes), 1)


def _shapes(text: pd.Series) -> tuple[np.ndarray, list[_Shape]]:
    """Each cell's index in a list of the shapes that occur.

    Babel takes 40 µs for a number, so it judges each shape once, and Arrow converts the cells.
    """
    shapes = _translated(text, _TO_ONES).dictionary_encode()
    # 0,123 is not 123, so a leading zero is part of the shape.
    codes, found = pd.factorize(2 * shapes.indices.to_numpy() + matches(text, r"\D*0.*"))
    spelled = shapes.dictionary.to_pylist()
    return codes, [_read_shape(spelled[n // 2].replace("1", "0", n % 2)) for n in found.tolist()]


@lru_cache(2**14)
def _read_shape(text: str) -> _Shape:
    text = re.sub("[−–—]", "-", text)
    if text.count("-") == 1 and _is_currency(unit := text.strip("- ")):  # An accountant's zero.
        return _Shape((".", ","), factor=0, unit=unit, is_money=True)
    if not (parts := _AMOUNT.fullmatch(text)):
        return _Shape()
    before, digits, after = parts.groups()
    sign = _SIGNS.get(re.sub(r"[^-+()]", "", before) + "n" + re.sub(r"[^-+()]", "", after))
    prefix, suffix = before.strip("-+( "), after.strip("-) ")
    # Other text before a number makes it a name, as in "room 12", and so does "5-star".
    is_priced = _is_currency(prefix) or bool(_RAND.fullmatch(text))
    if not sign or re.search(r"-\w", after) or not (is_priced or prefix in ("", "%", "'")):
        return _Shape()
    margins = len(before), len(text) - parts.end(2)
    unit = prefix + re.sub(r"(?<=\w{3})s$", "", suffix)  # 1 year, 2 years
    is_money = _is_currency(unit) or (is_priced and not suffix)
    marks = _marks(digits)
    return _Shape(marks, digits, margins, sign, unit, is_money) if marks else _Shape()


def _marks(digits: str) -> tuple[str, ...]:
    """The decimal marks with which Babel finds the digits well formed."""
    digits, marks = re.sub("^(?=[.,])", "0", digits.lower().replace("d", "e")), {}
    for locale, mark in _LOCALES.items():
        # Digits are grouped in one way, so the comma of 1 234,567 is a decimal mark.
        if not (re.search("[ '’]", digits) and re.search("[.,]", digits.replace(mark, ""))):
            with suppress(NumberFormatError, ArithmeticError):
                grouped = re.sub("[ '’]", get_group_symbol(locale), digits)
                marks[mark] = parse_decimal(grouped, locale, strict=True)
    return tuple(marks)


def _is_currency(text: str) -> bool:
    if len(text) <= 1:
        return bool(text) and unicodedata.category(text) == "Sc"
    from price_parser import parse_price

    return len(text) <= 4 and parse_price(f"{text} 1").currency in (text, text.rstrip("."))


def _shown_mark(cells: pd.Series) -> str | None:
    """The decimal mark of the first cell that is a number with only one of the two."""
    for cell in arrow(cells).drop_null().to_numpy():
        if "." in cell or "," in cell:
            marks = _read_shape(re.sub(r"(?<=[\d.,])\d|[1-9]", "1", cell)).marks
            if len(marks) == 1:
                return marks[0]
    return None


def _in_one_unit(codes: np.ndarray, shapes: list[_Shape]) -> tuple[str, list[_Shape]]:
    """The commonest unit, unless it is a currency, and the shapes with those in others unread."""
    counts = Counter[str]()
    for shape, count in zip(shapes, np.bincount(codes), strict=True):
        counts[shape.unit] += count if shape.marks else 0
    n_bare, unit = counts.pop("", 0), max(counts, key=counts.__getitem__, default="")
    is_money = any(one.is_money for one in shapes if one.unit == unit)
    # A bare 500 is an amount of money beside $12, but beside 1.2k it is in another unit.
    units = {unit, ""} if is_money or unit == "%" else {unit} if counts[unit] > n_bare else {""}
    kept = [
        one if one.unit in units or (one.digits, one.unit) == ("0", "") else _Shape()
        for one in shapes
    ]
    return "" if is_money else max(units), kept


def _convert(text: pd.Series, codes: np.ndarray, shapes: list[_Shape], mark: str) -> np.ndarray:
    """A number that is well formed only with the other mark leaves no doubt either."""
    alike: dict[tuple, list[int]] = {}
    for code, shape in enumerate(shapes):
        if shape.digits:
            used = mark if mark in shape.marks else shape.marks[0]
            swaps = dict.fromkeys(".,' ’", "") | {used: ".", "d": "e", "D": "e"}
            needed = tuple(pair for pair in swaps.items() if pair[0] in shape.digits)
            alike.setdefault((*shape.margins, needed), []).append(code)
    values = np.zeros(len(text))
    for (before, after, needed), members in alike.items():
        digits = arrow(text).filter(rows := np.isin(codes, members))
        if before or after:
            digits = pc.utf8_slice_codeunits(digits, before, -after or None)
        for old, new in needed:
            digits = digits if old == new else pc.replace_substring(digits, old, new)
        values[rows] = digits.cast(pa.float64())
    return values * np.array([one.factor for one in shapes])[codes]


def _translated(text: pd.Series, table: bytes) -> pa.Array:
    """`bytes.translate` on one buffer of all cells, which is far quicker than on each."""
    *buffers, content = pa.concat_arrays([pa.array([], pa.string()), *arrow(text).chunks]).buffers()
    translated = pa.py_buffer(content.to_pybytes().translate(table))
    return pa.Array.from_buffers(pa.string(), len(text), [*buffers, translated])


def _plain(text: pd.Series, mark: str | None) -> np.ndarray | None:
    """The values, if they are written as programs write them."""
    return _cast(arrow(text) if mark == "." else _translated(text, _TO_POINT[mark]))


def _cast(cells: pa.Array | pa.ChunkedArray) -> np.ndarray | None:
    try:
        cells[:200].cast(pa.float64(), safe=False)  # A long cast that fails is slow.
        return np.asarray(cells.cast(pa.float64(), safe=False))
    except pa.ArrowInvalid:
        return None
