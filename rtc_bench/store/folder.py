"""A results folder: reading its tables, and adding to them without ever losing a row.

Beside the tables, `store.json` has the format's version and each table's number of rows.
`failures/` holds tracebacks, `checkpoints/` the state of unfinished runs, `predictions/` the logits
for `calibrators`, and `logits/` those of --keep-logits.
"""

import hashlib
import json
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from rtc_bench.errors import InputError
from rtc_bench.files import TEMPORARY_FILES, atomic_write
from rtc_bench.store.choosing import one_training, winners
from rtc_bench.store.notes import joined_notes
from rtc_bench.store.parquet import FORMAT_VERSION, DamagedTableError, TableFile, check_format
from rtc_bench.store.records import Row, Rows
from rtc_bench.store.tables import (
    CANDIDATES,
    CASE,
    CASE_AND_CONFIG,
    CURVES,
    PROCEDURE,
    SCHEMAS,
    SCORES,
    SIZES,
    Schema,
    StoredTable,
    Tables,
    joined_tables,
    matching,
    stack,
)

Say = Callable[[str], None]

INDEX_FILE = "store.json"
_LEFTOVER_SECONDS = 3600


def lock(folder: Path) -> FileLock:
    """The lock around every read-change-write in the folder. A holder may take it again."""
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder.resolve() / ".tables.lock", is_singleton=True)


def read_index(folder: Path) -> dict[str, Any]:
    """The format's version, and each table's number of rows. Empty if that is lost or damaged."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. --results needs a folder.")
    try:
        index = json.loads((folder / INDEX_FILE).read_bytes())
        version, n_rows = int(index["format_version"]), dict(index.get("rows", {}))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}
    check_format(version, folder)
    return {"format_version": version, "rows": n_rows}


class Store:
    """The tables of a folder in today's format. The module `opening` opens any folder.

    Rewriting a table for each run would be slow, so a run's rows first wait in a small file in
    `pending/`. Reading includes them, and `fold_pending` moves them into the tables. Adding the
    same rows twice changes nothing, so a kill at any moment is harmless.
    """

    def __init__(self, folder: Path, say: Say) -> None:
        self.folder, self._say = folder, say
        # Where the tables are read, and where arrays are that have not been moved to their place.
        self.tables_folder, self.moved = folder, dict[str, str]()
        self._pending: Tables | None = None

    def read(
        self,
        schema: Schema,
        columns: Sequence[str] | None = None,
        experiments: Collection[str] | None = None,
    ) -> StoredTable:
        """A table's rows, or some experiments'. With `columns`, only those and the key."""
        pending, file = self._pending_rows(schema), self._open(schema)
        batches = file.batches(pending.rows, columns)
        if experiments is not None:
            batches = (rows[rows["experiment"].isin(list(experiments))] for rows in batches)
        return StoredTable(schema, stack(batches), joined_notes([file.notes, pending.notes]))

    def batches(
        self, schema: Schema, columns: Sequence[str] | None = None
    ) -> Iterator[pd.DataFrame]:
        """A table's rows, a few whole datasets at a time."""
        pending = self._pending_rows(schema)
        return self._open(schema).batches(pending.rows, columns)

    def notes(self) -> dict[str, Any]:
        """Each experiment's `ExperimentNotes`. A pending file alone does not make one."""
        pending = self._pending_rows(SCORES)
        notes = joined_notes([self._open(SCORES).notes, pending.notes])
        return {name: one for name, one in notes.items() if "protocol" in one}

    def check(self) -> None:
        """Raise if any table is damaged, before work is spent that could not be added to it."""
        for schema in SCHEMAS:
            self._open(schema)

    def add(self, tables: Iterable[StoredTable] = ()) -> None:
        """Add the rows and notes that the folder lacks, those of the pending files first."""
        with lock(self.folder):
            files, pending = self._read_pending()
            added = self._with_winners(joined_tables([*pending, *tables]))
            if SCORES in added:  # These exist from the start, so that a reader need not ask.
                absent = [s for s in (CURVES, SIZES) if not (self.folder / s.file).exists()]
                added = {schema: StoredTable(schema) for schema in absent} | added
            if not (n_rows := read_index(self.folder).get("rows")):
                present = (schema for schema in SCHEMAS if (self.folder / schema.file).exists())
                n_rows = {schema.file: self._open(schema).n_rows for schema in present}
                self._write_index(n_rows)  # At once, so that an older release refuses the folder.
            for schema in SCHEMAS:
                if schema in added:
                    n_rows[schema.file] = self._open(schema).add(added[schema])
            self._write_index(n_rows)
            for path in files:
                path.unlink()
        self._pending = None

    def fold_pending(self) -> None:
        """Move the rows of the pending files into the tables."""
        self.add(())

    def add_pending(self, rows: Iterable[Rows], notes: Mapping[str, Any]) -> None:
        """Store a run's rows at once, with what they add to their experiments' notes."""
        by_table: dict[str, list[Row]] = defaultdict(list)
        for some in rows:
            for schema, of_table in some.items():
                by_table[schema.name] += of_table
        body = json.dumps({"rows": by_table, "notes": notes}).encode()
        name = f"{time.time_ns():020}-{uuid.uuid4().hex[:8]}.jsonl"
        with atomic_write(self.folder / "pending" / name) as file:
            file.write(_checksum_line(body) + b"\n" + body)
        self._pending = None

    def save_failure(self, key: str, cause: str, traceback: str) -> None:
        with atomic_write(self.failure_path(key)) as file:
            file.write(f"{cause}\n\n{traceback}\n".encode(errors="backslashreplace"))

    def failures(self) -> dict[str, str]:
        """The cause of each run's last failure, by key."""
        causes = {}
        for path in self.tables_folder.glob("failures/[!.]*.txt"):
            with suppress(FileNotFoundError):  # Another command has just finished the run.
                causes[path.stem] = path.read_text("utf-8", "replace").partition("\n")[0]
        return causes

    def failure_path(self, key: str) -> Path:
        return self.tables_folder / "failures" / f"{key}.txt"

    def logits_folder(self, training_id: str) -> Path:
        return self._array_path(f"logits/{training_id}")

    def predictions_path(self, training_id: str) -> Path:
        return self._array_path(f"predictions/{training_id}.npz")

    def remove_leftovers(self) -> None:
        """Delete the temporary files of killed commands. Recent ones may belong to a live one."""
        for path in self.folder.rglob(TEMPORARY_FILES):
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > _LEFTOVER_SECONDS:
                    path.unlink()

    def _array_path(self, name: str) -> Path:
        path = self.folder / name
        return self.folder / self.moved[name] if name in self.moved and not path.exists() else path

    def _open(self, schema: Schema) -> TableFile:
        """A table's file. Raises if it has fewer rows than the index says: some are lost."""
        n_rows = read_index(self.tables_folder).get("rows", {}).get(schema.file, 0)
        file = TableFile(self.tables_folder, schema)
        if file.n_rows < n_rows:
            state = "incomplete" if file.path.exists() else "missing"
            raise DamagedTableError(file.path, state, delete=INDEX_FILE)
        return file

    def _write_index(self, n_rows: Mapping[str, int]) -> None:
        index = {"format_version": FORMAT_VERSION, "rows": dict(sorted(n_rows.items()))}
        with atomic_write(self.folder / INDEX_FILE) as file:
            file.write(f"{json.dumps(index, indent=2)}\n".encode())

    def _pending_rows(self, schema: Schema) -> StoredTable:
        """A table's pending rows. Read them before its file, which has any that have just gone."""
        if self._pending is None:
            self._pending = self._with_winners(joined_tables(self._read_pending()[1]))
        return self._pending.get(schema) or StoredTable(schema)

    def _read_pending(self) -> tuple[list[Path], list[StoredTable]]:
        files = sorted(self.folder.glob("pending/[!.]*.jsonl"))
        rows: dict[str, list[Row]] = defaultdict(list)
        notes = []
        for path in files:
            try:
                checksum, _, body = path.read_bytes().partition(b"\n")
            except FileNotFoundError:
                continue
            if checksum != _checksum_line(body):
                self._say(f"{path} is damaged, so `rtc-bench run` will train its run again.")
                continue
            content = json.loads(body)
            if content["notes"]:
                notes.append(content["notes"])
            for name, of_table in content["rows"].items():
                rows[name] += of_table
        tables = [StoredTable(s, pd.DataFrame(rows[s.name])) for s in SCHEMAS if rows[s.name]]
        if notes:
            tables.append(StoredTable(SCORES, notes=joined_notes(notes)))
        return files, tables

    def _with_winners(self, added: Tables) -> dict[Schema, StoredTable]:
        """The tables to add, and the winners of each search that they complete or resize."""
        scores, candidates = (added.get(s) or StoredTable(s) for s in (SCORES, CANDIDATES))
        if candidates.rows.empty and not any(n.get("searches") for n in scores.notes.values()):
            return dict(added)
        stored = self._open(SCORES)
        notes = joined_notes([stored.notes, scores.notes])
        resized = [
            name
            for name, one in notes.items()
            if one.get("searches", []) != stored.notes.get(name, {}).get("searches", [])
        ]
        if candidates.rows.empty and not resized:
            return dict(added)
        found = []
        for batch in self._open(CANDIDATES).batches(candidates.rows):
            is_touched = matching(batch, candidates.rows, ["experiment", "dataset"])
            touched = batch[is_touched | batch["experiment"].isin(resized)]
            for name, rows in touched.groupby("experiment"):
                own = notes.get(name, {})
                rows = one_training(rows, CASE_AND_CONFIG, own.get("required", ()))
                found += [winners(rows, size) for size in own.get("searches", ())]
        if (won := stack(found)).empty:
            return dict(added)
        # A search that was trained again, differently, is stored only if it has something new.
        search = ["experiment", *CASE, "n_configs"]
        known = stack(stored.batches(scores.rows, ()))
        is_new = ~matching(won, known, [*search, *PROCEDURE])
        won = won[matching(won, won[is_new], search)]
        return {**added, **joined_tables([scores, StoredTable(SCORES, won)])}


def _checksum_line(body: bytes) -> bytes:
    return json.dumps({"sha256": hashlib.sha256(body).hexdigest()}).encode()
