"""Exporting a folder's tables, which is all that reports, merges and further sweeps need."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rtc_bench.errors import InputError
from rtc_bench.store import tables
from rtc_bench.store.collect import collect
from rtc_bench.store.folder import Store
from rtc_bench.store.keys import run_key
from rtc_bench.store.manifest import Manifest
from rtc_bench.store.results import Results
from rtc_bench.store.tables import APPENDED, Schema, StoredTable, read_table, write_table

_ALL = (tables.RUNS, *tables.STANDALONE, *tables.OF_RUNS)


def export(
    store: Store,
    results: Results,
    folder: Path,
    *,
    update: bool = False,
    append: bool = False,
    curve_splits: int | None = None,
) -> None:
    """Write `results`, which are of `store`, to `folder`, after checking that nothing is lost."""
    _check_destination(folder, update or append)
    new = _with_runs(store, results)
    old = {schema: read_table(folder, schema) for schema in _ALL}
    for side in (new, old) if append else (new,):
        if curve_splits is not None and len(curves := side[tables.CURVES].rows):
            kept = curves[curves["split"] < curve_splits]
            side[tables.CURVES] = replace(side[tables.CURVES], rows=kept)
    for loss in _losses(Results(new), Results(old)):
        raise InputError(
            f"{loss} in {store.folder}, and {folder} has more of it. "
            f"`rtc-bench merge {folder} --results {store.folder}` joins the two first."
        )

    if append:
        _append(folder, new, old)
        return
    # An experiment that comes without its table of runs must not keep the earlier one's.
    old[tables.RUNS] = old[tables.RUNS].only(old[tables.RUNS].about.keys() - results.about.keys())
    for schema in _ALL:
        if new[schema].about or tables.table_files(folder, schema):
            write_table(folder, new[schema].replacing(old[schema]))
    shutil.rmtree(folder / APPENDED, ignore_errors=True)


def _check_destination(folder: Path, may_hold_export: bool) -> None:
    if folder.is_file():
        raise InputError(f"{folder} is a file, not a folder.")
    found = list(folder.glob("[!.]*"))
    if found and not may_hold_export:
        raise InputError(f"{folder} is not an empty folder. --update adds to an export.")
    if any(path.suffix != ".parquet" and path.name != APPENDED for path in found):
        raise InputError(f"{folder} holds more than tables. `rtc-bench merge` joins runs.")


def _with_runs(store: Store, results: Results) -> dict[Schema, StoredTable]:
    """Every table. That of the runs is made first, since a sweep may still be adding to them."""
    found = {schema: results.table(schema) for schema in _ALL}
    found[tables.RUNS] = read_table(store.folder, tables.RUNS).only(results.about)
    for manifest in store.manifests():
        if manifest.name in results.about:
            runs = _run_rows(store, manifest)
            done = (runs["record"] != "").sum()
            if done < results.about[manifest.name]["done"]:  # Only the tables still have them.
                continue
            fresh = collect(store, manifest, set(runs.loc[runs["record"] != "", "run"]))
            made = {
                **fresh.tables,
                tables.RUNS: StoredTable(tables.RUNS, runs, {manifest.name: {}}),
            }
            found |= {schema: table.replacing(found[schema]) for schema, table in made.items()}
    return found


def _run_rows(store: Store, manifest: Manifest) -> pd.DataFrame:
    rows = []
    for run in manifest.runs:
        text = ""
        if record := store.run(run.key, manifest.required(run)):
            choices = record.choices if run.config else {}
            rest = replace(record, choices=choices, curve={}, studies={}, has_logits=False)
            text = json.dumps(vars(rest))
        rows.append((manifest.name, *run[1:], run_key(run.key), text))
    return pd.DataFrame(rows, columns=[*tables.RUNS.key, "run", "record"])


def _losses(new: Results, old: Results) -> Iterator[str]:
    for name in sorted(new.about.keys() & old.about.keys()):
        about = new.about[name]
        is_shorter = about["done"] < min(about["planned"], old.about[name]["done"])
        if is_shorter or _run_keys(new, name, done=False) & _run_keys(old, name, done=True):
            yield f"{name} is unfinished"
        for schema in tables.OF_RUNS:
            if len(old.table(schema).part(name)) and new.table(schema).part(name).empty:
                yield f"{name} has no rows of {schema.file}"
    for preset, notes in new.table(tables.CALIBRATORS).about.items():
        n_new, n_old = (_n_splits(side.table(tables.CALIBRATORS), preset) for side in (new, old))
        if n_new < min(notes["planned"], n_old):
            yield f"The calibrators' {preset} preset is unfinished"


def _run_keys(results: Results, name: str, *, done: bool) -> set[str]:
    runs, scores = (results.table(schema).part(name) for schema in (tables.RUNS, tables.SCORES))
    if len(runs):
        return set(runs.loc[(runs["record"] != "") == done, "run"])
    return set(scores["run"]) if done and len(scores) else set()


def _n_splits(calibrators: StoredTable, preset: str) -> int:
    rows = calibrators.part(preset)
    return rows.groupby(["dataset", "split"]).ngroups if len(rows) else 0


def _append(folder: Path, new: dict[Schema, StoredTable], old: dict[Schema, StoredTable]) -> None:
    """Write only the rows that are new, to a new folder that appears whole or not at all."""
    for schema, table in new.items():
        if len(table.extending(old[schema].only(table.about)).rows) > len(table.rows):
            raise InputError(
                f"{folder / schema.file} has rows that these results lack, so they do not "
                "continue it. --update replaces them."
            )
    added = {schema: table.without(old[schema]) for schema, table in new.items()}
    changed = [
        table
        for schema, table in added.items()
        if len(table.rows) or table.about != old[schema].only(table.about).about
    ]
    partial = folder / APPENDED / ".partial"
    shutil.rmtree(partial, ignore_errors=True)
    for table in changed:
        write_table(partial, table)
    if changed:
        numbers = [int(path.name) for path in partial.parent.glob("[0-9]*")]
        partial.rename(partial.with_name(f"{max(numbers, default=0) + 1:04}"))
