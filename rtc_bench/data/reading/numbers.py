"""Numbers in any usual spelling: 1234.5, 1,234.5, 1.234,5, 1 234,5, (12), 12-, $12, 12 %."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.text import (
    MISSING_NUMBER,
    as_mask,
    is_text,
    matches,
    quoted,
    sample,
    trimmed,
    value_sample,
)
from rtc_bench.errors import InputError

# Either 1.234 or 1234.
AMBIGUOUS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_OTHER_MARK = {".": ",", ",": "."}
_SPELLINGS = {
    mark: rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}]\d{{2,3}})*[{other}]\d{{3}})(?:[{mark}]\d*)?"
    rf"|[{mark}]\d+)(?:[eE][-+]?\d+)?|[-+]?(?i:inf|infinity)"
    for mark, other in _OTHER_MARK.items()
}
_CURRENCY = "[$€£¥₹]"
_SPACED_THOUSANDS = r"[^\d]*\d{1,3}(?:[ '’]\d{3})+(?:[^\d ].*| [^\d]+)?"
_SIGNS = {r"^\((.*)\)$": r"-\1", r"^([\d.,]+)-$": r"-\1", r"^([-+]) ": r"\1"}


@dataclass(frozen=True)
class Parsed:
    """A column as float64. NaN marks a cell that is missing or `unread`."""

    values: np.ndarray
    unread: np.ndarray
    # How the values are written, where that is not the plain way.
    spelling: str = ""


class NumberReader:
    """Reads a grid's columns, and lets them settle each other's decimal mark."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    def share(self, cells: pa.Array) -> float:
        """About what share of the filled cells are numbers."""
        if not is_text(cells):
            return float(not pa.types.is_timestamp(cells.type))
        text = value_sample(cells)
        if not len(text):
            return 0.0
        if _cast(text) is not None:
            return 1.0
        return float(matches(_bare(text)[0], "|".join(_SPELLINGS.values())).mean())

    def read(self, name: str, cells: pa.Array) -> Parsed:
        none_unread = np.zeros(len(cells), bool)
        if not is_text(cells):
            values = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
            return Parsed(values, none_unread)
        if (values := _plain(cells)) is not None:
            return Parsed(values, none_unread)
        text = trimmed(cells, MISSING_NUMBER)
        if (values := _plain(text)) is not None:
            return Parsed(values, none_unread)
        if (values := _plain_but_for_commas(text)) is not None:
            return Parsed(values, none_unread, "decimal comma")

        text, percent = _bare(text)
        mark = self._mark(name, text)
        values = _convert(text, mark)
        filled = as_mask(text.is_valid())
        if len(rest := np.flatnonzero(filled & np.isnan(values))):
            values[rest] = _convert(text.take(rest), _OTHER_MARK[mark])
            others = rest[~np.isnan(values[rest])]
            if len(others) and len(doubtful := np.flatnonzero(matches(text, AMBIGUOUS))):
                raise self._ambiguity(name, doubtful[0], "the column uses both decimal marks")
        values[percent] /= 100
        spelling = ["decimal comma"] * (mark == ",") + ["percent ÷ 100"] * bool(percent.any())
        return Parsed(values, filled & np.isnan(values), ", ".join(spelling))

    def _mark(self, name: str, text: pa.Array) -> str:
        if votes := _votes(sample(text)) or _votes(text):
            return max(votes, key=votes.__getitem__)
        doubtful = np.flatnonzero(matches(text, AMBIGUOUS))
        if not len(doubtful):
            return "."
        if self._file_mark:
            return self._file_mark
        if len(doubtful) < len(text) - text.null_count:
            raise self._ambiguity(name, doubtful[0], "no other number in the file shows which")
        # Every value has the mark, so the two readings differ only in their unit.
        self._grid.notes.append(
            f"{quoted(name)}: took the mark in {self._grid.cite(name, doubtful[0])} as a decimal "
            "mark. If it separates thousands, the column is only scaled by 1/1000."
        )
        return text[doubtful[0]].as_py()[-4]

    @cached_property
    def _file_mark(self) -> str | None:
        marks: set[str] = set()
        for name in self._grid.columns:
            cells = self._grid.cells(name, slice(2000))
            if is_text(cells) and self.share(cells) > 0.9:
                marks.update(_votes(_bare(trimmed(cells))[0]))
        return marks.pop() if len(marks) == 1 else self._grid.usual_mark

    def _ambiguity(self, name: str, index: np.integer, reason: str) -> InputError:
        return InputError(
            f"column {quoted(name)} is ambiguous: {self._grid.cite(name, index)} may have decimals "
            f"or a thousands separator, and {reason}. Save the column with one decimal mark and "
            "without thousands separators, or leave it out with --drop."
        )


def _cast(text: pa.Array) -> np.ndarray | None:
    try:
        return text.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    except pa.ArrowInvalid:
        return None


def _plain(text: pa.Array) -> np.ndarray | None:
    """The values, if programs would write them so and no point can be a thousands separator."""
    few = sample(text)
    if _cast(few) is None or (values := _cast(text)) is None:  # A cast that fails is slow.
        return None
    if not as_mask(pc.match_substring(few, ".")).any():
        few = text.filter(pc.match_substring(text, "."))
    return values if not len(few) or _votes(few) else None


def _plain_but_for_commas(text: pa.Array) -> np.ndarray | None:
    few = sample(text)
    if list(_votes(few)) != [","] or _cast(pc.replace_substring(few, ",", ".")) is None:
        return None
    if b"." in text.buffers()[2].to_pybytes():
        return None
    return _cast(pc.replace_substring(text, ",", "."))


def _votes(text: pa.Array) -> dict[str, int]:
    """How many cells are numbers with only the one decimal mark, for each mark that has any."""
    point, comma = (matches(text, spelling) for spelling in _SPELLINGS.values())
    counts = {".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())}
    return {mark: count for mark, count in counts.items() if count}


def _convert(text: pa.Array, mark: str) -> np.ndarray:
    valid = matches(text, _SPELLINGS[mark])
    if valid.sum() < len(text) - text.null_count:
        text = pc.if_else(valid, text, None)
    text = pc.replace_substring(text, _OTHER_MARK[mark], "")
    if mark == ",":
        text = pc.replace_substring(text, ",", ".")
    return text.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def _bare(text: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Only digits, marks and a leading sign; and which cells were percentages."""
    percent = np.zeros(len(text), bool)
    decorated = as_mask(pc.match_substring_regex(text, r"[^-+\d.,eE]|-$"))
    if not decorated.any():
        return text, percent
    part = text.filter(decorated)
    # Rewriting is slow, so each step first looks whether the column has any use for it.
    characters = _characters(part)
    if not characters.isascii():
        part = pc.replace_substring_regex(pc.utf8_normalize(part, "NFKC"), "[−–]", "-")
        characters = _characters(part)
    if currency := re.search(_CURRENCY, characters):  # A second currency stays unread.
        part = pc.replace_substring(part, currency[0], "", max_replacements=1)
    if "%" in characters:
        percent[decorated] = as_mask(pc.ends_with(part, "%"))
        part = pc.utf8_rtrim(part, "%")
    part = pc.utf8_trim(part, " ")
    if separators := set(characters) & set(" '’"):
        spaced, joined = matches(part, _SPACED_THOUSANDS), part
        for separator in separators:
            joined = pc.replace_substring(joined, separator, "")
        part = pc.if_else(spaced, joined, part)
    if matches(part, r"\(.*|.*-|[-+] .*").any():
        for pattern, replacement in _SIGNS.items():
            part = pc.replace_substring_regex(part, pattern, replacement)
    return pc.replace_with_mask(text, decorated, part), percent


def _characters(text: pa.Array) -> str:
    """The column's text run together, without its digits."""
    return text.buffers()[2].to_pybytes().translate(None, b"0123456789.,").decode(errors="ignore")
