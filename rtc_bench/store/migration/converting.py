"""Turning what formats 1 and 2 stored into today's rows, and checking that none is lost."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from rtc_bench.errors import InputError
from rtc_bench.files import atomic_write
from rtc_bench.store import tables
from rtc_bench.store.folder import Store
from rtc_bench.store.keys import (
    UNLISTED,
    PlannedRun,
    curve_column,
    split_version,
    training_id_of,
    versioned,
    with_library,
)
from rtc_bench.store.migration.old_files import OF_DEFAULT_RUNS, OldFolder
from rtc_bench.store.notes import ExperimentNotes
from rtc_bench.store.parquet import TableFile
from rtc_bench.store.plans import StoredPlan
from rtc_bench.store.provenance import Provenance
from rtc_bench.store.records import Choice, Row, Rows, RunRecord
from rtc_bench.store.tables import (
    CANDIDATES,
    CASE,
    PLANNED_COLUMNS,
    PROCEDURE,
    RUNS,
    SCORES,
    Schema,
    StoredTable,
    matching,
)

# The training of a search whose winners do not follow from any stored configurations.
_WINNERS_ONLY = "winners"
ROWS_PER_FRAME, ROWS_PER_BATCH = 30_000, 300_000


class Conversion:
    """The old tables and records each become rows. Where both have a row, the table's is kept."""

    def __init__(self, old: OldFolder, store: Store) -> None:
        self._old, self._store = old, store
        self._of_tables: list[StoredTable] = []
        self._of_records: list[StoredTable] = []
        self._waiting: dict[Schema, list[Row]] = defaultdict(list)
        # Most rows are of random configurations, so those are written a batch at a time.
        self._candidates: list[pd.DataFrame] = []
        self._n_candidates = 0
        self._tuned: list[pd.DataFrame] = []
        self._failures: dict[str, str] = {}
        self._moves: dict[str, str] = {}
        # The old key of each planned run that has no record, by its new one.
        self._without_record: dict[str, str] = {}
        # The keys of the records of which some experiment shows everything.
        self._shown: set[str] = set()

    def write(self) -> dict[str, str]:
        """Fill the store, which is empty. Returns the old path of each array by its new one."""
        store = self._store
        for name in self._old.names:
            self._convert_experiment(name)
        self._convert_unlisted_runs()
        self._convert_other_tables()
        self._make_frames()
        last = [StoredTable(CANDIDATES, rows) for rows in self._candidates]
        store.add([*self._of_tables, *self._of_records, *last])
        tuned = tables.stack(self._tuned)
        if len(lone := _not_repeated(tuned, store.read(SCORES).rows)):
            store.add([StoredTable(SCORES, lone)])
        self._verify(tuned)
        for key, text in self._failures.items():
            with atomic_write(store.failure_path(key)) as file:
                file.write(text.encode())
        return self._moves

    def _convert_experiment(self, name: str) -> None:
        old_notes = self._old.tables[SCORES].notes.get(name, {})
        notes = _notes(name, self._old.manifests.get(name), old_notes)
        experiment_columns = {
            "experiment": name,
            "suite": notes["suite"],
            "preset": notes["preset"],
        }
        planned, unfinished, exported, new_keys = [], [], {}, {}
        for run, record in self._old.listed_runs(name):
            if record and _is_of_winners(record):
                if name in self._old.tables[SCORES].notes:
                    self._shown.add(run.key)
                run, record = run._replace(key=""), None
            origins = [record.provenance] if record and record.provenance else notes["provenance"]
            notes["provenance"] += [one for one in origins if one not in notes["provenance"]]
            new = run._replace(key=_new_key(run.key, run.model, origins))
            new_keys[run.key.partition("-")[0]] = new.key
            planned.append(new)
            if record and record.choices:
                self._convert_record(run.key, record, experiment_columns, new, notes["versions"])
            elif record:
                exported[new] = record
            else:
                unfinished.append(new)
                self._without_record[new.key] = run.key
                cause = old_notes.get("failures", {}).get(str(run))
                if new.key and (text := self._old.failure(run.key) or cause):
                    self._failures[new.key] = text

        scores = self._old_scores(name, notes, new_keys)
        self._convert_default_rows(name, scores[scores["config"] == 0], notes, exported)
        self._tuned.append(tuned := scores[scores["config"] > 0])
        with_winners = set(tuned[CASE].itertuples(index=False, name=None))
        lost = {run for run in unfinished if run.config_number and run[:3] in with_winners}
        runs = [run._replace(key="") if run in lost else run for run in planned]
        runs = [run for run in runs if run.key or run[:3] in with_winners]
        plan = StoredPlan(notes, pd.DataFrame(runs, columns=PLANNED_COLUMNS))
        self._of_tables += plan.tables(name)

    def _old_scores(
        self, name: str, notes: ExperimentNotes, new_keys: Mapping[str, str]
    ) -> pd.DataFrame:
        """The experiment's rows of the old table, with today's columns."""
        table = self._old.tables[SCORES]
        rows, old_notes = table.rows_of(name), table.notes.get(name, {})
        plan = self._old.manifests.get(name, old_notes)
        if rows.empty or old_notes["protocol"] != plan["protocol"]:
            return pd.DataFrame(columns=[*CASE, "config"])
        if name in self._old.manifests:
            # A killed command may have left the rows of the plan that this one replaced.
            is_planned = rows["run"].isin(list(new_keys))
            rows = rows[is_planned | ((rows["config"] > 0) & ("" in new_keys))]
        pairs, versions = (
            zip(rows["run"], rows["model"], strict=True),
            old_notes.get("versions", {}),
        )
        return rows.assign(
            run=[new_keys.get(k) or _new_key(k, model, notes["provenance"]) for k, model in pairs],
            n_configs=(rows["config"] > 0) * old_notes["protocol"]["configs"],
            training=_WINNERS_ONLY,
            criterion_version=[versions.get(one, "") for one in rows["criterion"]],
            calibration_version=[versions.get(one, "") for one in rows["calibration"]],
        )

    def _convert_default_rows(
        self,
        name: str,
        scores: pd.DataFrame,
        notes: ExperimentNotes,
        exported: Mapping[PlannedRun, RunRecord],
    ) -> None:
        if scores.empty:
            return
        best = scores[scores["criterion"] == "logloss"].drop_duplicates(CASE)
        names = list(map(training_id_of, best["run"], best["step"], best["val"]))
        trainings = best[CASE].assign(training=names)
        self._of_tables.append(
            StoredTable(SCORES, scores.drop(columns="training").merge(trainings))
        )
        origin = notes["provenance"][0] if len(notes["provenance"]) == 1 else None
        for row, training_id in zip(best.itertuples(), names, strict=True):
            run = PlannedRun(row.dataset, row.model, row.split, 0, row.run)
            identity: Any = {"suite": row.suite, "model": row.model, "n_steps": row.n_steps}
            record = exported.get(run) or RunRecord(identity, 0, 0, {}, provenance=origin)
            self._add_rows({RUNS: [record.run_row(name, run, training_id)]})
            if old_key := self._without_record.get(run.key):
                self._move_arrays(old_key, training_id)

        old_notes = self._old.tables[SCORES].notes[name]
        for schema in OF_DEFAULT_RUNS:
            table = self._old.tables[schema]
            is_stale = name in self._old.manifests and table.notes.get(name) != old_notes
            if is_stale or (rows := table.rows_of(name)).empty:
                continue
            kept = rows.merge(trainings).rename(columns=_curve_columns(rows, old_notes))
            if len(kept) < len(rows) and name not in self._old.manifests:
                raise InputError(f"{self._old.folder} lacks scores of {name}, so it is incomplete.")
            self._of_tables.append(StoredTable(schema, kept))

    def _convert_record(
        self,
        key: str,
        record: RunRecord,
        experiment_columns: Mapping[str, str],
        run: PlannedRun,
        versions: Mapping[str, str] | None,
    ) -> None:
        """With `versions`, only what that experiment showed of it."""
        shown = record if versions is None else _with_versions(record, versions)
        if _n_procedures(shown) == _n_procedures(record):
            self._shown.add(key)
        self._add_rows(shown.rows(experiment_columns, run, record.training_id(run.key)))
        self._move_arrays(key, record.training_id(run.key))

    def _move_arrays(self, key: str, training_id: str) -> None:
        for pattern in ("logits/{}", "predictions/{}.npz"):
            if (self._old.folder / pattern.format(key)).exists():
                self._moves[pattern.format(training_id)] = pattern.format(key)

    def _convert_unlisted_runs(self) -> None:
        """Those of plans that were replaced, and other versions of plug-ins."""
        for key in self._old.run_keys():
            if key in self._shown or not (record := self._old.record(key)):
                continue
            if _is_of_winners(record):  # No plan can use it, as it has no run of its own.
                self._old.leave(self._old.record_path(key))
                continue
            identity, origins = record.identity, [record.provenance] if record.provenance else []
            new_key = _new_key(key, identity["model"], origins)
            # A record does not say which configuration it was, or what its data was called.
            config = 0 if record.curve or record.studies else 1
            run = PlannedRun(
                identity["data"], identity["model"], identity["split"], config, new_key
            )
            experiment_columns = {"experiment": UNLISTED, "suite": identity["suite"], "preset": ""}
            self._convert_record(key, record, experiment_columns, run, None)

    def _convert_other_tables(self) -> None:
        if (timings := self._old.table(tables.CALIBRATORS)).notes:
            self._of_tables.append(timings)
        for schema in (tables.THEORY_CURVES, tables.THEORY_HEATMAP):
            table = self._old.table(schema)
            for variant, old_notes in table.notes.items():
                rows = table.rows_of(variant).assign(preset=old_notes["preset"])
                notes = {variant: {"provenance": [old_notes["provenance"]]}}
                self._of_tables.append(StoredTable(schema, rows, notes))
        tuned = tables.stack(self._tuned).reindex(columns=["experiment", *CASE, "criterion", "run"])
        won = tuned[tuned["criterion"] == "logloss"].drop(columns="criterion").drop_duplicates()
        for schema in (tables.WINNER_MINIMA, tables.WINNER_SIZES):
            if len(rows := self._old.plain_table(schema)):
                rows = rows.merge(won, "left") if len(won) else rows.assign(run="")
                self._of_tables.append(StoredTable(schema, rows.fillna({"run": ""})))

    def _add_rows(self, rows: Rows) -> None:
        for schema, of_table in rows.items():
            self._waiting[schema] += of_table
        if sum(map(len, self._waiting.values())) > ROWS_PER_FRAME:
            self._make_frames()

    def _make_frames(self) -> None:
        waiting, self._waiting = self._waiting, defaultdict(list)
        if rows := waiting.pop(CANDIDATES, None):
            if sum(map(len, self._candidates)) > ROWS_PER_BATCH:
                batch = StoredTable(CANDIDATES, tables.stack(self._candidates))
                TableFile(self._store.folder, CANDIDATES).add(batch)
                self._candidates.clear()
            self._candidates.append(pd.DataFrame(rows))
            self._n_candidates += len(rows)
        self._of_records += [StoredTable(s, pd.DataFrame(r)) for s, r in waiting.items() if r]

    def _verify(self, tuned: pd.DataFrame) -> None:
        for schema in tables.SCHEMAS:
            if not self._is_whole(schema, tuned):
                raise InputError(
                    f"{self._old.folder / schema.file} could not be converted without loss, so "
                    "nothing was changed. Please report this."
                )

    def _is_whole(self, schema: Schema, tuned: pd.DataFrame) -> bool:
        """Whether the new file has the old table's rows as they were, and those of the records."""
        if schema == CANDIDATES:
            return sum(map(len, self._store.batches(schema))) == self._n_candidates
        of_tables, of_records = (
            [table.rows for table in side if table.schema == schema and len(table.rows)]
            for side in (self._of_tables, self._of_records)
        )
        if schema == SCORES and len(tuned):
            of_tables.append(tuned.drop(columns="training"))
        stored = self._store.read(schema).rows
        keys = tables.stack(rows[list(schema.key)] for rows in of_records)
        return matching(keys, stored, schema.key).all() and all(
            _is_within(rows, stored) for rows in of_tables
        )


def _notes(name: str, manifest: Mapping[str, Any] | None, old_notes: Mapping[str, Any]) -> Any:
    plan = manifest or old_notes
    protocol, required = plan["protocol"], plan.get("default_records") or old_notes.get("required")
    return {
        "name": name,
        **{field: plan[field] for field in ("suite", "preset", "changes", "data", "unavailable")},
        **{field: plan.get(field, {}) for field in ("versions", "warnings", "labels")},
        "protocol": {setting: protocol[setting] for setting in protocol if setting != "configs"},
        "models": {},
        "searches": [protocol["configs"]] if protocol["configs"] else [],
        "planned": len(manifest["runs"]) if manifest else old_notes["planned"],
        "required": required or ["logloss", *old_notes["studies"]],
        "provenance": list(old_notes.get("provenance", [])),
    }


def _new_key(old_key: str, model: str, origins: Sequence[Provenance]) -> str:
    """Without the ending that marked a second training, and with XGBoost's release."""
    key = old_key.partition("-")[0]
    releases = {
        ".".join(version.split(".")[:2])
        for origin in origins
        for library, version in origin["libraries"].items()
        if library.startswith("xgboost")
    }
    if key and model == "xgboost" and len(releases) == 1:
        return with_library(key, f"xgboost {releases.pop()}")
    return key


def _is_of_winners(record: RunRecord) -> bool:
    """Whether it stands for a whole search, and was made from the winners in an export."""
    return any("config" in choice for choice in record.choices.values())


def _with_versions(record: RunRecord, versions: Mapping[str, str]) -> RunRecord:
    def is_shown(full_name: str) -> bool:
        name, version = split_version(full_name)
        return version == versions.get(name, "")

    choices: dict[str, Choice] = {
        name: {**choice, "test": {k: v for k, v in choice["test"].items() if is_shown(k)}}
        for name, choice in record.choices.items()
        if is_shown(name)
    }
    hidden = {curve_column(name) for name in record.choices if name not in choices}
    curve = {column: values for column, values in record.curve.items() if column not in hidden}
    return replace(record, choices=choices, curve=curve)


def _n_procedures(record: RunRecord) -> int:
    return sum(len(choice["test"]) for choice in record.choices.values())


def _curve_columns(rows: pd.DataFrame, old_notes: Mapping[str, Any]) -> dict[str, str]:
    """The full name of each plug-in's column. One that was named like a built-in ended in _own."""
    names = {}
    for name, version in old_notes.get("versions", {}).items():
        own = f"{curve_column(name)}_own"
        names[own if own in rows else curve_column(name)] = curve_column(versioned(name, version))
    return names


def _not_repeated(tuned: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """The old tuned scores of each search that the stored configurations do not give again."""
    if tuned.empty:
        return tuned
    search = ["experiment", *CASE, "n_configs"]
    is_repeated = matching(tuned, stored, [*search, *PROCEDURE, "run", "step", "logloss"])
    return tuned[matching(tuned, tuned[~is_repeated], search)]


def _is_within(rows: pd.DataFrame, stored: pd.DataFrame) -> bool:
    """Whether `stored` has each of the rows, with the same value in each column that they fill."""
    filled = rows.dropna(axis=1, how="all")
    if "val_logloss" in filled:  # A record may have filled the gaps in a curve.
        filled = filled.dropna(axis=1)

    def hashes(frame: pd.DataFrame) -> pd.Series:
        lists = {"steps": frame["steps"].map(list).map(str)} if "steps" in frame else {}
        return pd.util.hash_pandas_object(frame.assign(**lists), index=False)

    return bool(hashes(filled).isin(hashes(stored[filled.columns])).all())
