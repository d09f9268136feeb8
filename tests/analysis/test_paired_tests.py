import numpy as np
import pandas as pd
import pytest
from frames import pairs_of, scores_of, seeds_of
from scipy import stats

from rtc_bench.analysis.comparisons import comparisons


def shift_of(scores):
    """The shift of the log ratios, and the ends of its interval."""
    return np.log1p(comparisons(scores).loc[0, ["typical", "low", "high"]].to_numpy(float) / 100)


def splits_with(ratios):
    return pairs_of({"a": [(1, ratio) for ratio in ratios]})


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


@pytest.mark.parametrize(
    ("make", "n", "lead"),
    [(scores_of, 12, 0.07), (scores_of, 60, 0.03), (seeds_of, 6, 0.1), (splits_with, 9, 0.3)],
)
@pytest.mark.parametrize("digits", [1, 9])
def test_the_word_the_interval_and_the_p_value_never_disagree(make, n, lead, digits):
    rng = np.random.default_rng(0)
    scores = pd.concat(
        make(np.exp(rng.normal(sign * lead, 0.1, n).round(digits))).assign(
            model=model, setting=str(i)
        )
        for i, sign in enumerate([-1, 1] * 5)
        for model in "abc"
    )
    found = comparisons(scores)
    is_better, is_worse = found["finding"] == "better", found["finding"] == "worse"
    assert list(is_better) == list((found["high"] < 0) & (found["typical"] < 0))
    assert list(is_worse) == list((found["low"] > 0) & (found["typical"] > 0))
    assert list(is_better | is_worse) == list(found["p"] < 0.05)
    assert 2 < (is_better | is_worse).sum() < 28


@pytest.mark.parametrize("n", [7, 50, 51, 90])
def test_the_p_values_are_scipys(n):
    values = np.random.default_rng(n).normal(-0.1, 0.3, n)
    found = comparisons(scores_of(np.exp(values)))["p"].item()
    assert found == pytest.approx(stats.wilcoxon(values).pvalue)
