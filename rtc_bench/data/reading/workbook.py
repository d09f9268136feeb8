"""Excel and OpenDocument workbooks."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from rtc_bench.data.reading.grid import Grid, unique_names
from rtc_bench.data.reading.header import HEAD_ROWS, Rows, find_header, rows_naming
from rtc_bench.data.reading.limits import check_size
from rtc_bench.data.reading.text import is_text, listed, quoted
from rtc_bench.errors import InputError

_BATCH_ROWS = 2000


def read_workbook(path: Path, target: str | None) -> Grid:
    """Read the largest sheet that has the target; a sheet of notes may mention it too."""
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
    except CalamineError as error:
        raise InputError(f"it cannot be read as a workbook ({error}). Save it again.") from error
    sheets = [sheet for sheet in sheets if sheet.height]
    if not sheets:
        raise InputError("it is empty.")
    for sheet in sheets:
        check_size(sheet.height - 1, sheet.width)
    sheet = max(sheets, key=lambda one: (bool(rows_naming(_head(one), target)), one.height))
    notes = []
    if others := [other.name for other in sheets if other is not sheet]:
        notes.append(f"Read the sheet {quoted(sheet.name)}, and not {listed(others)}.")

    head = _head(sheet)
    header = find_header(head, target, notes)
    names = unique_names(head[header], target, notes)
    body = islice(sheet.iter_rows(), header + 1, None)
    chunks: list[list[pa.Array]] = [[] for _ in names]
    while rows := list(islice(body, _BATCH_ROWS)):
        for column, cells in zip(chunks, zip(*rows, strict=True), strict=True):
            column.append(_array(cells))
    return Grid(dict(zip(names, map(_column, chunks), strict=True)), header + 2, notes)


def _head(sheet: CalamineSheet) -> Rows:
    return [[_as_text(cell) for cell in row] for row in islice(sheet.iter_rows(), HEAD_ROWS)]


def _array(cells: Sequence[Any]) -> pa.Array:
    if all(type(cell) in (float, int) or cell == "" for cell in cells):
        return pa.array([None if cell == "" else float(cell) for cell in cells], pa.float64())
    return _text_array(cells)


def _text_array(cells: Sequence[Any]) -> pa.Array:
    return pa.array([None if cell is None else _as_text(cell) for cell in cells], pa.string())


def _column(chunks: Sequence[pa.Array]) -> pa.ChunkedArray:
    """Numbers if all its cells are, and otherwise text."""
    if not any(map(is_text, chunks)):
        return pa.chunked_array(chunks, pa.float64())
    return pa.chunked_array([c if is_text(c) else _text_array(c.to_pylist()) for c in chunks])


def _as_text(cell: Any) -> str:
    if isinstance(cell, timedelta):
        cell = cell / timedelta(days=1)
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A fourth decimal keeps a stored 1.234 from being taken for 1234 among cells typed as text.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
