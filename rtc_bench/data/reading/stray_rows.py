"""Rows below the header that are no data: empty ones, repeated headers, units, totals, remarks.

A row with a label that other rows share is data, unless it is called a subtotal.
"""

import re
import shlex
from contextlib import suppress

import numpy as np
import pandas as pd

from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.numbers import NumberReader, number_share
from rtc_bench.data.reading.text import (
    MISSING,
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
_MEAN = "average|avg|mean|moyenne|mittelwert|durchschnitt|promedio"
_TOTAL = re.compile(rf"(?i)(\S+ )?({_SUM}|{_MEAN})( \S+)?\s*:?")
# Alone, one of these may be a name or a value.
_STATISTIC = rf"(?i)({_SUM}|{_MEAN}|count|median|std|st\.? ?dev|sd|m(in|ax)(imum)?|\d\d%)\s*:?"
_N_TOP, _N_BOTTOM, _MAX_SUSPECTS = 2, 20, 100


def drop_stray_rows(grid: Grid) -> None:
    key = name_key(grid.choices.target or "")
    target = next((name for name in grid.columns if name_key(name) == key), None)
    named = [name for name in grid.columns if name not in grid.unnamed]
    if len(named) > 1:  # In a single column, a gap is a row like the others.
        _drop_empty_rows_and_headers(grid, sorted(named, key=lambda name: name != target))
    grid.remove([name for name in grid.unnamed if not len(filled(grid.cells(name)))])
    if len(grid.rows) > _N_TOP and len(grid.columns) > 1:
        _drop_statistics(grid)
        rows = {row: _cells_of(grid, row) for row in _suspects(grid, target)}
        strays = {row: cells for row, cells in rows.items() if _is_stray(grid, cells, target)}
        starts = pd.Series({row: cells.iloc[0] for row, cells in strays.items()})
        grid.leave_out_rows(starts, "of totals, units or remarks")
        for row in _end_rows(grid).intersection([*rows]):
            _refuse_foreign_row(grid, rows[row], target)
        if grid.separator:
            _refuse_struck_rows(grid.cells(next(iter(grid.columns))))
        _drop_side_notes(grid)


def _drop_statistics(grid: Grid) -> None:
    """Last rows such as mean, std, min and max, whose labels may well be those of other rows."""
    if (first := grid.cells(next(iter(grid.columns)))).dtype == TEXT:
        last = first.iloc[-_N_BOTTOM:]
        block = last[np.logical_and.accumulate(matches(last, _STATISTIC)[::-1])[::-1]]
        is_block = len(block) > 1 and matches(block, f"(?i){_SUM}|{_MEAN}").any()
        if is_block and first.isin(block.tolist()).sum() == block.nunique():
            grid.leave_out_rows(block, "of statistics")


def _drop_side_notes(grid: Grid) -> None:
    choices = grid.choices
    chosen = set(map(name_key, [*choices.drop, *choices.categorical, *choices.numerical]))
    for name in [one for one in grid.unnamed if one in grid.columns and one not in chosen]:
        if len(cells := filled(grid.cells(name))) < len(grid.rows) / 20:
            if len(cells):
                grid.leave_out(f"the nearly empty {name}, without a name", f", for {cite(cells)}")
            grid.remove([name])


def _drop_empty_rows_and_headers(grid: Grid, names: list[str]) -> None:
    text = filled(grid.cells(names[0]))
    empty, headers = grid.rows.difference(text.index), text[text == names[0]]
    for name in names[1:]:
        if len(empty):
            empty = empty.difference(filled(grid.cells(name).loc[empty]).index)
    for name in names[-3:]:
        if len(headers):
            text = filled(grid.cells(name).loc[headers.index])
            headers = text[text == name]
    if len(empty):
        grid.notes.append(f"Skipped {counted(len(empty), 'empty row')}, from row {empty[0]} on.")
        grid.drop_rows(empty)
    if not looks_like_number(names[-1]):  # Under the names 0, 1, 2, such a row is data.
        grid.leave_out_rows(headers, "like the header")


def _end_rows(grid: Grid) -> pd.Index:
    return grid.rows[:_N_TOP].union(grid.rows[-_N_BOTTOM:])


def _suspects(grid: Grid, target: str | None) -> pd.Index:
    """Subtotals, and rows that have no label or one of their own: if many, those at the ends."""
    ends = _end_rows(grid)
    if target is None:
        return ends
    labels, first = grid.cells(target), grid.cells(next(iter(grid.columns)))
    codes = labels.factorize(use_na_sentinel=False)[0]
    alone = grid.rows[np.bincount(codes)[codes] == 1]
    rows = alone if len(alone) <= _MAX_SUSPECTS else alone.intersection(ends)
    if len(alone) > len(codes) / 2:  # Where labels hardly repeat, only last totals stand out.
        rows = rows.intersection([ends[-1]] if len(_cells_of(grid, ends[-1])) > 1 else [])
    for text in (one for one in (labels, first) if one.dtype == TEXT):
        rows = rows.union(grid.rows[matches(text, _SUBTOTAL)])
    return rows.union(ends.difference(filled(labels.loc[ends], ["-"]).index))


def _is_stray(grid: Grid, cells: pd.Series, target: str | None) -> bool:
    """Whether a row holds totals, units or a remark. Where another table starts, it refuses."""
    index, is_number = grid.rows.get_loc(cells.name), cells.map(looks_like_number).astype(bool)
    for name, word in cells[~is_number][:1].items():
        is_total = _TOTAL.fullmatch(word) and (" " not in word or sum(~is_number) == 1)
        if re.match(_SUBTOTAL, word) or (
            is_total and (filled(grid.cells(name)) == word).sum() == 1
        ):
            return True
    if is_number.any():
        is_low = index >= len(grid.rows) - _N_BOTTOM
        if target not in cells or not (is_low or index < _N_TOP):
            return False
        return any(_adds_up(grid, name, index) for name in cells.index[is_number][:5]) or (
            is_low and is_number[target] and _sums_up_labels(grid, str(target), index)
        )
    usual = _cells_of(grid, grid.rows[max(len(grid.rows) // 2, _N_TOP)])
    numbered = (name for name in cells.index if looks_like_number(usual.get(name, "")))
    replaces_numbers = any(number_share(grid.cells(name)) >= 0.5 for name in numbered)
    if target not in cells or (index < _N_TOP and replaces_numbers):
        return index < _N_TOP and replaces_numbers
    if len(cells) == 1 or cells.iloc[0].startswith("# "):
        return True
    if replaces_numbers or cells[target] == target:
        raise InputError(
            f"row {cells.name}, which starts with {cells.iloc[0][:60]!r}, looks like the header or "
            "legend of another table. Keep one table in the file, under one row of names."
        )
    return False


def _refuse_foreign_row(grid: Grid, cells: pd.Series, target: str | None) -> None:
    """A survey's questions, or a footer, share neither a label nor a category with other rows."""
    is_declared = name_key(target or "") in map(name_key, grid.choices.categorical)
    if is_declared or target not in cells or cells.drop(target).map(looks_like_number).any():
        return
    columns = map(grid.cells, cells.index)
    repeating = {one.name: one for one in columns if one.nunique() < len(one) / 10}
    is_alone = all((one == one[cells.name]).sum() == 1 for one in repeating.values())
    if is_alone and target in repeating and len(repeating) > 1:
        raise InputError(
            f"row {cells.name} shares neither its label {quoted(cells[target])} nor a category "
            "with another row, like a second header or a footer. Remove it. To train on it, "
            f"add --categorical {shlex.quote(str(target))}."
        )


def _cells_of(grid: Grid, row: int) -> pd.Series:
    """The filled cells of a row."""
    position = grid.positions[grid.rows.get_loc(row)]
    cells = {name: column[position] for name, column in grid.columns.items()}
    text = {name: str(cell).strip() for name, cell in cells.items() if cell.is_valid}
    gaps = ("", *MISSING, *grid.choices.missing)
    return pd.Series({name: one for name, one in text.items() if one not in gaps}, name=row)


def _adds_up(grid: Grid, name: str, index: int) -> bool:
    """Whether a cell is the sum of those above or below it, which marks totals in any language."""
    with suppress(InputError):
        values = NumberReader(grid).read(grid.cells(name)).values
        total = values[index]
        parts = np.nan_to_num(values[index + 1 :] if index < _N_TOP else values[:index])
        is_largest = np.count_nonzero(parts) >= 5 and abs(total) > np.abs(parts).max()
        return bool(is_largest and np.isclose(total, parts.sum(), rtol=1e-4))
    return False


def _sums_up_labels(grid: Grid, target: str, index: int) -> bool:
    """Whether a cell is no label, but the count or the mean of the few kinds above it."""
    labels = grid.cells(target).iloc[: index + 1]
    numbers = pd.Series(NumberReader(grid).read(labels).values)
    last, above = numbers.iloc[-1], numbers.iloc[:-1].dropna()
    is_count = last == labels.count() - 1 and labels.nunique() < last / 5
    is_mean = last % 1 > 0 and (above % 1 == 0).all() and abs(last - above.mean()) <= 0.05
    return bool(is_count or is_mean)


def _refuse_struck_rows(first: pd.Series) -> None:
    """Among rows that start with 12 or Rome, one with #12 or #Rome may have been struck out."""
    if 0 < (is_marked := matches(first, "#.+")).sum() < len(first) / 4:
        bare = first[is_marked].str.lstrip("# ")
        is_number = matches(bare, r"[-.,\d]+") & (number_share(first) > 0.7)
        is_alike = is_number | bare.isin(first[first.isin(bare.tolist())].tolist())
        if is_alike.any():
            cell = cite(first[is_marked][is_alike])
            raise InputError(f"{cell} may start a comment or a row. Remove such rows, or their #.")
