"""Cleaning the text of cells and names, and quoting it in messages."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import accumulate

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

TEXT = pd.ArrowDtype(pa.string())
PADDING = " \t\r\n\0\x1a\xa0\u2009\u200b\u200e\u200f\u202a\u202c\u202f\u3000\ufeff"
# What only a program writes, for a value that it lacks,
NO_VALUE = (
    *("?", "NaN", "nan", "NaT", "<NA>", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
# what may also be a word, such as North America,
MISSING = (*NO_VALUE, "NA", "N/A", "n/a", "NULL", "null")
# and what people also type where a number is missing.
MISSING_NUMBER = (*MISSING, *"-–—.", "--", "None", "none", "na", "NAN", "n.a.", "missing")

_SAMPLE_SIZE = 200
_NUMBER_LIKE = re.compile(r"[-+−($€£]*[.,]?\d[\d.,' \xa0]*([eE][-+]?\d+)?[-)%]?")


def tidy_name(name: str) -> str:
    words = re.sub(r"[\x00-\x1f\x7f]", " ", name.strip(PADDING)).split()
    return unicodedata.normalize("NFC", " ".join(words))


def name_key(name: str) -> str:
    """A key that is equal for names that differ only in letter case or spacing."""
    return tidy_name(name).casefold()


def looks_like_number(cell: str) -> bool:
    return _NUMBER_LIKE.fullmatch(cell.strip(PADDING)) is not None


def filled(cells: pd.Series, missing: Collection[str] = ()) -> pd.Series:
    """The cells as text without padding, less those that are empty or among `missing`."""
    text = cells.astype(TEXT).dropna().str.strip(PADDING)
    gaps = pc.is_in(arrow(text), pa.array(["", *missing])).to_numpy()
    return text[~gaps] if gaps.any() else text


def spread(cells: pd.Series, count: int = _SAMPLE_SIZE) -> pd.Series:
    """A few cells from all over the column. `iloc` would first copy all its chunks into one."""
    step, chunks = len(cells) // count + 1, arrow(cells).chunks
    if step == 1:
        return cells
    starts = accumulate(map(len, chunks), initial=0)
    few = [chunk[-start % step :: step] for chunk, start in zip(chunks, starts, strict=False)]
    return pd.Series(pa.concat_arrays(few), cells.index[::step], cells.dtype, cells.name)


def sample(cells: pd.Series) -> pd.Series:
    """A few cells that are not markers of a missing number, however rare those cells are."""
    few = filled(spread(cells), MISSING_NUMBER)
    return few if len(few) >= _SAMPLE_SIZE / 4 else spread(filled(cells, MISSING_NUMBER))


def arrow(cells: pd.Series) -> pa.ChunkedArray:
    return cells.array.__arrow_array__()


def matches(text: pd.Series, pattern: str) -> np.ndarray:
    """Like `str.fullmatch`, whose overhead would double the time for a wide table."""
    return pc.match_substring_regex(arrow(text), f"^(?:{pattern})$").fill_null(False).to_numpy()


def cite(cells: pd.Series) -> str:
    """The first of the cells, for a message: 'abc' in row 7."""
    return f"{quoted('' if cells.iloc[0] is pd.NA else cells.iloc[0])} in row {cells.index[0]}"


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else text[:59] + "…")


def listed(values: Sequence[object], at_most: int = 5) -> str:
    rest = f" and {len(values) - at_most:,} more" if len(values) > at_most else ""
    return ", ".join(map(quoted, values[:at_most])) + rest
