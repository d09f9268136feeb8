"""The tables of a results folder, and the one way in which they are read, joined and written.

A table is a plain Parquet file. Its rows fall into parts, such as experiments, and its metadata has
notes on each part. Rows that `export --append` added are in files of the same name in `appended/`.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rtc_bench.errors import InputError
from rtc_bench.files import atomic_write
from rtc_bench.store import version

APPENDED = "appended"
VARIANTS = {False: "exact", True: "smoothed"}

_METADATA_KEY = b"rtc_bench"


@dataclass(frozen=True)
class Schema:
    name: str
    # The columns that tell a row from all others. The first one names the row's part.
    key: tuple[str, ...]
    # What the parts are called in the metadata.
    parts: str = "experiments"
    remedy: str = "If its runs are stored there, the `rtc-bench run` that made it rebuilds it."

    @property
    def file(self) -> str:
        return f"{self.name}.parquet"


_RUN = ("experiment", "dataset", "model", "split")
_REMAKE = "Delete it, and `rtc-bench {}` makes it again.".format

SCORES = Schema("scores", (*_RUN, "setting", "criterion", "calibration"))
CURVES = Schema("curves", (*_RUN, "step"))
SIZES = Schema("validation_size", (*_RUN, "size", "repeat", "criterion"))
AVERAGES = Schema("averaging", (*_RUN, "averaged", "chosen_by"))
# In exports alone: every planned run, with the part of its record that no other table has.
RUNS = Schema("runs", (*_RUN, "config"))
CALIBRATORS = Schema(
    "calibrators", ("preset", "dataset", "split", "method"), "presets", _REMAKE("calibrators")
)
THEORY_CURVES = Schema(
    "theory_curves", ("smoothing", "source", "seed", "log10_lambda"), "variants", _REMAKE("theory")
)
THEORY_HEATMAP = Schema(
    "theory_heatmap",
    ("smoothing", "alpha", "beta", "bayes_error", "log10_ratio"),
    "variants",
    _REMAKE("theory"),
)
# These are built from the stored runs. Scores come last, so they are written last.
OF_RUNS = (SIZES, AVERAGES, CURVES, SCORES)
STANDALONE = (CALIBRATORS, THEORY_CURVES, THEORY_HEATMAP)


class DamagedTableError(InputError):
    def __init__(self, path: Path, remedy: str) -> None:
        super().__init__(f"{path} is {'damaged' if path.exists() else 'missing'}. {remedy}")
        self.path = path


@dataclass(frozen=True)
class StoredTable:
    schema: Schema
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    # By part.
    about: dict[str, Any] = field(default_factory=dict)

    def part(self, name: str) -> pd.DataFrame:
        if self.rows.empty:
            return self.rows
        names = self.rows[self.schema.key[0]]
        return self.rows[(names.map(VARIANTS) if names.dtype == bool else names) == name]

    def only(self, names: Collection[str]) -> "StoredTable":
        about = {name: self.about[name] for name in names if name in self.about}
        return StoredTable(self.schema, stack([self.part(name) for name in about]), about)

    def replacing(self, older: "StoredTable") -> "StoredTable":
        """With those parts of `older` that it has none of, all in order of name."""
        about = dict(sorted((older.about | self.about).items()))
        rows = [(self if name in self.about else older).part(name) for name in about]
        return StoredTable(self.schema, stack(rows), about)

    def extending(self, older: "StoredTable") -> "StoredTable":
        """With those rows of `older` that it has none of."""
        rows = stack([older.rows, self.rows])
        if len(older.rows) and len(self.rows):
            rows = rows.drop_duplicates(list(self.schema.key), keep="last", ignore_index=True)
        return StoredTable(self.schema, rows, older.about | self.about)

    def without(self, older: "StoredTable") -> "StoredTable":
        """Only the rows that `older` lacks, or has with other values."""
        if self.rows.empty or older.rows.empty:
            return self
        both = stack([older.rows, self.rows])
        # A list is read back from Parquet as an array.
        lists = {
            name: both[name].map(lambda cell: str(np.asarray(cell).tolist()))
            for name in both
            if both[name].dtype == object
        }
        is_known = both.assign(**lists).duplicated().to_numpy()[len(older.rows) :]
        return StoredTable(self.schema, self.rows[~is_known], self.about)


def stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def table_files(folder: Path, schema: Schema) -> list[Path]:
    return [*folder.glob(schema.file), *sorted(folder.glob(f"{APPENDED}/[!.]*/{schema.file}"))]


def read_table(folder: Path, schema: Schema) -> StoredTable:
    """Empty if the folder has none."""
    pieces = [_read_file(path, schema) for path in table_files(folder, schema)]
    return reduce(lambda older, newer: newer.extending(older), pieces, StoredTable(schema))


def write_table(folder: Path, table: StoredTable) -> None:
    """Write a table whole, in place of all the files that it was in."""
    notes = {"format_version": version.FORMAT_VERSION, table.schema.parts: table.about}
    arrow = pa.Table.from_pandas(table.rows, preserve_index=False)
    arrow = arrow.replace_schema_metadata({_METADATA_KEY: json.dumps(notes)})
    # Measured values seldom repeat, but their leading bytes do.
    floats = [column.name for column in arrow.schema if pa.types.is_floating(column.type)]
    others = [name for name in arrow.column_names if name not in floats]
    encodings = {"use_byte_stream_split": floats, "use_dictionary": others}
    with atomic_write(folder / table.schema.file) as file:
        pq.write_table(arrow, file, compression="zstd", write_page_checksum=True, **encodings)
    for path in table_files(folder, table.schema)[1:]:
        path.unlink()


def _read_file(path: Path, schema: Schema) -> StoredTable:
    try:
        arrow = pq.read_table(path, page_checksum_verification=True)
        notes = json.loads(arrow.schema.metadata[_METADATA_KEY])
        version.check_format(notes["format_version"], path)
        return StoredTable(schema, arrow.to_pandas(), notes[schema.parts])
    except (InputError, PermissionError):
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DamagedTableError(path, schema.remedy) from error
