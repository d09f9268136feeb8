"""Parquet and NumPy's .npz, whose cells have types and may hold lists."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from rtc_bench.data.reading.grid import MAX_COLUMNS, Grid, check_size
from rtc_bench.data.reading.text import name_key, quoted, tidy_name
from rtc_bench.errors import InputError


def read_parquet(grid: Grid, path: Path) -> None:
    """Lists of one length give a column for each position."""
    with path.open("rb") as stream:
        file = pyarrow.parquet.ParquetFile(stream)
        check_size(file.metadata.num_rows, len(file.schema_arrow))
        # Decoding a column of lists takes three times its size, so it is done in short batches.
        has_lists = any(column.max_repetition_level for column in file.schema)
        batches = file.iter_batches(2**11 if has_lists else 2**20, use_threads=False)
        table = pa.Table.from_batches(batches, file.schema_arrow)
    if indices := [name for name in table.column_names if name.startswith("__index_level_")]:
        grid.leave_out("the row index that pandas saved")
    table, found = table.drop_columns(indices), []
    for name, column in zip(table.column_names, table.columns, strict=True):
        found += (parts := plain_columns(name, column))
        if not parts:
            grid.leave_out(f"the column {quoted(name)}", f", which is of type {column.type}")
    grid.fill((n for n, _ in found), (column for _, column in found), range(1, len(table) + 1))
    grid.stored = dict(zip(map(tidy_name, table.column_names), table.columns, strict=True))
    grid.metadata = table.schema.metadata


def plain_columns(name: str, column: pa.ChunkedArray) -> list[tuple[str, pa.ChunkedArray]]:
    """The column itself, or each position of its lists. None if it holds anything else."""
    try:
        if not hasattr(column.type, "value_field"):
            (column[:1] if pa.types.is_primitive(column.type) else column).cast(pa.string())
            return [(name, column)]
        (length,) = pc.list_value_length(column).drop_null().unique().to_pylist()
    except (pa.ArrowException, ValueError):
        return []
    check_size(len(column), length)
    parts = (pa.chunked_array([pc.list_element(column, i).combine_chunks()]) for i in range(length))
    named = zip(_numbered(name, length), parts, strict=True)
    return [pair for one, part in named for pair in plain_columns(one, part)]


def _numbered(name: str, length: int) -> list[str]:
    """A lone column gets no number, which could be taken for that of a class."""
    return [name] if length == 1 else [f"{name}_{index}" for index in range(length)]


def read_npz(grid: Grid, path: Path) -> None:
    """An (n, K) array `x` gives the columns x_0, x_1, …; checkpoints (S, n, K) give S·n rows."""
    arrays = _load_arrays(path)
    shapes = ", ".join(f"{quoted(name)} {array.shape}" for name, array in arrays.items())
    key = {name_key(name): name for name in arrays}.get(name_key(grid.choices.target or ""))
    if grid.choices.target and (key is None or arrays[key].ndim > 2):
        raise InputError(f"--target must name an array with one label for each row: {shapes}.")
    largest = max(arrays.values(), key=np.size)
    n_rows = len(arrays[key]) if key else largest.shape[largest.ndim == 3]
    n_steps = next((len(a) for a in arrays.values() if a.ndim == 3 and a.shape[1] == n_rows), 0)
    columns = {"step": np.repeat(np.arange(n_steps) + 1, n_rows)} if n_steps else {}
    for name, array in arrays.items():
        if n_steps and array.ndim == 3:
            array = array.reshape(-1, array.shape[2])
        elif name != key and array.shape == (n_steps,):
            array = np.repeat(array, n_rows)
        elif n_steps and (name == key or array.shape == (n_rows,)):
            array = np.concatenate([array] * n_steps)
        if len(array) != n_rows * (n_steps or 1) or array.ndim > 2 or array.dtype.kind in "cV":
            grid.leave_out(f"the array {quoted(name)}", f", which has the shape {array.shape}")
            continue
        check_size(len(array), len(columns) + array[:1].size)
        array = np.char.decode(array, "utf-8", "replace") if array.dtype.kind == "S" else array
        array = np.ascontiguousarray(array.T, array.dtype.newbyteorder("="))
        array = np.atleast_2d(array)
        columns.update(zip(_numbered(name, len(array)), array, strict=True))
    if key and all(re.fullmatch(rf"{re.escape(key)}(_\d+)?", name) for name in columns):
        raise InputError(f"no array has a row for each of the {n_rows:,} labels: {shapes}.")
    rows = range(1, n_rows * (n_steps or 1) + 1)
    grid.fill(columns, (pa.chunked_array([values]) for values in columns.values()), rows)


def _load_arrays(path: Path) -> dict[str, np.ndarray]:
    with zipfile.ZipFile(path) as archive, np.load(path) as file:
        # No number takes over 8 bytes, so this bounds the cells before any is read.
        n_cells = sum(member.file_size for member in archive.infolist()) // 8
        check_size(n_cells // MAX_COLUMNS, MAX_COLUMNS)
        try:
            return {name: np.atleast_1d(array) for name, array in file.items()}
        except ValueError as error:
            raise InputError(f"it cannot be read ({error}). Save numbers or strings.") from error
