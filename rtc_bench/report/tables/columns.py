"""Statistics as tables of plain text, which whatever shows them must escape."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from rtc_bench.analysis.claims import Mark
from rtc_bench.analysis.effects import Finding
from rtc_bench.analysis.procedures import Procedure
from rtc_bench.report import labels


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


def with_interval(middle: str, low: float, high: float, show: Callable[[float], str]) -> str:
    return middle if math.isnan(low) else f"{middle} [{show(low)}, {show(high)}]"


def median_text(row: Any, unit: str = "%") -> str:
    median = signed(row.median) + unit
    if (row.n, row.unit) == (1, "dataset"):
        return f"{median} in one dataset's mean"
    return median if row.unit == "split" else with_interval(median, row.low, row.high, signed)


def shift_text(row: Any, unit: str = "%") -> str:
    return with_interval(_precise(row.shift) + unit, row.shift_low, row.shift_high, _precise)


def _precise(value: float) -> str:
    """With enough digits that the sign shows."""
    return signed(value, ".1g" if 0 < abs(value) < 0.005 else ".2f" if abs(value) < 10 else ".0f")


def bound_text(within: float, unit: str = "%") -> str:
    return f"{math.ceil(10 * within) / 10:g}{unit}"


def mark_text(row: Any, unit: str = "%") -> str:
    if row.mark != Mark.NEGLIGIBLE:
        return str(row.mark)
    return f"no effect above {bound_text(row.within, unit)}" if row.within else "no effect"


def mean_text(row: Any) -> str:
    """The change in one dataset's mean over its splits, with its interval."""
    mean, low, high = (
        f"{value:+.1g}%" if 0 < abs(value) < 0.005 else f"{value:+.2f}%"
        for value in (row.mean, row.low, row.high)
    )
    if row.low <= -100:  # No loss can fall further, so the numbers would say nothing.
        return f"{mean} (too few splits for a useful range)"
    return mean if math.isnan(row.low) else f"{mean} ({low} to {high})"


def p_text(row: Any, equals: str = "") -> str:
    if math.isnan(row.p) or row.finding == Finding.TOO_FEW:
        return "not computed"
    return "< 0.001" if row.p < 0.001 else f"{equals}{row.p:.3f}"


def case_label(row: Any) -> str:
    return labels.model_label(row.model) + (f" on {row.dataset}" if row.dataset else "")


def text(title: str, show: Callable[[Any], str]) -> Column:
    return Column(title, lambda row: Cell(show(row)), numeric=False)


def number(title: str, field: str, show: Callable[[Any], str] = "{:,}".format) -> Column:
    return Column(title, lambda row: Cell(show(value := getattr(row, field)), float(value)))


def _ratio(row: Any) -> Cell:
    show = "{:.3f}".format
    return Cell(with_interval(show(row.ratio), row.ratio_low, row.ratio_high, show), row.ratio)


CASE = text("Model", case_label)
DATASET = text("Dataset", lambda row: row.dataset)
MODEL = text("Model", lambda row: labels.model_label(row.model))
SETTING = text("Setting", lambda row: row.setting)
PROCEDURE = text(
    "Procedure", lambda r: labels.procedure_label(Procedure(r.criterion, r.calibration))
)
MEDIAN = Column("Median change", lambda row: Cell(median_text(row), row.median))
SHIFT = Column("Typical change if no tie", lambda row: Cell(shift_text(row), row.shift))
MEAN = Column(
    "Change of the mean", lambda r: Cell(mean_text(r) if r.unit == "split" else "", r.mean)
)
FINDING = text("Finding", lambda row: row.finding)
RATIO = Column("Geometric-mean ratio", _ratio)
DIFFERENCE = number("Median difference", "difference", lambda value: signed(value, ".2g"))
SIGNS = Column("Wins / ties / losses", lambda r: Cell(f"{r.wins} / {r.ties} / {r.losses}", r.wins))
P = Column("p", lambda row: Cell(p_text(row), row.p))
AT_BOUND = number("β at a bound", "n_at_bound")
LOSS = number("Mean loss", "loss", "{:#.4g}".format)
RANK = number("Mean rank", "rank", lambda rank: "" if math.isnan(rank) else f"{rank:.2f}")
EFFECT = (MEDIAN, RATIO, DIFFERENCE, SIGNS, P, AT_BOUND)
