"""Bad input is refused with its cause."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rtc_bench.errors import InputError

ROWS = "1.5,a\n2.5,b\n" * 10
GOOD = "x,churn\n" + ROWS
ARFF = "@relation t\n@attribute x numeric\n@attribute churn {a,b}\n@data\n"


def labelled(labels):
    return pd.DataFrame({"x": 0.5, "churn": labels})


BAD_FILES = {
    "empty": ("", "it is empty"),
    "only separators": (",,\n,,\n", "it is empty|not a table"),
    "header only": ("x,churn\n", "a header but no rows"),
    "header without line end": ("x,churn", "a header but no rows"),
    "no header": (ROWS, "no header: row 1 looks like data"),
    "prose": ("Dear reader\nthis is not a table at all.\nGoodbye\n", "not a column.*--sep"),
    "one column": ("churn\n" + "a\nb\n" * 10, "no column is left"),
    "json": ('[{"x": 1, "churn": "a"}]', "looks like JSON"),
    "html": ("<!DOCTYPE html><p>404, not found</p>", "looks like HTML"),
    "pdf": (b"%PDF-1.7\n", "a PDF"),
    "binary": (np.random.default_rng(0).bytes(3000), "binary data"),
    "cut gzip": (gzip.compress(GOOD.encode())[:-10], "cut short"),
    "cut parquet": (labelled([0, 1]).to_parquet()[:-10], "damaged.*Parquet"),
    "cut workbook": (b"PK\x03\x04" + bytes(50), "cut short"),
    "cut old workbook": (b"\xd0\xcf\x11\xe0" + bytes(50), "damaged"),
    "cut utf-16": (GOOD.encode("utf-16")[:-1], "not all valid utf-16"),
    "quoted lines": ("".join(f'"{line}"\n' for line in GOOD.splitlines()), "each line is one cell"),
    "mixed encodings": (GOOD.replace("a", "Í").encode() + b"1,\xe4\n", "encoding is in doubt"),
    "long row": (GOOD + "1,5,a\n" + ROWS, "row 22 has 3 fields, but the header has 2"),
    "short row": ("x,z,churn\n" + "1,2,a\n" * 20 + "1,b\n", "row 22 has 2 fields"),
    "unquoted decimal commas": ("x,churn\n" + ROWS.replace(".", ","), "row 2 has 3 fields"),
    "a second table": (GOOD + "\ncode,meaning\n1,c\n", "row 23.*header or legend of another"),
    "a summary above": ("n,churn\n10,a\n10,b\n\n" + GOOD, "row 5.*another table"),
    "columns that change places": (GOOD + "churn,x\na,1.5\n", "row 22.*another table"),
    "a row struck out": (GOOD + "#3.5,a\n" + ROWS, "'#3.5' in row 22 may start a comment"),
    "a label struck out": ("churn,x\n" + "a,1\nb,2\n" * 9 + "#a,1\n" * 2, "'#a' in row 20 may"),
    "open quote": (GOOD + '1,"a\n' + ROWS, "opens in line 22 is not closed"),
    "late open quote": (GOOD + ROWS * 20 + '1,"a\n' + ROWS, "opens in line 422 is not closed"),
    "undeclared value": (ARFF + ROWS + "1,c\n", "not valid ARFF: Data value c .* line 25"),
    "misspelt target": (GOOD.replace("churn", "Churned"), "Did you mean 'Churned'"),
    "target twice": ("churn,churn\n" + "a,b\n" * 20, "two columns are named 'churn'"),
    "target in two cases": ("Churn,CHURN\n" + "a,b\n" * 20, "could be 'Churn', 'CHURN'"),
    "empty target": (labelled([None] * 20), "'churn' is empty in every row"),
    "one class": (labelled(["a"] * 20), "only one class: all 20 rows used are 'a'"),
    "few rows": (labelled(["a", "b"] * 5), "too few rows: 10"),
    "regression": (labelled(np.arange(100) / 7), "looks like regression"),
    "ages": (labelled(18 + np.arange(1000) % 60), "looks like regression.*--categorical"),
    "prices": (labelled([f"${i},000.50" for i in range(1, 99)]), "looks like regression"),
    "names": (labelled([f"n{i}" for i in range(50)]), "50 classes in 50 rows"),
    "many classes": (labelled([f"c{i}" for i in range(1001)] * 3), "limit of 1,000"),
    "no features": (labelled([0, 1] * 20).assign(x=range(40)), "no column is left.*row number"),
    "many columns": ("churn" + ",x" * 10_000 + "\n", "limit of 10,000 columns"),
    "many rows": (gzip.compress(b"x,churn\n" + b"1,a\n" * 10_000_001, 1), "10,000,000 rows"),
    "many cells": ("churn" + ",x" * 999 + "\n" * 200_002, "200,000,000 cells"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_bad_file(load, case):
    content, cause = BAD_FILES[case]
    with pytest.raises(InputError, match=rf"^t\.csv: .*({cause})"):
        load(content)


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"target": None}, "with --target. The columns are 'age', 'income'"),
        ({"target": "no"}, "--target 'no' is not a column"),
        ({"drop": ("town",)}, "--drop 'town' is not a column"),
        ({"drop": ("churn",)}, "both --target and --drop"),
        ({"drop": ("age",), "numerical": ("AGE",)}, "both --drop and --numerical"),
        ({"numerical": ("city",)}, "--numerical 'city' holds no number"),
        ({"sep": ";;"}, "--sep ';;' must be one character"),
        ({"decimal": "comma"}, "--decimal must be '.' or ','"),
        ({"encoding": "ansi!"}, "--encoding 'ansi!' is unknown"),
        ({"encoding": "hex"}, "--encoding 'hex' is unknown"),
        ({"encoding": "ascii"}, "not all valid ascii"),
        ({"date_format": "%Q"}, "--date-format"),
        ({"date_format": "dd/mm/yyyy"}, "--date-format"),
    ],
)
def test_bad_choice(load, frame, choices, cause):
    with pytest.raises(InputError, match=cause):
        load(frame, **choices)


def test_the_command_exits_with_status_2(cli):
    Path("t.csv").write_text(GOOD.replace("b", "a"))
    result = cli("run", "--suite", "tabular", "--data", "t.csv", "--target", "churn")
    assert result.exit_code == 2
    assert "only one class" in result.stderr
