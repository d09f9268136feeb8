"""Excel and OpenDocument workbooks."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from rtc_bench.data.reading.grid import Grid, unique_names
from rtc_bench.data.reading.header import HEAD_ROWS, Rows, find_header, rows_naming
from rtc_bench.data.reading.limits import check_size
from rtc_bench.data.reading.text import listed, quoted
from rtc_bench.errors import InputError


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
    body = sheet.to_python(skip_empty_area=False)[header + 1 :]
    columns = {name: _column([row[index] for row in body]) for index, name in enumerate(names)}
    return Grid(columns, header + 2, notes)


def _head(sheet: CalamineSheet) -> Rows:
    rows = sheet.to_python(skip_empty_area=False, nrows=HEAD_ROWS)
    return [[_as_text(cell) for cell in row] for row in rows]


def _column(cells: Sequence[Any]) -> pa.ChunkedArray:
    if all(type(cell) in (float, int) or cell == "" for cell in cells):
        return pa.chunked_array([[None if cell == "" else float(cell) for cell in cells]], "double")
    return pa.chunked_array([[_as_text(cell) for cell in cells]], pa.string())


def _as_text(cell: Any) -> str:
    if isinstance(cell, timedelta):
        cell = cell / timedelta(days=1)
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A fourth decimal keeps a stored 1.234 from being taken for 1234 among cells typed as text.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
