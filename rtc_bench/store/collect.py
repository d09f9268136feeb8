"""From an experiment's stored runs to its rows of the tables."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import pandas as pd

from rtc_bench.calibration.temperature import at_bound
from rtc_bench.store.folder import Store, lock
from rtc_bench.store.keys import (
    CURVE,
    LOGITS,
    curve_column,
    own_curve_column,
    run_key,
    split_version,
)
from rtc_bench.store.manifest import Manifest, PlannedRun
from rtc_bench.store.provenance import Provenance
from rtc_bench.store.records import RunRecord
from rtc_bench.store.results import ExperimentNotes, Results
from rtc_bench.store.status import progress_of
from rtc_bench.store.tables import (
    AVERAGES,
    CURVES,
    OF_RUNS,
    SCORES,
    SIZES,
    DamagedTableError,
    Schema,
    StoredTable,
    read_table,
    stack,
    write_table,
)

Finished = list[tuple[PlannedRun, RunRecord]]


def update_tables(store: Store, names: Collection[str] = ()) -> Results:
    """Bring the tables up to date, and rewrite the named experiments' rows in any case."""
    with lock(store.folder):
        results = current_results(store, names)
        for table in results.tables.values():
            write_table(store.folder, table)
    return results


def current_results(store: Store, names: Collection[str] = ()) -> Results:
    """The tables, with the runs that a killed or still running command has not put in them.

    Rows that are up to date are kept, not rebuilt: a folder may hold tables without their runs.
    """
    manifests, found = store.manifests(), {}
    for schema in OF_RUNS:
        try:
            found[schema] = read_table(store.folder, schema)
        except DamagedTableError as error:
            if not manifests:
                raise
            store.damaged.add(error.path)
            found[schema] = StoredTable(schema)
    if not (manifests or found[SCORES].about) and any(table.about for table in found.values()):
        raise DamagedTableError(store.folder / SCORES.file, SCORES.remedy)

    def is_stale(manifest: Manifest) -> bool:
        about = found[SCORES].about.get(manifest.name)
        if manifest.name in store.exported_plans:
            return False
        if manifest.name in names or about is None or about["plan"] != manifest.digest():
            return True
        if any(table.about.get(manifest.name) != about for table in found.values()):
            return True
        if about["done"] == about["planned"]:
            return False
        progress = progress_of(store, manifest)
        n_more = len(progress.done) - about["done"]
        return n_more > 0 or (n_more == 0 and len(progress.failed) > len(about["failures"]))

    for fresh in [collect(store, manifest) for manifest in manifests if is_stale(manifest)]:
        found = {schema: fresh.table(schema).replacing(found[schema]) for schema in OF_RUNS}
    return Results(found)


def collect(store: Store, manifest: Manifest, keys: Collection[str] | None = None) -> Results:
    """One experiment's rows, from all its stored runs or from those with the given keys."""
    groups: dict[tuple[str, str, int, str], list[PlannedRun]] = defaultdict(list)
    for run in manifest.runs:
        groups[run.dataset, run.model, run.split, "tuned" if run.config else "default"].append(run)

    scores: list[dict[str, Any]] = []
    frames: dict[Schema, list[pd.DataFrame]] = defaultdict(list)
    provenance: list[Provenance] = []
    n_done = 0
    for (dataset, model, split, setting), runs in groups.items():
        required = manifest.required(runs[0])
        wanted = (run for run in runs if keys is None or run_key(run.key) in keys)
        finished = [(run, record) for run in wanted if (record := store.run(run.key, required))]
        n_done += len(finished)
        # The best of an unfinished search would pass for the best of the whole.
        if len(finished) < len(runs):
            continue
        where = {"experiment": manifest.name, "suite": manifest.suite, "preset": manifest.preset}
        labels = {**where, "dataset": dataset, "model": model, "split": split}
        scores += ({**labels, "setting": setting, **r} for r in _score_rows(finished, manifest))
        for _, record in finished:
            if record.provenance and record.provenance not in provenance:
                provenance.append(record.provenance)
        if setting == "default":
            for schema, columns in _step_and_study_columns(finished[0][1], manifest):
                frames[schema].append(pd.DataFrame({**labels, **columns}))

    failed = progress_of(store, manifest).failed if n_done < len(manifest.runs) else {}
    about: ExperimentNotes = {
        "suite": manifest.suite,
        "preset": manifest.preset,
        "changes": manifest.changes,
        "protocol": manifest.protocol,
        "plan": manifest.digest(),
        "unavailable": manifest.unavailable,
        "planned": len(manifest.runs),
        "done": n_done,
        "data": manifest.data,
        "studies": sorted(schema.name for schema in frames if schema != CURVES),
        "failures": {str(run): cause for run, cause in failed.items()},
        "provenance": provenance,
        "versions": manifest.versions,
        "warnings": manifest.warnings,
        "labels": manifest.labels,
        "required": [name for name in manifest.default_records if name not in (CURVE, LOGITS)],
    }
    frames[SCORES] = [pd.DataFrame(scores)]
    return Results({s: StoredTable(s, stack(frames[s]), {manifest.name: about}) for s in OF_RUNS})


def _shown(stored_names: Iterable[str], manifest: Manifest) -> dict[str, str]:
    """The tables' name for each criterion or calibrator, except other versions of plug-ins."""
    parsed = {stored: split_version(stored) for stored in stored_names}
    return {
        stored: name
        for stored, (name, version) in parsed.items()
        if version == manifest.versions.get(name)
    }


def _score_rows(finished: Finished, manifest: Manifest) -> Iterator[dict[str, Any]]:
    for criterion, name in _shown(finished[0][1].choices, manifest).items():
        # What was replayed is missing from runs that kept no logits.
        if any(criterion not in record.choices for _, record in finished):
            continue
        run, record = _best_on_validation(finished, criterion)
        choice = record.choices[criterion]
        for calibrator, calibration in _shown(choice["test"], manifest).items():
            yield {
                "criterion": name,
                "calibration": calibration,
                "config": choice.get("config", run.config),
                "step": choice["step"],
                "n_steps": record.identity["n_steps"],
                "n_rows": record.n_rows,
                "n_val": record.n_val,
                **choice["test"][calibrator],
                "val": choice["val"],
                "beta": choice["beta"],
                "beta_at_bound": at_bound(choice["beta"]),
                "run": choice.get("run", run_key(run.key)),
                "chance_logloss": record.chance_logloss or math.nan,
                **({"n_effective": record.n_effective} if record.n_effective else {}),
            }


def _best_on_validation(finished: Finished, criterion: str) -> tuple[PlannedRun, RunRecord]:
    """A criterion picks its configuration by its own value. Ties go to the first."""
    values = [record.choices[criterion]["val"] for _, record in finished]
    return finished[min(range(len(values)), key=lambda i: (math.isnan(values[i]), values[i]))]


def _step_and_study_columns(
    record: RunRecord, manifest: Manifest
) -> Iterator[tuple[Schema, dict[str, Any]]]:
    if record.curve:
        shown = _shown(record.choices, manifest).items()
        names = {
            curve_column(stored): own_curve_column(name, record.curve if stored != name else ())
            for stored, name in shown
        }
        hidden = set(map(curve_column, record.choices)) - names.keys()
        curve = {names.get(c, c): values for c, values in record.curve.items() if c not in hidden}
        yield CURVES, {"step": range(1, record.identity["n_steps"] + 1), **curve}
    for schema in (SIZES, AVERAGES):
        if rows := record.studies.get(schema.name):
            columns = {column: [row[column] for row in rows] for column in rows[0]}
            yield schema, {"n_rows": record.n_rows, "n_val": record.n_val, **columns}
