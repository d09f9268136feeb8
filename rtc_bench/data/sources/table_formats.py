"""Parquet, ARFF and CSV files of a catalog, read so that all three give the same table.

Numbers become float64, and everything else categories of text. Unlike a user's `--data`, nothing
is guessed or repaired.
"""

import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from rtc_bench.data.reading.arff_file import read_arff
from rtc_bench.data.reading.text_file import read_bytes, to_utf8
from rtc_bench.data.table import is_numerical
from rtc_bench.errors import InputError


def read_frame(path: Path, kind: str | None = None) -> pd.DataFrame:
    """Read a file of that format, or of the one that its content shows, or raise `ValueError`."""
    with path.open("rb") as file:
        start = file.read(2**20)
    is_arff = re.match(rb"(?i)(\xef\xbb\xbf)?(\s*%.*\n)*+\s*@relation\s", start)
    kind = kind or ("Parquet" if start.startswith(b"PAR1") else "ARFF" if is_arff else "CSV")
    try:
        return {"Parquet": _read_parquet, "ARFF": _read_arff, "CSV": _read_csv}[kind](path)
    except InputError as error:
        raise ValueError(str(error).removesuffix(".")) from error
    except (pa.ArrowException, OSError, TypeError, ValueError) as error:
        raise ValueError(f"it is not valid {kind} ({str(error).strip()[:200]!r})") from error


def _read_arff(path: Path) -> pd.DataFrame:
    frame = read_arff(to_utf8(read_bytes(path), "utf-8"))
    if frame.empty:
        raise ValueError("it has no rows")
    return _typed(frame, categorical=set())


def _read_parquet(path: Path) -> pd.DataFrame:
    table = pq.read_table(path)
    # Categories that are numbers come back as plain numbers; only pandas' own note tells.
    described = (table.schema.pandas_metadata or {}).get("columns", [])
    categorical = {one["name"] for one in described if one["pandas_type"] == "categorical"}
    decimals = {field.name: float for field in table.schema if pa.types.is_decimal(field.type)}
    return _typed(table.to_pandas().astype(decimals), categorical)


def _read_csv(path: Path) -> pd.DataFrame:
    """`NA`, `nan` and their like are gaps among numbers, and values among words."""
    gaps = pyarrow.csv.ConvertOptions(
        null_values=["?", *pyarrow.csv.ConvertOptions().null_values],
        true_values=[],
        false_values=[],
    )
    cells = pyarrow.csv.ParseOptions(newlines_in_values=True)
    frame = pyarrow.csv.read_csv(path, parse_options=cells, convert_options=gaps).to_pandas()
    return _typed(frame.replace(["", "?"], None), categorical=set())


def _typed(frame: pd.DataFrame, categorical: set[str]) -> pd.DataFrame:
    if frame.columns.has_duplicates:
        raise ValueError(f"two columns are named {frame.columns[frame.columns.duplicated()][0]!r}")
    return pd.DataFrame(
        {
            str(name): column.to_numpy("float64", na_value=float("nan"))
            if is_numerical(column) and name not in categorical
            else _as_text(column)
            for name, column in frame.items()
        }
    )


def _as_text(column: pd.Series) -> pd.Categorical:
    codes, values = pd.factorize(column)
    texts = [
        str(value).removesuffix(".0") if is_numerical(column) else str(value) for value in values
    ]
    if {text.lower() for text in texts} <= {"true", "false"}:
        texts = [text.lower() for text in texts]
    # factorize marks a missing value as −1, which picks the None at the end.
    return pd.Categorical([*texts, None]).take(codes)
