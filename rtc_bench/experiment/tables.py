"""scores.parquet and curves.parquet, which are all that figures need."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rtc_bench.errors import InputError, unknown
from rtc_bench.experiment.store import FORMAT_VERSION, check_format
from rtc_bench.files import atomic_write

SCORES, CURVES = "scores.parquet", "curves.parquet"
_METADATA_KEY = b"rtc_bench"


class DamagedTableError(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is missing, damaged or not from rtc-bench. "
            "The `rtc-bench run` command that made it will rebuild it from the stored runs."
        )
        self.path = path


@dataclass(frozen=True)
class Results:
    scores: pd.DataFrame
    curves: pd.DataFrame
    # By experiment: its preset and protocol, how many runs are planned and done, and provenance.
    about: dict[str, dict[str, Any]]

    def only(self, names: Sequence[str]) -> "Results":
        for name in names:
            if name not in self.about:
                raise unknown("experiment", name, self.about)
        scores, curves = (
            table[table["experiment"].isin(names)] if len(table) else table
            for table in (self.scores, self.curves)
        )
        return Results(scores, curves, {name: self.about[name] for name in names})

    def __iter__(self) -> Iterator["Results"]:
        """Each experiment by itself: they are never averaged together."""
        return (self.only([name]) for name in self.about)

    @classmethod
    def join(cls, parts: Sequence["Results"]) -> "Results":
        """Of experiments with one name the last is kept. The result is in order of name."""
        by_name = {name: one for part in parts for one in part for name in one.about}
        kept = [by_name[name] for name in sorted(by_name)]
        return cls(
            _stack([one.scores for one in kept]),
            _stack([one.curves for one in kept]),
            {name: about for one in kept for name, about in one.about.items()},
        )


def read_results(folder: Path) -> Results:
    (scores, about), (curves, _) = _read(folder / SCORES), _read(folder / CURVES)
    return Results(scores, curves, about)


def write_results(folder: Path, results: Results) -> None:
    metadata = json.dumps({"format_version": FORMAT_VERSION, "experiments": results.about})
    # Scores go last, since their presence is what says that a folder has results.
    for name, frame in ((CURVES, results.curves), (SCORES, results.scores)):
        table = pa.Table.from_pandas(frame, preserve_index=False)
        table = table.replace_schema_metadata({_METADATA_KEY: metadata})
        with atomic_write(folder / name) as file:
            pq.write_table(table, file, compression="zstd", write_page_checksum=True)


def _read(path: Path) -> tuple[pd.DataFrame, dict[str, dict[str, Any]]]:
    try:
        table = pq.read_table(path, page_checksum_verification=True)
        metadata = json.loads(table.schema.metadata[_METADATA_KEY])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DamagedTableError(path) from error
    check_format(metadata["format_version"], path)
    return table.to_pandas(), metadata["experiments"]


def _stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()
