"""From stored rows to the results that reports show.

The tables keep every training of a run, every version of a plug-in and every size of a search.
A report must not mix them, so it gets one training of each run, and a name for each version and
for each size that it shows.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, cast

import pandas as pd

from rtc_bench.errors import InputError, unknown
from rtc_bench.store import tables
from rtc_bench.store.choosing import one_training
from rtc_bench.store.folder import Store
from rtc_bench.store.keys import curve_column, split_version, unversioned_column, versioned
from rtc_bench.store.notes import ExperimentNotes, joined_notes
from rtc_bench.store.plans import (
    StoredPlan,
    failures_in,
    not_downloaded,
    progress_of,
    stored_plans,
)
from rtc_bench.store.results import SHOWN, Results
from rtc_bench.store.tables import CASE, PROCEDURE, SCORES, Schema, StoredTable, matching, stack

# What ends the name under which an experiment's held-back datasets are shown.
HELD_BACK = "-held-back"


def read_results(
    store: Store, names: Sequence[str] = (), *, scores_only: bool = False, held_back: bool = False
) -> Results:
    """The named experiments, or else all of them and the tables that belong to none.

    An experiment's held-back datasets are left out, or if `held_back` are one of their own.
    """
    plans = stored_plans(store)
    if held_back:
        names = [name if name in plans else name.removesuffix(HELD_BACK) for name in names]
    for name in names:
        if name not in plans:
            raise unknown("experiment", name, plans)
    wanted, apart = {name: plans[name] for name in names or plans}, {}
    for name, plan in list(wanted.items()):
        if hidden := plan.notes.get("held_back"):
            wanted[name] = plan.only(plan.notes["data"].keys() - hidden)
            apart[name] = plan.only(hidden)
    schemas = [SCORES] if scores_only else SHOWN
    found = dict(_results_of(store, wanted, schemas).tables)
    if held_back:
        if not apart:
            raise InputError("None of these experiments holds any dataset back.")
        for schema, table in _results_of(store, apart, schemas).tables.items():
            found[schema] = _with_held_back(found[schema], table)
    if not names:
        found |= {schema: store.read(schema) for schema in (tables.CALIBRATORS, tables.SERVED)}
        for schema in (tables.THEORY_CURVES, tables.THEORY_HEATMAP):
            found[schema] = _finest_presets(store.read(schema))
    return Results(found)


def results_of_command(store: Store, plans: Mapping[str, StoredPlan]) -> Results:
    """The results of the plans that a command holds, whatever else their experiments have."""
    notes, own = store.notes(), {}
    for name, plan in plans.items():
        joined = joined_notes([{name: notes[name]}, {name: plan.notes}])[name]
        fields = ("required", "versions", "code", "labels", "provenance")
        shared = {field: joined[field] for field in fields}
        own[name] = StoredPlan(cast(ExperimentNotes, {**plan.notes, **shared}), plan.runs)
    return _results_of(store, own, SHOWN)


def _with_held_back(shown: StoredTable, held_back: StoredTable) -> StoredTable:
    names, rows = {name: name + HELD_BACK for name in held_back.notes}, held_back.rows
    rows = stack([shown.rows, rows.replace({"experiment": names})])
    notes = {names[name]: one for name, one in held_back.notes.items()}
    return StoredTable(shown.schema, rows, shown.notes | notes)


def _results_of(
    store: Store, plans: Mapping[str, StoredPlan], schemas: Sequence[Schema]
) -> Results:
    progress = progress_of(store, plans)
    stored = {schema: store.read(schema, experiments=plans) for schema in schemas}
    frames: dict[Schema, list[pd.DataFrame]] = {schema: [] for schema in schemas}
    notes = {}
    for name, plan in plans.items():
        scores, n_configs = _scores(store, stored[SCORES].rows_of(name), plan)
        notes[name] = _shown_notes(plan.notes, progress[name], n_configs)
        versions = _current_versions(plan.notes)
        if len(scores):
            notes[name]["changes"] = _with_splits(notes[name]["changes"], scores["split"])
            smaller = _smaller_searches(scores, n_configs, versions)
            notes[name]["smaller_searches"] = smaller
            main = scores[scores["n_configs"].isin([0, n_configs])]
            scores = stack([main, *(_as_smaller_search(scores, size) for size in smaller)])
        else:
            main = scores
        for schema in schemas:
            rows = scores if schema == SCORES else _of_runs(stored[schema].rows_of(name), main)
            frames[schema].append(_with_plain_names(rows, versions))
    return Results({s: StoredTable(s, stack(frames[s]), notes) for s in schemas})


def _scores(store: Store, rows: pd.DataFrame, plan: StoredPlan) -> tuple[pd.DataFrame, int]:
    """The plan's scores, of one training each, and the size of the searches to show as tuned."""
    sizes = sorted(plan.notes["searches"])
    if rows.empty:
        return rows, max(sizes, default=0)
    rows = rows[matching(rows, plan.runs, CASE) & rows["n_configs"].isin([0, *sizes])]
    # The largest size that leaves out no search that has ended at a smaller one.
    searches = rows.drop_duplicates([*CASE, "n_configs"])["n_configs"].value_counts()
    n_configs = max(reversed(sizes), key=lambda size: searches.get(size, 0), default=0)
    rows, by = rows[rows["n_configs"] <= n_configs], [*CASE, "n_configs"]
    if rows.drop_duplicates([*by, "training"]).duplicated(by).any():
        studied = set(store.read(tables.SIZES, ()).rows.get("training", ()))
        rows = one_training(rows, by, plan.notes["required"], studied)
    return rows, n_configs


def _of_runs(rows: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """The rows of a curve or study that belong to the trainings, or the winners, of the scores."""
    return rows[matching(rows, scores, [*CASE, "training" if "training" in rows else "run"])]


def _current_versions(notes: ExperimentNotes) -> dict[str, str]:
    """The most recent versions, less the members of a sweep whose code has been edited since."""

    def sweep_of(name: str) -> str:
        return re.sub(r"(?s)(^[\w.-]+|:\w+)\(.*", r"\1", name)

    code, asked = notes.get("code", {}), (one.rpartition(" + ")[2] for one in notes["required"])
    latest = {sweep_of(split_version(one)[0]): code[one] for one in asked if one in code}
    return {
        name: version
        for name, version in notes["versions"].items()
        if code.get(versioned(name, version)) in (None, latest.get(sweep_of(name)))
    }


def _with_plain_names(rows: pd.DataFrame, versions: Mapping[str, str]) -> pd.DataFrame:
    """Give a plug-in's most recent version its plain name, and the others NAME @ VERSION."""
    for column in ("criterion", "calibration"):
        if (stored := rows.get(f"{column}_version")) is not None and stored.ne("").any():
            is_plain = (stored == "") | (stored == rows[column].map(versions))
            full_names = list(map(versioned, rows[column], stored))
            rows = rows.assign(**{column: rows[column].where(is_plain, full_names)})
    of_plugins = [column for column in rows if split_version(column)[1]]
    rows = rows.drop(columns=[column for column in of_plugins if rows[column].isna().all()])
    recent = [curve_column(versioned(name, version)) for name, version in versions.items()]
    return rows.rename(columns={name: unversioned_column(name, rows.columns) for name in recent})


def _shown_notes(notes: ExperimentNotes, progress: pd.DataFrame, n_configs: int) -> dict[str, Any]:
    """The stored notes, with how far the experiment has come."""
    return {
        **notes,
        "changes": _changes_for(notes["changes"], notes["searches"], n_configs),
        "protocol": {**notes["protocol"], "configs": n_configs},
        "unavailable": not_downloaded(notes),
        "planned": max(notes["planned"], len(progress)),
        "done": int((progress["state"] == "done").sum()),
        "failures": {str(run): cause for run, cause in failures_in(progress).items()},
    }


def _changes_for(changes: str, searches: Collection[int], n_configs: int) -> str:
    """The flags of the experiment's largest plan, with the size of the searches that are shown."""
    flag = f"--configs {n_configs}"
    replaced, n_found = re.subn(r"--configs \d+", flag, changes)
    return replaced if n_found or len(searches) < 2 else f"{changes} {flag}".strip()


def _with_splits(changes: str, splits: pd.Series) -> str:
    """The flags, with the splits that have scores in place of those that were asked for."""
    first = f" --first-split {splits.min()}" if splits.min() else ""
    changes = re.sub(r" ?--first-split \d+", "", changes)
    replaced, n_found = re.subn(r"--splits \d+", f"--splits {splits.nunique()}{first}", changes)
    return (replaced if n_found else changes + first).strip()


def _smaller_searches(
    scores: pd.DataFrame, n_configs: int, versions: Mapping[str, str]
) -> dict[int, list[str]]:
    """By size, the criteria and calibrators that have more tuned scores there than at `n_configs`.

    A calibrator has a score wherever a winner recorded it, so it may have some at both sizes.
    """
    tuned = scores.loc[scores["n_configs"] > 0, [*CASE, *PROCEDURE, "n_configs"]]
    if tuned["n_configs"].eq(n_configs).all():
        return {}
    tuned, found = _with_plain_names(tuned, versions), defaultdict(list)
    main = tuned[tuned["n_configs"] == n_configs]
    counted = {
        "criterion": tuned.drop_duplicates([*CASE, "criterion", "n_configs"]),
        "calibration": tuned[matching(tuned, main, [*CASE, "criterion"])],
    }
    for column, rows in counted.items():
        for name, sizes in rows.groupby(column)["n_configs"]:
            if (fullest := sizes.mode().max()) < n_configs:
                found[int(fullest)].append(name)
    return dict(sorted(found.items()))


def _as_smaller_search(scores: pd.DataFrame, size: int) -> pd.DataFrame:
    """The searches of that size as a setting of their own, so that no comparison mixes sizes."""
    return scores[scores["n_configs"] == size].assign(setting=f"tuned-{size}")


def _finest_presets(table: StoredTable) -> StoredTable:
    """Of each variant of the theory, the preset with the most rows. Of equals it is the latest."""
    frames, notes = [], {}
    for variant, stored in table.notes.items():
        rows = table.rows_of(variant)
        preset = rows.groupby("preset", sort=False).size()[::-1].idxmax()
        frames.append(rows[rows["preset"] == preset])
        notes[variant] = {**stored, "preset": preset}
    return StoredTable(table.schema, stack(frames), notes)
