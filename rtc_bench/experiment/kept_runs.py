"""The stored runs that can be replayed, with what has been recorded of them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from rtc_bench.calibration.metric_names import METRICS
from rtc_bench.experiment.procedures import AVERAGED_PROCEDURES
from rtc_bench.experiment.suites import SUITES, Suite
from rtc_bench.models import find_model
from rtc_bench.store.folder import Store
from rtc_bench.store.keys import versioned
from rtc_bench.store.records import Choice, Row
from rtc_bench.store.tables import CANDIDATES, CASE_AND_CONFIG, CURVES, RUNS, SCORES
from rtc_bench.store.trajectory import Trajectory

# A criterion that a run crosses only with the calibrators that it crosses with all.
PLAIN_CRITERION = "error"


@dataclass(frozen=True)
class KeptRun:
    """A run whose logits were kept, with what its experiment has recorded of it."""

    # One of its rows of scores, for the columns that all of them share.
    row: Row
    # By criterion.
    choices: dict[str, Choice]
    # Empty if its curve was not kept.
    val_logloss: Sequence[float]
    ties: str
    trajectory: Trajectory

    @property
    def suite(self) -> Suite:
        return SUITES[self.row["suite"]]

    @property
    def calibrators(self) -> list[str]:
        """Those that follow every criterion."""
        return list(self.choices[PLAIN_CRITERION]["test"])

    @property
    def single_steps(self) -> dict[str, Choice]:
        """The choices that are no averages, of which the tables have only the best step."""
        averages = {procedure.choice for procedure in AVERAGED_PROCEDURES}
        return {k: v for k, v in self.choices.items() if k not in averages and "keep" not in v}


def replay_sets(store: Store) -> set[str]:
    """The experiments whose logits are thinned, and which no `run` makes again."""
    return {name for name, one in store.notes().items() if "thinned_to" in one["protocol"]}


def with_logits(store: Store, source: Store) -> pd.DataFrame:
    """The rows of the store's table of runs whose logits are in `source`, or should be."""
    if (runs := store.read(RUNS, ["ties"], store.notes()).rows).empty:
        return runs
    is_there = runs["training"].map(lambda one: source.logits_folder(one).exists()).astype(bool)
    present_sets = replay_sets(store) & set(runs.loc[is_there, "experiment"])
    return runs[is_there | runs["experiment"].isin(present_sets)]


def kept_runs(store: Store, source: Store) -> Iterator[KeptRun]:
    """The store's runs whose logits are in `source`, which may be the store itself."""
    if (runs := with_logits(store, source)).empty:
        return
    ties, names = dict(zip(runs["training"], runs["ties"], strict=True)), set(runs["experiment"])
    curves: dict[str, Sequence[float]] = {}
    for steps in store.batches(CURVES, ["val_logloss"]):
        steps = steps[steps["training"].isin(ties)].drop_duplicates(["training", "step"])
        curves |= steps.groupby("training")["val_logloss"].agg(list).to_dict()
    for schema in (SCORES, CANDIDATES):
        for batch in store.batches(schema):
            batch = batch[batch["training"].isin(ties) & batch["experiment"].isin(names)]
            by_run: dict[tuple[str, ...], list[Row]] = {}
            for row in batch.to_dict("records"):
                key = tuple(row[name] for name in ("experiment", *CASE_AND_CONFIG, "training"))
                by_run.setdefault(key, []).append(row)
            for (*_, training_id), rows in by_run.items():
                first = {name: value for name, value in rows[0].items() if name != "keep"}
                yield KeptRun(
                    first,
                    _choices(rows),
                    curves.get(training_id, ()) if schema == SCORES else (),
                    ties[training_id] or find_model(first["model"], first["suite"]).ties,
                    Trajectory(source.logits_folder(training_id)),
                )


def _choices(rows: Sequence[Row]) -> dict[str, Choice]:
    choices: dict[str, Choice] = {}
    for row in rows:
        new = Choice(step=row["step"], val=row["val"], beta=row["beta"], test={})
        if row.get("keep", 1) > 1:
            new["keep"] = int(row["keep"])
        choice = choices.setdefault(versioned(row["criterion"], row["criterion_version"]), new)
        calibrator = versioned(row["calibration"], row["calibration_version"])
        choice["test"][calibrator] = {metric: row.get(metric, math.nan) for metric in METRICS}
    return choices
