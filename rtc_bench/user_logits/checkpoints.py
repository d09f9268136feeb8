"""Files that stack the rows of many checkpoints."""

import re
import shlex
from collections.abc import Iterable

import numpy as np

from rtc_bench.data.reading.categories import read_categories
from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.text import cite, quoted
from rtc_bench.errors import InputError
from rtc_bench.user_logits.classes import words_of
from rtc_bench.wording import counted

UNLABELLED = -1
Step = int | float | str | None

_STEP_NAME = re.compile(
    r"\b(step|epoch|checkpoint|ckpt|iter|iteration|round|(n|num) ?(estimator|tree))s?\b"
)


def refuse_pooling(grid: Grid, names: Iterable[str]) -> None:
    """One fit to the rows of all checkpoints would suit none of them."""
    for name in names:
        if _STEP_NAME.search(words_of(name)):
            n_steps = grid.cells(name).nunique()
            if 1 < n_steps <= len(grid.rows) / 2:
                column = shlex.quote(name)
                raise InputError(
                    f"it seems to hold {n_steps:,} checkpoints. Add --step {column} to choose "
                    f"among them, or --drop {column} if all rows are of one model."
                )


def find_checkpoints(grid: Grid, column: str | None, labels: np.ndarray) -> dict[Step, np.ndarray]:
    """Each one's rows. Numbered steps are put in order, and named ones stay in the file's."""
    if column is None:
        return {None: np.arange(len(labels))}
    steps = read_categories(cells := grid.cells(column))
    if len(blank := cells[steps.codes == 0]):
        raise InputError(f"column {quoted(column)}: {cite(blank)} names no step. Fill it in.")
    groups = np.split(np.argsort(steps.codes, kind="stable"), np.cumsum(steps.counts())[:-1])
    if steps.numbers is None:
        found: dict[Step, np.ndarray] = dict(
            sorted(zip(steps.names, groups, strict=True), key=lambda pair: pair[1][0])
        )
    elif len(set(steps.numbers)) < len(steps.names):
        raise InputError(f"column {quoted(column)} spells one step in two ways. Use one.")
    else:
        numbers = (int(n) if n.is_integer() else n for n in steps.numbers.tolist())
        found = dict(zip(numbers, groups, strict=True))

    seen = {step: np.sort(labels[rows][labels[rows] != UNLABELLED]) for step, rows in found.items()}
    first = next(iter(seen))
    for step, step_labels in seen.items():
        if len(step_labels) < 2:
            raise InputError(
                f"step {quoted(step)} has {counted(len(step_labels), 'labelled row')}. "
                f"Column {quoted(column)} must give all rows of a checkpoint the same value."
            )
        if not np.array_equal(step_labels, seen[first]):
            raise InputError(
                f"the labels of step {quoted(step)} differ from those of step {quoted(first)}. "
                "Steps can be compared only on the same rows: complete or remove the odd one."
            )
    return found
