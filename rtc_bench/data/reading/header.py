"""Which row is the header, below any titles."""

from collections.abc import Sequence
from statistics import median_high

from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.text import PADDING, looks_like_number, name_key, quoted
from rtc_bench.errors import InputError
from rtc_bench.wording import counted

HEAD_ROWS = 200
Rows = Sequence[Sequence[str]]


def n_filled(row: Sequence[str]) -> int:
    return len(row) - [cell.strip(PADDING) for cell in row].count("")


def rows_naming(head: Rows, target: str | None) -> list[int]:
    """The rows that have the target's name in one cell, and more, or a row index, beside it."""
    key = name_key(target or "")
    # Looking for the last word first keeps this quick for thousands of columns.
    word = key.rpartition(" ")[2] if key.isascii() else ""
    return [
        index
        for index, row in enumerate(head)
        if key and word in "".join(row).casefold() and key in map(name_key, row)
        if n_filled(row) > 1 or (len(row) == 2 and not row[0])
    ]


def find_header(grid: Grid, head: Rows) -> int:
    """The header's index. Titles and export details above it fill fewer cells than the table."""
    counts, target = [n_filled(row) for row in head], grid.choices.target
    if not any(counts):
        raise InputError("it is empty.")
    usual = median_high(count for count in counts if count >= min(2, max(counts)))
    first_wide = next(index for index, count in enumerate(counts) if count > usual / 2)
    if first_wide and usual == 2 and head[first_wide - 1][:1] == [""] and counts[first_wide - 1]:
        first_wide -= 1  # pandas' row index, beside one column.
    named = rows_naming(head, target)
    # One name may be lacking: that of a row index.
    header = ([index for index in named if counts[index] >= usual - 1] or named or [first_wide])[0]
    if header > first_wide and _is_data(head, header, named):
        header = first_wide  # The target's name is a value here, and no column.
    if _is_data(head, header, named):
        raise InputError(
            f"it has no header: row {header + 1} looks like data. Name the columns, "
            "or if it was split wrongly, its separator with --sep."
        )
    if above := [" ".join(row).strip(PADDING) for row in head[:header] if n_filled(row)]:
        rows = counted(len(above), "row")
        grid.leave_out(f"{rows} above the header", f", starting with {quoted(above[0])}")
    return header


def _is_data(head: Rows, index: int, naming_target: list[int]) -> bool:
    """Whether the row is like the next. Names can be numbers too: 0, 1, 2, or wavelengths."""
    row, below = head[index], next(filter(n_filled, head[index + 1 :]), ())
    numbers = [cell.strip() for cell in row if looks_like_number(cell)]
    counting = (list(map(str, range(start, start + len(numbers)))) for start in (0, 1))
    if not numbers or (len(numbers) > 1 and numbers in counting) or naming_target == [index]:
        return False
    pairs = zip(row, below, strict=False)
    return bool(below) and all(
        looks_like_number(one) == looks_like_number(other) for one, other in pairs
    )
