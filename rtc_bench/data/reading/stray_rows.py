"""Rows below the header that are no data: empty ones, repeated headers, units, totals, remarks.

A row with a label that other rows share is data, whatever else it holds.
"""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.numbers import NumberReader, number_share
from rtc_bench.data.reading.text import (
    MISSING_NUMBER,
    TEXT,
    cite,
    filled,
    looks_like_number,
    matches,
    name_key,
    quoted,
)
from rtc_bench.errors import InputError
from rtc_bench.wording import counted

_SUBTOTAL = r"(?i:sub[- ]?totale?|sous-total|zwischensumme)"
_SUM = r"totaa?l[est]?|sum(me|a)?|somm?[ae]|gesamt\w*|итого|всего|合計|合计|总计"
_MEAN = "average|mean|moyenne|mittelwert"
_TOTAL = re.compile(rf"(?i)(\S+ )?({_SUBTOTAL}|{_SUM}|{_MEAN})( \S+)?\s*:?")
_N_TOP, _N_BOTTOM, _MAX_SUSPECTS = 2, 20, 100


def drop_stray_rows(grid: Grid) -> None:
    key = name_key(grid.choices.target or "")
    target = next((name for name in grid.columns if name_key(name) == key), None)
    named = [name for name in grid.columns if name not in grid.unnamed]
    empty = repeats = grid.rows
    for name in [target, *named] if target else named:
        if len(empty):
            cells = grid.cells(name).loc[empty]
            full = filled(cells) if cells.dtype == TEXT else cells.dropna()
            empty = empty.difference(full.index)
    for name in [target, *named[-3:]] if target else named[-3:]:
        if len(repeats):
            text = filled(grid.cells(name).loc[repeats])
            repeats = text.index[text == name]
    if len(named) == 1:  # Skipping a gap would shift the only thing that identifies a row.
        empty = empty[:0]
    for rows, kind in ((empty, "empty row"), (repeats, "repeated header")):
        if len(rows):
            grid.notes.append(f"Skipped {counted(len(rows), kind)}, the first in row {rows[0]}.")
            grid.drop_rows(rows)
    grid.remove([name for name in grid.unnamed if not len(filled(grid.cells(name)))])
    if len(grid.rows) <= 2:
        return
    kinds = {row: _kind(grid, row, target) for row in _suspects(grid, target)}
    for row in (strays := [row for row in kinds if kinds[row]]):
        start = next(iter(_cells_of(grid, row).values()))
        grid.notes.append(f"Skipped row {row}, {kinds[row]}: {quoted(start)}.")
    if strays:
        grid.left_out.append(f"{counted(len(strays), 'row')} of totals, units or remarks")
    grid.drop_rows(strays)
    if grid.separator:
        _refuse_commented_rows(grid.cells(next(iter(grid.columns))))


def _refuse_commented_rows(first: pd.Series) -> None:
    """Among rows that start with 12 or Rome, one with #12 or #Rome may have been struck out."""
    is_marked = matches(first, "#.+")
    if not 0 < is_marked.sum() < len(first) / 4:
        return
    marked, others = first[is_marked], first[~is_marked]
    bare = marked.str.lstrip("# ")
    is_alike = bare.isin(others.dropna().unique()).to_numpy()
    if number_share(others) > 0.9:
        is_alike = is_alike | [looks_like_number(text) for text in bare]
    if is_alike.any():
        raise InputError(
            f"{cite(marked[is_alike])} may start a comment or a row of data. Remove such rows, or "
            "their #."
        )


def _suspects(grid: Grid, target: str | None) -> pd.Index:
    """Subtotals, rows with a label of their own, and rows at either end that have none."""
    ends = grid.rows[:_N_TOP].union(grid.rows[-_N_BOTTOM:])
    if target is None:
        return ends
    labels, first = grid.cells(target), grid.cells(next(iter(grid.columns)))
    codes = labels.factorize(use_na_sentinel=False)[0]
    alone = grid.rows[np.bincount(codes)[codes] == 1]
    if len(alone) > len(grid.rows) / 2:
        alone = alone[:0]
    elif len(alone) > _MAX_SUSPECTS:
        alone = alone.intersection(ends)
    for text in (one for one in (labels, first) if one.dtype == TEXT):
        alone = alone.union(grid.rows[matches(text, _SUBTOTAL)])
    if labels.dtype == TEXT:
        alone = alone.union(grid.rows[matches(labels, "# .*")][:_MAX_SUSPECTS])
    return alone.union(ends.difference(filled(labels.loc[ends], ["-"]).index))


def _kind(grid: Grid, row: int, target: str | None) -> str | None:
    """What the row is, or None if it may be data. Where another table starts, it refuses."""
    cells, index = _cells_of(grid, row), grid.rows.get_loc(row)
    numbers = [name for name, text in cells.items() if looks_like_number(text)]
    words = [name for name in cells if name not in numbers and cells[name] not in MISSING_NUMBER]
    if words and _TOTAL.fullmatch(word := cells[words[0]]):
        is_alone = (filled(grid.cells(words[0])) == word).sum() == 1
        if re.match(_SUBTOTAL, word) or (is_alone and (len(words) == 1 or " " not in word)):
            return "a row of totals"
    is_low = index >= max(len(grid.rows) - _N_BOTTOM, _N_TOP)
    if is_low and target in cells and any(_adds_up(grid, name, index) for name in numbers[:5]):
        return "a row of totals"
    if index < _N_TOP and not numbers:
        below = _cells_of(grid, grid.rows[_N_TOP])
        heads = [name for name in cells if name in words or cells[name] == "-"]
        if any(looks_like_number(below.get(name, "")) for name in heads):
            return "a row of units or descriptions"
    if words and len(cells) == 1 < len(grid.columns):
        is_apart = grid.rows[index - 1] < row - 1 or re.match(r"[#*]|.*:( |$)", cells[words[0]])
        if target in cells or (is_low and is_apart):
            return "a remark"
    elif words and not numbers and target in words:
        if cells[words[0]].startswith("# "):
            return "a remark"
        usual = _cells_of(grid, grid.rows[len(grid.rows) // 2])
        if any(looks_like_number(usual.get(name, "")) for name in words) or cells[target] == target:
            raise InputError(
                f"row {row}, which starts with {quoted(cells[words[0]])}, looks like the header or "
                "legend of another table. Keep one table in the file, under one row of names."
            )
    return None


def _cells_of(grid: Grid, row: int) -> dict[str, str]:
    """The filled cells of a row."""
    position = grid.positions[grid.rows.get_loc(row)]
    cells = {name: column[position] for name, column in grid.columns.items()}
    return {
        name: text for name, cell in cells.items() if cell.is_valid and (text := str(cell).strip())
    }


def _adds_up(grid: Grid, name: str, index: int) -> bool:
    """Whether a cell is the sum of those above it, which marks totals in any language."""
    with suppress(InputError):
        values = NumberReader(grid).read(grid.cells(name)).values
        total, above = values[index], np.nan_to_num(values[:index])
        is_largest = np.count_nonzero(above) >= 5 and abs(total) > np.abs(above).max()
        return bool(is_largest and np.isclose(total, above.sum(), rtol=1e-4))
    return False
