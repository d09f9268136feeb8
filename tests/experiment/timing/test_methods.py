import math

import numpy as np
import pytest
from plain import bisect_beta, calibrated, noisy_logits
from scipy.special import softmax
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import brier_score_loss, log_loss

from rtc_bench.calibration.predictions import Predictions
from rtc_bench.experiment.timing import recipes
from rtc_bench.experiment.timing.measure import measure_methods
from rtc_bench.experiment.timing.methods import available_methods

METHODS = available_methods(print)
RNG = np.random.default_rng(0)
VAL, TEST = noisy_logits(RNG, 300, 2, beta=0.7), noisy_logits(RNG, 200, 2, beta=0.7)


def margins(margin, labels):
    return np.array([[0, margin]] * len(labels), np.float32), np.array(labels)


@pytest.mark.parametrize(
    ("recipe", "tolerance"),
    [
        (recipes.bisection, 1e-5),
        (recipes.torchcal, 1e-3),
        (recipes.autogluon, 1e-2),
        (recipes.torch_uncertainty, 1e-2),
    ],
)
@pytest.mark.parametrize("beta", [0.6, 1.5])
def test_recipes_find_an_easy_minimum(recipe, tolerance, beta):
    logits, labels = noisy_logits(np.random.default_rng(1), 500, 4, beta)
    assert recipe(logits, labels) == pytest.approx(bisect_beta(logits, labels), rel=tolerance)


def test_guo_stalls_near_its_start_as_the_original_does():
    # The minimum is at T = 1 / (2 ln 3) = 0.46.
    assert 1 / recipes.guo(*margins(0.5, [1, 1, 1, 0])) == pytest.approx(1.48, abs=0.01)


def test_newton_crosses_a_concave_stretch():
    # At T = 1 this loss is concave in T.
    assert recipes.torchcal(*margins(0.5, [1, 1, 1, 0])) == pytest.approx(2 * math.log(3), rel=1e-3)


@pytest.mark.parametrize("name", ["ts", "ts-ls", "bisection", "scikit-learn", "probmetrics"])
def test_exact_methods_give_the_probabilities_of_a_plain_fit(name):
    if name not in METHODS:
        pytest.skip(f"{name} offers no temperature scaling here")
    expected = calibrated(*VAL, TEST[0], smoothing=name == "ts-ls")
    tolerance = 1e-3 if name == "scikit-learn" else 1e-5
    assert METHODS[name](*VAL)(TEST[0]) == pytest.approx(expected, abs=tolerance)


@pytest.mark.skipif("probmetrics" not in METHODS, reason="probmetrics is not installed")
@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("guo", "guo-ts"),
        ("torchuncertainty", "torchunc-ts"),
        ("autogluon", "autogluon-ts"),
        ("torchcal", "torchcal-ts"),
    ],
)
def test_recipes_match_those_that_the_paper_ran(name, theirs):
    from probmetrics.calibrators import get_calibrator

    val, test = (softmax(logits / 2, axis=1) for logits, _ in (VAL, TEST))
    expected = get_calibrator(theirs).fit(val, VAL[1]).predict_proba(test)
    assert METHODS[name](VAL[0] / 2, VAL[1])(TEST[0] / 2) == pytest.approx(expected, abs=1e-3)


def test_isotonic_is_scikit_learns_with_smoothing():
    val, test = (softmax(logits.astype(float), axis=1)[:, 1] for logits, _ in (VAL, TEST))
    fitted = IsotonicRegression(out_of_bounds="clip").fit(val, VAL[1]).predict(test)
    assert METHODS["isotonic-ls"](*VAL)(TEST[0])[:, 1] == pytest.approx((300 * fitted + 0.5) / 301)


def test_a_missing_library_is_left_out_and_named(monkeypatch):
    monkeypatch.setattr("rtc_bench.experiment.timing.methods.find_spec", lambda name: None)
    monkeypatch.setattr("sklearn.calibration", None)
    said = []
    assert not {"scikit-learn", "probmetrics"} & set(available_methods(said.append))
    assert ["scikit-learn" in said[0], "probmetrics" in said[1]] == [True, True]


def test_losses_are_of_the_test_rows_and_a_failed_fit_counts_as_uncalibrated():
    methods = {"ts": METHODS["ts"], "nan": lambda *rows: lambda new: new * math.nan}
    rows = measure_methods(Predictions(*VAL), Predictions(*TEST), methods)
    expected = calibrated(*VAL, TEST[0], smoothing=False), softmax(TEST[0].astype(float), axis=1)
    labels = TEST[1]
    shares = np.full(len(labels), labels.mean())
    for row, probabilities in zip(rows, expected, strict=True):
        logloss, brier = (
            log_loss(labels, probabilities),
            brier_score_loss(labels, probabilities[:, 1]),
        )
        assert row["failed"] == (row["method"] == "nan")
        assert [row["logloss"], row["brier"]] == pytest.approx([logloss, 2 * brier], abs=1e-6)
        assert [row["normalised_logloss"], row["normalised_brier"]] == pytest.approx(
            [logloss / log_loss(labels, shares), brier / brier_score_loss(labels, shares)], abs=1e-5
        )
