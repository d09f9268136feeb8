"""The finished runs of a folder: what each has recorded, and its rows for another experiment."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from rtc_bench.store.folder import Store
from rtc_bench.store.keys import PlannedRun, curve_column, recorded_names, split_version
from rtc_bench.store.records import LAST_LOGLOSS, scores_table
from rtc_bench.store.tables import (
    CANDIDATES,
    CASE,
    CASE_AND_CONFIG,
    CURVES,
    PLANNED_COLUMNS,
    PROCEDURE,
    RUNS,
    SCORES,
    SIZES,
    Schema,
    StoredTable,
    stack,
)


class FinishedRun(NamedTuple):
    """One training of a run in one experiment."""

    experiment: str
    planned: PlannedRun
    training_id: str
    # Its criteria, procedures and studies, by the names that a plan requires.
    recorded: frozenset[str]


def finished_runs(store: Store) -> dict[str, list[FinishedRun]]:
    """Every stored training of every run, by the run's key."""
    done, studied, scored = _trainings(store, RUNS), _trainings(store, SIZES), set()
    found, columns = defaultdict(list), ["experiment", *PLANNED_COLUMNS, "training"]
    for schema in (SCORES, CANDIDATES):
        for rows in store.batches(schema, columns):
            for (experiment, *run, training_id), names in _recorded(rows, columns):
                if (experiment, training_id) not in done:  # As the winners of a search are not.
                    continue
                if schema == SCORES and (experiment, training_id) in studied:
                    names |= {SIZES.name}
                planned = PlannedRun(run[0], run[1], int(run[2]), int(run[3]), run[4])
                found[planned.key].append(FinishedRun(experiment, planned, training_id, names))
                scored.add((experiment, training_id))
    if lost := done - scored:  # Their table of scores has been deleted.
        for experiment, *run, training_id in store.read(RUNS, columns).rows[columns].to_numpy():
            if (experiment, training_id) in lost:
                found[run[4]].append(
                    FinishedRun(experiment, PlannedRun(*run), training_id, frozenset())
                )
    return dict(found)


def stored_marks(store: Store) -> dict[str, dict[str, float]]:
    """Each stored training's `RunRecord.marks`, by its id, without those of plug-ins."""
    marks: dict[str, dict[str, float]] = defaultdict(dict)
    for schema in (SCORES, CANDIDATES):
        for rows in store.batches(schema, ["step"]):
            rows = rows[rows["criterion_version"] == ""].drop_duplicates(["training", "criterion"])
            for training_id, criterion, step in rows[["training", "criterion", "step"]].to_numpy():
                marks[training_id][criterion] = step
    for rows in store.batches(CURVES, ["val_logloss"]):
        for training_id, loss in rows.groupby("training")["val_logloss"].last().items():
            marks[training_id][LAST_LOGLOSS] = loss
    return marks


def finished_searches(store: Store, experiment: str) -> dict[Any, dict[int, frozenset[str]]]:
    """The procedures that each finished search has winners for, by case and then by size."""
    rows, found = store.read(SCORES, (), [experiment]).rows, defaultdict[Any, Any](dict)
    if len(rows):
        for (*case, size), names in _recorded(rows[rows["n_configs"] > 0], [*CASE, "n_configs"]):
            found[tuple(case)][size] = names
    return dict(found)


def _trainings(store: Store, schema: Schema) -> set[tuple[str, str]]:
    """The experiment and training id of each row of a table."""
    batches = (
        rows[["experiment", "training"]].drop_duplicates() for rows in store.batches(schema, ())
    )
    return {pair for rows in batches for pair in rows.itertuples(index=False, name=None)}


def _recorded(rows: pd.DataFrame, by: list[str]) -> Iterator[tuple[Any, frozenset[str]]]:
    """Each group of rows, with its procedures' names. Groups with the same ones share a set."""
    codes = rows.groupby(PROCEDURE, sort=False).ngroup().to_numpy()
    procedures = list(rows[PROCEDURE].drop_duplicates().itertuples(index=False, name=None))
    known: dict[bytes, frozenset[str]] = {}
    for group, positions in rows.groupby(by, sort=False).indices.items():
        if (signature := codes[positions].tobytes()) not in known:
            known[signature] = recorded_names(procedures[code] for code in codes[positions])
        yield group, known[signature]


def copied_rows(
    store: Store,
    experiment_columns: Mapping[str, str],
    copies: Sequence[tuple[FinishedRun, PlannedRun]],
    wanted: Collection[str],
) -> Iterator[StoredTable]:
    """Finished runs' rows copied into another experiment, as if it had trained them itself.

    `experiment_columns` has its name, suite and preset, and `copies` pairs each finished run with
    the planned one that it stands in for. They are all default configurations or all random ones.
    Only the `wanted` procedures and studies are copied.
    """
    pairs = pd.DataFrame(
        [(run.experiment, *run.planned[:4], run.training_id, *new[:4]) for run, new in copies],
        columns=[
            "experiment",
            *CASE_AND_CONFIG,
            "training",
            *(f"new_{name}" for name in CASE_AND_CONFIG),
        ],
    )
    config_number = copies[0][1].config_number

    def copied(schema: Schema, pairs: pd.DataFrame = pairs) -> pd.DataFrame:
        by = [name for name in schema.key if name in pairs]
        frames = []
        for rows in store.batches(schema):
            found = rows.merge(pairs[[*by, *(f"new_{name}" for name in CASE_AND_CONFIG)]], on=by)
            changed = {
                **experiment_columns,
                **{name: found[f"new_{name}"] for name in CASE_AND_CONFIG},
            }
            frames.append(found.assign(**changed)[rows.columns])
        return stack(frames)

    is_default = pairs["config"] == 0
    scores = stack([copied(SCORES, pairs[is_default]), copied(CANDIDATES, pairs[~is_default])])
    procedures = scores[PROCEDURE].drop_duplicates()
    is_wanted = [recorded_names([one]) <= set(wanted) for one in procedures.to_numpy()]
    scores = scores.merge(procedures[is_wanted]).assign(
        setting="random" if config_number else "default"
    )
    yield StoredTable(scores_table(config_number), scores)

    runs = copied(RUNS)
    origins = filter(None, map(json.loads, runs["provenance"].unique()))
    yield StoredTable(RUNS, runs)
    yield StoredTable(
        SCORES, notes={experiment_columns["experiment"]: {"provenance": list(origins)}}
    )
    if config_number:
        return
    curves, own = copied(CURVES, pairs[is_default]), set(map(curve_column, wanted))
    others = [name for name in curves if split_version(name)[1] and name not in own]
    yield StoredTable(CURVES, curves.drop(columns=others))
    if SIZES.name in wanted:
        yield StoredTable(SIZES, copied(SIZES, pairs[is_default]))
