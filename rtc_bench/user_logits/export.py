"""Writing calibrated probabilities beside the columns that identify their rows."""

import json
import re
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from rtc_bench.calibration.calibrators.base import Calibrator
from rtc_bench.data.reading.text import looks_like_number
from rtc_bench.files import atomic_write
from rtc_bench.user_logits.checkpoints import Step
from rtc_bench.user_logits.file import LogitsFile
from rtc_bench.user_logits.scale import blocks


def write_probabilities(path: Path, file: LogitsFile, step: Step, calibrator: Calibrator) -> None:
    """All rows of that checkpoint, with or without a label, as .parquet, .tsv or .csv."""
    grid, rows, suffix = file.grid, file.checkpoints[step], path.suffix.lower()
    copied = {name: grid.in_use(column) for name, column in grid.stored.items()}
    prefix = "p_"
    while any(prefix + name in copied for name in file.layout.classes):
        prefix = "calibrated_" + prefix
    names = [*copied, *(prefix + name for name in file.layout.classes)]

    def table(part: slice) -> pa.Table:
        probabilities = calibrator.predict_proba(file.logits[rows[part]])
        columns = [*(column.take(rows[part]) for column in copied.values()), *probabilities.T]
        return pa.table(columns, names, metadata=grid.metadata)

    first = next(tables := map(table, blocks(file.logits[: len(rows)])))
    with atomic_write(path) as stream:
        if suffix == ".parquet":
            with pyarrow.parquet.ParquetWriter(stream, first.schema) as writer:
                for one in chain([first], tables):
                    writer.write_table(one)
            return
        for one in chain([first], tables):
            frame = pd.DataFrame(dict(enumerate(map(_as_cells, one.columns))))
            header = one is first and list(map(_inert, names))
            frame.to_csv(stream, sep="\t" if suffix == ".tsv" else ",", header=header, index=False)


def _as_cells(column: pa.ChunkedArray) -> pd.Series:
    """Python's objects keep every digit of whole numbers with gaps, decimals and timestamps."""
    if pa.types.is_floating(column.type):
        return column.to_pandas()
    return pd.Series(list(map(_inert, column.to_pylist())), dtype=object)


def _inert(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, bytes):
        cell = cell.decode(errors="backslashreplace")
    if isinstance(cell, str) and re.match(r"\s*[=+@-]", cell) and not looks_like_number(cell):
        return "'" + cell
    return cell
