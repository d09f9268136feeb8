"""Which tables a results folder has, and how two sets of their rows are joined."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from rtc_bench.store.notes import joined_notes

VARIANTS = {False: "exact", True: "smoothed"}

# A case is a model on one split of a dataset. It has a run for each configuration.
CASE = ["dataset", "model", "split"]
CASE_AND_CONFIG = [*CASE, "config"]
# The columns that hold the fields of a `PlannedRun`.
PLANNED_COLUMNS = [*CASE_AND_CONFIG, "run"]
CRITERION = ["criterion", "criterion_version"]
PROCEDURE = [*CRITERION, "calibration", "calibration_version"]


@dataclass(frozen=True)
class Schema:
    """A table's name, and how its rows are told apart and sorted."""

    name: str
    # The columns that tell a row from all others. The first is its experiment, preset or variant.
    key: tuple[str, ...]
    # The rows are sorted by this many of them, and otherwise stay in the order in which they came.
    n_sorted: int = 0
    # The key under which the file's metadata has the notes.
    notes_key: str = "experiments"

    @property
    def file(self) -> str:
        return f"{self.name}.parquet"


def _of_experiments(name: str, sorted_by: Sequence[str], *others: str) -> Schema:
    return Schema(name, ("experiment", *sorted_by, *others), 1 + len(sorted_by))


# Each planned run's key.
PLANS = _of_experiments("plans", CASE_AND_CONFIG, "run")
# Each finished run's hyperparameters, time and provenance.
RUNS = _of_experiments("runs", CASE_AND_CONFIG, "training")
# The test scores, with the columns of docs/results.md. The metadata `rtc_bench` is JSON with each
# experiment's notes.
SCORES = _of_experiments("scores", [*CASE, "n_configs"], "training", *PROCEDURE)
CANDIDATES = _of_experiments("candidates", CASE_AND_CONFIG, "training", *PROCEDURE)
# A step of a default configuration, with `beta`, `val_<criterion>` (lower is better),
# `val_refinement` (never smoothed), `test_logloss` and `test_logloss_ts`. A plug-in's column ends
# in " @ VERSION" if it has several.
CURVES = _of_experiments("curves", CASE, "training", "step")
# The `step` that a criterion chose on a subsample of the validation rows, and the calibrated test
# `logloss` there.
SIZES = _of_experiments("validation_size", CASE, "training", "size", "repeat", "criterion")
# No command adds to this one. It holds the calibrated test metrics of the mean `logits` or
# `weights` of five checkpoints.
AVERAGES = _of_experiments("averaging", CASE, "training", "averaged", "chosen_by")
# As the curves and the sizes, for a search's winner; see experiments/talent-copies/winners.py.
WINNER_MINIMA = _of_experiments("winner_minima", CASE, "run", "step")
WINNER_SIZES = _of_experiments("winner_sizes", CASE, "run", "size", "repeat", "criterion")

CALIBRATORS = Schema("calibrators", ("preset", "dataset", "data", "split", "method"), 0, "presets")
# The errors at one λ, of the limit or of one real fit, as `source` says. Both tables of the theory
# can hold an exact and a smoothed variant, which `smoothing` tells apart.
THEORY_CURVES = Schema(
    "theory_curves", ("smoothing", "preset", "source", "seed", "log10_lambda"), 0, "variants"
)
# A cell of the heat maps: where each error is lowest, and `gain_percent`.
THEORY_HEATMAP = Schema(
    "theory_heatmap",
    ("smoothing", "preset", "alpha", "beta", "bayes_error", "log10_ratio"),
    0,
    "variants",
)
# What users of the adapters get, as benchmarks/served.py measures it. `setting` says whether the
# class weights were `plain` or `balanced`.
SERVED = _of_experiments(
    "served", ["model", "dataset", "split", "setting"], "criterion", "calibration"
)

STUDIES = (SIZES, AVERAGES, WINNER_MINIMA, WINNER_SIZES)
# In the order of writing. The scores' notes claim an experiment's name before it has other rows,
# and a run counts as done by its row in the last table.
OF_EXPERIMENTS = (SCORES, PLANS, CANDIDATES, CURVES, *STUDIES, RUNS)
STANDALONE = (CALIBRATORS, THEORY_CURVES, THEORY_HEATMAP, SERVED)
SCHEMAS = (*OF_EXPERIMENTS, *STANDALONE)


@dataclass(frozen=True)
class StoredTable:
    """Rows of a table, with the notes on each experiment, preset or variant among them."""

    schema: Schema
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: dict[str, Any] = field(default_factory=dict)

    def rows_of(self, name: str) -> pd.DataFrame:
        """The rows of one experiment, preset or variant."""
        if self.rows.empty:
            return self.rows
        names = self.rows[self.schema.key[0]]
        return self.rows[(names.map(VARIANTS) if names.dtype == bool else names) == name]

    def only(self, names: Collection[str]) -> "StoredTable":
        notes = {name: self.notes[name] for name in names if name in self.notes}
        return StoredTable(self.schema, stack([self.rows_of(name) for name in notes]), notes)


Tables = Mapping[Schema, StoredTable]


def joined_tables(tables: Iterable[StoredTable]) -> dict[Schema, StoredTable]:
    """One table of each kind, with the rows and notes of all of that kind."""
    by_schema: dict[Schema, list[StoredTable]] = {}
    for table in tables:
        by_schema.setdefault(table.schema, []).append(table)
    return {
        schema: StoredTable(
            schema,
            union(schema, [table.rows for table in same]),
            joined_notes(table.notes for table in same),
        )
        for schema, same in by_schema.items()
    }


def union(schema: Schema, frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The frames' rows, with the first of each key. In curves, later ones fill its gaps."""
    if (rows := stack(frames)).empty:
        return rows
    key = list(schema.key)
    if not (is_repeated := rows.duplicated(key)).any():
        unique = rows
    elif schema == CURVES:
        unique = rows.groupby(key, sort=False, as_index=False).first()[rows.columns]
    else:
        unique = rows[~is_repeated]
    return unique.sort_values(key[: schema.n_sorted], kind="stable", ignore_index=True)


def stack(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def matching(rows: pd.DataFrame, others: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """For each of `rows`, whether one of `others` has the same values in those columns."""
    if rows.empty or others.empty:
        return pd.Series(False, rows.index)
    ours, theirs = (pd.MultiIndex.from_frame(side[list(columns)]) for side in (rows, others))
    return pd.Series(ours.isin(theirs.unique()), rows.index)
