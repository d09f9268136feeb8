"""Which of the first rows of a text file or a sheet names the columns."""

from collections.abc import Sequence
from statistics import median_high

from rtc_bench.data.reading.text import PADDING, counted, looks_like_number, name_key, quoted
from rtc_bench.errors import InputError

HEAD_ROWS = 200
Rows = Sequence[Sequence[str]]


def n_filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip(PADDING)) for cell in row)


def rows_naming(head: Rows, target: str | None) -> list[int]:
    """The rows that have the target's name in one cell, and more beside it."""
    if target is None:
        return []
    key = name_key(target)
    # Comparing the last word first keeps this quick for thousands of columns.
    word = key.rpartition(" ")[2] if key.isascii() else ""
    return [
        index
        for index, row in enumerate(head)
        if any(word in cell.casefold() and name_key(cell) == key for cell in row)
        and n_filled(row) > 1
    ]


def find_header(head: Rows, target: str | None, notes: list[str]) -> int:
    """Titles and export details above the header fill fewer cells than the table does."""
    filled = [n_filled(row) for row in head]
    if not any(filled):
        raise InputError("it is empty.")
    usual = median_high(count for count in filled if count >= min(2, max(filled)))
    wide = [index for index, count in enumerate(filled) if count > usual / 2]
    named = rows_naming(head, target)
    # One name may be lacking: that of a row index.
    header = next(iter([index for index in named if filled[index] >= usual - 1] or named or wide))
    if header > wide[0] and _is_data(head, header, target):
        header = wide[0]  # The target's name is a value here; the caller says it is no column.
    if _is_data(head, header, target):
        raise InputError(
            f"it has no header: row {header + 1} looks like data. Add a row of column names."
        )
    if above := [row for row in head[:header] if n_filled(row)]:
        start = next(cell for cell in above[0] if cell.strip(PADDING))
        notes.append(
            f"Skipped {counted(len(above), 'row')} above the header in row {header + 1}, "
            f"starting with {quoted(start)}."
        )
    return header


def _is_data(head: Rows, index: int, target: str | None) -> bool:
    """Whether the row is like those below it. Names can be numbers too: 0, 1, 2, or wavelengths."""
    row, below = head[index], [row for row in head[index + 1 :] if n_filled(row)]
    numbers = [cell.strip() for cell in row if looks_like_number(cell)]
    counting = (list(map(str, range(start, start + len(numbers)))) for start in (0, 1))
    if not numbers or not below or (len(numbers) > 1 and numbers in counting):
        return False
    if list(map(looks_like_number, row)) != list(map(looks_like_number, below[0])):
        return False
    return not rows_naming([row], target) or bool(rows_naming(below, target))
