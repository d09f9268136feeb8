"""Statistics as tables of plain text, which whatever shows them must escape."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from rtc_bench.analysis.claims import Mark
from rtc_bench.analysis.comparisons import Finding
from rtc_bench.analysis.names import procedure_label
from rtc_bench.analysis.procedures import Procedure
from rtc_bench.report import labels
from rtc_bench.wording import counted


class Cell(NamedTuple):
    text: str
    # What it sorts by, if it is a number.
    value: float | None = None


class Column(NamedTuple):
    title: str
    cell: Callable[[Any], Cell]
    numeric: bool = True


@dataclass(frozen=True)
class TextTable:
    caption: str
    columns: Sequence[Column]
    rows: list[list[Cell]]
    note: str = ""

    @property
    def header(self) -> list[str]:
        return [column.title for column in self.columns]

    @property
    def texts(self) -> list[list[str]]:
        return [[cell.text for cell in row] for row in self.rows]

    @property
    def n_text(self) -> int:
        """How many columns of words come before the first of numbers."""
        return [column.numeric for column in self.columns].index(True)


def tabulate(
    caption: str, frame: pd.DataFrame, columns: Sequence[Column], note: str = ""
) -> TextTable:
    rows = [[column.cell(row) for column in columns] for row in by_model(frame).itertuples()]
    return TextTable(caption, columns, rows, note)


def by_model(frame: pd.DataFrame) -> pd.DataFrame:
    """Sorts the rows by setting, dataset, and the figures' order of models."""
    models = labels.in_order(set(frame["model"]), labels.MODELS)
    keys = [key for key in ("setting", "dataset") if key in frame]
    placed = frame.assign(model_order=frame["model"].map(models.index))
    return placed.sort_values([*keys, "model_order"], kind="stable")


def signed(value: float, form: str = ".2f") -> str:
    return format(value, f"+{form}" if value else form).replace("-", "−")


def size_text(size: float) -> str:
    """A percentage of 0 or more to about two digits, and never rounded to 0."""
    if 0 < size < 0.005:
        return f"{size:.1g}"
    return f"{size:.{2 if size < 0.995 else 1 if size < 9.95 else 0}f}" if size else "0"


def percent_text(value: float, unit: str = "%") -> str:
    return f"{'+' if value > 0 else '−' if value else ''}{size_text(abs(value))}{unit}"


def typical_text(row: Any, unit: str = "%") -> str:
    typical = percent_text(row.typical, unit)
    if math.isnan(row.low) or row.finding == Finding.SAME:
        return typical
    return f"{typical} [{percent_text(row.low, '')}, {percent_text(row.high, '')}]"


def mark_text(row: Any) -> str:
    return row.finding if row.mark == Mark.NEGLIGIBLE else str(row.mark)


def p_text(p: float) -> str:
    """Rounded down, so that it is below 0.05 just when it looks so."""
    if math.isnan(p):
        return ""
    return "< 0.001" if p < 0.001 else f"{math.floor(round(1000 * p, 9)) / 1000:.3f}"


def count_text(row: Any) -> str:
    if row.unit != "dataset":
        return counted(row.n, row.unit)
    tables = counted(row.n_datasets, "table")
    return f"{tables} ({row.n:,} unrelated)" if row.n < row.n_datasets else tables


def worst_text(row: Any) -> str:
    return f"{labels.short(row.worst, 24)} {percent_text(row.worst_change)}"


def case_label(row: Any) -> str:
    return labels.model_label(row.model) + (f" on {row.dataset}" if row.dataset else "")


def text(title: str, show: Callable[[Any], str]) -> Column:
    return Column(title, lambda row: Cell(show(row)), numeric=False)


def number(title: str, field: str, show: Callable[[Any], str] = "{:,}".format) -> Column:
    return Column(title, lambda row: Cell(show(value := getattr(row, field)), float(value)))


CASE = text("Model", case_label)
DATASET = text("Dataset", lambda row: row.dataset)
MODEL = text("Model", lambda row: labels.model_label(row.model))
SETTING = text("Setting", lambda row: row.setting)
PROCEDURE = text(
    "Procedure", lambda row: procedure_label(Procedure(row.criterion, row.calibration))
)
COUNT = Column("On", lambda row: Cell(count_text(row), row.n))
TYPICAL = Column("Typical change", lambda row: Cell(typical_text(row), row.typical))
P = number("p", "p", p_text)
FINDING = text("Finding", lambda row: row.finding)
MEAN = number("Mean change", "mean", percent_text)
SIGNS = Column("Wins/ties/losses", lambda r: Cell(f"{r.wins}/{r.ties}/{r.losses}", r.wins))
WORST = Column("Worst", lambda row: Cell(worst_text(row), row.worst_change))
LOSS = number("Mean loss", "loss", "{:#.4g}".format)
RANK = number("Mean rank", "rank", lambda rank: "" if math.isnan(rank) else f"{rank:.2f}")
COMPARISON = (TYPICAL, P, FINDING, MEAN, SIGNS, WORST)
