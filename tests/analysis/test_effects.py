from itertools import product

import numpy as np
import pandas as pd
import pytest
from frames import REFINED, scores_of, seeds_of
from scipy import stats

from rtc_bench.analysis.effects import effects
from rtc_bench.analysis.procedures import Procedure


def test_an_effect_by_hand():
    scores = scores_of([0.5, 0.8, 0.9, 1, 2])
    scores.loc[0, "beta_at_bound"] = True
    (row,) = effects(scores, [REFINED]).itertuples()
    assert (row.median, row.difference, row.ratio) == pytest.approx((-10, -0.05, 0.72**0.2))
    assert (row.wins, row.ties, row.losses, row.n_at_bound) == (3, 1, 1, 1)
    assert (row.low, row.high) == (-50, 100)
    assert row.ratio_low < row.ratio < row.ratio_high


def test_p_is_the_share_of_sign_flips_that_are_as_extreme_and_is_corrected_over_models():
    ratios = np.array([0.5, 0.7, 0.8, 0.9, 0.95, 1.02, 1.15, 0.6])
    ranks = stats.rankdata(np.abs(np.log(ratios)))
    flipped = np.array(list(product([-1, 1], repeat=8))) @ ranks
    exact = np.mean(np.abs(flipped) >= abs(np.sign(np.log(ratios)) @ ranks))
    assert effects(scores_of(ratios), [REFINED])["p"].item() == pytest.approx(exact)
    one_sided = effects(scores_of(ratios), [REFINED], one_sided=True)
    assert one_sided["p"].item() == pytest.approx(exact / 2)
    both = pd.concat([scores_of(ratios), scores_of([1] * 8, model="xgboost")])
    assert effects(both, [REFINED])["p"].tolist() == pytest.approx([2 * exact, 1])


def test_holms_correction():
    steps = stats.zscore(np.arange(5), ddof=1)
    scores = pd.concat(
        seeds_of(np.exp(0.01 * (steps + stats.t.isf(p / 2, 4) / np.sqrt(5)))).assign(model=str(p))
        for p in (0.04, 0.01, 0.03, 0.6)
    )
    found = effects(scores, [REFINED]).set_index("model")["p"].to_dict()
    assert found == pytest.approx({"0.04": 0.09, "0.01": 0.04, "0.03": 0.09, "0.6": 0.6})


def test_seeds_are_judged_within_their_dataset():
    ratios = [0.9, 0.95, 0.97, 0.92, 0.99]
    scores = pd.concat([seeds_of(ratios), seeds_of(ratios[:4]).assign(dataset="few")])
    found = effects(scores, [REFINED]).set_index("dataset")
    paired = stats.ttest_rel(np.log(0.5 * np.array(ratios)), np.log([0.5] * 5))
    assert found.loc["images", "p"] == pytest.approx(2 * paired.pvalue)
    assert found.loc["few", "p"] == 1
    assert np.isnan(found.loc["few", "low"])


def test_the_interval_of_17_datasets_covers_the_true_median():
    samples = np.random.default_rng(0).standard_cauchy((150, 17))
    scores = pd.concat(scores_of(np.exp(s / 1e4), model=str(i)) for i, s in enumerate(samples))
    covered = effects(scores, [REFINED]).eval("low <= 0 <= high")
    assert 0.9 < np.mean(covered) < 0.99


def test_a_criterion_that_few_runs_have_does_not_shrink_the_others():
    scores = scores_of(np.linspace(0.8, 0.99, 8))
    scores = pd.concat([scores, scores.head(1).assign(criterion="mine", logloss=0.6)])
    found = effects(scores, [REFINED, Procedure("mine")])
    assert found[["wins", "losses"]].to_numpy().tolist() == [[8, 0], [0, 1]]


@pytest.mark.parametrize("n", [5, 8])
def test_the_intervals_are_plain_bootstraps(n):
    ratios = np.exp(np.random.default_rng(n).normal(size=n))
    resampled, ends = np.random.default_rng(0).choice(np.sort(ratios), (10_000, n)), [0.025, 0.975]
    (row,) = effects(scores_of(ratios), [REFINED]).itertuples()
    medians, means = 100 * (np.median(resampled, axis=1) - 1), np.log(resampled).mean(axis=1)
    assert [row.low, row.high] == pytest.approx(np.quantile(medians, ends))
    assert np.log([row.ratio_low, row.ratio_high]) == pytest.approx(np.quantile(means, ends))
