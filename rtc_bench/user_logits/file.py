"""Reading a file of logits or probabilities, with labels and perhaps many checkpoints."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from rtc_bench.calibration.weights import Weights, select
from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.data.reading.categories import Categories, read_categories
from rtc_bench.data.reading.features import is_row_number
from rtc_bench.data.reading.formats import read_grid
from rtc_bench.data.reading.grid import Grid, errors_in
from rtc_bench.data.reading.numbers import NumberReader, number_share
from rtc_bench.data.reading.text import MISSING_NUMBER, arrow, cite, listed, name_key, quoted
from rtc_bench.errors import InputError
from rtc_bench.user_logits.agreement import check_agreement, check_all_are_scores, rows_to_judge_by
from rtc_bench.user_logits.checkpoints import UNLABELLED, Step, find_checkpoints, refuse_pooling
from rtc_bench.user_logits.classes import Classes, match_classes
from rtc_bench.user_logits.lists import join_one_hot, split_lists
from rtc_bench.user_logits.saved import Layout
from rtc_bench.user_logits.scale import Scale, as_logits, find_scale
from rtc_bench.wording import counted

# The label that torch and transformers leave out of the loss.
_IGNORE_INDEX = "-100"
# So many rows show what the columns hold. Of many classes, fewer are copied.
_MAX_JUDGED, _JUDGED_CELLS = 5000, 2**17


@dataclass(frozen=True)
class LogitsOptions:
    """What the user said about a file of logits."""

    table: ColumnChoices
    scale: Scale | None = None
    step: str | None = None
    weight: str | None = None
    positive: str | None = None


@dataclass(frozen=True)
class LogitsFile:
    logits: np.ndarray
    # Class indices, or UNLABELLED.
    labels: np.ndarray
    weights: Weights
    layout: Layout
    # Each checkpoint's rows, in training order. A file without steps has the one key None.
    checkpoints: dict[Step, np.ndarray]
    # The other columns, and notes on how the file was read.
    grid: Grid

    def labelled(self, step: Step) -> tuple[np.ndarray, np.ndarray, Weights]:
        rows = self.checkpoints[step]
        rows = rows[self.labels[rows] != UNLABELLED]
        logits = self.logits if len(rows) == len(self.logits) else self.logits[rows]
        return logits, self.labels[rows], select(self.weights, rows)


def read_logits(path: Path, options: LogitsOptions, saved: Layout | None = None) -> LogitsFile:
    """Read the file. With the layout of a saved calibrator, it needs no labels."""
    with errors_in(path):
        grid = read_grid(path, options.table)
        dropped = {grid.find(name, "--drop") for name in options.table.drop}
        split_lists(grid, {*dropped, *(saved.other_columns if saved else ())})
        target, step, weight = roles = _roles(grid, options, needs_target=not saved)
        others = [name for name in grid.columns if name not in {*roles, *dropped}]
        columns = _number_columns(grid, others, target)
        classes, labels = _classes_and_labels(grid, target, list(columns), options.positive, saved)
        if target and not step:
            refuse_pooling(grid, (name for name in others if name not in classes.columns))
        if ignored := [name for name in others if name not in classes.columns]:
            grid.notes.append(f"Ignored {listed(ignored)}: not the scores of a class.")
        for name in classes.columns:
            _require(grid, name, ~np.isnan(columns[name]), "is not a number. Correct it.")
        # Each form of the logits is freed before the next is made.
        grid.remove(classes.columns)
        pa.default_memory_pool().release_unused()
        values = np.column_stack([columns.pop(name) for name in classes.columns])
        pa.default_memory_pool().release_unused()

        n_judged = min(_MAX_JUDGED, max(_JUDGED_CELLS // values.shape[1], len(values) // 10))
        some = np.random.default_rng(0).permutation(len(values))[:n_judged]
        saved_scale = saved.scale if saved else None
        scale = find_scale(values[some], classes.columns, options.scale, saved_scale)
        if scale != "logits" and not options.scale:
            grid.notes.append(f"Read the values as {scale}.")
        logits = as_logits(values, scale, classes.columns, grid.rows)
        if target:
            some = rows_to_judge_by(labels, n_judged)
            if scale == "logits" and not (saved and saved.columns):
                check_all_are_scores(classes, logits[some], labels[some], bool(options.scale))
            check_agreement(classes, logits[some].astype(float), labels[some])
        weights = _weights(grid, weight, labels) if weight else None
        layout = Layout(classes.names, classes.columns, tuple(grid.columns), scale)
        checkpoints = find_checkpoints(grid, step, labels)
        return LogitsFile(logits, labels, weights, layout, checkpoints, grid)


def _roles(grid: Grid, options: LogitsOptions, needs_target: bool) -> list[str | None]:
    """The columns of the labels, the steps and the weights."""
    if options.table.target:
        join_one_hot(grid, options.table.target)
    given = {"--target": options.table.target, "--step": options.step, "--weight": options.weight}
    roles = [
        grid.find(name, flag) if name or (flag == "--target" and needs_target) else None
        for flag, name in given.items()
    ]
    if twice := [name for name in roles if name and roles.count(name) > 1]:
        raise InputError(f"{quoted(twice[0])} is given to two of {', '.join(given)}.")
    return roles


def _number_columns(grid: Grid, names: Sequence[str], target: str | None) -> dict[str, np.ndarray]:
    """The columns that may hold scores, after dropping last rows with neither those nor a label."""
    reader, columns = NumberReader(grid), {}
    for name in names:
        if number_share(cells := grid.cells(name)) >= 0.5:
            # Stored floats keep their width: float64 would double the memory.
            is_float = cells.dtype.kind == "f"
            values = arrow(cells).to_numpy() if is_float else reader.read(cells).values
            if not (np.isnan(values).all() or is_row_number(name, values[~np.isnan(values)])):
                columns[name] = values
    if not columns:
        raise InputError(f"no column holds logits. {grid.describe_columns()}")
    # Beside z0, a z1 without numbers is a damaged class: ignoring it would make z0 a margin.
    stems = set(map(_stem, columns)) - {"column "}
    for name in names:
        is_sibling = name not in columns and _stem(name) in stems
        if is_sibling and not read_categories(grid.cells(name), MISSING_NUMBER).names:
            columns[name] = np.full(len(grid.rows), np.nan)
    ends = [np.flatnonzero(~np.isnan(values)).max(initial=0) for values in columns.values()]
    if target:
        ends.append(np.flatnonzero(grid.cells(target).notna()).max(initial=0))
    if len(below := grid.rows[max(ends) + 1 :]):
        grid.notes.append(
            f"Skipped {counted(len(below), 'row')} without scores, from {below[0]} on."
        )
        grid.drop_rows(below)
    return {name: values[: len(grid.rows)] for name, values in columns.items()}


def _stem(name: str) -> str:
    return re.sub(r"(?<=_)[^_]+$|\d+$", "", name)


def _classes_and_labels(
    grid: Grid, target: str | None, columns: list[str], positive: str | None, saved: Layout | None
) -> tuple[Classes, np.ndarray]:
    if saved and not target:
        return saved.match(None, columns, positive), np.full(len(grid.rows), UNLABELLED)
    cells, match = (
        grid.cells(grid.find(target, "--target")),
        saved.match if saved else match_classes,
    )
    named = {re.split(r"[ _\[(]", name.rstrip("])"))[-1] for name in columns}
    differ_in_case = len(set(map(name_key, columns))) < len(columns)

    def read(*missing: str) -> Categories:
        return read_categories(cells, missing, named, as_written=differ_in_case)

    labels = read("?", _IGNORE_INDEX, f"{_IGNORE_INDEX}.0")
    fewer = read(*MISSING_NUMBER, _IGNORE_INDEX)
    if not labels.names:
        raise InputError(f"the target {quoted(target)} is empty in every row.")
    try:
        classes = match(labels, columns, positive)
    except InputError:
        # A word such as NA is a class if the columns have room for it, and otherwise no label.
        if not 0 < len(fewer.names) < len(labels.names):
            raise
        labels, classes = fewer, match(fewer, columns, positive)
    if positive is not None and len(classes.columns) > 1:
        raise InputError(
            f"--positive is for one column of scores, but it has {listed(classes.columns)}. "
            "Leave the others out with --drop."
        )
    if len(unlabelled := cells[labels.codes == 0]):
        grid.notes.append(
            f"Left {counted(len(unlabelled), 'row')} without a label out of the fit and the "
            f"scores, such as {cite(unlabelled)}."
        )
    grid.notes += classes.describe()
    return classes, np.append(UNLABELLED, classes.indices)[labels.codes]


def _require(grid: Grid, name: str, valid: np.ndarray, complaint: str) -> None:
    if not valid.all():
        raise InputError(f"column {quoted(name)}: {cite(grid.cells(name)[~valid])} {complaint}")


def _weights(grid: Grid, name: str, labels: np.ndarray) -> np.ndarray:
    """The rows' weights. Those of weight 0 lose their label, as they play no part in any score."""
    weights = np.where(labels == UNLABELLED, 0, NumberReader(grid).read(grid.cells(name)).values)
    _require(grid, name, np.isfinite(weights) & (weights >= 0), "is no weight. Give 0 or more.")
    if not weights.any():
        raise InputError(f"the weights in {quoted(name)} are all 0. Give some row a weight.")
    labels[weights == 0] = UNLABELLED
    return weights
