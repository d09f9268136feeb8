from itertools import product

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
    scores_of,
    seeds_of,
    without,
)
from scipy import stats

from rtc_bench.analysis.comparisons import Finding, comparisons
from rtc_bench.analysis.procedures import Procedure, rows_of
from rtc_bench.analysis.question import Question


def only(scores):
    (row,) = comparisons(scores).itertuples()
    return row


def test_a_comparison_by_hand():
    row = only(scores_of([0.5, 0.8, 1, 2]))
    assert (row.model, row.criterion, row.calibration) == ("mlp", *REFINED)
    assert (row.unit, row.n, row.wins, row.ties, row.losses) == ("dataset", 4, 2, 1, 1)
    # The six geometric means of two ratios that do not tie have 0.8 and 1 in their middle.
    assert row.typical == pytest.approx(-10, abs=0.6)
    assert row.mean == pytest.approx(100 * ((0.26 * 0.41 * 0.51 * 1.01) ** 0.25 / 0.51 - 1))
    assert (row.worst, row.worst_change) == ("d3", pytest.approx(100 * 0.5 / 0.51))
    assert (row.loss, row.baseline_loss, row.rank) == pytest.approx((0.5375, 0.5, 1.375))


def test_tables_that_tie_can_leave_too_few_for_an_interval():
    row = only(scores_of([0.5, 0.6, 0.7, *[1] * 7]))
    # The test needs six tables that differ, and three in ten do.
    assert (row.finding, row.needed, np.isnan(row.p)) == (Finding.TOO_FEW, 20, True)


def test_tables_with_a_loss_near_0_do_not_decide_the_mean_or_the_worst():
    losses = {f"usual{index}": [(0.5, 0.49)] for index in range(20)} | {"bad": [(0.5, 0.55)]}
    losses |= {f"separable{index}": [(1e-6, 1e-4)] for index in range(5)}
    row = only(pairs_of(losses))
    assert (-1.1 < row.mean < -0.9, row.worst) == (True, "bad")


def test_a_family_counts_as_the_geometric_mean_of_its_tables():
    ratios = [0.5, 0.72, 0.9, 0.95, 0.7, 0.8, 1.01, 0.85]
    related = scores_of(ratios).assign(family=lambda t: t["dataset"].replace({"d1": "d0"}))
    row, plain = only(related), only(scores_of([0.6, *ratios[2:]]))
    assert (row.typical, row.low, row.p) == pytest.approx((plain.typical, plain.low, plain.p))
    assert (row.n, row.n_datasets) == (7, 8)


def test_p_is_the_share_of_sign_flips_that_are_as_extreme_and_is_corrected_over_models():
    ratios = np.array([0.5, 0.7, 0.8, 0.9, 0.95, 1.02, 1.15, 0.6])
    ranks = stats.rankdata(np.abs(np.log(ratios)))
    flipped = np.array(list(product([-1, 1], repeat=8))) @ ranks
    exact = np.mean(np.abs(flipped) >= abs(np.sign(np.log(ratios)) @ ranks))
    assert only(scores_of(ratios)).p == pytest.approx(exact)
    both = pd.concat([scores_of(ratios), scores_of([1] * 8, model="xgboost")])
    first, second = comparisons(both).itertuples()
    assert (first.p, second.finding) == (pytest.approx(2 * exact), Finding.SAME)


def test_holms_correction():
    steps = stats.zscore(np.arange(5), ddof=1)
    scores = pd.concat(
        seeds_of(np.exp(0.01 * (steps + stats.t.isf(p / 2, 4) / np.sqrt(5)))).assign(model=str(p))
        for p in (0.04, 0.01, 0.03, 0.6)
    )
    found = comparisons(scores).set_index("model")["p"].to_dict()
    assert found == pytest.approx({"0.04": 0.09, "0.01": 0.04, "0.03": 0.09, "0.6": 0.6})


@pytest.mark.parametrize(("n_models", "needed"), [(1, 6), (2, 7), (3, 7), (4, 8)])
def test_it_says_how_many_tables_a_clean_sweep_needs(n_models, needed):
    def found(n):
        one = scores_of(np.linspace(0.8, 0.9, n))
        return comparisons(pd.concat(one.assign(model=str(m)) for m in range(n_models)))

    assert set(found(needed)["finding"]) == {Finding.BETTER}
    assert {*zip(*(found(needed - 1)[c] for c in ("finding", "needed")), strict=True)} == {
        (Finding.TOO_FEW, needed)
    }


def test_seeds_are_judged_within_their_dataset():
    ratios = [0.9, 0.95, 0.97, 0.92, 0.99]
    scores = pd.concat([seeds_of(ratios), seeds_of([1.1, 0.9, 1, 1]).assign(dataset="few")])
    found = comparisons(scores).set_index("dataset")
    paired = stats.ttest_rel(np.log(0.5 * np.array(ratios)), np.log([0.5] * 5))
    assert found.loc["images", "p"] == pytest.approx(2 * paired.pvalue)
    assert found.loc["few", ["finding", "needed"]].tolist() == [Finding.TOO_FEW, 5]


def test_one_table_is_counted_by_splits_with_the_interval_for_overlap():
    losses = [0.9, 0.91, 0.89, 0.9, 0.85]
    row = only(pairs_of({"a": [(1, loss) for loss in losses]}))
    plain = stats.ttest_1samp(losses, 1)
    # The level allows for the five main procedures.
    reach = (
        150 * np.ptp(plain.confidence_interval(1 - 0.05 / 5)) / 2
    )  # √((1/5 + 1/4) / (1/5)) is 1.5.
    assert (row.dataset, row.unit, row.n, row.wins, row.worst) == ("a", "split", 5, 5, "split 1")
    assert (row.low, row.typical, row.high) == pytest.approx((-11 - reach, -11, -11 + reach))
    assert row.p == pytest.approx(5 * 2 * stats.t.cdf(plain.statistic / 1.5, 4))
    assert row.finding == Finding.BETTER


@pytest.mark.parametrize(("unit", "gain"), [("split", 0.021), ("dataset", 0.004)])
def test_as_many_as_it_asks_for_find_the_same_change_four_times_in_five(unit, gain):
    def scores_for(noise):
        ratios = 1 - gain + 0.01 * noise
        return (
            pairs_of({"a": [(1, one) for one in ratios]}) if unit == "split" else scores_of(ratios)
        )

    def like_a_normal(n):
        return stats.zscore(stats.norm.ppf((np.arange(n) + 0.5) / n), ddof=1)

    first = only(scores_for(like_a_normal(5 if unit == "split" else 12)))
    n = int(first.needed)
    # The mean of n units is worse than this one time in five.
    bad_luck = 0.84 * np.sqrt(1 / n + (unit == "split") / 4)
    found = [only(scores_for(like_a_normal(n) + k * bad_luck)).finding for k in (0.8, 1.5)]
    assert (first.finding, [one == Finding.BETTER for one in found]) == (
        Finding.NOISE,
        [True, False],
    )


def test_on_one_table_other_settings_and_procedures_do_not_move_the_main_comparison():
    everything = pd.concat(full_scores(PAPER + NEW, "a", setting=s) for s in ("default", "tuned"))
    least = rows_of(everything, [PAPER[1], REFINED]).query("setting == 'tuned'")
    among_all = rows_of(comparisons(everything), [REFINED]).query("setting == 'tuned'")
    assert list(among_all["high"]) == list(comparisons(least)["high"])


def test_a_baseline_of_0_counts_as_doubling():
    assert only(pairs_of({name: [(0, 0.1)] for name in "abcdefgh"})).typical == pytest.approx(100)


def test_no_interval_reaches_below_a_loss_of_zero():
    assert only(pairs_of({"a": [(0.5, 0.3), (0.5, 0.7)]})).low == -100


@pytest.mark.parametrize(
    ("datasets", "suite"), [("a", "tabular"), ("abcdefgh", "tabular"), ("ab", "vision")]
)
def test_a_comparison_is_the_same_whatever_else_is_recorded_or_asked_for(datasets, suite):
    added = [*NEW[2:4], *PLUG_INS]
    old, new = (full_scores(p, datasets, n_splits=5, suite=suite) for p in (PAPER, PAPER + added))
    new = without(new, added, "split > 2 or dataset == 'c' or model == 'mlp'")
    alone, among_all = comparisons(old, Question(procedures=[REFINED])), comparisons(new)
    alone, ours = (t.drop(columns=["rank", "baseline_rank"]) for t in (alone, among_all))
    pd.testing.assert_frame_equal(rows_of(ours, [REFINED]).reset_index(drop=True), alone)
    n_cases = len(datasets) if suite == "vision" else 1
    assert len(among_all) == n_cases * (2 * (len(PAPER) - 1) + len(added))
    assert set(among_all["missing_splits"] > 0) == {False, True}


def test_a_criterion_that_few_runs_have_does_not_shrink_the_others():
    scores = scores_of(np.linspace(0.8, 0.99, 8))
    scores = pd.concat([scores, scores.head(1).assign(criterion="mine", logloss=0.6)])
    found = comparisons(scores, Question(procedures=[REFINED, Procedure("mine")]))
    assert found[["wins", "losses"]].to_numpy().tolist() == [[8, 0], [0, 1]]
    assert list(found["missing_splits"]) == [0, 7]


def test_a_model_at_chance_has_no_test_and_its_datasets_win_nothing():
    scores = scores_of([0.9] * 8, chance_logloss=0.7)
    scores.loc[:3, "chance_logloss"] = 0.4
    found = comparisons(pd.concat([scores, scores.assign(model="bad", chance_logloss=0.4)]))
    bad, good = found.itertuples()
    assert (good.wins, good.p, good.finding) == (6, 2 / 2**6, Finding.BETTER)
    assert (bad.finding, np.isnan([bad.p, bad.low, bad.high]).all()) == (Finding.CHANCE, True)
