"""Stored plans: which experiment a new plan extends, and how far each one has come."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple

import pandas as pd

from rtc_bench.store.folder import Store
from rtc_bench.store.keys import PlannedRun
from rtc_bench.store.notes import ExperimentNotes, joined_notes
from rtc_bench.store.tables import (
    CASE_AND_CONFIG,
    PLANNED_COLUMNS,
    PLANS,
    RUNS,
    SCORES,
    StoredTable,
    matching,
    stack,
)

STATES = ("done", "failed", "pending")


class StoredPlan(NamedTuple):
    """An experiment as a folder knows it: its notes and its planned runs."""

    notes: ExperimentNotes
    # A `PlannedRun` in each row. The key is empty where only its search's winners are stored.
    runs: pd.DataFrame

    def only(self, datasets: Collection[str]) -> "StoredPlan":
        """The plan on some of its datasets."""
        runs, notes = self.runs[self.runs["dataset"].isin(datasets)], self.notes.copy()
        notes["data"] = {name: one for name, one in notes["data"].items() if name in datasets}
        notes["warnings"] = {k: v for k, v in notes.get("warnings", {}).items() if k in datasets}
        notes["planned"] = len(runs)
        return StoredPlan(notes, runs)

    def tables(self, name: str) -> list[StoredTable]:
        """What to add to a store, so that it has this plan under that name."""
        rows = self.runs.assign(experiment=name)[list(PLANS.key)]
        return [StoredTable(SCORES, notes={name: self.notes}), StoredTable(PLANS, rows)]


def stored_plans(store: Store) -> dict[str, StoredPlan]:
    notes, plans = store.notes(), store.read(PLANS)
    return {
        name: StoredPlan(one, plans.rows_of(name).reindex(columns=PLANNED_COLUMNS))
        for name, one in notes.items()
    }


def all_plans(store: Store) -> dict[str, StoredPlan]:
    """The stored plans, and those whose notes were lost with the scores but whose rows remain."""
    plans, rows = stored_plans(store), store.read(PLANS).rows
    for name in sorted(set(rows.get("experiment", ())) - plans.keys()):
        runs = rows.loc[rows["experiment"] == name, PLANNED_COLUMNS]
        plans[name] = StoredPlan({"name": re.sub(r"-\d+$", "", name)}, runs)
    return plans


def enter_plan(plans: dict[str, StoredPlan], name: str, plan: StoredPlan) -> tuple[str, str]:
    """Enter the plan among `plans`. Returns its name there, and what kept it from `name`, if any.

    It extends an experiment of its name that has the same protocol, data and models. If there is
    none, it becomes another experiment, whose name has a number.
    """
    asked = plan.notes["name"]
    relatives = [name, *(other for other, one in plans.items() if one.notes["name"] == asked)]
    differences = {one: _difference(plans[one], plan) for one in relatives if one in plans}
    agreeing = (one for one, difference in differences.items() if not difference)
    free = (one for one in _numbered(name, asked) if one not in plans)
    chosen = next(agreeing, None) or next(free)
    if earlier := plans.get(chosen):
        notes = joined_notes([{chosen: earlier.notes}, {chosen: plan.notes}])[chosen]
        plan = StoredPlan(notes, stack([earlier.runs, plan.runs]))
    plans[chosen] = plan
    return chosen, differences.get(name, "")


def _numbered(name: str, stem: str) -> Iterator[str]:
    yield name
    yield from (f"{stem}-{number}" for number in count(2))


def _difference(stored: StoredPlan, new: StoredPlan) -> str:
    """What the stored plan has that the new one cannot extend, in words."""
    types = {"dataset": str, "model": str, "split": int, "config": int}  # A plan may be empty.
    both = stored.runs.astype(types).merge(new.runs.astype(types), on=CASE_AND_CONFIG)
    both = both[(both["run_x"] != "") & (both["run_y"] != "")]
    differing = both.loc[both["run_x"] != both["run_y"], "model"]
    if "protocol" not in stored.notes:
        return "other runs" if both.empty or len(differing) else ""
    ours, theirs = stored.notes["protocol"], new.notes["protocol"]
    settings = {name for name in ours.keys() | theirs.keys() if ours.get(name) != theirs.get(name)}
    if differing.empty and _kinds(new.runs) <= _kinds(both):
        settings.discard("set")  # Equal keys show that it is only spelt in another way.
    if settings:
        return f"other settings ({', '.join(sorted(settings)).replace('_', '-')})"
    if name := _first_conflict(stored.notes["data"], new.notes["data"]):
        if ours.keys() & {"time", "group"}:
            return f"other data for {name}, or another number of splits, which moves all of them"
        return f"other data for {name}"
    name = _first_conflict(stored.notes["models"], new.notes["models"]) or next(
        iter(differing), None
    )
    return f"another version of {name}" if name else ""


def _kinds(runs: pd.DataFrame) -> set[tuple[str, bool]]:
    """Each model, with whether it has default or random configurations."""
    return set(zip(runs["model"], runs["config"] > 0, strict=True))


def _first_conflict(ours: Mapping[str, str], theirs: Mapping[str, str]) -> str | None:
    return next((name for name in ours if ours[name] != theirs.get(name, ours[name])), None)


def progress_of(store: Store, plans: Mapping[str, StoredPlan]) -> dict[str, pd.DataFrame]:
    """Each plan's runs, with the columns `state` and, for a failed one, `cause`."""
    finished, causes, progress = store.read(RUNS, ()), store.failures(), {}
    for name, plan in plans.items():
        runs, of_winners = (
            plan.runs.drop_duplicates(CASE_AND_CONFIG),
            plan.runs[plan.runs["run"] == ""],
        )
        is_done = matching(runs, stack([finished.rows_of(name), of_winners]), CASE_AND_CONFIG)
        runs = runs.assign(state="pending", cause=runs["run"].map(causes))
        runs.loc[runs["cause"].notna(), "state"] = "failed"
        runs.loc[is_done, "state"] = "done"
        progress[name] = runs
    return progress


def failures_in(progress: pd.DataFrame) -> dict[PlannedRun, str]:
    failed = progress.loc[progress["state"] == "failed", [*PLANNED_COLUMNS, "cause"]]
    return {PlannedRun(*run): cause for *run, cause in failed.itertuples(index=False)}


def not_downloaded(notes: ExperimentNotes) -> list[str]:
    return [name for name in notes["unavailable"] if name not in notes["data"]]


def status_report(store: Store) -> dict[str, Any]:
    """What `status --json` prints. The totals count once a run that experiments share."""
    store.check()
    plans = stored_plans(store)
    runs: dict[str, set[Any]] = {state: set() for state in STATES}
    experiments, failures = {}, []
    for name, progress in progress_of(store, plans).items():
        counts = {}
        for state in STATES:
            keys = progress.loc[progress["state"] == state, "run"]
            runs[state].update(key or (name, row) for row, key in enumerate(keys.tolist()))
            counts[state] = len(keys)
        counts["pending"] += max(0, plans[name].notes["planned"] - len(progress))
        experiments[name] = {**counts, "not_downloaded": not_downloaded(plans[name].notes)}
        failures += [
            {"experiment": name, **run.as_row(), "key": run.key, "run": str(run), "cause": cause}
            for run, cause in failures_in(progress).items()
        ]
    totals = {state: len(found) for state, found in runs.items()}
    return {**totals, "experiments": experiments, "failures": failures}
