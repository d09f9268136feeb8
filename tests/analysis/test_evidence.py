import numpy as np
import pytest
from frames import evidence_of, full_scores, scores_of

from rtc_bench.analysis.evidence import at_chance


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"chance_logloss": 0.39}, True),
        ({"chance_logloss": 0.4001}, True),
        ({"chance_logloss": 0.45}, False),
        ({"chance_logloss": np.nan}, False),
        ({}, False),
        ({"chance_logloss": np.inf, "error": 1.0}, True),
    ],
)
def test_a_model_is_at_chance_unless_a_procedure_beats_the_shares_by_more_than_luck(
    columns, expected
):
    assert at_chance(scores_of([0.8], **columns)).tolist() == [expected] * 2


def test_copies_and_models_at_chance_leave_every_table():
    scores = full_scores(datasets="abc", chance_logloss=0.7)
    scores.loc[scores.eval("dataset == 'c' and model == 'mlp'"), "chance_logloss"] = 0.3
    judged = evidence_of(scores, "split == 0", data={"b": "1", "a": "1", "c": "2"}).above_chance()
    for table in (judged.scores, judged.curves, judged.sizes):
        assert set(table["dataset"] + " " + table["model"]) == {"a mlp", "a xgboost", "c xgboost"}


@pytest.mark.parametrize(("datasets", "counted"), [("abc", "ac"), ("b", "b")])
def test_a_table_below_the_papers_filter_counts_only_if_there_is_no_other(datasets, counted):
    notes = {"data": {name: name for name in "abc"}, "below_filter": ["b"]}
    scores = evidence_of(full_scores(datasets=datasets), **notes).scores
    assert set(scores["dataset"]) == set(counted)


@pytest.mark.parametrize(
    ("recorded_on", "required", "expected"),
    [
        ("dataset == 'a'", ["logloss"], set()),
        ("dataset == 'a'", ["logloss", "validation_size"], {"a"}),
        ("split >= 0", ["logloss"], {"a", "b"}),
    ],
)
def test_a_study_that_is_off_counts_only_if_every_run_has_it(recorded_on, required, expected):
    sizes = evidence_of(full_scores(datasets="ab"), recorded_on, required=required).sizes
    assert set(sizes.get("dataset", ())) == expected
