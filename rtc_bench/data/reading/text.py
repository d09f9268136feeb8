"""Cleaning the text of cells and names, and quoting it in messages."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtc_bench.errors import InputError

TEXT = pd.ArrowDtype(pa.string())
PADDING = " \t\r\n\0\x1a\xa0\u061c\u2009\u200b\u200e\u200f\u202a\u202c\u202f\u3000\ufeff"
# What only a program writes, for a value that it lacks,
NO_VALUE = (
    *("?", "NaN", "nan", "NaT", "<NA>", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
# what may also be a word, such as North America,
MISSING = (*NO_VALUE, "NA", "N/A", "n/a", "NULL", "null")
# and what people also type where a number is missing.
MISSING_NUMBER = (*MISSING, *"-–—.", "--", "None", "none", "na", "NAN", "n.a.", "missing")

_SAMPLE_SIZE, _N_RUNS = 200, 25
_NUMBER_LIKE = re.compile(r"[-+−($€£]*[.,]?\d[\d.,' \xa0]*([eEdD][-+]?\d+)?[-)%]?")
# Arabic's percent sign and marks in numbers, and the marks that set the direction of writing.
_ARABIC_SIGNS = str.maketrans("\u066a\u066b\u066c", "%. ", "\u061c\u200e\u200f")


def tidy_name(name: str) -> str:
    words = re.sub(r"[\x00-\x1f\x7f]", " ", name.strip(PADDING)).split()
    return unicodedata.normalize("NFC", " ".join(words))


def name_key(name: str) -> str:
    """A key that is equal for names that differ only in letter case or spacing."""
    return tidy_name(name).casefold()


def ungarbled(text: str) -> str:
    """Zürich for ZÃ¼rich, which is its UTF-8 shown as Windows-1252."""
    try:
        return text.encode("cp1252").decode()
    except UnicodeError:
        return text


def looks_like_number(cell: str) -> bool:
    return _NUMBER_LIKE.fullmatch(cell.strip(PADDING)) is not None


def filled(cells: pd.Series, missing: Collection[str] = ()) -> pd.Series:
    """The cells as text without padding, less those that are empty or among `missing`."""
    text = cells.astype(TEXT).dropna().str.strip(PADDING)
    gaps = pc.is_in(arrow(text), pa.array(["", *missing])).to_numpy()
    return text[~gaps] if gaps.any() else text


def figures(cells: pd.Series) -> pd.Series:
    """The cells that may be numbers or dates, with the digits and spaces of any script as ASCII."""
    with suppress(pa.ArrowInvalid):  # A column with gaps makes 31012021.0 of 31012021.
        cells = cells.astype("int64[pyarrow]") if cells.dtype.kind == "f" else cells
    text = filled(cells, MISSING_NUMBER)
    if len(text) and pc.ends_with(arrow(text), ".0").to_numpy().mean() > 0.5:
        text = text.str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    if pc.string_is_ascii(arrow(text)).to_numpy().all():
        return text
    text = pd.Series(pc.utf8_normalize(arrow(text), "NFKC"), text.index, TEXT, text.name)
    if not matches(text, r".*[^\P{Nd}0-9].*").any():
        return text
    digits = {ord(one): str(int(one)) for one in set("".join(text)) if one.isdecimal()}
    return text.str.translate(digits | _ARABIC_SIGNS)


def spread(cells: pd.Series, count: int = _SAMPLE_SIZE) -> pd.Series:
    """Runs of cells from all over the column. `iloc` would first copy all its chunks into one."""
    if len(cells) <= count:
        return cells
    length, starts = count // _N_RUNS, np.arange(_N_RUNS) * len(cells) // _N_RUNS
    runs = [chunk for start in starts for chunk in arrow(cells).slice(start, length).chunks]
    rows = cells.index[np.add.outer(starts, np.arange(length)).ravel()]
    return pd.Series(pa.concat_arrays(runs), rows, cells.dtype, cells.name)


def sample(cells: pd.Series) -> pd.Series:
    """A few of the column's `figures`, however rare they are."""
    few = figures(spread(cells))
    return few if len(few) >= _SAMPLE_SIZE / 4 else spread(figures(cells))


def arrow(cells: pd.Series) -> pa.ChunkedArray:
    return cells.array.__arrow_array__()


def matches(text: pd.Series, pattern: str) -> np.ndarray:
    """Like `str.fullmatch`, whose overhead would double the time for a wide table."""
    return pc.match_substring_regex(arrow(text), f"^(?:{pattern})$").fill_null(False).to_numpy()


def share(text: pd.Series, pattern: str) -> float:
    return matches(text, pattern).sum() / max(len(text), 1)


def ambiguity(cells: pd.Series, reason: str, remedy: str) -> InputError:
    return InputError(f"column {quoted(cells.name)} is ambiguous: {reason}. {remedy}")


def cite(cells: pd.Series) -> str:
    """The first of the cells, for a message: 'abc' in row 7."""
    return f"{quoted('' if cells.iloc[0] is pd.NA else cells.iloc[0])} in row {cells.index[0]}"


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else text[:59] + "…")


def listed(values: Sequence[object], at_most: int = 5) -> str:
    rest = f" and {len(values) - at_most:,} more" if len(values) > at_most else ""
    return ", ".join(map(quoted, values[:at_most])) + rest
