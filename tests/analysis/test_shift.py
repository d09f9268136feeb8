import numpy as np
import pandas as pd
import pytest
from frames import REFINED, scores_of, seeds_of
from scipy import stats

from rtc_bench.analysis.effects import effects


def shift_of(scores):
    """The shift of the log ratios, and the ends of its interval."""
    return np.log1p(
        effects(scores, [REFINED]).loc[0, ["shift", "shift_low", "shift_high"]].to_numpy(float)
        / 100
    )


@pytest.mark.parametrize("n", [8, 30, 90])
def test_wilcoxons_test_starts_to_reject_at_the_ends_of_its_interval(n):
    values = np.random.default_rng(n).standard_cauchy(n)
    _, low, high = 1000 * shift_of(scores_of(np.exp(np.append(values, [0, 0]) / 1000)))
    shifts = [low - 1e-9, low + 1e-9, high - 1e-9, high + 1e-9]
    assert [stats.wilcoxon(values - s).pvalue < 0.05 for s in shifts] == [True, False, False, True]


def test_the_mean_has_the_t_tests_interval():
    values = np.array([1.0, 2, 4, 8, 3])
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert 10 * shift_of(seeds_of(np.exp(values / 10))) == pytest.approx((3.6, *expected))


@pytest.mark.parametrize(("make", "n"), [(scores_of, 12), (scores_of, 60), (seeds_of, 6)])
def test_the_interval_excludes_0_just_when_the_corrected_test_finds_a_difference(make, n):
    rng, models = np.random.default_rng(0), "abc"
    scores = pd.concat(
        make(np.exp(rng.normal(0.25 / np.sqrt(n), 0.1, n))).assign(model=model, setting=str(index))
        for index in range(15)
        for model in models
    )
    found = effects(scores, [REFINED])
    excludes = (found["shift_low"] > 0) | (found["shift_high"] < 0)
    assert list(excludes) == list(found["p"] < 0.05)
    assert 5 < excludes.sum() < 40


@pytest.mark.parametrize(("n", "digits"), [(7, 9), (10, 1), (50, 9), (51, 9), (90, 1)])
@pytest.mark.parametrize("alternative", ["two-sided", "less"])
def test_the_p_values_are_scipys_also_with_ties(n, digits, alternative):
    values = np.random.default_rng(n).normal(-0.1, 0.3, n).round(digits)
    ratios = np.exp(np.abs(values))  # Only changes of one sign can tie exactly.
    ratios = np.where(values < 0, 1 / (ratios + 0.01), ratios)
    found = effects(scores_of(ratios), [REFINED], one_sided=alternative == "less")["p"].item()
    assert found == pytest.approx(stats.wilcoxon(np.log(ratios), alternative=alternative).pvalue)
