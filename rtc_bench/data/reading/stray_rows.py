"""Rows below the header that are no data: empty ones, units, totals, remarks, the header again."""

import re

import numpy as np
import pyarrow.compute as pc

from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.text import (
    MISSING_NUMBER,
    as_mask,
    counted,
    is_text,
    looks_like_number,
    name_key,
    quoted,
    trimmed,
)

_TOTAL = re.compile(r"(?i)((grand |sub)?totale?s?|sum(me)?|gesamt(summe)?|average|mean)\s*:?")
_MAX_FOOTER_ROWS = 20


def drop_stray_rows(grid: Grid, target: str) -> None:
    _drop_empty(grid, target)
    _drop_repeated_headers(grid, target)
    if len(grid) > 2 and _starts_with_units(grid, target):
        _drop(grid, 0, "a row of units or descriptions")
    for _ in range(_MAX_FOOTER_ROWS):
        if len(grid) < 3 or not (kind := _footer_kind(grid, target)):
            break
        _drop(grid, -1, kind)


def _drop(grid: Grid, index: int, kind: str) -> None:
    start = next(iter(_row(grid, index).values()))
    grid.notes.append(f"Skipped row {grid.row_number(index)}, {kind}: {quoted(start)}.")
    grid.drop_rows([index])


def _row(grid: Grid, index: int) -> dict[str, str]:
    """The filled cells of a row."""
    values = {name: column[grid.rows[index]].as_py() for name, column in grid.columns.items()}
    texts = {name: str(value).strip() for name, value in values.items() if value is not None}
    return {name: text for name, text in texts.items() if text}


def _occurs_once(grid: Grid, name: str, text: str) -> bool:
    return pc.equal(trimmed(grid.cells(name)), text).true_count <= 1


def _drop_empty(grid: Grid, target: str) -> None:
    empty = np.arange(len(grid))
    for name in (target, *grid.columns):
        if not len(empty):
            return
        cells = grid.cells(name, empty)
        empty = empty[as_mask((trimmed(cells) if is_text(cells) else cells).is_null())]
    if len(empty):
        grid.notes.append(f"Skipped {counted(len(empty), 'empty row')}.")
        grid.drop_rows(empty)


def _drop_repeated_headers(grid: Grid, target: str) -> None:
    """As joining files end to end leaves them."""
    repeats = np.arange(len(grid))
    for name in dict.fromkeys([target, *list(grid.columns)[-3:]]):
        cells = grid.cells(name, repeats)
        if not is_text(cells):
            return
        repeats = repeats[as_mask(pc.equal(pc.utf8_lower(trimmed(cells)), name_key(name)))]
    if len(repeats):
        grid.notes.append(
            f"Skipped {counted(len(repeats), 'repeat')} of the header, "
            f"the first in row {grid.row_number(repeats[0])}."
        )
        grid.drop_rows(repeats)


def _starts_with_units(grid: Grid, target: str) -> bool:
    """Words above every column of numbers, and no label that other rows have."""
    first = _row(grid, 0)
    if any(map(looks_like_number, first.values())):
        return False
    numerical = [name for name, text in _row(grid, 1).items() if looks_like_number(text)]
    if not any(
        first.get(name, "?") not in MISSING_NUMBER or first.get(name) == "-" for name in numerical
    ):
        return False
    return target not in first or _occurs_once(grid, target, first[target])


def _footer_kind(grid: Grid, target: str) -> str | None:
    last = _row(grid, -1)
    words = {name: text for name, text in last.items() if not looks_like_number(text)}
    if not words or not all(is_text(grid.columns[name]) for name in words):
        return None
    name, text = next(iter(words.items()))
    if len(last) == 1 and _occurs_once(grid, name, text):
        return "a remark below the table"
    labelled = target in words and not _occurs_once(grid, target, words[target])
    if _TOTAL.fullmatch(text) and not labelled and _occurs_once(grid, name, text):
        return "a row of totals"
    return None
