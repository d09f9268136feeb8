import numpy as np
import pandas as pd
import pytest
from frames import (
    NEW,
    PAPER,
    PLUG_INS,
    REFINED,
    full_scores,
    pairs_of,
    results_of,
    scores_of,
    without,
)
from scipy import stats

from rtc_bench.analysis.effects import Finding
from rtc_bench.analysis.procedures import rows_of
from rtc_bench.analysis.summary import summarise

FEW = PAPER[:4]


def test_datasets_are_counted_where_there_are_several():
    (row,) = summarise(scores_of([0.9, 0.8, 1, 5])).itertuples()
    assert (row.experiment, row.model, row.criterion, row.calibration) == ("e", "mlp", *REFINED)
    assert (row.unit, row.n, row.wins, row.ties, row.losses) == ("dataset", 4, 2, 1, 1)
    assert (row.median, row.ratio) == pytest.approx((-5, 3.6**0.25))


def test_one_table_is_counted_by_splits_with_the_interval_for_overlap():
    losses = [0.9, 0.91, 0.89, 0.9, 0.85]
    (row,) = summarise(pairs_of({"a": [(1, loss) for loss in losses]})).itertuples()
    plain = stats.ttest_1samp(losses, 1)
    reach = 150 * np.ptp(plain.confidence_interval()) / 2  # √((1/5 + 1/4) / (1/5)) is 1.5.
    assert (row.dataset, row.unit, row.n, row.wins) == ("a", "split", 5, 5)
    assert (row.median, row.low, row.mean, row.high) == pytest.approx(
        (-10, -11 - reach, -11, -11 + reach)
    )
    assert (row.p, row.finding) == (
        pytest.approx(2 * stats.t.cdf(plain.statistic / 1.5, 4)),
        Finding.BETTER,
    )


def test_no_interval_reaches_below_a_loss_of_zero():
    assert summarise(pairs_of({"a": [(0.5, 0.3), (0.5, 0.7)]}))["low"].item() == -100


@pytest.mark.parametrize(
    ("datasets", "suite"), [("a", "tabular"), ("abcdefg", "tabular"), ("ab", "vision")]
)
def test_procedures_that_some_runs_lack_get_rows_and_move_no_other(datasets, suite):
    added = [*NEW[2:4], *PLUG_INS]
    old, new = (full_scores(p, datasets, n_splits=5, suite=suite) for p in (FEW, [*FEW, *added]))
    found = summarise(without(new, added, "split > 2 or dataset == 'c' or model == 'mlp'"))
    pd.testing.assert_frame_equal(rows_of(found, PAPER).reset_index(drop=True), summarise(old))
    n_cases = len(datasets) if suite == "vision" else 1
    assert len(found) == n_cases * (2 * (len(FEW) - 1) + len(added))


def test_a_model_at_chance_has_no_test_and_its_datasets_win_nothing():
    scores = scores_of([0.9] * 8, chance_logloss=0.7)
    scores.loc[:3, "chance_logloss"] = 0.4
    found = summarise(pd.concat([scores, scores.assign(model="bad", chance_logloss=0.4)]))
    good, bad = found.itertuples()
    assert (good.wins, good.p, good.finding) == (6, 2 / 2**6, Finding.BETTER)
    assert (bad.finding, np.isnan([bad.p, bad.low, bad.high]).all()) == (Finding.CHANCE, True)


def test_copies_count_once():
    scores = scores_of([1.0023] * 6)
    about = results_of(scores, data=dict.fromkeys(scores["dataset"], "same")).about
    assert summarise(scores, about)[["n", "finding"]].to_numpy().tolist() == [
        [1, Finding.ONE_SPLIT]
    ]


@pytest.mark.parametrize("scores", [pd.DataFrame(), scores_of([1]).head(0), scores_of([1]).head(1)])
def test_nothing_to_compare_gives_the_columns_alone(scores):
    found = summarise(scores)
    assert (len(found), list(found)) == (0, list(summarise(scores_of([1]))))
