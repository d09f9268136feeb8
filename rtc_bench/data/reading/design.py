"""The columns that --group, --time and --weight name."""

from collections.abc import Mapping

import numpy as np

from rtc_bench.data.dataset import Column
from rtc_bench.data.reading.categories import read_categories
from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.numbers import NumberReader
from rtc_bench.data.reading.text import cite, quoted
from rtc_bench.data.reading.times import read_times
from rtc_bench.data.splits import Design
from rtc_bench.errors import InputError
from rtc_bench.wording import counted

ROLES = ("--group", "--time", "--weight")
_MIN_PART_ROWS = 2


def read_role(grid: Grid, name: str, flag: str) -> np.ndarray:
    """A number for every row in use."""
    if flag == "--weight":
        return read_weights(grid, name, np.ones(len(grid.rows), bool))
    if flag == "--group":
        codes = read_categories(grid.cells(name)).codes
        _require(grid, name, codes > 0, "--group needs a group")
        return codes
    times = read_times(grid, name)
    _require(grid, name, np.isfinite(times), "--time needs a date or a number (see --date-format)")
    return times


def read_weights(grid: Grid, name: str, is_needed: np.ndarray) -> np.ndarray:
    weights = np.where(is_needed, NumberReader(grid).read(grid.cells(name)).values, 0)
    is_valid = np.isfinite(weights) & (weights >= 0)
    _require(grid, name, is_valid, "--weight needs a finite number of 0 or more")
    if not weights.any():
        raise InputError(f"--weight {quoted(name)} is 0 in every row. Some rows need a weight.")
    return weights


def _require(grid: Grid, name: str, is_valid: np.ndarray, need: str) -> None:
    if len(odd := grid.cells(name)[~is_valid]):
        raise InputError(
            f"{need} in every row, but {quoted(name)} has {cite(odd)}. "
            f"Correct or remove {counted(len(odd), 'such row')}."
        )


def describe_role(name: str, flag: str, values: np.ndarray) -> Column:
    if flag == "--weight":
        return Column(name, "weight", f"{values.min():.7g} to {values.max():.7g}")
    return Column(name, flag[2:], counted(len(np.unique(values)), flag[2:]))


def make_design(grid: Grid, values: Mapping[str, np.ndarray], n_rows: int) -> Design:
    """From each flag's values in the rows that are kept. Refuses splits with an empty part."""
    groups, times = (
        np.unique(values[flag], return_inverse=True)[1].astype(np.int64) if flag in values else None
        for flag in ROLES[:2]
    )
    design = Design(groups, times, values.get("--weight"), grid.choices.splits)
    if design.is_random:
        return design
    splits = (design.rows(n_rows, index) for index in range(design.n_splits))
    sizes = np.array([[len(part) for part in rows] for rows in splits])
    if sizes.min() < _MIN_PART_ROWS:
        counts = [
            counted(len(np.unique(values[flag])), f"different {flag[2:]}")
            for flag in ROLES[:2]
            if flag in values
        ]
        raise InputError(
            f"{n_rows:,} rows with {' and '.join(counts)} are too few for "
            f"{counted(design.n_splits, 'split')}: training, validation and test each need "
            f"{_MIN_PART_ROWS} rows. Use fewer --splits, more rows or a finer column."
        )
    if times is not None:
        train, val, test = sizes[-1]
        grid.notes.append(
            f"The splits roll forward in time. The last trains on {train:,} rows, validates on "
            f"{val:,} and tests on {test:,}. Intervals hold for the periods tested only."
        )
        if n_unused := n_rows - train - val - test:
            rows = counted(int(n_unused), "row")
            grid.leave_out(f"{rows} of the last split, to keep each group in one part")
    return design
