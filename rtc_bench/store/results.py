"""A folder's results as DataFrames: what `rtc_bench.run` and `rtc_bench.load` return."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from rtc_bench.errors import unknown
from rtc_bench.store import tables
from rtc_bench.store.notes import ExperimentNotes
from rtc_bench.store.tables import Schema, StoredTable, Tables

# An experiment's tables that reports use.
SHOWN = (tables.SCORES, tables.CURVES, *tables.STUDIES)


@dataclass(frozen=True, repr=False)
class Results:
    """The results of some experiments. docs/results.md describes the columns."""

    tables: Tables

    def table(self, schema: Schema) -> StoredTable:
        return self.tables.get(schema) or StoredTable(schema)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each procedure's choice on each split, scored on the test rows."""
        return self.table(tables.SCORES).rows

    @property
    def curves(self) -> pd.DataFrame:
        """A row for each step of each run with the default configuration."""
        return self.table(tables.CURVES).rows

    @property
    def studies(self) -> dict[str, pd.DataFrame]:
        return {schema.name: self.table(schema).rows for schema in tables.STUDIES}

    @property
    def calibrators(self) -> pd.DataFrame:
        return self.table(tables.CALIBRATORS).rows

    @property
    def served(self) -> pd.DataFrame:
        return self.table(tables.SERVED).rows

    @property
    def theory_curves(self) -> pd.DataFrame:
        return self.table(tables.THEORY_CURVES).rows

    @property
    def theory_heatmap(self) -> pd.DataFrame:
        return self.table(tables.THEORY_HEATMAP).rows

    @property
    def about(self) -> dict[str, ExperimentNotes]:
        return self.table(tables.SCORES).notes

    def summary(
        self, baseline: str | None = None, metric: str = "logloss", procedures: Sequence[str] = ()
    ) -> pd.DataFrame:
        """Procedures against a baseline in a test metric, as `rtc-bench summary` prints them.

        Both are written CRITERION+CALIBRATOR. By default it is all of them against "logloss+ts".
        """
        from rtc_bench.analysis.question import Question
        from rtc_bench.analysis.summary import summarise

        return summarise(self, Question.of(self.scores, self.about, baseline, metric, procedures))

    def only(self, names: Sequence[str]) -> "Results":
        """Those experiments, without the tables that belong to none."""
        for name in names:
            if name not in self.about:
                raise unknown("experiment", name, self.about)
        return Results({schema: self.table(schema).only(names) for schema in SHOWN})

    def __iter__(self) -> Iterator["Results"]:
        """Each experiment by itself: they are never averaged together."""
        return (self.only([name]) for name in self.about)

    def __repr__(self) -> str:
        runs = [f"{name}: {n['done']:,} of {n['planned']:,} runs" for name, n in self.about.items()]
        others = [schema.name for schema in tables.STANDALONE if self.table(schema).notes]
        return f"Results({'; '.join([*runs, *others])})"
