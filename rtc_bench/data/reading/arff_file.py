"""Weka's ARFF, dense or sparse."""

import re
from itertools import chain, count, islice
from typing import Any

import arff
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from rtc_bench.data.reading.grid import Grid, unique_names
from rtc_bench.data.reading.text_file import TextFile
from rtc_bench.errors import InputError

_ATTRIBUTE = r"""(?i)^(\s*@attribute\s+(?:'.*?'|".*?"|\S+)\s+)"""
_BATCH_ROWS = 2000


def read_arff(file: TextFile, target: str | None) -> Grid:
    with file.open() as lines:
        header = []
        for line in lines:
            header.append(_readable(line))
            if line.strip().lower().startswith("@data"):
                break
        numbers = count(1)
        try:
            counted = (line for line, _ in zip(chain(header, lines), numbers, strict=False))
            content = arff.load(counted, return_type=arff.DENSE_GEN)
            kinds = [kind for _, kind in content["attributes"]]
            notes: list[str] = []
            names = unique_names((name for name, _ in content["attributes"]), target, notes)
            file.count_lines(len(names), len(header))
            columns = _read_plain(file, len(header), names, kinds) or _collect(content, kinds)
        except arff.ArffException as error:
            error.line = next(numbers) - 1  # liac-arff leaves it unset for rows of data.
            raise InputError(f"it is not valid ARFF: {_message(error)}") from error
    nominal = frozenset(n for n, kind in zip(names, kinds, strict=True) if isinstance(kind, list))
    return Grid(dict(zip(names, columns, strict=True)), notes=notes, nominal=nominal)


def _readable(line: str) -> str:
    """liac-arff knows no dates, cuts the decimals off integers, and wants a space after `@word`."""
    line = re.sub(_ATTRIBUTE + r"date\b.*", r"\1string", line)
    line = re.sub(_ATTRIBUTE + r"integer\b.*", r"\1numeric", line)
    return re.sub(r"^\s*(@\w+)\t", r"\1 ", line)


def _message(error: Exception) -> str:
    try:
        return str(error)
    except (TypeError, ValueError):  # It formats its message with %, after adding the user's text.
        return type(error).__name__


def _type(kind: Any) -> pa.DataType:
    return pa.float64() if kind in ("NUMERIC", "REAL") else pa.string()


def _read_plain(
    file: TextFile, n_above: int, names: list[str], kinds: list[Any]
) -> list[pa.ChunkedArray] | None:
    """Dense numbers and declared values are CSV, which Arrow reads far faster. Else None."""
    if "STRING" in kinds:
        return None
    try:
        table = file.read_csv(
            n_above,
            names,
            pyarrow.csv.ParseOptions(
                quote_char="'",
                escape_char="\\",
                invalid_row_handler=lambda row: "skip" if row.text[:1] == "%" else "error",
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict(zip(names, map(_type, kinds), strict=True)),
                null_values=["?"],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    for column, kind in zip(table.columns, kinds, strict=True):
        if isinstance(kind, list) and set(pc.unique(column).to_pylist()) - {None, *kind}:
            return None
    return table.columns


def _collect(content: dict[str, Any], kinds: list[Any]) -> list[pa.ChunkedArray]:
    chunks: list[list[pa.Array]] = [[] for _ in kinds]
    while rows := list(islice(content["data"], _BATCH_ROWS)):
        for column, kind, values in zip(chunks, kinds, zip(*rows, strict=True), strict=True):
            column.append(pa.array(values, _type(kind)))
    return [pa.chunked_array(c, _type(kind)) for c, kind in zip(chunks, kinds, strict=True)]
