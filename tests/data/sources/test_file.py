import hashlib
from pathlib import Path

import arff
import pandas as pd
import pytest
import yaml
from toy import BUNDLED_FOLDER

from rtc_bench.data import catalog
from rtc_bench.data.table import code_table
from rtc_bench.errors import InputError

CSV = "x,y\n" + "1,a\n2,b\n" * 10


def load(content=None, **keys):
    if content is not None:
        Path("table").write_text(content)
    Path("c.yaml").write_text(yaml.dump([{"name": "t", "file": "table", "target": "y", **keys}]))
    (source,) = catalog.read_catalog(Path("c.yaml"))
    assert source.files() == [Path("table").absolute()]
    return source.load(None)


def write_arff(frame, path):
    attributes = [
        (name, list(column.unique()) if column.dtype == "category" else "NUMERIC")
        for name, column in frame.items()
    ]
    path.write_text(arff.dumps({"relation": "t", "attributes": attributes, "data": frame.values}))


@pytest.mark.parametrize(
    "write", [pd.DataFrame.to_parquet, write_arff, lambda f, path: f.to_csv(path, index=False)]
)
def test_each_format_gives_the_bundled_tables_fingerprint(write):
    frame = pd.read_parquet(BUNDLED_FOLDER / "credit-g.parquet")
    write(frame, Path("table"))
    table = load(target="target")
    assert table.fingerprint() == code_table("t", frame, "target").fingerprint()
    assert table.fingerprint() == catalog.find("credit-g").load(None).fingerprint()
    assert table.notes == ()


def test_a_csv_file_is_coded_by_the_papers_protocol():
    cells = [("1.5", "NA", "a"), ("2", "", "b"), ("3", "None", "a"), ("4", "?", "b")]
    cells += [("NA", "NA", "a"), ("?", "NA", "a"), ("", "NA", "a"), ("5", "NA", "")]
    rows = "".join(f"id{i},,{','.join(row)}\n" for i, row in enumerate(cells * 30))
    table = load(f"id,void,x,word,y\n{rows}", classes=2)
    assert table.features.numerical[:4, 0].tolist() == [1.5, 2, 3, 4]
    assert table.features.categorical[:4, 1].tolist() == [1, 0, 2, 0]
    assert table.features.n_categories == (120, 2)
    assert table.notes[:2] == (
        "Dropped the columns with no values: void.",
        "Dropped 120 of 240 rows that lack a number or the label.",
    )


def test_only_the_counts_that_are_given_are_compared():
    table = load(CSV, rows=21, classes=2, sha256=hashlib.sha256(CSV.encode()).hexdigest().upper())
    assert table.notes[0] == "The file differs from the catalog: 20 rows, not 21."


@pytest.mark.parametrize(
    ("content", "keys", "said"),
    [
        (CSV, {"sha256": "a" * 64}, hashlib.sha256(CSV.encode()).hexdigest()),
        (CSV, {"target": "Y"}, "no column 'Y'.*: x, y"),
        (CSV + "1,a,extra\n", {}, "not valid CSV.*1,a,extra"),
        (CSV.replace("x,", "y,"), {}, "two columns are named 'y'"),
        ("", {}, "not valid CSV"),
        ("PAR1 cut short", {}, "not valid Parquet"),
        ("@relation t\n@attribute y {a}\n@data\n5%\n", {}, "not valid ARFF.*5%"),
        ("x,y\n" + "".join(f"1,{i / 7}\n" for i in range(200)), {}, "looks like regression"),
        ("y\n" + "a\nb\n" * 10, {}, "no column is left"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_used_says_why(content, keys, said):
    with pytest.raises(InputError, match=f"^t: .*{said}"):
        load(content, **keys)
