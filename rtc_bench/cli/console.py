"""Talking to the user. Data goes to stdout and everything else to stderr, always as plain text."""

import sys
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING

from rtc_bench.progress import Console

if TYPE_CHECKING:
    from rtc_bench.report.tables.columns import TextTable

console = Console()
say = console.say


class Status(IntEnum):
    FAILED = 1
    BAD_INPUT = 2
    INTERRUPTED = 130


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], n_text: int = 1, *, fit: bool = False
) -> None:
    print(table_text(header, rows, n_text, fit=fit), flush=True)


def print_captioned(table: "TextTable") -> None:
    print(f"\n{table.caption}")
    print_table(table.header, table.texts, table.n_text)


def table_text(
    header: Sequence[str], rows: Iterable[Sequence[object]], n_text: int, *, fit: bool = False
) -> str:
    """The first `n_text` columns are set to the left and the others to the right.

    With `fit`, long cells are folded to the terminal's width even on their way through a pipe.
    """
    from rich import box
    from rich.console import Console as Terminal
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for index, title in enumerate(header):
        table.add_column(title, justify="left" if index < n_text else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    # A pipe has no width to fit, and folded cells would break whatever reads them.
    terminal = Terminal(width=None if fit or sys.stdout.isatty() else 10_000, color_system=None)
    with terminal.capture() as captured:
        terminal.print(table)
    return captured.get().removesuffix("\n")
