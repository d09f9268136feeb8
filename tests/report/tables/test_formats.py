import io

import pandas as pd
from frames import PAPER, full_scores

from rtc_bench.analysis.comparisons import comparisons
from rtc_bench.report.tables import formats
from rtc_bench.report.tables.comparisons import full_tables


def latex_with(*names):
    """What `summary --format latex` prints for models of these names."""
    scores = full_scores(PAPER[:2], "a", names, n_splits=1)
    (table,) = full_tables("", comparisons(scores))
    return formats.latex_of(table)


def test_latex_has_only_what_pdflatex_can_set():
    text = latex_with("−1 é\n数\x07")
    assert r"$-$1 é \ifdefined\Umathchar 数\else (U+6570)\fi{}(U+0007)" in text


def test_a_long_latex_table_is_split_and_loses_no_row():
    text = latex_with(*(f"row{index}" for index in range(100)))
    assert (text.count("Model & Setting"), text.count("\nrow")) == (3, 100)


def test_a_name_in_csv_is_neither_a_formula_nor_two_cells():
    table = pd.DataFrame({"model": ["=1+1", 'a,"b"\nc'], "median": [-1.5, 2]})
    read = pd.read_csv(io.StringIO(formats.csv(table)))
    assert read.to_numpy().tolist() == [["'=1+1", -1.5], ['a,"b"\nc', 2]]
