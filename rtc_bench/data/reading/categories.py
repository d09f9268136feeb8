"""A column as categories, coded alike however its file spells them."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rtc_bench.data.reading.text import MISSING, MISSING_NUMBER, PADDING, TEXT, ungarbled

_NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]{1,3})?")
# Either 1.234 or 1234.
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# The answers of yes-or-no questions, in several languages.
YES = {"1", "true", "t", "yes", "y", "positive", "pos", "ja", "oui", "sí", "si", "sì", "sim", "да"}
YES |= {"wahr", "vrai", "verdadero", "tak", "是", "はい"}
NO = {"0", "false", "f", "no", "n", "negative", "neg", "nein", "non", "não", "nee", "nej", "нет"}
NO |= {"falsch", "faux", "falso", "nie", "否", "いいえ"}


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


def read_categories(
    cells: pd.Series,
    missing: Collection[str] = ("?",),
    values: Collection[str] = (),
    *,
    as_written: bool = False,
) -> Categories:
    """The column's categories.

    Among words only `missing` marks a gap. Among numbers or truth values NA and its like do too,
    unless they are known to be `values`. `as_written` keeps "?", and YES apart from yes.
    """
    found, spelled = cells.factorize()
    names = _names(spelled.astype(TEXT).tolist())
    missing = set() if as_written else set(missing).difference(values)
    gaps = {"", *missing, *(MISSING if as_written else MISSING_NUMBER)}.difference(values)
    numerical = bool(set(names) - gaps) and all(map(_NUMBER.fullmatch, set(names) - gaps))
    if numerical:
        names = ["" if name in gaps else _number_name(name) for name in names]
    elif {n.lower() for n in set(names) - (gaps & {"", *MISSING, *missing})} <= {"true", "false"}:
        names = ["" if name in gaps else name.lower() for name in names]
    elif not as_written:
        names = _one_spelling_each(names, np.bincount(found[found >= 0]), gaps)

    ordered = sorted(set(names) - {"", *missing})
    if numerical:
        ordered.sort(key=_value)
    code_of = {name: code for code, name in enumerate(ordered, start=1)}
    # factorize marks a missing value as −1, which picks the 0 at the end.
    codes = np.array([*(code_of.get(name, 0) for name in names), 0], np.int32)
    numbers = np.array(list(map(_value, ordered))) if numerical else None
    return Categories(codes[found], tuple(ordered), numbers)


def _names(spellings: list[str]) -> list[str]:
    """Rows that were joined from files of two encodings spell one value in two ways."""
    present = set(spellings)
    merged = (plain if (plain := ungarbled(one)) in present else one for one in spellings)
    return [unicodedata.normalize("NFC", one.strip(PADDING)) for one in merged]


def _one_spelling_each(names: list[str], counts: np.ndarray, gaps: set[str]) -> list[str]:
    """Words that differ only in case or spacing take the commonest spelling.

    Codes of one or two letters stay apart, since the alleles a and A are two things.
    """
    keys = [" ".join(unicodedata.normalize("NFKC", name).casefold().split()) for name in names]
    if len(set(keys)) == len(set(names)):
        return names
    words = {key for name, key in zip(names, keys, strict=True) if name not in gaps}
    are_answers = len(words) == 2 and (words <= YES | NO or words == {"m", "f"})
    by_count = sorted(zip(counts, names, keys, strict=True))
    commonest = {key: name for _, name, key in by_count if name not in gaps}
    return [
        commonest[key] if name not in gaps and (are_answers or _is_word(key)) else name
        for name, key in zip(names, keys, strict=True)
    ]


def _is_word(key: str) -> bool:
    return key == "no" or re.search(r"[^\W\d]{3}", key) is not None


def _value(number: str) -> float:
    return float(number.replace(",", "."))


def _number_name(text: str) -> str:
    """1.0 and 1e0 are the category 1. As codes, 01 is not 1, and 1.10 is not 1.1."""
    value = _value(text)
    if text.isdigit() or not value.is_integer() or abs(value) > 2**53:
        return text
    return text if _AMBIGUOUS.fullmatch(text) else str(int(value))
