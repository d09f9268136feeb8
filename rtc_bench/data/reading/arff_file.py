"""Weka's ARFF, dense or sparse."""

import re
from itertools import chain, count, takewhile
from typing import Any

import arff
import pandas as pd
import pyarrow as pa

from rtc_bench.data.reading.grid import columns_of
from rtc_bench.data.reading.text_file import lines_of, read_with_arrow
from rtc_bench.errors import InputError

_ATTRIBUTE = r"""(?i)^(\s*@attribute\s+(?:'.*?'|".*?"|\S+)\s+)"""


def read_arff(content: bytes) -> pd.DataFrame:
    """Numbers as float64, nominal columns as categories, and strings and dates as text.

    What a sparse row omits is 0, or a nominal column's first value.
    """
    with lines_of(content) as lines:
        above = takewhile(lambda line: not line.strip().lower().startswith("@data"), lines)
        header = [*map(_readable, above), "@data"]
        line_numbers = count(1)
        numbered = (line for line, _ in zip(chain(header, lines), line_numbers, strict=False))
        try:
            parsed = arff.load(numbered, return_type=arff.DENSE_GEN)
            names, kinds = zip(*parsed["attributes"], strict=True)
            types = [pa.float64() if k in ("NUMERIC", "REAL") else pa.string() for k in kinds]
            plain = _read_plain(content, len(header), kinds, types)
            columns = plain or columns_of(parsed["data"], types)
        except arff.ArffException as error:
            # `str(error)` has no line for a row of data, and fails on a value with a percent sign.
            fault = (error.message or "").replace("line %d", f"line {next(line_numbers) - 1}")
            raise InputError(f"it is not valid ARFF: {fault[:300]}") from error
    nominal = [name for name, kind in zip(names, kinds, strict=True) if isinstance(kind, list)]
    return pa.table(columns, names).to_pandas(categories=nominal, split_blocks=True)


def _readable(line: str) -> str:
    """liac-arff knows no dates, cuts the decimals off integers, and wants a space after `@word`."""
    line = re.sub(_ATTRIBUTE + r"date\b.*", r"\1string", line)
    line = re.sub(_ATTRIBUTE + r"integer\b.*", r"\1numeric", line)
    return re.sub(r"^\s*(@\w+)\t", r"\1 ", line)


def _read_plain(
    content: bytes, n_above: int, kinds: tuple[Any, ...], types: list[pa.DataType]
) -> list[pa.ChunkedArray] | None:
    """Dense numbers and declared values are CSV, which Arrow reads far faster. Else None."""

    def skip_comment(row: Any) -> str:
        return "skip" if row.text.startswith("%") else "error"

    dialect = {"quote_char": "'", "escape_char": "\\", "invalid_row_handler": skip_comment}
    table = None if "STRING" in kinds else read_with_arrow(content, n_above, types, "?", **dialect)
    if table is None:
        return None
    for column, kind in zip(table.columns, kinds, strict=True):
        if isinstance(kind, list) and set(column.unique().to_pylist()) - {None, *kind}:
            return None
    return table.columns
