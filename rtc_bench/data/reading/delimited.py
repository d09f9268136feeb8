"""CSV and its relatives. Arrow reads regular files, and the csv module those that it cannot."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, tee
from typing import Any

import pyarrow as pa

from rtc_bench.data.reading.grid import Grid, check_size, columns_of
from rtc_bench.data.reading.header import HEAD_ROWS, Rows, find_header, n_filled, rows_naming
from rtc_bench.data.reading.text_file import count_lines, lines_of, read_with_arrow
from rtc_bench.errors import InputError

_SEPARATORS = "\t;,|"
_SNIFFED_CHARACTERS = 20_000
_MAX_REMARKS = 100
# What only a word, a date or a time has.
_NAME = re.compile(r"[^\W\d]|\d[-/:]\d")
# Options for `csv.reader`.
Dialect = dict[str, Any]


def read_delimited(grid: Grid, content: bytes, start: str) -> None:
    """Fill the grid from a file whose first lines are `start`."""
    target = grid.choices.target
    dialect = _dialect(start, grid.choices.sep, target)
    grid.separator = separator = dialect["delimiter"]
    head = _head(start, **dialect)
    n_above = find_header(grid, head) + 1
    names = _names_of_fields(head[n_above - 1], head[n_above:], separator, start)
    if len(names) == 1 and rows_naming([re.split(f"[{_SEPARATORS}]", names[0])], target):
        raise InputError(
            "each line is one cell, since quotes enclose it or --sep is not its separator. "
            "In a spreadsheet, split the text into columns and save it again."
        )
    n_rows = count_lines(content) - n_above
    check_size(n_rows, len(names))
    columns = None
    if _suits_arrow(dialect, start, head):
        columns = _read_regular(content, separator, n_above, n_rows, len(names))
    if columns is None:
        rows = islice(enumerate(_checked_rows(content, dialect), start=1), n_above, None)
        fitted = (row if len(row) == len(names) else _fitted(n, row, names) for n, row in rows)
        columns = columns_of(fitted, [pa.string()] * len(names))
    grid.fill(names, columns, range(n_above + 1, n_above + 1 + len(columns[0])))


def _dialect(start: str, given: str | None, target: str | None) -> Dialect:
    """CleverCSV's choice among the separators that --sep and --target leave.

    A sniffer alone can take the commas of amounts or the spaces of times for the separator.
    """
    from clevercsv import Sniffer

    given = "\t" if given in ("tab", r"\t") else given
    if given and (len(given) != 1 or given in '"\r\n'):
        raise InputError(f"--sep {given!r} must be one character, such as ';', or 'tab'.")
    allowed = given or "".join(
        one for one in _SEPARATORS if one in start and rows_naming(_head(start, one), target)
    )
    sample = start[:_SNIFFED_CHARACTERS].replace("\0", "")
    found = Sniffer().sniff(sample, allowed or _SEPARATORS + " ")
    separator = allowed if len(allowed) == 1 else found.delimiter if found else None
    if separator is None:
        raise InputError("its separator is in doubt. Name it with --sep, such as ';' or 'tab'.")
    # A single column has no separator, and the first lines may have no quote.
    return {
        "delimiter": separator or "\t",
        "quotechar": "'" if found and found.quotechar == "'" else '"',
        "escapechar": "\\" if found and found.escapechar == "\\" else None,
        "skipinitialspace": True,
    }


def _head(start: str, delimiter: str, **dialect: Any) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # An open quote, which reading all rows will name.
        rows += islice(csv.reader(io.StringIO(start), delimiter=delimiter, **dialect), HEAD_ROWS)
    return rows


def _names_of_fields(names: list[str], body: Rows, separator: str, start: str) -> list[str]:
    """The header, with blanks for fields that the rows have and it lacks."""
    widths = Counter(len(row) for row in body if any(row) and len(row) > 1)
    width = max(widths, key=widths.__getitem__, default=1)
    if len(names) == width + 1 and names[0] == "#":  # NumPy's savetxt
        return names[1:]
    names = [names[0].removeprefix("# "), *names[1:]]
    rows = [row for row in body if len(row) == width]
    if not any(n_filled(row[len(names) :]) for row in rows):
        if separator == " ":  # A line's last spaces are no field, which a split name could fill.
            return names if names[-1] else names[:-1]
        return names + [""] * (width - len(names))
    # R's write.table starts each row with a name of its own. A bare number before a comma may
    # instead be the first half of a decimal, unless it counts the rows.
    starts = [row[0] for row in rows]
    if separator == "," and start.count('\n"') < len(rows):
        starts = [one for n, one in enumerate(starts, 1) if one == str(n) or _NAME.search(one)]
    has_row_names = list(widths) == [len(names) + 1] and len(set(starts)) == len(rows)
    return ["", *names] if has_row_names else names


def _suits_arrow(dialect: Dialect, start: str, head: Rows) -> bool:
    """Arrow knows neither runs of spaces nor spaces before a quote, and skips lines, not rows."""
    separator = dialect["delimiter"]
    is_spaced = separator == " " or f'{separator} "' in start or '\n "' in start or '  "' in start
    is_plain = separator.isascii() and dialect["quotechar"] == '"' and not dialect["escapechar"]
    return is_plain and not is_spaced and not any("\n" in "".join(row) for row in head)


def _read_regular(
    content: bytes, separator: str, n_above: int, n_rows: int, width: int
) -> list[pa.ChunkedArray] | None:
    """None unless each line is a full row or a remark. An open quote would swallow rows here."""
    remarks: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        remarks[row.number - n_above - 1] = row.text.strip('"')
        return "error" if row.actual_columns > 1 or len(remarks) > _MAX_REMARKS else "skip"

    lines = {"delimiter": separator, "ignore_empty_lines": False, "invalid_row_handler": set_aside}
    table = read_with_arrow(content, n_above, [pa.string()] * width, "", **lines)
    if table is None or len(table) + len(remarks) != n_rows:
        return None
    for index, text in remarks.items():
        remark = pa.Table.from_pylist([{table.column_names[0]: text}], table.schema)
        table = pa.concat_tables([table[:index], remark, table[index:]])
    return table.columns


def _fitted(number: int, row: list[str], names: list[str]) -> list[str]:
    """A lone field is a remark or a line of spaces; any other misfit may have shifted values."""
    if len(row) > 1 and (n_filled(names[len(row) :]) or n_filled(row[len(names) :])):
        raise InputError(
            f"row {number} has {len(row)} fields, but the header has {len(names)}. Complete the "
            "row or check its quotes, or name the file's separator with --sep."
        )
    return (row + [""] * len(names))[: len(names)]


def _checked_rows(content: bytes, dialect: Dialect) -> Iterator[list[str]]:
    """Stray quotes are harmless within a line, but two of them can join many rows into one."""
    lines, again = tee(lines_of(content))
    reader, line, n_joined, swallowed = csv.reader(lines, **dialect), 1, 0, {}
    try:
        for row in reader:
            if len(spanned := list(islice(again, reader.line_num + 1 - line))) > 1:
                list(csv.reader(spanned, strict=True, **dialect))
                n_joined += len(spanned)
                widths = (one.count(dialect["delimiter"]) + 1 for one in spanned if one.strip())
                if min(widths) == len(row) > 1:  # Each line would be a whole row by itself.
                    swallowed[line] = len(spanned)
            line += len(spanned)
            yield row
    except csv.Error as error:
        raise InputError(f"a quote that opens in line {line} is not closed. Close it.") from error
    if sum(swallowed.values()) > n_joined / 2:
        line = max(swallowed, key=swallowed.__getitem__)
        raise InputError(
            f"a quote joins lines {line} to {line + swallowed[line] - 1} into one row, though each "
            "looks like a row of its own. Remove the quotes, or write out what they stand for."
        )
