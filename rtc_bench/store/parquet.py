"""A table's Parquet file: checked whole when it is read, and replaced whole when rows are added.

Both go one row group at a time, so that neither needs a large table in memory. A row group holds
whole datasets.
"""

import io
import json
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rtc_bench.errors import InputError
from rtc_bench.files import atomic_write
from rtc_bench.store.keys import split_version, unversioned_column
from rtc_bench.store.notes import joined_notes
from rtc_bench.store.tables import Schema, StoredTable, union

FORMAT_VERSION = 3

_NOTES_KEY = "rtc_bench"
# Pages have checksums of their own, but names, notes and page headers do not. This one is in the
# metadata, and covers every byte of the file except its own eight digits.
_CHECKSUM_MARK = "rtc-bench crc32 "
ROWS_PER_GROUP = 100_000


class DamagedTableError(InputError):
    def __init__(
        self, path: Path, state: str = "damaged", delete: str = "it and store.json"
    ) -> None:
        super().__init__(
            f"{path} is {state}, so nothing was read or changed. Restore it from a copy. To go on "
            f"without the lost rows, delete {delete}, and repeat the commands that made them. "
            "That brings back scores, but not curves."
        )


def check_format(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has results format {version}, and this rtc-bench reads up to "
            f"{FORMAT_VERSION}. Upgrade rtc-bench, or name another folder with --results."
        )


def open_parquet(path: Path) -> tuple[pq.ParquetFile, dict[str, Any]]:
    """The file as it is now, and its metadata. Raises if it is damaged or of a newer format."""
    content = path.read_bytes()
    digits = _checksum_digits(content)
    if digits and content[digits] != _checksum(content, digits):
        raise DamagedTableError(path)
    try:
        file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
        metadata = json.loads(file.metadata.metadata[_NOTES_KEY.encode()])
        check_format(metadata["format_version"], path)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
        raise DamagedTableError(path) from error
    if not digits and metadata["format_version"] == FORMAT_VERSION:
        raise DamagedTableError(path)
    return file, metadata


class TableFile:
    """A table's file, which need not exist yet."""

    def __init__(self, folder: Path, schema: Schema) -> None:
        self.path, self._schema = folder / schema.file, schema
        self._file: pq.ParquetFile | None = None
        metadata: dict[str, Any] = {}
        if self.path.exists():
            self._file, metadata = open_parquet(self.path)
        if metadata and metadata["format_version"] != FORMAT_VERSION:
            raise DamagedTableError(self.path, "of another format than its folder")
        self.notes: dict[str, Any] = metadata.get(schema.notes_key, {})
        self.n_rows: int = self._file.metadata.num_rows if self._file else 0
        self._fields = list(self._file.schema_arrow) if self._file else []
        full_names = metadata.get("columns", {})
        self._names = {full_names.get(f.name, f.name): f.name for f in self._fields}

    def batches(
        self, added: pd.DataFrame, columns: Sequence[str] | None = None
    ) -> Iterator[pd.DataFrame]:
        """The stored rows joined with `added`, in order. With `columns`, those and the key."""
        wanted = None if columns is None else {*columns, *self._schema.key}
        names = [name for name in self._names if wanted is None or name in wanted]
        added = added[[name for name in added if wanted is None or name in wanted]]
        n_groups = self._file.num_row_groups if self._file and self.n_rows else 0
        for index in range(n_groups):
            assert self._file
            group = self._file.read_row_group(index, [self._names[n] for n in names], False)
            rows = group.rename_columns(names).to_pandas(use_threads=False)
            if len(added) and index < n_groups - 1:
                is_due = _is_at_most(added, rows.iloc[-1])
                due, added = added[is_due], added[~is_due]
            else:
                due, added = added, added[:0]
            yield from self._in_groups(union(self._schema, [rows, due]) if len(due) else rows)
        if len(added):
            yield from self._in_groups(union(self._schema, [added]))

    def add(self, table: StoredTable) -> int:
        """Write the file anew with the table's rows and notes. Returns its number of rows."""
        old = pa.schema(f.with_name(n) for f, n in zip(self._fields, self._names, strict=True))
        new = pa.Schema.from_pandas(table.rows, preserve_index=False).remove_metadata()
        fields = pa.unify_schemas([old, new], promote_options="permissive")
        short = _short_names(fields.names)
        metadata = {
            "format_version": FORMAT_VERSION,
            self._schema.notes_key: joined_notes([self.notes, table.notes]),
            "columns": {name: full_name for full_name, name in short.items()},
        }
        stored = pa.schema(field.with_name(short.get(field.name, field.name)) for field in fields)
        buffer, n_rows = io.BytesIO(), 0
        with _writer(buffer, stored) as writer:
            for rows in self.batches(table.rows):
                group = pa.Table.from_pandas(rows, preserve_index=False, nthreads=1)
                group = pa.concat_tables(
                    [fields.empty_table(), group], promote_options="permissive"
                )
                writer.write_table(group.rename_columns(stored.names).cast(stored), len(rows))
                n_rows += len(rows)
            writer.add_key_value_metadata({_NOTES_KEY: json.dumps(metadata)})
            writer.add_key_value_metadata({"rtc_bench_checksum": _CHECKSUM_MARK + "0" * 8})
        content = buffer.getvalue()
        digits = _checksum_digits(content)
        assert digits
        with atomic_write(self.path) as file:
            file.write(content)
            file.seek(digits.start)
            file.write(_checksum(content, digits))
        return n_rows

    def _in_groups(self, rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
        if not self._schema.n_sorted or len(rows) < 2 * ROWS_PER_GROUP:
            yield rows
            return
        datasets = np.flatnonzero(~rows.duplicated(["experiment", "dataset"]))
        starts = datasets[np.unique(datasets // ROWS_PER_GROUP, return_index=True)[1]]
        for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
            yield rows[start:end]


def _is_at_most(rows: pd.DataFrame, last: pd.Series) -> pd.Series:
    """Which rows come no later than the dataset of `last`."""
    is_same = rows["experiment"] == last["experiment"]
    return (rows["experiment"] < last["experiment"]) | (
        is_same & (rows["dataset"] <= last["dataset"])
    )


def _short_names(columns: Sequence[str]) -> dict[str, str]:
    """In the file, a plug-in's column needs its version only if there are several."""
    short = {name: unversioned_column(name, columns) for name in columns if split_version(name)[1]}
    counts = Counter(short.values())
    return {full_name: name for full_name, name in short.items() if counts[name] == 1}


def _writer(buffer: io.BytesIO, fields: pa.Schema) -> pq.ParquetWriter:
    # Measured values seldom repeat, but their leading bytes do.
    floats = [field.name for field in fields if pa.types.is_floating(field.type)]
    return pq.ParquetWriter(
        buffer,
        fields,
        compression="zstd",
        write_page_checksum=True,
        store_schema=False,
        use_byte_stream_split=floats,
        use_dictionary=[name for name in fields.names if name not in floats],
    )


def _checksum_digits(content: bytes) -> slice | None:
    if (mark := content.rfind(_CHECKSUM_MARK.encode())) < 0:
        return None
    return slice(start := mark + len(_CHECKSUM_MARK), start + 8)


def _checksum(content: bytes, digits: slice) -> bytes:
    view = memoryview(content)
    return b"%08x" % zlib.crc32(view[digits.stop :], zlib.crc32(view[: digits.start]))
