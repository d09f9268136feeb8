"""A column as categories, coded alike however its file spells them."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from rtc_bench.data.reading.numbers import AMBIGUOUS
from rtc_bench.data.reading.text import MISSING, MISSING_NUMBER, is_text, trimmed

_NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]{1,3})?")


@dataclass(frozen=True)
class Categories:
    """Codes 1..m in sorted order, and 0 for a missing value."""

    codes: np.ndarray
    names: tuple[str, ...]
    # The names' values, if all of them are numbers.
    numbers: np.ndarray | None = None

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.names) + 1)[1:]

    def take(self, rows: np.ndarray) -> "Categories":
        """Those rows, coded for the categories that they have."""
        codes = self.codes[rows]
        kept = np.flatnonzero(Categories(codes, self.names).counts())
        recoded = np.zeros(len(self.names) + 1, np.int32)
        recoded[kept + 1] = np.arange(1, len(kept) + 1)
        numbers = None if self.numbers is None else self.numbers[kept]
        return Categories(recoded[codes], tuple(self.names[i] for i in kept), numbers)


def read_categories(cells: pa.Array, literal: bool = False) -> Categories:
    """With `literal`, words like NA are categories too, except among numbers."""
    coded = cells.dictionary_encode()
    markers = () if literal and is_text(cells) else MISSING
    spelled = trimmed(coded.dictionary, markers).to_pylist()
    names = [text and _composed(text) for text in spelled]

    value_of: dict[str, float] = {}
    gaps = {None, *(MISSING if literal else MISSING_NUMBER)}
    if all(name in gaps or _is_number(name) for name in names) and any(map(_is_number, names)):
        names = [_number_name(name) if _is_number(name) else None for name in names]
        value_of = {name: float(name.replace(",", ".")) for name in names if name}
    elif all(name is None or name.lower() in ("true", "false") for name in names):
        names = [name and name.lower() for name in names]

    ordered = sorted({name for name in names if name})
    if value_of:
        ordered.sort(key=value_of.__getitem__)
    code_of = {name: code for code, name in enumerate(ordered, start=1)}
    codes = np.array([*(code_of.get(name, 0) for name in names), 0], np.int32)
    numbers = np.array([value_of[name] for name in ordered]) if value_of else None
    return Categories(codes[coded.indices.fill_null(-1).to_numpy()], tuple(ordered), numbers)


def _composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def _is_number(name: str | None) -> bool:
    return name is not None and _NUMBER.fullmatch(name) is not None


def _number_name(text: str) -> str:
    """1.0 and 1e0 are the category 1. As codes, 01 is not 1, and 1.10 is not 1.1."""
    value = float(text.replace(",", "."))
    if text.isdigit() or not value.is_integer() or abs(value) > 2**53:
        return text
    return text if re.fullmatch(AMBIGUOUS, text) else str(int(value))
