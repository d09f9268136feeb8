"""Merging: the union of two folders. An export is a merge into another folder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from rtc_bench.errors import InputError, unknown
from rtc_bench.files import copy_file
from rtc_bench.npz import DamagedArraysError, load_arrays
from rtc_bench.store.folder import Say, Store, lock
from rtc_bench.store.keys import UNLISTED, content_key, procedure_key, versioned
from rtc_bench.store.plans import StoredPlan, all_plans, enter_plan, stored_plans
from rtc_bench.store.tables import (
    CALIBRATORS,
    CANDIDATES,
    CASE_AND_CONFIG,
    CRITERION,
    CURVES,
    OF_EXPERIMENTS,
    PLANS,
    RUNS,
    SCORES,
    STANDALONE,
    Schema,
    StoredTable,
    matching,
)
from rtc_bench.store.trajectory import Trajectory
from rtc_bench.wording import counted


def merge(
    source: Store,
    target: Store,
    say: Say,
    only: Sequence[str] = (),
    *,
    curve_splits: int | None = None,
    logits: bool = True,
    predictions: bool = True,
) -> int:
    """Add what `target` lacks, and return how many runs that was. `source` is only read.

    `only` names experiments, and `curve_splits` keeps the curves of that many splits.
    `logits` says whether to copy those that were kept for `replay`, and `predictions` those that
    `calibrators` would have to train again.
    """
    plans = stored_plans(source)
    for name in set(only) - plans.keys():
        raise unknown(f"experiment in {source.folder}", name, plans)
    plans = {name: plans[name] for name in only or plans}
    standalone = [t for schema in STANDALONE if not only and (t := source.read(schema)).notes]
    if not (plans or standalone):
        raise InputError(
            f"{source.folder} has no experiments or tables. `rtc-bench run` makes some."
        )
    # The runs are read first, so that each has all its rows, even while a sweep adds more.
    found = {s: source.read(s, experiments=only or None).rows for s in reversed(OF_EXPERIMENTS)}
    if curve_splits is not None and len(curves := found[CURVES]):
        found[CURVES] = curves[curves.groupby("experiment")["split"].rank("dense") <= curve_splits]

    with lock(target.folder):
        names = _names_in(target, plans, source.folder, say)
        known = target.notes()
        plans = {name: _only_news(one, known.get(names[name], {})) for name, one in plans.items()}
        found = {s: _renamed(rows, "experiment", names) for s, rows in found.items()}
        training_ids, new_ids = set(found[RUNS].get("training", ())), _clashing_ids(found, target)
        found = {s: rows.replace({"training": new_ids}) for s, rows in found.items()}
        new_runs = _new_runs(found[RUNS], target, say)
        for theirs in training_ids:
            ours = new_ids.get(theirs, theirs)
            if logits:
                _copy_logits(source.logits_folder(theirs), target.logits_folder(ours), say)
            path, copy = source.predictions_path(theirs), target.predictions_path(ours)
            if predictions and path.exists() and not copy.exists():
                copy_file(path, copy)
        target.add(
            [
                *(table for name in plans for table in plans[name].tables(names[name])),
                *(StoredTable(schema, rows) for schema, rows in found.items() if len(rows)),
                *(_apart(t, target) if t.schema == CALIBRATORS else t for t in standalone),
            ]
        )
        for key in source.failures().keys() & set(found[PLANS].get("run", ())):
            copy_file(source.failure_path(key), target.failure_path(key))
    return new_runs


def timings_name(stored: StoredTable, name: str, data: Mapping[str, str]) -> str:
    """The name for timings of calibrators: with a number, if the stored ones are of other data."""

    def agrees(rows: pd.DataFrame) -> bool:
        pairs = zip(rows.get("dataset", ()), rows.get("data", ()), strict=True)
        return all(data.get(dataset, fingerprint) == fingerprint for dataset, fingerprint in pairs)

    chosen, number = name, 1
    while not agrees(stored.rows_of(chosen)):
        number += 1
        chosen = f"{name}-{number}"
    return chosen


def _names_in(
    target: Store, plans: Mapping[str, StoredPlan], origin: Path, say: Say
) -> dict[str, str]:
    """The name that each experiment gets in the target, by its name in the source."""
    present, names = all_plans(target), {UNLISTED: UNLISTED}
    for name, plan in plans.items():
        names[name], difference = enter_plan(present, name, plan)
        if names[name] != name:
            cause = f", as {name} in {target.folder} has {difference}" if difference else ""
            say(f"{name} of {origin} is now {names[name]}{cause}.")
    return names


def _only_news(plan: StoredPlan, known: Mapping[str, Any]) -> StoredPlan:
    """The plan without the versions and requests that the target knows: they are not new."""
    asked = known.get("required", [])

    def is_known(plugin: str) -> bool:
        return any(one == plugin or one.endswith(procedure_key("", plugin)) for one in asked)

    notes = plan.notes.copy()
    notes["required"] = [one for one in notes["required"] if one not in asked]
    notes["versions"] = {
        k: v
        for k, v in notes["versions"].items()
        if k not in known.get("versions", ()) or not is_known(versioned(k, v))
    }
    return plan._replace(notes=notes)


def _renamed(rows: pd.DataFrame, column: str, names: Mapping[str, str]) -> pd.DataFrame:
    """The rows under their new names, except those of an experiment that has only just begun."""
    if rows.empty:
        return rows
    rows = rows[rows[column].isin(list(names))]
    return rows.assign(**{column: rows[column].map(names)})


def _clashing_ids(found: Mapping[Schema, pd.DataFrame], target: Store) -> dict[str, str]:
    """New ids for the trainings whose id the target has given to another trajectory.

    An id comes from logloss's best step, and two trainings can part ways after it.
    """
    differing: set[str] = set()
    marks = [(SCORES, CRITERION, "step"), (CANDIDATES, CRITERION, "step")]
    for schema, where, mark in [*marks, (CURVES, ["step"], "val_logloss")]:
        key, theirs = ["training", *where], found[schema]
        for ours in target.batches(schema, [mark]) if mark in theirs else ():
            shared = theirs.loc[theirs["training"].isin(ours.get("training", ())), [*key, mark]]
            if len(shared):
                both = shared.merge(ours[[*key, mark]], on=key).dropna()
                differing |= set(both.loc[both[f"{mark}_x"] != both[f"{mark}_y"], "training"])

    def fingerprint(training_id: str) -> str:
        runs = found[RUNS][found[RUNS]["training"] == training_id]
        return content_key([training_id, runs["seconds"].head(1).tolist()])[:8]

    # The time that a training took tells it from any other, so every merge gives the same id.
    return {name: f"{name.partition('-')[0]}-{fingerprint(name)}" for name in differing}


def _new_runs(runs: pd.DataFrame, target: Store, say: Say) -> int:
    """How many of these trainings the target lacks."""
    if runs.empty:
        return 0
    present = target.read(RUNS, ()).rows
    is_second = matching(runs, present, ["experiment", *CASE_AND_CONFIG]) & (
        runs["experiment"] != UNLISTED
    )
    if n_second := (is_second & ~matching(runs, present, RUNS.key)).sum():
        say(f"{counted(n_second, 'run')} trained differently there. Both trainings are kept.")
    return runs.loc[~matching(runs, present, ["training"]), "training"].nunique()


def _copy_logits(source: Path, target: Path, say: Say) -> None:
    if source.exists() and Trajectory(source).n_stored() > Trajectory(target).n_stored():
        for path in source.glob("*.npz"):
            try:
                load_arrays(path, (), others=True)
            except DamagedArraysError:
                say(f"{path} is damaged, and is not copied.")
            else:
                copy_file(path, target / path.name)


def _apart(timings: StoredTable, target: Store) -> StoredTable:
    """The calibrators' timings, under names that keep different data of one name apart."""
    stored, names = target.read(CALIBRATORS), {}
    for name in timings.notes:
        rows = timings.rows_of(name)
        names[name] = timings_name(stored, name, dict(rows[["dataset", "data"]].to_numpy()))
        stored = replace(stored, rows=pd.concat([stored.rows, rows.assign(preset=names[name])]))
    notes = {names[name]: one for name, one in timings.notes.items()}
    return StoredTable(CALIBRATORS, _renamed(timings.rows, "preset", names), notes)
