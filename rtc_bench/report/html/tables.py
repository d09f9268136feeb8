"""Statistics as tables of text. The template escapes every cell."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from rtc_bench.analysis.comparison import Procedure
from rtc_bench.analysis.effects import MIN_UNITS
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
class Table:
    caption: str
    columns: Sequence[Column]
    rows: list[list[Cell]]
    note: str = ""


def tabulate(caption: str, frame: pd.DataFrame, columns: Sequence[Column], note: str = "") -> Table:
    rows = [[column.cell(row) for column in columns] for row in frame.itertuples()]
    return Table(caption, columns, rows, note)


def by_model(frame: pd.DataFrame) -> pd.DataFrame:
    """In the figures' order of models."""
    models = labels.in_order(set(frame["model"]), labels.MODELS)
    keys = [key for key in ("setting", "dataset") if key in frame]
    ranked = frame.assign(rank=frame["model"].map(models.index))
    return ranked.sort_values([*keys, "rank"], kind="stable")


def signed(value: float, form: str = ".2f") -> str:
    return format(value, f"+{form}" if value else form).replace("-", "−")


def with_interval(middle: str, low: float, high: float, show: Callable[[float], str]) -> str:
    return middle if math.isnan(low) else f"{middle} [{show(low)}, {show(high)}]"


def median_text(row: Any, unit: str = "%") -> str:
    return with_interval(signed(row.median) + unit, row.median_low, row.median_high, signed)


def n_units(row: Any) -> int:
    return row.wins + row.ties + row.losses


def p_text(row: Any, equals: str = "") -> str:
    if n_units(row) < MIN_UNITS:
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
RATIO = Column("Geometric-mean ratio", _ratio)
DIFFERENCE = number("Median difference", "difference", lambda value: signed(value, ".2g"))
SIGNS = Column("Wins / ties / losses", lambda r: Cell(f"{r.wins} / {r.ties} / {r.losses}", r.wins))
P = Column("p", lambda row: Cell(p_text(row), row.p))
AT_BOUND = number("β at a bound", "n_at_bound")
EFFECT = (MEDIAN, RATIO, DIFFERENCE, SIGNS, P, AT_BOUND)
