"""The table that a file holds, with its cells still as the file has them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.data.reading.text import cite, filled, listed, name_key, quoted, tidy_name
from rtc_bench.errors import InputError
from rtc_bench.wording import counted

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 10_000_000, 10_000, 200_000_000


class Grid:
    """A reader fills it in, and each later stage adds to its notes."""

    def __init__(self, choices: ColumnChoices) -> None:
        self.choices = choices
        self.notes: list[str] = []
        # What was left out without being asked for, in phrases such as "3 rows without a label".
        self.left_out: list[str] = []
        self.columns: dict[str, pa.ChunkedArray] = {}
        self.unnamed: list[str] = []
        # For copying: the columns before any list was split, and Parquet's notes on their types.
        self.stored: dict[str, pa.ChunkedArray] = {}
        self.metadata: dict[bytes, bytes] | None = None
        # The rows in use, as a spreadsheet or an editor numbers them. Dropping one copies nothing.
        self.rows = self.positions = pd.RangeIndex(0)
        # Only delimited text has one.
        self.separator: str | None = None

    def fill(
        self, names: Iterable[str], columns: Iterable[pa.ChunkedArray], rows: Sequence[int]
    ) -> None:
        self.rows, self.positions = pd.Index(rows), pd.RangeIndex(len(rows))
        self.add([*zip(map(tidy_name, names), columns, strict=True)])
        self.stored = dict(self.columns)

    def add(self, columns: Sequence[tuple[str, pa.ChunkedArray]]) -> None:
        """Each gets a name of its own, by which options can refer to it."""
        given = {name for name, _ in columns}
        for position, (name, column) in enumerate(columns, start=len(self.columns) + 1):
            if name in self.columns and name_key(name) == name_key(self.choices.target or ""):
                raise InputError(f"two columns are named {quoted(name)}. Rename one of them.")
            unique = name
            while not unique or unique in self.columns or (unique != name and unique in given):
                unique = f"{unique} (column {position})" if unique else f"column {position}"
            if not name:
                self.unnamed.append(unique)
            elif unique != name:
                self.notes.append(f"The name {quoted(name)} is repeated; one is now {unique!r}.")
            self.columns[unique] = column

    def drop_rows(self, rows: Sequence[int]) -> None:
        kept = ~self.rows.isin(rows)
        self.rows, self.positions = self.rows[kept], self.positions[kept]

    def leave_out(self, what: str, details: str = "") -> None:
        """State it in the notes, and without the details in the verdict and the report."""
        self.left_out.append(what)
        self.notes.append(f"Left out {what}{details}.")

    def leave_out_rows(self, cells: pd.Series, kind: str) -> None:
        """Drop the rows of these cells, if there are any, as "3 rows `kind`"."""
        if len(cells):
            self.leave_out(f"{counted(len(cells), 'row')} {kind}", f", such as {cite(cells)}")
            self.drop_rows(cells.index)

    def in_use(self, column: pa.ChunkedArray) -> pa.ChunkedArray:
        positions = self.positions
        if len(positions) and positions[-1] - positions[0] == len(positions) - 1:
            return column.slice(positions[0], len(positions))
        return column.take(positions.to_numpy())

    def cells(self, name: str) -> pd.Series:
        """The column as numbers, timestamps or text, indexed by row number."""
        column, types = self.in_use(self.columns[name]), pa.types
        if types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if types.is_decimal(column.type) and column.type.scale:  # As text, 1.234 would be in doubt.
            column = column.cast(pa.string()).cast(pa.float64())
        if types.is_duration(column.type):
            column = pa.chunked_array([column.to_numpy() / pd.Timedelta(days=1)])
        if not any(
            f(column.type) for f in (types.is_integer, types.is_floating, types.is_timestamp)
        ):
            column = column.cast(pa.string())
        cells = pd.Series(pd.arrays.ArrowExtensionArray(column), self.rows, name=name, copy=False)
        if missing := self.choices.missing:
            spellings = [*missing, *(f"{text}.0" for text in missing)]
            return cells.where(self.rows.isin(filled(cells, spellings).index))
        return cells

    def remove(self, names: Iterable[str]) -> None:
        """Free these columns, and the stored lists that they came from."""
        for name in names:
            del self.columns[name]
            self.stored.pop(name if name in self.stored else re.sub(r"(_\d+)+$", "", name), None)

    def is_nominal(self, name: str) -> bool:
        """Whether the file itself declares the column to hold categories."""
        return pa.types.is_dictionary(self.columns[name].type)

    def find(self, name: str | None, flag: str) -> str:
        """The column that the user means, whatever letter case they typed."""
        if name is None:
            raise InputError(f"name the column to predict with {flag}. {self.describe_columns()}")
        if tidy_name(name) in self.columns:
            return tidy_name(name)
        found = [column for column in self.columns if name_key(column) == name_key(name)]
        if len(found) > 1:
            raise InputError(f"{flag} {quoted(name)} could be {listed(found)}. Type it exactly.")
        if found:
            return found[0]
        keys = {name_key(column): column for column in self.columns}
        close = get_close_matches(name_key(name), keys, n=1)
        hint = f" Did you mean {quoted(keys[close[0]])}?" if close else ""
        raise InputError(f"{flag} {quoted(name)} is not a column.{hint} {self.describe_columns()}")

    def describe_columns(self) -> str:
        names = list(self.columns)
        last = f", ending with {listed(names[-5:])}" if len(names) > 30 else ""
        split = f" They were split at {self.separator!r}; --sep changes that."
        others = "".join(f" Left out {what}." for what in self.left_out)
        return f"The columns are {listed(names, 30)}{last}.{split if self.separator else others}"


def check_size(n_rows: int, n_columns: int) -> None:
    for count, limit, unit in (
        (n_columns, MAX_COLUMNS, "columns"),
        (n_rows, MAX_ROWS, "rows"),
        (n_rows * n_columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"it has more than the limit of {limit:,} {unit}. Save a part of it.")


def columns_of(rows: Iterator[Sequence[Any]], types: list[pa.DataType]) -> list[pa.ChunkedArray]:
    """Rows as columns, a batch at a time: Python's objects take far more memory than Arrow's."""
    batches = []
    while batch := list(islice(rows, min(500, 10**6 // len(types) + 1))):
        batches.append(list(map(pa.array, zip(*batch, strict=True), types)))
    return [pa.chunked_array([b[i] for b in batches], kind) for i, kind in enumerate(types)]


@contextmanager
def errors_in(path: Path) -> Iterator[None]:
    """Start the message of every `InputError` with the file that it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
