"""Time and peak memory of loading a user's table, beside plain pandas on the same file.

    python benchmarks/load_table.py [--rows 1000000] [--only csv] [--repeats 3] [--peer PYTHON]

The table has 50 columns: 36 of decimals with all their digits, one of which has gaps, 5 of whole
numbers, 6 of categories, a date, an identifier and the target. Each load is a process of its own.
The readers take turns, and each line is a reader's load of median CPU time.
pandas only parses the file; rtc-bench also finds the dialect, infers types and codes the values.
--peer names the Python of another install of rtc-bench, such as the last release. It loads the
same files, and each line then gives its CPU time's ratio to the peer's. A workbook has a fiftieth
of the rows, and the file of formatted numbers a fifth.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.data.sources.user_table import UserTable

# For each kind of file, what pandas must be told to read it.
PANDAS_OPTIONS: dict[str, dict[str, Any]] = {
    "csv": {},
    "csv-with-footer": {"comment": "#"},
    "csv-decimal-comma": {"sep": ";", "decimal": ","},
    "csv-formatted": {"sep": ";", "thousands": ","},
    "parquet": {},
    "xlsx": {"engine": "calamine"},
}
FEWER_ROWS = {"csv-formatted": 5, "xlsx": 50}


def make_table(n_rows: int) -> pa.Table:
    rng = np.random.default_rng(0)

    def words(prefix: str, count: int) -> pa.Array:
        return pa.array([f"{prefix} {i}" for i in range(count)]).take(
            rng.integers(count, size=n_rows)
        )

    columns = {f"x{i}": rng.normal(size=n_rows) for i in range(35)}
    columns["gaps"] = pa.array(rng.normal(size=n_rows), mask=rng.random(n_rows) < 0.1)
    columns |= {f"n{i}": rng.integers(10 ** (i + 1), size=n_rows) for i in range(5)}
    columns |= {f"c{count}": words("kind", count) for count in (2, 3, 5, 10, 50, 5000)}
    columns["day"] = np.datetime64("2020-01-01") + rng.integers(2000, size=n_rows)
    columns["key"] = [f"K{i:08x}" for i in rng.permutation(n_rows)]
    return pa.table(columns | {"target": words("class", 3)})


def write(kind: str, path: Path, n_rows: int) -> None:
    table = make_table(n_rows // FEWER_ROWS.get(kind, 1))
    if kind == "xlsx":
        table.to_pandas().to_excel(path, index=False)
        return
    if kind == "csv-formatted":
        frame = table.to_pandas()
        for index in range(35):
            spell = ("{:,.2f}", "${:,.2f}", "{:.1f} %")[index % 3].format
            frame[f"x{index}"] = (5000 * frame[f"x{index}"]).map(spell)
        frame["day"] = pd.to_datetime(frame["day"]).dt.strftime("%d/%m/%Y")
        frame.to_csv(path, sep=";", index=False)
        return
    if kind == "parquet":
        pyarrow.parquet.write_table(table, path)
        return
    if kind == "csv-decimal-comma":
        commas = [pc.replace_substring(column.cast("string"), ".", ",") for column in table.columns]
        table = pa.table(commas, table.column_names)
    separator = PANDAS_OPTIONS[kind].get("sep", ",")
    options = pyarrow.csv.WriteOptions(delimiter=separator, quoting_style="none")
    pyarrow.csv.write_csv(table, path, options)
    if kind == "csv-with-footer":
        with path.open("a") as file:
            file.write("# Source: made up\n")


def measure(reader: str, kind: str, path: Path) -> dict[str, Any]:
    wall, cpu, about = time.perf_counter(), time.process_time(), {}
    if reader == "pandas":
        read = {"parquet": pd.read_parquet, "xlsx": pd.read_excel}.get(kind, pd.read_csv)
        read(path, **PANDAS_OPTIONS[kind])
    else:
        table = UserTable(path, ColumnChoices("target")).load(None)
    seconds, cpu_seconds = time.perf_counter() - wall, time.process_time() - cpu
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    if reader != "pandas":
        about = {"fingerprint": table.fingerprint()[:8]}
    return about | {
        "seconds": round(seconds, 2),
        "cpu_seconds": round(cpu_seconds, 2),
        "peak_gb": round(peak / 1e9, 2),
    }


def in_new_process(*arguments: object, python: str = sys.executable) -> str:
    """A peer is isolated from PYTHONPATH, so that it imports its own rtc-bench."""
    isolation = [] if python == sys.executable else ["-I", "-B"]
    command = [python, *isolation, __file__, "--task", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def compare(kind: str, n_rows: int, n_repeats: int, peer: str | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / ("table.xlsx" if kind == "xlsx" else "table")
        in_new_process("write", kind, path, n_rows)
        about = {"file": kind, "file_gb": round(path.stat().st_size / 1e9, 2)}
        pythons = dict.fromkeys(["rtc-bench", "pandas"], sys.executable)
        if peer:
            pythons["peer"] = peer
        loads: dict[str, list[dict[str, Any]]] = {reader: [] for reader in pythons}
        for _ in range(n_repeats):
            for reader, python in pythons.items():
                loads[reader].append(json.loads(in_new_process(reader, kind, path, python=python)))
        results = {
            reader: sorted(own, key=lambda load: load["cpu_seconds"])[n_repeats // 2]
            for reader, own in loads.items()
        }
        for reader, result in results.items():
            if peer:
                result["to_peer"] = round(result["cpu_seconds"] / results["peer"]["cpu_seconds"], 2)
            print(json.dumps({**about, "reader": reader, **result}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--only", choices=PANDAS_OPTIONS, action="append")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--task", nargs="+", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    match arguments.task:
        case ["write", kind, path, n_rows]:
            write(kind, Path(path), int(n_rows))
        case [reader, kind, path]:
            print(json.dumps(measure(reader, kind, Path(path))))
        case _:
            for kind in arguments.only or PANDAS_OPTIONS:
                compare(kind, arguments.rows, arguments.repeats, arguments.peer)


if __name__ == "__main__":
    main()
