"""Excel's and LibreOffice's workbooks."""

import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetMetadata, SheetTypeEnum, SheetVisibleEnum

from rtc_bench.data.reading.grid import Grid, check_size
from rtc_bench.data.reading.header import HEAD_ROWS, Rows, find_header, rows_naming
from rtc_bench.data.reading.sheet_extents import is_xls, sheet_extents
from rtc_bench.data.reading.text import listed, quoted
from rtc_bench.errors import InputError

_MERGED_CELL = re.compile(rb"mergeCell\s[^>]*ref=.([A-Z]+)(\d+):[A-Z]+(\d+)")


class Sheet(NamedTuple):
    """Rows of equal length, with "" in an empty cell, and the numbers that the sheet gives them."""

    name: str
    numbers: Sequence[int]
    rows: Callable[[], Iterable[Sequence[Any]]]
    is_visible: bool
    # The first row, last row and column of each cell that spans rows, as indices into `rows`.
    merged: Sequence[tuple[int, int, int]] = ()

    def head(self) -> Rows:
        return [list(map(_as_text, row)) for row in islice(self.rows(), HEAD_ROWS)]


def read_workbook(grid: Grid, path: Path) -> None:
    """Read the longest visible sheet that has the target; a sheet of notes may mention it too."""
    _refuse_what_ods_hides(path)
    extents = [one for one in sheet_extents(path) if one.is_mostly_empty]
    is_merged = _may_have_merged_column(path)
    if extents and (extents[0].format != "xlsx" or is_merged):
        raise InputError(
            f"a sheet is almost empty, but reaches row {extents[0].n_rows:,} and column "
            f"{extents[0].n_columns:,}. Delete what lies beyond the table, or save it as .xlsx "
            "without merged cells."
        )
    if not (sheets := _sparse_sheets(path) if extents else _dense_sheets(path, is_merged)):
        raise InputError("it is empty.")
    named = [sheet for sheet in sheets if rows_naming(sheet.head(), grid.choices.target)]
    sheet = max(named or sheets, key=lambda one: (one.is_visible, len(one.numbers)))
    if others := [other.name for other in sheets if other is not sheet]:
        grid.notes.append(f"Read the sheet {quoted(sheet.name)}, and not {listed(others)}.")
    header = find_header(grid, head := sheet.head())
    check_size(len(sheet.numbers) - 1, len(head[header]))
    for other in named:
        if other is not sheet and head[header] in other.head():
            grid.leave_out(f"the sheet {quoted(other.name)}, which has the same columns")
    columns = zip(*islice(_unmerged_rows(sheet, header), header, None), strict=True)
    grid.fill(head[header], (_column(one[1:]) for one in columns), sheet.numbers[header + 1 :])


def _unmerged_rows(sheet: Sheet, header: int) -> list[Any]:
    """A cell that spans several rows of data is the value of each, as pandas writes an index."""
    rows: list[Any] = list(sheet.rows())
    merged = [(top, bottom, column) for top, bottom, column in sheet.merged if top > header]
    n_in_column = Counter(column for _, _, column in merged)
    for top, bottom, column in merged:
        if n_in_column[column] > 1:  # A single one is a remark or a total.
            for row in rows[top + 1 : bottom + 1]:
                if set(row) != {""}:  # A record may be several rows tall.
                    row[column] = rows[top][column]
    return rows


def _refuse_what_ods_hides(path: Path) -> None:
    """calamine gives neither its merged cells, nor the errors that Excel stores there as 0."""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as archive:
        content = archive.read("content.xml")
        if error := re.search(rb'value="0"[^>]*><text:p>(#[^<]+)', content):
            raise InputError(f"it stores {quoted(error[1].decode())} as 0. Save it as .xlsx.")
        # Titles and headers are seldom more than two rows tall.
        if len(re.findall(rb'rows-spanned="(?:[3-9]|\d\d)', content)) > 1:
            raise InputError("it has cells that are merged over several rows. Save it as .xlsx.")


def _may_have_merged_column(path: Path) -> bool:
    """Whether a column has several cells that span rows, or the binary format leaves that open.

    `_sparse_sheets` cannot see such cells, and calamine parses a sheet twice to find them.
    """
    if is_xls(path):
        return True
    with zipfile.ZipFile(path) as archive:
        for name in (one for one in archive.namelist() if "sheet" in one.lower()):
            spans = _MERGED_CELL.findall(archive.read(name))
            columns = [column for column, top, bottom in spans if top != bottom]
            if name.endswith(".bin") or len(set(columns)) < len(columns):
                return True
    return False


def _dense_sheets(path: Path, is_merged: bool) -> list[Sheet]:
    """calamine is quick, but takes memory for every cell up to the farthest one."""
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    worksheets = (one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet)
    sheets = (_dense_sheet(book, one, is_merged) for one in worksheets)
    return [sheet for sheet in sheets if sheet]


def _dense_sheet(book: CalamineWorkbook, about: SheetMetadata, is_merged: bool) -> Sheet | None:
    sheet = book.get_sheet_by_name(about.name, load_merged_cells=is_merged)
    ranges = (sheet.merged_cell_ranges or []) if is_merged else []
    if not (sheet.start and sheet.end):
        return None
    # calamine's rows start at the sheet's first row, but at the first column in use.
    merged = [
        (top, bottom, left - sheet.start[1])
        for (top, left), (bottom, _) in ranges
        if top < bottom and sheet.start[1] <= left <= sheet.end[1]
    ]
    is_visible = about.visible == SheetVisibleEnum.Visible
    return Sheet(sheet.name, range(1, sheet.end[0] + 2), sheet.iter_rows, is_visible, merged)


def _sparse_sheets(path: Path) -> list[Sheet]:
    """Only the rows and columns that hold something."""
    from openpyxl import load_workbook

    def compact(sheet: Any) -> Sheet:
        sheet.reset_dimensions()  # Otherwise every row is padded up to the farthest cell.
        rows = {
            number: cells
            for number, row in enumerate(sheet.values, start=1)
            if row and (cells := {i: cell for i, cell in enumerate(row) if cell is not None})
        }
        used = sorted(set().union(*rows.values()))
        return Sheet(
            sheet.title,
            list(rows),
            lambda: ([row.get(i, "") for i in used] for row in rows.values()),
            sheet.sheet_state == "visible",
        )

    with (
        path.open("rb") as file,
        warnings.catch_warnings(action="ignore"),  # They are about styles and extensions.
        closing(load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        return [sheet for sheet in map(compact, book.worksheets) if sheet.numbers]


def _column(cells: Sequence[Any]) -> pa.ChunkedArray:
    """The cells in their own type if they share one, and otherwise as text."""
    values = [None if cell == "" else cell for cell in cells]
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) != 1 and kinds != {int, float}:
        return pa.chunked_array([list(map(_as_text, cells))], pa.string())
    column = pa.chunked_array([values])
    with suppress(pa.ArrowInvalid):  # Excel stores whole numbers as floats too.
        return column.cast(pa.int64()) if float in kinds else column
    return column


def _as_text(cell: Any) -> str:
    if isinstance(cell, timedelta):
        cell = cell / timedelta(days=1)
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A fourth decimal keeps a stored 1.234 from being taken for 1234 among cells typed as text.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
