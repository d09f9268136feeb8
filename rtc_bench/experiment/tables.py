"""scores.parquet and curves.parquet, which are all that figures need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from rtc_bench.errors import unknown
from rtc_bench.experiment.parquet import read_table, write_table

SCORES, CURVES = "scores.parquet", "curves.parquet"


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
    remedy = "The `rtc-bench run` command that made it will rebuild it from the stored runs."
    scores, about = read_table(folder / SCORES, "experiments", remedy)
    return Results(scores, read_table(folder / CURVES, "experiments", remedy)[0], about)


def write_results(folder: Path, results: Results) -> None:
    # Scores go last, since their notes are what says that the tables are up to date.
    write_table(folder / CURVES, results.curves, experiments=results.about)
    write_table(folder / SCORES, results.scores, experiments=results.about)


def _stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()
