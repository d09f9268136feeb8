"""However a table is saved, it must come out as `code_table` codes the DataFrame itself."""

import bz2
import gzip
import lzma
import re
import unicodedata
import zipfile
from csv import QUOTE_NONE, QUOTE_NONNUMERIC
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtc_bench.data
from rtc_bench.data.table import code_table


def csv(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **options})


def with_line(text, index, line):
    lines = text.splitlines()
    lines.insert(index, line)
    return "\n".join(lines) + "\n"


def grouped(frame, thousands, decimal):
    marks = str.maketrans({",": thousands, ".": decimal})
    columns = ("income", "balance", "visits")
    return frame.assign(**{c: [f"{v:,}".translate(marks) for v in frame[c]] for c in columns})


def spaced(frame):
    rows = [frame.columns, *frame.fillna("").to_numpy()]
    cells = [['"' + str(cell).replace('"', '""') + '"' for cell in row] for row in rows]
    return "\n".join(", ".join(row) for row in cells)


def arff(frame, note=False):
    def cell(value):
        return "?" if pd.isna(value) else repr(value) if isinstance(value, str) else str(value)

    lines = ["% A comment", "@RELATION t"]
    for name, column in frame.items():
        values = ",".join(map(cell, column.dropna().unique().tolist()))
        kind = "INTEGER" if column.dtype.kind in "if" else "{" + values + "}"
        lines.append(f"@ATTRIBUTE\t{name}\t{'string' if note and name == 'city' else kind}")
    rows = [",".join(map(cell, row)) for row in frame.to_numpy()]
    return "\n".join([*lines, "", "@DATA", "% More", *rows, "%"])


SPELLINGS = {
    "plain": csv,
    "tabs": lambda f: csv(f, sep="\t"),
    "bars": lambda f: csv(f, sep="|"),
    "spaces": lambda f: csv(f.fillna("?"), sep=" "),
    "decimal-comma": lambda f: csv(f, sep=";", decimal=","),
    "quoted-decimal-comma": lambda f: csv(f, decimal=","),
    "thousands-commas": lambda f: csv(grouped(f, ",", ".")),
    "thousands-points": lambda f: csv(grouped(f, ".", ","), sep=";"),
    "thousands-spaces": lambda f: csv(grouped(f, "\u202f", ","), sep=";"),
    "thousands-apostrophes": lambda f: csv(grouped(f, "'", "."), sep=";"),
    "exponents": lambda f: csv(f, float_format="%.18e"),
    "bom": lambda f: csv(f).encode("utf-8-sig"),
    "utf-16": lambda f: csv(f, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "utf-16-without-bom": lambda f: csv(f).encode("utf-16-be"),
    "utf-32": lambda f: csv(f).encode("utf-32"),
    "windows-1252": lambda f: csv(f).encode("cp1252"),
    "decomposed-accents": lambda f: unicodedata.normalize("NFD", csv(f)),
    "crlf": lambda f: csv(f, lineterminator="\r\n"),
    "cr": lambda f: csv(f, lineterminator="\r"),
    "gzip": lambda f: gzip.compress(csv(f).encode("cp1252")),
    "bzip2": lambda f: bz2.compress(csv(f).encode()),
    "xz": lambda f: lzma.compress(csv(f).encode()),
    "title": lambda f: "Churn\nExported, today\n\n" + csv(f),
    "padded-title": lambda f: "\nchurn,,,,,,\n,,,,,,\n" + csv(f),
    "title-of-two-lines": lambda f: '"Our\ncustomers"\n' + csv(f),
    "sep-line": lambda f: "sep=;\n" + csv(f, sep=";"),
    "units": lambda f: with_line(csv(f), 1, "years,EUR,EUR,count,,,yes/no"),
    "empty-rows": lambda f: with_line(with_line(csv(f), 9, ",,,,,,"), 3, "  ") + "\n\n",
    "empty-columns": lambda f: "".join(f",{line},,\n" for line in csv(f).splitlines()),
    "separator-after-data": lambda f: csv(f, lineterminator=",\n").replace("churn,", "churn"),
    "separator-after-header": lambda f: csv(f).replace("churn", "churn,"),
    "totals": lambda f: csv(f) + "Total,9,9,9,,,60\n\nSource: us\n",
    "footer-under-the-target": lambda f: csv(f[["churn", *f.columns[:-1]]]) + "Source: us\n",
    "heading-under-the-target": lambda f: with_line(csv(f[["churn", *f.columns[:-1]]]), 9, "North"),
    "comment-as-wide-as-a-row": lambda f: with_line(csv(f), 9, "# a, b, c, d, e, f, g"),
    "backslashes": lambda f: csv(f, quoting=QUOTE_NONE, escapechar="\\"),
    "single-quotes": lambda f: csv(f, quotechar="'", quoting=QUOTE_NONNUMERIC),
    "header-again": lambda f: csv(f[:30]) + csv(f[30:]),
    "space-before-quotes": spaced,
    "stray-spaces": lambda f: csv(f.map(lambda v: f" {v}\xa0", "ignore").add_suffix(" ")),
    "upper-case": lambda f: csv(f.rename(columns=str.upper)).replace("True", "TRUE"),
    "pandas-index": lambda f: csv(f, index=True),
    "r-row-names": lambda f: csv(f.set_index(f.index + 1), index=True, index_label=False),
    "arff": arff,
    "arff-with-strings": lambda f: arff(f, note=True),
    "parquet": lambda f: f.astype({"city": "category", "age": "uint8"}).to_parquet(),
    "parquet-with-index": lambda f: f.set_index(f.index.astype(str)).to_parquet(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_table_itself(load, frame, spelling):
    table = load(SPELLINGS[spelling](frame))
    assert table.fingerprint() == code_table("t", frame, "churn").fingerprint()
    assert table.class_names == ("no", "sí")


@pytest.mark.parametrize(
    ("spelling", "said"),
    [
        ("title", "Left out 2 rows above the header, starting with 'Churn'."),
        ("units", "Left out 1 row of totals, units or remarks, such as 'years' in row 2."),
        ("totals", "Left out 1 row of totals, units or remarks, such as 'Total' in row 62."),
        ("footer-under-the-target", "such as 'Source: us' in row 62."),
        ("header-again", "Left out 1 row like the header"),
        ("empty-rows", "Skipped 4 empty rows"),
        ("windows-1252", "read as cp1252"),
        ("pandas-index", "Dropped 'column 1': a row number"),
    ],
)
def test_what_is_skipped_is_said(load, frame, spelling, said):
    assert said in " ".join(load(SPELLINGS[spelling](frame)).notes)


def test_a_clean_file_has_no_notes(load, frame):
    assert load(frame).notes == ()


def test_workbook_with_a_title_and_a_sheet_that_describes_the_columns(load, frame):
    frame = pd.concat([frame] * 40, ignore_index=True)
    written = frame.astype({"income": object})
    written.loc[2300, "income"] = f"{frame['income'][2300]:,}"
    written.loc[2301, "churn"] = None
    with pd.ExcelWriter("t.xlsx") as book:
        pd.DataFrame({"column": frame.columns, "meaning": "…"}).to_excel(book, sheet_name="About")
        written.to_excel(book, sheet_name="Data", index=False, startrow=4, startcol=2)
        book.sheets["Data"]["B2"] = "Customers"
    table = load(Path("t.xlsx"))
    assert table.fingerprint() == code_table("t", frame.drop(2301), "churn").fingerprint()
    assert "Read the sheet 'Data', and not 'About'." in table.notes
    assert "Left out 1 row without a label, such as '' in row 2307." in table.notes


def test_zipped_csv(load, frame):
    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.writestr("folder/t.csv", csv(frame))
    assert load(Path("t.zip")).fingerprint() == load(frame).fingerprint()


def test_sparse_arff_leaves_out_zeros(load):
    header = "@relation t\n@attribute a numeric\n@attribute b real\n@attribute y {no,yes}\n@data\n"
    table = load(header + "{0 1.5,2 yes}\n{1 2}\n" * 6, "y")
    assert table.features.numerical[:2].tolist() == [[1.5, 0], [0, 2]]
    assert table.labels[:2].tolist() == [1, 0]


def test_arff_keeps_declared_categories_and_reads_dates(load):
    header = '@relation t\n@attribute a {1,2}\n@attribute d date "yyyy-MM-dd"\n@attribute y {n,y}\n'
    table = load(header + "@data\n" + "1,2024-01-31,n\n2,2024-03-01,y\n" * 6, "y")
    assert [column.read_as for column in table.columns] == ["categorical", "date", "target"]


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp1251", ["Москва", "Омск"]),
        ("cp932", ["はい、続けます", "解約しました"]),
        ("gbk", ["上海市", "北京"]),
        ("cp949", ["부산", "서울"]),
    ],
)
def test_legacy_encodings_of_other_scripts_are_not_guessed(load, encoding, labels):
    text = csv(pd.DataFrame({"x": np.arange(40) % 7, "churn": labels * 20}))
    with pytest.raises(ValueError, match=f"If it has '{labels[0]}', add --encoding") as refusal:
        load(text.encode(encoding))
    offered = re.search(r"--encoding (\w+)", str(refusal.value))[1]
    assert load(text.encode(encoding), encoding=offered).class_names == tuple(labels)


@pytest.mark.parametrize("first_row", [0, 300])
def test_any_characters_in_names_and_labels(load, first_row):
    labels = ["=1+1", "[red]$x$", "a,b;c", 'two\n"lines"', "猫 🐈"]
    rows = ["=1+1"] * first_row + labels * 5
    frame = pd.DataFrame({"a;b": np.arange(len(rows)) % 7, "Größe, [m]": rows})
    assert load(frame, "GRÖSSE,  [M]").class_names == tuple(labels)


def test_a_label_that_equals_the_targets_name_is_data(load):
    table = load(pd.DataFrame({"x": [0.5, 2] * 10, "spam": ["spam", "ham"] * 10}).to_csv(), "spam")
    assert table.labels.tolist() == [1, 0] * 10


def test_a_row_that_equals_numbered_names_is_data(load):
    assert load("0,1,2\n" + "0,1,2\n3,1,0\n" * 10, "2").shape.n_rows == 20


def test_numbers_as_column_names(load, frame):
    frame = frame[["income", "balance"]].assign(y=np.arange(60) % 3).set_axis([0, 1, 2], axis=1)
    assert load(frame, "2").fingerprint() == code_table("t", frame, 2).fingerprint()


@pytest.mark.parametrize("name", ["credit-g", "yeast"])
def test_a_bundled_table_saved_as_csv_is_the_same_dataset(load, name):
    frame = pd.read_parquet(Path(rtc_bench.data.__file__).parent / "bundled" / f"{name}.parquet")
    theirs = code_table(name, frame, "target", 2000)
    assert load(frame, "target", 2000).fingerprint() == theirs.fingerprint()


@pytest.mark.parametrize("separator", ["\t", "|", " \t "])
@pytest.mark.parametrize("cell", ["{},515.22 €", "2022-01-06 07:{}:27"])
def test_spaces_and_commas_in_cells_are_no_separator(load, separator, cell):
    rows = [("x 0", "churn"), *((cell.format(n), "ab"[n % 2]) for n in range(10, 60))]
    text = "Customer export, 31 January 2024\n\n" + "\n".join(map(separator.join, rows))
    clean = pd.DataFrame(rows[1:], columns=rows[0])
    assert load(text).fingerprint() == load(clean).fingerprint()
