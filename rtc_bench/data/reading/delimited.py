"""CSV and its relatives. Arrow reads regular files, and the csv module those that it cannot."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from rtc_bench.data.reading.grid import Grid, unique_names
from rtc_bench.data.reading.header import HEAD_ROWS, Rows, find_header, n_filled, rows_naming
from rtc_bench.data.reading.text import PADDING
from rtc_bench.data.reading.text_file import TextFile, not_a_table
from rtc_bench.errors import InputError

_SEPARATORS = "\t;,| "
_BATCH_CELLS = 200_000
_MAX_REMARKS = 100


def read_delimited(file: TextFile, lines: Sequence[str], target: str | None) -> Grid:
    """`lines` are the file's first."""
    separator = _separator(lines, target)
    head = _split(lines, separator)
    notes: list[str] = []
    header = find_header(head, target, notes)
    given = _names_of_fields(head[header], head[header + 1 :])
    names = unique_names(given, target, notes)

    n_lines = file.count_lines(len(names), header + 1)
    columns = None
    spaced_quotes = re.search(f'(^|{re.escape(separator)}) +"', "".join(lines), re.MULTILINE)
    line_breaks = any("\n" in "".join(row) for row in head)
    if separator != " " and not spaced_quotes and not line_breaks:
        columns = _read_regular(file, separator, header + 1, names, n_lines)
    if columns is None:
        n_needed = max(index for index, name in enumerate(given, start=1) if name.strip())
        columns = _read_irregular(file, separator, header + 1, len(names), n_needed)
    # Semicolons and tabs are what spreadsheets write where the decimal mark may be a comma.
    usual_mark = None if separator in ";\t" else "."
    return Grid(dict(zip(names, columns, strict=True)), header + 2, notes, usual_mark=usual_mark)


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _split(lines: Sequence[str], separator: str) -> Rows:
    rows = []
    try:
        for row in islice(_reader(lines, separator), HEAD_ROWS):
            rows.append(row)
    except csv.Error:
        pass  # An open quote. If this is the file's separator, reading all rows names the place.
    return rows


def _usual_width(rows: Rows) -> tuple[int, float]:
    """The commonest number of fields above one, and the share of filled rows that have it."""
    widths = [len(row) for row in rows if any(row)]
    counts = Counter(width for width in widths if width > 1).most_common(1)
    return (counts[0][0], counts[0][1] / len(widths)) if counts else (1, 0.0)


def _separator(lines: Sequence[str], target: str | None) -> str:
    if declared := re.fullmatch(r'"?sep=([^"])"?\s*', lines[0]):
        return declared[1]

    def merit(separator: str) -> tuple[bool, bool, float]:
        rows = _split(lines, separator)
        share = _usual_width(rows)[1]
        return share > 0.6 and separator != " ", bool(rows_naming(rows, target)), share

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    best = max(_SEPARATORS, key=merits.__getitem__)
    if not any(merits[best][:2]) and merits[best][2] < (1 if best == " " else 0.3):
        raise not_a_table("plain text or a single column, with no separator between fields")
    return best


def _names_of_fields(header: Sequence[str], body: Rows) -> list[str]:
    """The header, with blanks for fields that all rows have and it lacks."""
    names = list(header)
    width, share = _usual_width(body)
    if len(names) == width + 1 and names[0] == "#":  # NumPy's savetxt
        return names[1:]
    names[0] = names[0].removeprefix("# ")
    extra = [row[len(names) :] for row in body if len(row) == width]
    if not any(map(n_filled, extra)):
        return names + [""] * (width - len(names))
    starts = [row[0] for row in body if len(row) == width]
    if width == len(names) + 1 and share == 1 and _are_row_names(starts):  # R's write.table
        return ["", *names]
    return names


def _are_row_names(cells: Sequence[str]) -> bool:
    counting = [str(number) for number in range(1, len(cells) + 1)]
    return cells == counting or (len(set(cells)) == len(cells) and all(map(_has_letter, cells)))


def _has_letter(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _read_regular(
    file: TextFile, separator: str, n_above: int, names: list[str], n_lines: int
) -> list[pa.ChunkedArray] | None:
    """None unless each line is a full row or a remark. An open quote would swallow rows here."""
    remarks: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        if row.actual_columns > 1 or len(remarks) == _MAX_REMARKS:
            return "error"
        remarks[row.number - n_above - 1] = row.text
        return "skip"

    try:
        table = file.read_csv(
            n_above,
            names,
            pyarrow.csv.ParseOptions(
                delimiter=separator, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows + len(remarks) != n_lines:
        return None
    for index, text in remarks.items():
        row = pa.Table.from_pylist([{names[0]: _unquoted(text)}], table.schema)
        table = pa.concat_tables([table.slice(0, index), row, table.slice(index)])
    return table.columns


def _unquoted(field: str) -> str:
    return field[1:-1] if re.fullmatch('".*"', field) else field


def _read_irregular(
    file: TextFile, separator: str, n_above: int, width: int, n_needed: int
) -> list[pa.ChunkedArray]:
    def fitted(number: int, row: list[str]) -> list[str]:
        # A lone field is a remark or a line of spaces; any other misfit may have shifted values.
        if 1 < len(row) < n_needed or "".join(row[width:]).strip(PADDING):
            raise InputError(
                f"row {number} has {len(row)} fields, but the header has {width}. "
                f"Complete the row, or put quotes around values that hold {separator!r}."
            )
        return row[:width] + [""] * (width - len(row))

    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    with file.open() as lines:
        body = islice(enumerate(_rows(lines, separator), start=1), n_above, None)
        rows = (row if len(row) == width else fitted(number, row) for number, row in body)
        while cells := list(chain.from_iterable(islice(rows, max(500, _BATCH_CELLS // width)))):
            batch = pa.array(cells, pa.string())
            for index, column in enumerate(chunks):
                column.append(batch.take(np.arange(index, len(batch), width)))
    return [pa.chunked_array(column, pa.string()) for column in chunks]


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Stray quotes are harmless within a line, but a row that spans lines must be well formed."""
    spanned: list[str] = []

    def recorded() -> Iterator[str]:
        for line in lines:
            spanned.append(line)
            yield line

    number = 1
    try:
        for row in _reader(recorded(), separator):
            if len(spanned) > 1:
                list(_reader(spanned, separator, strict=True))
            spanned.clear()
            number += 1
            yield row
    except csv.Error as error:
        raise InputError(
            f'a quote (") that opens in row {number} is not closed ({error}). Close or remove it.'
        ) from error
