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
    CURVES,
    PROCEDURE,
    RUNS,
    SCORES,
    SIZES,
    SLOT,
    Schema,
    StoredTable,
    stack,
)


class FinishedRun(NamedTuple):
    """One training of a run in one experiment."""

    experiment: str
    planned: PlannedRun
    training: str
    # Its criteria, procedures and studies, by the names that a plan requires.
    recorded: frozenset[str]


def finished_runs(store: Store) -> dict[str, list[FinishedRun]]:
    """By the run's key."""
    done, studied, scored = _trainings(store, RUNS), _trainings(store, SIZES), set()
    found, columns = defaultdict(list), ["experiment", *PlannedRun._fields, "training"]
    for schema in (SCORES, CANDIDATES):
        for rows in store.parts(schema, columns):
            for (experiment, *run, training), names in _recorded(rows, columns):
                if (experiment, training) not in done:  # As the winners of a search are not.
                    continue
                if schema == SCORES and (experiment, training) in studied:
                    names |= {SIZES.name}
                planned = PlannedRun(run[0], run[1], int(run[2]), int(run[3]), run[4])
                found[planned.run].append(FinishedRun(experiment, planned, training, names))
                scored.add((experiment, training))
    if lost := done - scored:  # Their table of scores has been deleted.
        for experiment, *run, training in store.read(RUNS, columns).rows[columns].to_numpy():
            if (experiment, training) in lost:
                found[run[4]].append(
                    FinishedRun(experiment, PlannedRun(*run), training, frozenset())
                )
    return dict(found)


def stored_marks(store: Store) -> dict[str, dict[str, float]]:
    """By training, `RunRecord.marks` as far as the tables have them of built-in criteria."""
    marks: dict[str, dict[str, float]] = defaultdict(dict)
    for schema in (SCORES, CANDIDATES):
        for rows in store.parts(schema, ["step"]):
            rows = rows[rows["criterion_version"] == ""].drop_duplicates(["training", "criterion"])
            for training, criterion, step in rows[["training", "criterion", "step"]].to_numpy():
                marks[training][criterion] = step
    for rows in store.parts(CURVES, ["val_logloss"]):
        for training, loss in rows.groupby("training")["val_logloss"].last().items():
            marks[training][LAST_LOGLOSS] = loss
    return marks


def finished_searches(store: Store, experiment: str) -> dict[Any, dict[int, frozenset[str]]]:
    """What an experiment's searches have winners for: by dataset, model and split, then by size."""
    rows, found = store.read(SCORES, (), [experiment]).rows, defaultdict[Any, Any](dict)
    if len(rows):
        for (*case, size), names in _recorded(rows[rows["n_configs"] > 0], [*CASE, "n_configs"]):
            found[tuple(case)][size] = names
    return dict(found)


def _trainings(store: Store, schema: Schema) -> set[tuple[str, str]]:
    parts = (rows[["experiment", "training"]].drop_duplicates() for rows in store.parts(schema, ()))
    return {pair for rows in parts for pair in rows.itertuples(index=False, name=None)}


def _recorded(rows: pd.DataFrame, by: list[str]) -> Iterator[tuple[Any, frozenset[str]]]:
    """Each group's names. Most groups have the same procedures, and share one set of names."""
    codes = rows.groupby(PROCEDURE, sort=False).ngroup().to_numpy()
    procedures = list(rows[PROCEDURE].drop_duplicates().itertuples(index=False, name=None))
    known: dict[bytes, frozenset[str]] = {}
    for group, positions in rows.groupby(by, sort=False).indices.items():
        if (signature := codes[positions].tobytes()) not in known:
            known[signature] = recorded_names(procedures[code] for code in codes[positions])
        yield group, known[signature]


def copied_rows(
    store: Store,
    experiment: Mapping[str, str],
    copies: Sequence[tuple[FinishedRun, PlannedRun]],
    wanted: Collection[str],
) -> Iterator[StoredTable]:
    """Finished runs' rows for their places in an experiment, as if it had trained them itself.

    `experiment` has its name, suite and preset by column. The places are all of default
    configurations or all of random ones, and get only what is `wanted`.
    """
    places = pd.DataFrame(
        [(run.experiment, *run.planned[:4], run.training, *place[:4]) for run, place in copies],
        columns=["experiment", *SLOT, "training", *(f"new_{name}" for name in SLOT)],
    )
    config = copies[0][1].config

    def copied(schema: Schema, places: pd.DataFrame = places) -> pd.DataFrame:
        by = [name for name in schema.key if name in places]
        frames = []
        for rows in store.parts(schema):
            found = rows.merge(places[[*by, *(f"new_{name}" for name in SLOT)]], on=by)
            labels = {**experiment, **{name: found[f"new_{name}"] for name in SLOT}}
            frames.append(found.assign(**labels)[rows.columns])
        return stack(frames)

    is_default = places["config"] == 0
    scores = stack([copied(SCORES, places[is_default]), copied(CANDIDATES, places[~is_default])])
    procedures = scores[PROCEDURE].drop_duplicates()
    is_wanted = [recorded_names([one]) <= set(wanted) for one in procedures.to_numpy()]
    scores = scores.merge(procedures[is_wanted]).assign(setting="random" if config else "default")
    yield StoredTable(scores_table(config), scores)

    runs = copied(RUNS)
    origins = filter(None, map(json.loads, runs["provenance"].unique()))
    yield StoredTable(RUNS, runs)
    yield StoredTable(SCORES, about={experiment["experiment"]: {"provenance": list(origins)}})
    if config:
        return
    curves, own = copied(CURVES, places[is_default]), set(map(curve_column, wanted))
    others = [name for name in curves if split_version(name)[1] and name not in own]
    yield StoredTable(CURVES, curves.drop(columns=others))
    if SIZES.name in wanted:
        yield StoredTable(SIZES, copied(SIZES, places[is_default]))
