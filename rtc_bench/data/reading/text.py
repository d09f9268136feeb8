"""What text in a cell means before its type is known, and how it is quoted in messages."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

PADDING = " \t\r\n\0\xa0\u2009\u200b\u202f\u3000\ufeff"
# What programs write for a missing value. "None" and "Na" are real categories too often.
MISSING = (
    *("?", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "<NA>", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
MISSING_NUMBER = (
    *MISSING,
    "-",
    "--",
    "–",
    "—",
    ".",
    "None",
    "none",
    "na",
    "NAN",
    "n.a.",
    "missing",
)

_SAMPLE_SIZE = 200
_NUMBER_LIKE = re.compile(r"[-+−($€£]*[.,]?\d[\d.,' \xa0]*([eE][-+]?\d+)?[-)%]?")


def tidy_name(name: str) -> str:
    words = re.sub(r"[\x00-\x1f\x7f]", " ", name.strip(PADDING)).split()
    return unicodedata.normalize("NFC", " ".join(words))


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case or spacing."""
    return tidy_name(name).casefold()


def looks_like_number(cell: str) -> bool:
    return _NUMBER_LIKE.fullmatch(cell.strip(PADDING)) is not None


def is_text(cells: pa.Array) -> bool:
    return pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)


def trimmed(cells: pa.Array, missing: Sequence[str] = ()) -> pa.Array:
    """As text without padding, and null where that is empty or one of `missing`."""
    text = pc.utf8_trim(cells if is_text(cells) else cells.cast(pa.string()), PADDING)
    absent = pc.is_in(text, pa.array(["", *missing], text.type))
    return pc.if_else(absent, None, text) if absent.true_count else text


def sample(cells: pa.Array) -> pa.Array:
    """A few filled cells from all over the column."""
    filled = np.flatnonzero(as_mask(cells.is_valid()))
    return cells.take(filled[:: max(1, len(filled) // _SAMPLE_SIZE)])


def value_sample(cells: pa.Array) -> pa.Array:
    """A few trimmed cells that are not markers of a missing number, however rare those are."""
    few = sample(cells)
    values = trimmed(few, MISSING_NUMBER).drop_null()
    return values if len(values) >= len(few) / 4 else sample(trimmed(cells, MISSING_NUMBER))


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return as_mask(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def as_mask(flags: pa.Array) -> np.ndarray:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else text[:59] + "…")


def listed(values: Sequence[object], at_most: int = 5) -> str:
    rest = f" and {len(values) - at_most:,} more" if len(values) > at_most else ""
    return ", ".join(map(quoted, values[:at_most])) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
