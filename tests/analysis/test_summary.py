import pandas as pd
from frames import PAPER, PLUG_INS, full_scores, joined, results_of, scores_of

from rtc_bench.store.results import Results


def test_each_experiment_has_its_rows_with_the_names_that_readers_see():
    labels = {"criterion": {PLUG_INS[0].criterion: "Mine"}}
    first = results_of(full_scores([PAPER[1], PLUG_INS[0]], models=["mlp"]), labels=labels)
    results = joined(first=first, second=results_of(scores_of([0.9, 0.8])))
    assert results.summary()[["experiment", "criterion", "procedure"]].to_numpy().tolist() == [
        ["first", "a/b.py:Rule", "Mine+TS"],
        ["second", "ts-refinement", "TS-Ref.+TS"],
    ]
    by_label, by_name = (results.summary(procedures=[n]) for n in ("Mine+TS", "a/b.py:Rule+ts"))
    pd.testing.assert_frame_equal(by_label, by_name)
    assert len(by_label) == 1


def test_copies_count_once():
    scores = scores_of([1.0023] * 6)
    found = results_of(scores, data=dict.fromkeys(scores["dataset"], "same")).summary()
    assert found[["n", "finding"]].to_numpy().tolist() == [[1, "too few to tell"]]


def test_related_tables_count_once():
    families = dict.fromkeys(["d0", "d1", "d2"], "one")
    (row,) = results_of(scores_of([0.9, 0.9, 0.9, 2]), families=families).summary().itertuples()
    assert (row.n, row.n_datasets, row.wins, row.losses) == (2, 4, 1, 1)


def test_nothing_to_compare_gives_the_columns_alone():
    columns = list(results_of(scores_of([1])).summary())
    for results in Results({}), results_of(scores_of([1]).head(1)):
        assert (len(results.summary()), list(results.summary())) == (0, columns)
