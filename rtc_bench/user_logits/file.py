"""Reading a file of logits or probabilities, with labels and perhaps many checkpoints."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from rtc_bench.calibration.weights import Weights, select
from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.data.reading.categories import read_categories
from rtc_bench.data.reading.design import read_weights
from rtc_bench.data.reading.features import is_row_number
from rtc_bench.data.reading.formats import read_grid
from rtc_bench.data.reading.grid import Grid, errors_in
from rtc_bench.data.reading.numbers import NumberReader, number_share
from rtc_bench.data.reading.target import refuse_doubtful_labels
from rtc_bench.data.reading.text import (
    MISSING_NUMBER,
    arrow,
    cite,
    listed,
    name_key,
    quoted,
    sample,
    share,
)
from rtc_bench.errors import InputError
from rtc_bench.user_logits.agreement import check_agreement, check_all_are_scores, rows_to_judge_by
from rtc_bench.user_logits.checkpoints import UNLABELLED, Step, find_checkpoints, refuse_pooling
from rtc_bench.user_logits.classes import Classes, match_classes
from rtc_bench.user_logits.lists import join_one_hot, split_lists
from rtc_bench.user_logits.saved import Layout
from rtc_bench.user_logits.scale import Scale, as_logits, find_scale
from rtc_bench.wording import counted

# The label that torch and transformers leave out of the loss.
_IGNORE_INDEX = ("-100", "-100.0")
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
        dropped = {one for name in options.table.drop for one in _parts_of(grid, name)}
        split_lists(grid, {*dropped, *(saved.other_columns if saved else ())})
        target, step, weight = roles = _roles(grid, options, needs_target=not saved)
        others = [name for name in grid.columns if name not in {*roles, *dropped}]
        columns = _number_columns(grid, others, target)
        classes, labels = _classes_and_labels(grid, target, list(columns), options.positive, saved)
        if target and not step:
            refuse_pooling(grid, (name for name in others if name not in classes.columns))
        if ignored := [name for name in others if name not in classes.columns]:
            grid.notes.append(f"Ignored {listed(ignored)}: not the scores of a class.")
        for name in (one for one in classes.columns if np.isnan(columns[one]).any()):
            cell = cite(grid.cells(name)[np.isnan(columns[name])])
            raise InputError(f"column {quoted(name)}: {cell} is not a number. Correct it.")
        has_percent_signs = any(share(sample(grid.cells(n)), ".*%.*") for n in classes.columns[:3])
        # Each form of the logits is freed before the next is made.
        grid.remove(classes.columns)
        pa.default_memory_pool().release_unused()
        values = np.column_stack([columns.pop(name) for name in classes.columns])
        pa.default_memory_pool().release_unused()

        n_judged = min(_MAX_JUDGED, max(_JUDGED_CELLS // values.shape[1], len(values) // 10))
        some = np.random.default_rng(0).permutation(len(values))[:n_judged]
        given, saved_scale = options.scale, saved.scale if saved else None
        if has_percent_signs:  # They were read as shares, but a later file may lack the signs.
            given = "percentages"
            values *= 100
        scale = find_scale(values[some], classes.columns, given, saved_scale)
        if scale != "logits" and not options.scale:
            grid.notes.append(f"Read the values as {scale}.")
        logits = as_logits(values, scale, classes.columns, grid.rows)
        if target:
            if scale == "logits" and not (options.scale or (saved and saved.columns)):
                n_candidates = len(classes.columns) + len(columns)
                check_all_are_scores(classes, n_candidates, logits[some], labels[some])
            some = rows_to_judge_by(labels, n_judged)
            check_agreement(classes, logits[some].astype(float), labels[some])
        weights = read_weights(grid, weight, labels != UNLABELLED) if weight else None
        if weights is not None:  # Rows of weight 0 play no part in any score.
            labels[weights == 0] = UNLABELLED
        if not saved and len(seen := np.unique(labels[labels != UNLABELLED])) == 1:
            only = quoted(classes.names[seen[0]])
            raise InputError(f"all labelled rows are of the class {only}. A fit needs two classes.")
        layout = Layout(classes.names, classes.columns, tuple(grid.columns), scale)
        checkpoints = find_checkpoints(grid, step, labels)
        return LogitsFile(logits, labels, weights, layout, checkpoints, grid)


def _parts_of(grid: Grid, name: str) -> list[str]:
    """The column of that name, or those that an array of that name was split into."""
    parts = [one for one in grid.columns if re.fullmatch(rf"{re.escape(name)}(_\d+)+", one)]
    return parts if parts and name not in grid.columns else [grid.find(name, "--drop")]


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
        cells = grid.cells(name)
        if cells.dtype.kind == "f":  # Stored floats keep their width, to save memory.
            columns[name] = arrow(cells).to_numpy()
        elif number_share(cells) >= 0.5 or not len(sample(cells)):
            columns[name] = reader.read(cells).values
    known = {name: ~np.isnan(values) for name, values in columns.items()}
    scores = {n for n in columns if known[n].any() and not is_row_number(n, columns[n][known[n]])}
    if not scores:
        raise InputError(f"no column holds logits. {grid.describe_columns()}")
    # Beside z0, a z1 without numbers is a damaged class: ignoring it would make z0 a margin.
    stems = set(map(_stem, scores))
    is_used = grid.cells(target).notna().to_numpy() if target else False
    n_used = np.flatnonzero(np.any([known[name] for name in scores], axis=0) | is_used)[-1] + 1
    grid.leave_out_rows(grid.cells(next(iter(grid.columns))).iloc[n_used:], "without scores")
    kept = (n for n in columns if n in scores or (_stem(n) in stems and not known[n].any()))
    return {name: columns[name][:n_used] for name in kept}


def _stem(name: str) -> str:
    return re.sub(r"(?<=_)[^_]+$|\d+$", "", name)


def _classes_and_labels(
    grid: Grid, target: str | None, columns: list[str], positive: str | None, saved: Layout | None
) -> tuple[Classes, np.ndarray]:
    if saved and not target:
        return saved.match(None, columns, positive), np.full(len(grid.rows), UNLABELLED)
    cells = grid.cells(grid.find(target, "--target"))
    named = {re.split(r"[ _\[(]", name.rstrip("])"))[-1] for name in columns}
    as_written = len(set(map(name_key, columns))) < len(columns)
    labels, fewer = (
        read_categories(cells, (*missing, *_IGNORE_INDEX), named, as_written=as_written)
        for missing in (["?"], MISSING_NUMBER)
    )
    if not labels.names:
        raise InputError(f"the target {quoted(target)} is empty in every row.")
    match = saved.match if saved else match_classes
    try:
        classes = match(labels, columns, positive)
    except InputError:
        # A word such as NA is no label if the columns have no room for it.
        if not 0 < len(fewer.names) < len(labels.names):
            raise
        labels, classes = fewer, match(fewer, columns, positive)
    if classes.by_position:
        refuse_doubtful_labels(cells, labels, "name each column after its class")
    if positive is not None and len(classes.columns) > 1:
        raise InputError(
            f"--positive is for one column of scores, but it has {listed(classes.columns)}. "
            "Leave the others out with --drop."
        )
    if len(unlabelled := cells[labels.codes == 0]):
        rows = counted(len(unlabelled), "row")
        grid.leave_out(f"{rows} without a label from the fit", f", such as {cite(unlabelled)}")
    grid.notes += classes.describe()
    return classes, np.append(UNLABELLED, classes.indices)[labels.codes]
