"""Columns that are only copied must come out as they went in."""

import csv
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

LOGITS = {"z0": [1.5, 0.5, -1.0], "z1": [0.25, 2.5, 0.5], "y": [0, 1, 0]}
# A value, its type, and how a CSV spells it.
CELLS = {
    "big": (2**62 + 1, pa.int64(), "4611686018427387905"),
    "small": (7, pa.uint8(), "7"),
    "single": (0.1, pa.float32(), "0.1"),
    "money": (Decimal("1.10"), pa.decimal128(5, 2), "1.10"),
    "flag": (True, pa.bool_(), "True"),
    "code": ("007", pa.string(), "007"),
    "region": ("NA", pa.dictionary(pa.int32(), pa.string()), "NA"),
    "day": (date(2024, 1, 31), pa.date32(), "2024-01-31"),
    "at": (10**18 + 1, pa.timestamp("ns", "Asia/Tokyo"), "2001-09-09 10:46:40.000000001+09:00"),
    "clock": (time(6, 30), pa.time64("us"), "06:30:00"),
    "wait": (timedelta(hours=5), pa.duration("us"), "5:00:00"),
    "tags": (["a", "b"], pa.list_(pa.string()), '["a", "b"]'),
    "tags_count": (2, pa.int8(), "2"),
    "point": ({"x": 1}, pa.struct([("x", pa.int8())]), '{"x": 1}'),
    "raw": (b"\xff", pa.binary(), r"\xff"),
}


@pytest.fixture
def copy(cli):
    def run(source, output):
        result = cli("calibrate", source, "--target", "y", "--output", output)
        assert result.exit_code == 0, result.stderr
        if output.endswith(".parquet"):
            return pq.read_table(output).drop_columns(["y", "p_0", "p_1"])
        lines = Path(output).read_text("utf-8").splitlines()
        rows = list(csv.DictReader(lines, delimiter="\t" if output.endswith(".tsv") else ","))
        return {name: [row[name] for row in rows] for name in list(rows[0])[1:-2]}

    return run


def test_from_parquet(copy):
    kept = {name: pa.array([cell, None, cell], kind) for name, (cell, kind, _) in CELLS.items()}
    pq.write_table(pa.table(LOGITS | kept), "t.parquet")
    assert copy("t.parquet", "p.parquet") == pq.read_table("t.parquet", columns=list(kept))
    spelled = {name: [text, "", text] for name, (*_, text) in CELLS.items()}
    assert copy("t.parquet", "p.csv") == copy("t.parquet", "p.tsv") == spelled


def test_pandas_reads_its_own_types_back(copy):
    frame = pd.DataFrame(LOGITS).assign(big=pd.array([2**62 + 1, None, 1], "Int64"))
    frame.to_parquet("t.parquet")
    copy("t.parquet", "p.parquet")
    pd.testing.assert_series_equal(pd.read_parquet("p.parquet")["big"], frame["big"])


def test_from_text(copy):
    kept = {"zip": ["007", "1.10", "1e3"], "who": ["NA", "true", "-5"], "on": ["1/2/24", "", "é"]}
    pd.DataFrame(LOGITS | kept).to_csv("t.csv", index=False)
    assert copy("t.csv", "p.csv") == kept
    assert copy("t.csv", "p.parquet").to_pydict() == kept | {"on": ["1/2/24", None, "é"]}


def test_from_a_workbook(copy):
    kept = {"n": [1, None, 3], "ok": [True, False, True], "at": [datetime(2024, 1, 31, 6)] * 3}
    pd.DataFrame(LOGITS | kept).to_excel("t.xlsx", index=False)
    assert copy("t.xlsx", "p.parquet") == pa.table(kept)
    assert copy("t.xlsx", "p.csv")["n"] == ["1", "", "3"]


def test_from_arrays(copy):
    kept = {"key": np.uint64([2**63 + 1, 5, 5]), "ok": np.array([True, False, True])}
    np.savez("t.npz", **LOGITS, **kept)
    assert copy("t.npz", "p.parquet") == pa.table(kept)
    assert copy("t.npz", "p.csv")["key"] == [str(2**63 + 1), "5", "5"]
