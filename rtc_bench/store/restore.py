"""From an export's tables back to runs and plans, so that a sweep can go on from them."""

import json
from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from rtc_bench.store import tables
from rtc_bench.store.folder import Store, lock
from rtc_bench.store.keys import STUDIES
from rtc_bench.store.manifest import Manifest, PlannedRun
from rtc_bench.store.rebuild import records_from_scores, rows_by_run, with_rows
from rtc_bench.store.records import RunRecord
from rtc_bench.store.results import Results
from rtc_bench.store.tables import DamagedTableError, read_table


def read_exported(store: Store) -> Store:
    """Let `store` also see the experiments that only its tables hold. Writes nothing."""
    planned, found = store.experiment_names(), {}
    with suppress(*[DamagedTableError] * bool(planned)):  # Those are rebuilt from the runs.
        found[tables.SCORES] = read_table(store.folder, tables.SCORES)
    if not (names := [name for name in Results(found).about if name not in planned]):
        return store
    others = (tables.CURVES, tables.SIZES, tables.AVERAGES)
    results = Results(found | {schema: read_table(store.folder, schema) for schema in others})
    runs = read_table(store.folder, tables.RUNS)
    for name in names:
        one, own = results.only([name]), []
        groups = {schema: rows_by_run(table.rows) for schema, table in one.tables.items()}
        listed = _listed(runs.part(name)) if name in runs.about else records_from_scores(one)
        for run, record in listed:
            if record and not run.config:
                rows = {s: by.get(run[1:4], pd.DataFrame()) for s, by in groups.items()}
                record = with_rows(record, rows, one.about[name])
            if record:
                run = run._replace(key=store.key_for(run.key, record))
                known = store.exported_runs.get(run.key)
                store.exported_runs[run.key] = known.combined(record) if known else record
            own.append(run)
        store.exported_plans[name] = _manifest(name, one, own)
    return store


def unpack(store: Store) -> None:
    """Write what `read_exported` found as files, since the tables are about to be rewritten."""
    with lock(store.folder):
        for key, record in store.exported_runs.items():
            if store.key_for(key, record) == key:  # Unless another command has trained it since.
                store.add_run(key, record)
        for name, manifest in store.exported_plans.items():
            store.save_manifest(store.manifest(name) or manifest)
        store.exported_runs, store.exported_plans = {}, {}
        for path in tables.table_files(store.folder, tables.RUNS):
            path.unlink()


def _listed(runs: pd.DataFrame) -> Iterator[tuple[PlannedRun, RunRecord | None]]:
    for row in runs.itertuples():
        record = RunRecord(**json.loads(row.record)) if row.record else None
        yield PlannedRun(row.run, row.dataset, row.model, row.split, row.config), record


def _manifest(name: str, results: Results, runs: list[PlannedRun]) -> Manifest:
    about = results.about[name]
    # A copy may lack a study's table, and its runs must still count.
    absent = [study for study in STUDIES if results.studies[study].empty]
    required = [one for one in about.get("required", ["logloss", *STUDIES]) if one not in absent]
    return Manifest(
        name,
        about["suite"],
        about["preset"],
        about["changes"],
        about["protocol"],
        about["data"],
        about["unavailable"],
        required,
        ["logloss"],
        runs,
        about.get("versions", {}),
        about.get("warnings", {}),
        about.get("labels", {}),
    )
