"""The table that a file holds, with its cells still as the file has them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pyarrow as pa

from rtc_bench.data.reading.text import is_text, listed, name_key, quoted, tidy_name
from rtc_bench.errors import InputError


@dataclass
class Grid:
    # Text, float, integer or timestamp columns.
    columns: dict[str, pa.ChunkedArray]
    # What the user calls the columns' first row: its number in a spreadsheet or an editor.
    first_row: int = 1
    notes: list[str] = field(default_factory=list)
    # Columns that the file itself declares to be categories.
    nominal: frozenset[str] = frozenset()
    # The decimal mark that the format suggests, where no number settles it.
    usual_mark: str | None = "."
    # Positions of the rows in use. Dropping rows only shortens this, and copies no column.
    rows: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.rows = np.arange(max(map(len, self.columns.values()), default=0))

    def __len__(self) -> int:
        return len(self.rows)

    def cells(self, name: str, where: np.ndarray | slice = slice(None)) -> pa.Array:
        """The column's cells in the rows in use, or in some of those."""
        column, rows = self.columns[name], self.rows[where]
        if len(rows):
            column = column.slice(rows[0], rows[-1] + 1 - rows[0])
        if column.nbytes > 2**30 and is_text(column):
            column = column.cast(pa.large_string())
        cells = column.combine_chunks()
        return cells if len(rows) == len(cells) else cells.take(rows - rows[:1].sum())

    def row_number(self, index: int | np.integer) -> int:
        return self.first_row + int(self.rows[index])

    def cite(self, name: str, index: int | np.integer) -> str:
        """A cell, for a message: 'abc' in row 7."""
        value = self.columns[name][self.rows[index]].as_py()
        return f"{quoted('' if value is None else value)} in row {self.row_number(index)}"

    def drop_rows(self, unwanted: np.ndarray | Sequence[int]) -> None:
        self.rows = np.delete(self.rows, unwanted)

    def find(self, name: str, flag: str) -> str:
        """The column that the user means, whatever letter case they typed."""
        if tidy_name(name) in self.columns:
            return tidy_name(name)
        keys = {name_key(column): column for column in self.columns}
        found = [column for column in self.columns if name_key(column) == name_key(name)]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"{flag} {quoted(name)} could be {listed(found)}. Type it exactly.")
        close = get_close_matches(name_key(name), keys, n=1)
        hint = f" Did you mean {quoted(keys[close[0]])}?" if close else ""
        raise InputError(f"{flag} {quoted(name)} is not a column.{hint} {self.describe_columns()}")

    def describe_columns(self) -> str:
        names = list(self.columns)
        if len(names) <= 30:
            return f"The columns are {listed(names, 30)}."
        return f"The columns are {listed(names[:20], 20)}, …, {listed(names[-5:])}."


def unique_names(header: Iterable[str], target: str | None, notes: list[str]) -> list[str]:
    """Give every column a name of its own, by which options can refer to it."""
    given = [tidy_name(name) for name in header]
    taken, names = set(given), {}
    for position, name in enumerate(given, start=1):
        if name in names and target is not None and name_key(name) == name_key(target):
            raise InputError(
                f"two columns are named {quoted(name)}. Rename the one not to predict."
            )
        unique = name
        if not name or name in names:
            unique = f"{name} (column {position})" if name else f"column {position}"
            while unique in taken:
                unique += "'"
            if name:
                notes.append(f"The name {quoted(name)} is repeated; one is now {quoted(unique)}.")
        names[unique] = position
    return list(names)


@contextmanager
def errors_in(path: Path) -> Iterator[None]:
    """Start the message of every `InputError` with the file that it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
