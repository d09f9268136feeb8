from frames import full_scores

from rtc_bench.analysis.summary import summarise
from rtc_bench.report.tables.verdict import narrow_summary_tables, summary_table


def test_a_terminal_gets_the_same_rows_in_a_table_for_each_model():
    rows = summarise(full_scores())
    mlp, trees = narrow_summary_tables("e", rows)
    assert trees.caption == "e, default XGBoost"
    wide = [[row[2], row[4]] for row in summary_table("e", rows).texts]
    assert [row[:2] for row in (*mlp.texts, *trees.texts)] == wide
