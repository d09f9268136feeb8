"""A user's own table as a dataset. Unlike the paper's, it keeps rows that lack a number."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rtc_bench.data.dataset import Column, ColumnChoices, LocalSource, sample_rows
from rtc_bench.data.reading.categories import Categories
from rtc_bench.data.reading.design import ROLES, describe_role, make_design, read_role
from rtc_bench.data.reading.features import Feature, FeatureReader, pool_rare_categories
from rtc_bench.data.reading.formats import read_grid
from rtc_bench.data.reading.grid import Grid, errors_in
from rtc_bench.data.reading.target import check_classes, read_target
from rtc_bench.data.reading.text import listed, quoted
from rtc_bench.data.splits import Design
from rtc_bench.data.table import Features, Table
from rtc_bench.errors import InputError
from rtc_bench.wording import counted

_BLOCK_ROWS = 2048


@dataclass(frozen=True)
class UserTable(LocalSource):
    path: Path
    columns: ColumnChoices

    @property
    def name(self) -> str:
        return Path(re.sub(r"(?i)(?<=.)\.(gz|bz2|xz|zip)$", "", self.path.name)).stem

    def load(self, max_rows: int | None) -> Table:
        with errors_in(self.path):
            grid = read_grid(self.path, self.columns)
            target = grid.find(self.columns.target, "--target")
            flags = _flags_by_column(grid, target, self.columns)
            labels = read_target(grid, target, declared=target in flags)
            roles = {flag: read_role(grid, n, flag) for n, flag in flags.items() if flag in ROLES}
            if "--weight" in roles and not (kept := roles["--weight"] > 0).all():
                name = grid.find(self.columns.weight, "--weight")
                grid.leave_out_rows(grid.cells(name)[~kept], "of weight 0")
                labels = labels.take(np.flatnonzero(kept))
                roles = {flag: values[kept] for flag, values in roles.items()}
            rows = sample_rows(len(grid.rows), max_rows)
            if n_unused := len(grid.rows) - len(rows):
                sampled = f", and kept a fixed random sample of {len(rows):,}"
                grid.leave_out(f"{counted(n_unused, 'row')} beyond --max-rows", sampled)
            labels, roles = labels.take(rows), {flag: one[rows] for flag, one in roles.items()}
            check_classes(target, labels)
            design = make_design(grid, roles, len(rows))

            reader = FeatureReader(grid, rows)
            read = {
                None: reader.infer,
                "--numerical": reader.as_numbers,
                "--categorical": reader.as_categories,
                "--drop": reader.drop,
            } | dict.fromkeys(
                ROLES, lambda name: Feature(describe_role(name, flags[name], roles[flags[name]]))
            )
            features = [read[flags.get(name)](name) for name in grid.columns if name != target]
            features = pool_rare_categories(features, grid.notes)
            lost = [one.about.name for one in features if one.about.read_as == "dropped"]
            if lost := [name for name in lost if flags.get(name) != "--drop"]:
                grid.left_out.append(f"{counted(len(lost), 'column')} ({listed(lost, 10)})")
            return _assemble(grid, target, labels, features, design)


def _flags_by_column(grid: Grid, target: str, choices: ColumnChoices) -> dict[str, str]:
    flags: dict[str, str] = {}
    for flag, names in (
        ("--drop", choices.drop),
        ("--categorical", choices.categorical),
        ("--numerical", choices.numerical),
        ("--group", [choices.group]),
        ("--time", [choices.time]),
        ("--weight", [choices.weight]),
    ):
        for name in (grid.find(given, flag) for given in names if given is not None):
            earlier = "--target" if name == target and flag != "--categorical" else flags.get(name)
            if earlier not in (None, flag) and (earlier, flag) != ("--numerical", "--time"):
                raise InputError(f"{quoted(name)} is given to both {earlier} and {flag}. Keep one.")
            flags[name] = flag
    return flags


def _assemble(
    grid: Grid, target: str, labels: Categories, features: Sequence[Feature], design: Design
) -> Table:
    numerical = {one.about.name: one.numbers for one in features if one.numbers is not None}
    categorical = {one.about.name: one.categories for one in features if one.categories}
    if not numerical and not categorical:
        reasons = "".join(f" {quoted(f.about.name)}: {f.about.details}." for f in features[:5])
        raise InputError(f"no column is left to predict {quoted(target)} from.{reasons}")
    if with_gaps := [name for name, numbers in numerical.items() if np.isnan(numbers).any()]:
        grid.notes.append(
            f"Numbers are missing in {listed(with_gaps)}. The rows are kept: models get the "
            "training median, and a flag for the gap."
        )
    n_rows = len(labels.codes)
    about = {one.about.name: one.about for one in features}
    about[target] = Column(target, "target", f"{len(labels.names)} classes: {listed(labels.names)}")
    return Table(
        Features(
            _side_by_side(list(numerical.values()), n_rows, np.float32),
            _side_by_side([column.codes for column in categorical.values()], n_rows, np.int32),
            tuple(len(column.names) for column in categorical.values()),
        ),
        labels.codes.astype(np.int64) - 1,
        labels.names,
        tuple(numerical),
        tuple(categorical),
        tuple(grid.notes),
        tuple(about[name] for name in grid.columns),
        {one.about.name: one.lost_codes for one in features if one.lost_codes is not None},
        design,
        tuple(grid.left_out),
    )


def _side_by_side(columns: Sequence[np.ndarray], n_rows: int, dtype: type) -> np.ndarray:
    table: np.ndarray = np.empty((n_rows, len(columns)), dtype)
    # Writing whole columns into a row-major array would miss the cache at every value.
    for rows in (slice(start, start + _BLOCK_ROWS) for start in range(0, n_rows, _BLOCK_ROWS)):
        table[rows] = np.transpose([column[rows] for column in columns])
    return table
