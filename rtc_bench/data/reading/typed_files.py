"""Formats that store their columns' types: Parquet, and NumPy's .npz."""

import math
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from rtc_bench.data.reading import limits
from rtc_bench.data.reading.grid import Grid, unique_names
from rtc_bench.data.reading.text import is_text, listed, name_key, quoted
from rtc_bench.errors import InputError


def read_parquet(path: Path, target: str | None) -> Grid:
    notes: list[str] = []
    found: list[tuple[str, pa.ChunkedArray]] = []
    try:
        with path.open("rb") as stream:
            file = pyarrow.parquet.ParquetFile(stream)
            limits.check_size(file.metadata.num_rows, len(file.schema_arrow))
            table = file.read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"it is a damaged Parquet file ({error}). Save it again.") from error
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name.startswith("__index_level_"):
            notes.append("Dropped the row index that pandas saved.")
        elif plain := list(_plain_columns(name, column)):
            found += plain
        else:
            notes.append(f"Dropped {quoted(name)}: values of type {column.type} cannot be used.")
    nominal = {field.name for field in table.schema if pa.types.is_dictionary(field.type)}
    names = unique_names((name for name, _ in found), target, notes)
    pairs = list(zip(names, found, strict=True))
    return Grid(
        {name: column for name, (_, column) in pairs},
        notes=notes,
        nominal=frozenset(name for name, (given, _) in pairs if given in nominal),
    )


def _plain_columns(name: str, column: pa.ChunkedArray) -> Iterator[tuple[str, pa.ChunkedArray]]:
    """The column as text, numbers or timestamps. Lists of one length give a column a position."""
    kind, types = column.type, pa.types
    if is_text(column) or types.is_integer(kind) or types.is_timestamp(kind):
        yield name, column
    elif types.is_floating(kind):
        yield name, column.cast(pa.float32()) if types.is_float16(kind) else column
    elif types.is_dictionary(kind):
        yield from _plain_columns(name, column.cast(kind.value_type))
    elif types.is_duration(kind):
        yield name, pa.chunked_array([column.to_numpy() / np.timedelta64(1, "D")])
    elif types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        lengths = pc.unique(pc.list_value_length(column)).drop_null().to_pylist()
        if len(lengths) == 1:
            limits.check_size(len(column), lengths[0])
            for index in range(lengths[0]):
                yield from _plain_columns(f"{name}_{index}", pc.list_element(column, index))
    else:
        try:
            yield name, column.cast(pa.string())
        except pa.ArrowException:
            return


def read_npz(path: Path, target: str | None) -> Grid:
    """An (n, K) array `x` gives the columns x_0, x_1, …; checkpoints (S, n, K) give S·n rows."""
    arrays = _load_arrays(path)
    key = next((name for name in arrays if target and name_key(name) == name_key(target)), None)
    if key is None:
        raise InputError(f"--target must name one of its arrays: {listed(list(arrays), 30)}.")
    if arrays[key].ndim == 2 and arrays[key].shape[1] == 1:
        arrays[key] = arrays[key][:, 0]
    if arrays[key].ndim != 1:
        raise InputError(
            f"the array {quoted(key)} has shape {arrays[key].shape}. Save one label for each row."
        )
    n_labels = len(arrays[key])
    if stacks := [a for a in arrays.values() if a.ndim == 3 and a.shape[1] == n_labels]:
        arrays = _unstack(arrays, key, len(stacks[0]))

    notes: list[str] = []
    found: list[tuple[str, pa.ChunkedArray]] = []
    for name, array in arrays.items():
        if array.shape[:1] != arrays[key].shape or array.ndim > 2 or array.dtype.kind in "cV":
            notes.append(f"Ignored the array {quoted(name)} of shape {array.shape}.")
            continue
        limits.check_size(len(array), len(found) + math.prod(array.shape[1:]))
        native = array.astype(array.dtype.newbyteorder("="), copy=False)
        parts = {name: native} if array.ndim == 1 else _numbered(name, native)
        for part, values in parts.items():
            found += _plain_columns(part, pa.chunked_array([values]))
    if len(found) < 2:
        shapes = ", ".join(f"{quoted(name)} {array.shape}" for name, array in arrays.items())
        raise InputError(f"no array has a row for each of the {n_labels:,} labels: {shapes}.")
    names = unique_names((name for name, _ in found), target, notes)
    return Grid(dict(zip(names, (column for _, column in found), strict=True)), notes=notes)


def _numbered(name: str, matrix: np.ndarray) -> dict[str, np.ndarray]:
    return {f"{name}_{index}": values for index, values in enumerate(matrix.T)}


def _load_arrays(path: Path) -> dict[str, np.ndarray]:
    with zipfile.ZipFile(path) as archive:
        # No number takes over 8 bytes, so this bounds the cells before any is read.
        n_cells = sum(member.file_size for member in archive.infolist()) // 8
    limits.check_size(n_cells // limits.MAX_COLUMNS, limits.MAX_COLUMNS)
    arrays = {}
    with np.load(path, allow_pickle=False) as file:
        for name in file.files:
            try:
                arrays[name] = np.asarray(file[name])
            except ValueError as error:
                raise InputError(
                    f"the array {quoted(name)} cannot be read ({error}). Save numbers or strings."
                ) from error
    return arrays


def _unstack(arrays: dict[str, np.ndarray], target: str, n_steps: int) -> dict[str, np.ndarray]:
    n_rows = len(arrays[target])
    flat: dict[str, np.ndarray] = {"step": np.repeat(np.arange(1, n_steps + 1), n_rows)}
    for name, array in arrays.items():
        if array.ndim == 3:
            flat[name] = array.reshape(-1, array.shape[2])
        elif array.shape == (n_steps,) and name != target:
            flat[name] = np.repeat(array, n_rows)
        else:
            flat[name] = np.tile(array, n_steps) if array.shape == (n_rows,) else array
    return flat
