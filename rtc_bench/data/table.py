"""A table coded as the paper does it, once for all splits and models."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rtc_bench.data.dataset import Column, Problem, Shape, Split, hash_arrays, sample_rows
from rtc_bench.data.splits import MIN_ROWS, Design, split_seed
from rtc_bench.errors import InputError

_MISSING_CATEGORIES = ("", "?")


@dataclass(frozen=True)
class Features:
    """Numbers as float32, and a column's m categories as 1..m, with 0 for a missing one.

    A table's numbers may be NaN. Those of a split never are.
    """

    numerical: np.ndarray
    categorical: np.ndarray
    n_categories: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.numerical)

    def take(self, rows: np.ndarray) -> "Features":
        return Features(self.numerical[rows], self.categorical[rows], self.n_categories)


@dataclass(frozen=True)
class Table:
    features: Features
    labels: np.ndarray
    class_names: tuple[str, ...]
    numerical_names: tuple[str, ...]
    categorical_names: tuple[str, ...]
    notes: tuple[str, ...] = ()
    columns: tuple[Column, ...] = ()
    # A code for each value of the columns that were dropped or pooled: they may name subjects.
    text_codes: dict[str, np.ndarray] = field(default_factory=dict)
    design: Design = field(default_factory=Design)
    # The parts of a user's file that are not in the table, in phrases for the verdict.
    left_out: tuple[str, ...] = ()

    @property
    def shape(self) -> Shape:
        n_categorical = len(self.categorical_names)
        n_features = len(self.numerical_names) + n_categorical
        return Shape(len(self.labels), n_features, len(self.class_names), n_categorical)

    def fingerprint(self) -> str:
        values = self.features.numerical, self.features.categorical, self.labels
        return hash_arrays(*values, *self.design.arrays())

    def split(self, index: int, train_rows: int | None = None) -> Split[Features]:
        n_rows = len(self.labels)
        rows = self.design.rows(n_rows, index)
        rows = rows._replace(train=rows.train[sample_rows(len(rows.train), train_rows)])
        train, val, test = _fill_gaps([self.features.take(part) for part in rows])
        train_weights, val_weights, test_weights = map(self.design.weights_of, rows)
        return Split(
            Problem(
                train, self.labels[rows.train], val, test, len(self.class_names), train_weights
            ),
            self.labels[rows.val],
            self.labels[rows.test],
            split_seed(n_rows, index),
            val_weights,
            test_weights,
            self.design.n_effective(n_rows),
        )


def _fill_gaps(parts: list[Features]) -> list[Features]:
    """Put the median of the first part, the training rows, in place of each missing number.

    Each column with gaps in the training rows gains a categorical one that says where they are.
    """
    gaps = [np.isnan(part.numerical) for part in parts]
    if not any(gap.any() for gap in gaps):
        return parts
    known = (column[~np.isnan(column)].astype(np.float64) for column in parts[0].numerical.T)
    medians = np.array([np.median(column) if len(column) else 0 for column in known], np.float32)
    flagged = np.flatnonzero(gaps[0].any(axis=0))
    return [
        Features(
            np.where(gap, medians, part.numerical),
            np.hstack([part.categorical, 1 + gap[:, flagged]], dtype=np.int32),
            part.n_categories + (2,) * len(flagged),
        )
        for part, gap in zip(parts, gaps, strict=True)
    ]


def is_numerical(column: pd.Series) -> bool:
    """Everything else is categorical: text of any dtype, and booleans."""
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def code_table(name: str, frame: pd.DataFrame, target: str, max_rows: int | None = None) -> Table:
    """Drop rows that lack a number or the label, subsample, and code the rest in sorted order."""
    columns = [column for column in frame.columns if column != target]
    numerical_names = [column for column in columns if is_numerical(frame[column])]
    categorical_names = [column for column in columns if not is_numerical(frame[column])]

    numerical = frame[numerical_names].to_numpy(np.float32, na_value=np.nan)
    complete = np.isfinite(numerical).all(axis=1) & (_code(frame[target])[0] > 0)
    rows = np.flatnonzero(complete)[sample_rows(int(complete.sum()), max_rows)]
    if len(rows) < MIN_ROWS:
        raise InputError(f"{name}: {len(rows)} usable rows cannot be split; {MIN_ROWS} can.")
    labels, class_names = _code(frame[target].iloc[rows])
    if len(class_names) < 2:
        raise InputError(f"{name}: all {len(rows):,} rows used have the class {class_names[0]!r}.")

    categorical = np.empty((len(rows), len(categorical_names)), np.int32)
    for index, column in enumerate(categorical_names):
        categorical[:, index] = _code(frame[column].iloc[rows])[0]
    return Table(
        Features(numerical[rows], categorical, tuple(categorical.max(axis=0).tolist())),
        labels - 1,
        class_names,
        tuple(map(str, numerical_names)),
        tuple(map(str, categorical_names)),
    )


def _code(column: pd.Series) -> tuple[np.ndarray, tuple[str, ...]]:
    """Codes 1..m by sorted value, whatever order a category dtype declares, and their names."""
    found, uniques = pd.factorize(column)
    values = uniques.tolist() if is_numerical(column) else [str(value) for value in uniques]
    ordered = sorted(set(values).difference(_MISSING_CATEGORIES))
    code_of = {value: code for code, value in enumerate(ordered, start=1)}
    # factorize marks a missing value as −1, which picks the 0 at the end.
    codes = np.array([*(code_of.get(value, 0) for value in values), 0], np.int64)
    return codes[found], tuple(map(str, ordered))
