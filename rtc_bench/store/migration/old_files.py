"""Reading the files of formats 1 and 2.

A folder had a plan in `experiments/NAME.json`, a record in `runs/KE/KEY.jsonl` for each run, and
tables built from the two. An export had the tables alone. In format 2, `runs.parquet` added the
plan and the records of random configurations, and `appended/N/` further rows. In format 1, only
the winners of each search were exported.
"""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rtc_bench.errors import InputError
from rtc_bench.store import tables
from rtc_bench.store.folder import Say
from rtc_bench.store.keys import PlannedRun
from rtc_bench.store.parquet import open_parquet
from rtc_bench.store.records import RunRecord
from rtc_bench.store.tables import CASE, PLANNED_COLUMNS, RUNS, SCORES, Schema, StoredTable, stack

OLD_FILES = ("runs/*/[!.]*.jsonl", "experiments/[!.]*.json", "appended/[!.]*/*.parquet")
OF_DEFAULT_RUNS = (tables.CURVES, tables.SIZES, tables.AVERAGES)


class OldFolder:
    def __init__(self, folder: Path, say: Say) -> None:
        self.folder, self._say = folder, say
        # The files that are damaged, or that today's format has no place for. They are kept.
        self.unread: set[str] = set()
        self._check_appended()
        self.manifests = dict(self._read_manifests())
        self.tables = {s: self._read_rebuildable(s) for s in (SCORES, RUNS, *OF_DEFAULT_RUNS)}
        self.names = sorted({*self.manifests, *self.tables[SCORES].notes})
        if not self.names and any(table.notes for table in self.tables.values()):
            raise InputError(f"{folder / SCORES.file} is missing. Restore it from a copy.")
        if self.names and not self.manifests and not self.tables[tables.CURVES].notes:
            say(f"{folder / tables.CURVES.file} is missing, so these results have no curves.")

    def listed_runs(self, name: str) -> Iterator[tuple[PlannedRun, RunRecord | None]]:
        """An experiment's runs, under the keys that their records are stored by."""
        if name in self.manifests:
            for key, dataset, model, split, config in self.manifests[name]["runs"]:
                yield PlannedRun(dataset, model, split, config, key), self.record(key)
        elif name in self.tables[RUNS].notes:
            for row in self.tables[RUNS].rows_of(name).to_dict("records"):
                run = PlannedRun(*(row[column] for column in PLANNED_COLUMNS))
                yield run, _record(row["record"]) if row["record"] else None
        elif len(scores := self.tables[SCORES].rows_of(name)):
            n_configs = self.tables[SCORES].notes[name]["protocol"]["configs"]
            for row in scores.drop_duplicates([*CASE, "setting"]).itertuples():
                for config in range(1, n_configs + 1) if row.config else [0]:
                    key = "" if config else row.run
                    yield PlannedRun(row.dataset, row.model, row.split, config, key), None

    def run_keys(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob(OLD_FILES[0]))

    def record(self, key: str) -> RunRecord | None:
        """The file has two lines of JSON, and the first has the checksum of the second."""
        path = self.record_path(key)
        try:
            header, body = path.read_bytes().rstrip().split(b"\n", 1)
            if json.loads(header)["sha256"] == hashlib.sha256(key.encode() + body).hexdigest():
                return _record(body)
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError):
            pass
        self._leave_damaged(path)
        return None

    def record_path(self, key: str) -> Path:
        return self.folder / "runs" / key[:2] / f"{key}.jsonl"

    def leave(self, path: Path) -> None:
        self.unread.add(path.relative_to(self.folder).as_posix())

    def failure(self, key: str) -> str | None:
        path = self.folder / "failures" / f"{key}.txt"
        return path.read_text("utf-8", "replace") if path.exists() else None

    def table(self, schema: Schema) -> StoredTable:
        """With its appended rows, of which a later one replaced an earlier one."""
        paths = [*self.folder.glob(schema.file), *self.folder.glob(f"appended/[!.]*/{schema.file}")]
        frames, notes = [], dict[str, Any]()
        for path in sorted(paths, key=lambda path: (path.parent != self.folder, path)):
            try:
                file, metadata = open_parquet(path)
                frames.append(file.read().to_pandas())
                notes |= metadata[schema.notes_key]
            except PermissionError:
                raise
            except (OSError, KeyError, pa.ArrowException) as error:
                raise InputError(f"{path} is damaged. Restore it from a copy.") from error
        if len(rows := stack(frames)) and len(frames) > 1:
            key = [name for name in (*schema.key, "setting") if name in rows]
            rows = rows.drop_duplicates(key, keep="last", ignore_index=True)
        return StoredTable(schema, rows, notes)

    def plain_table(self, schema: Schema) -> pd.DataFrame:
        """One that a script wrote beside the others, without notes."""
        path = self.folder / schema.file
        try:
            return pq.read_table(path).to_pandas() if path.exists() else pd.DataFrame()
        except pa.ArrowException as error:
            raise InputError(f"{path} is damaged. Restore it from a copy.") from error

    def _read_rebuildable(self, schema: Schema) -> StoredTable:
        try:
            return self.table(schema)
        except InputError:
            if not self.manifests or (self.folder / "appended").exists():
                raise
            self._leave_damaged(self.folder / schema.file)
            return StoredTable(schema)

    def _read_manifests(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for path in sorted(self.folder.glob(OLD_FILES[1])):
            try:
                manifest = json.loads(path.read_bytes())
                is_whole = {"suite", "protocol", "data", "runs"} <= manifest.keys()
            except (ValueError, AttributeError):
                is_whole = False
            if is_whole:
                yield path.stem, manifest
            else:
                self._leave_damaged(path)

    def _check_appended(self) -> None:
        numbers = {int(path.name) for path in self.folder.glob("appended/[0-9][0-9][0-9][0-9]")}
        for number in sorted(set(range(1, max(numbers, default=0))) - numbers):
            path = self.folder / "appended" / f"{number:04}"
            raise InputError(f"{path} is missing, so this export is incomplete.")

    def _leave_damaged(self, path: Path) -> None:
        if path.relative_to(self.folder).as_posix() not in self.unread:
            self._say(f"{path} is damaged, and is left out.")
        self.leave(path)


def _record(text: str | bytes) -> RunRecord:
    fields = json.loads(text)
    fields.pop("has_logits", None)
    return RunRecord(**fields)
