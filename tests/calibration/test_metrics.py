import math

import numpy as np
import plain
import pytest
from scipy.special import softmax
from scipy.stats import norm
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from rtc_bench.calibration import metrics
from rtc_bench.calibration.calibrators.uncalibrated import Uncalibrated
from rtc_bench.calibration.criteria import CRITERIA, UNSMOOTHED_CRITERIA
from rtc_bench.calibration.isotonic import Isotonic
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.probabilities import replace_non_finite

CHECK = Predictions(
    [(4, 0, 0), (3, 1, 0), (0, 2, 1), (0, 3, 0), (1, 0, 5), (2, 0, 1), (0, 1, 2), (1, 4, 0)],
    [0, 1, 1, 1, 2, 2, 2, 0],
)


@pytest.fixture(params=[2, 5])
def tied(request):
    """Logits on a coarse grid, so that many scores tie."""
    logits, labels = plain.noisy_logits(np.random.default_rng(1), 300, request.param)
    return Predictions(np.rint(logits), labels)


def test_the_authors_check_values():
    scores = Uncalibrated().fit_predictions(CHECK).test_scores(CHECK)
    assert scores.pop("smece") == pytest.approx(0.2029, abs=1e-3)
    expected = {"logloss": 0.95177, "brier": 0.58507, "error": 0.375, "ece": 0.22689}
    assert scores == pytest.approx({**expected, "auroc": 1 - 0.21111}, abs=6e-6)
    assert CHECK.beta == pytest.approx(0.52971, abs=6e-6)
    criteria = {"auroc": 0.21111, "ts-refinement": 0.83800, "brier-refinement": 0.50537}
    assert {name: CRITERIA[name](CHECK) for name in criteria} == pytest.approx(criteria, abs=6e-6)


@pytest.mark.parametrize("smoothing", [False, True])
def test_losses_after_calibration(tied, smoothing):
    expected = plain.calibrated(tied.logits, tied.labels, tied.logits, smoothing)
    logloss = plain.logloss(np.log(expected), tied.labels)
    assert tied.losses(tied.beta, len(tied) if smoothing else None) == pytest.approx(
        (logloss, plain.brier(expected, tied.labels))
    )
    criteria = CRITERIA if smoothing else UNSMOOTHED_CRITERIA
    assert criteria["ts-refinement"](tied) == pytest.approx(logloss)


def test_normalising_losses_are_those_of_the_class_frequencies():
    labels, shares = np.array([0, 0, 0, 2]), np.array([[0.75, 1e-300, 0.25]] * 4)
    expected = plain.logloss(np.log(shares), labels), plain.brier(shares, labels)
    assert metrics.frequency_losses(labels) == pytest.approx(expected)


def test_tabular_refinement_sees_probabilities_floored_at_1e_minus_30():
    logits, labels = plain.noisy_logits(np.random.default_rng(2), 200, 3, beta=0.01, spread=100)
    floored = np.log(softmax(logits.astype(float), axis=1) + 1e-30)
    expected = plain.logloss(np.log(plain.calibrated(floored, labels, floored)), labels)
    assert CRITERIA["ts-refinement"](Predictions(logits, labels)) == pytest.approx(expected)
    assert Predictions(logits, labels).smoothed_losses.logloss != pytest.approx(expected, rel=1e-3)


def test_auroc_counts_ties_as_half():
    rng = np.random.default_rng(3)
    for n_classes in (2, 4):
        probabilities = rng.multinomial(16 - n_classes, [1 / n_classes] * n_classes, 300) + 1
        probabilities, labels = probabilities / 16, rng.integers(n_classes, size=300)
        scores = probabilities[:, 1] if n_classes == 2 else probabilities
        expected = roc_auc_score(labels, scores, multi_class="ovr")
        assert metrics.score_probabilities(probabilities, labels)["auroc"] == pytest.approx(
            expected
        )


def test_absent_classes_are_dropped_before_auroc_and_ece():
    probabilities = np.array([[0.1, 0.6, 0.3], [0.2, 0.1, 0.7], [0.5, 0.1, 0.4]])
    labels = np.array([2, 2, 0])
    assert metrics.score_probabilities(probabilities, labels)["auroc"] == 1
    # The last class's share of the two that are present: 3/4 and 7/9 share a bin.
    assert metrics.score_probabilities(probabilities, labels)["ece"] == pytest.approx(
        (1 / 4 + 2 / 9 + 4 / 9) / 3
    )
    assert math.isnan(metrics.score_probabilities(probabilities, np.array([1, 1, 1]))["auroc"])


def test_a_tie_predicts_the_lowest_class():
    assert metrics.error_rate(np.zeros((3, 3)), np.array([0, 0, 1])) == pytest.approx(1 / 3)


def test_smooth_ece_is_the_fixed_point_of_its_integral(tied):
    probabilities, labels = tied.probabilities, tied.labels
    forecasts, outcomes = probabilities.max(axis=1), probabilities.argmax(axis=1) == labels
    if probabilities.shape[1] == 2:
        forecasts, outcomes = probabilities[:, 1], labels
    value, grid = (
        metrics.score_probabilities(probabilities, labels)["smece"],
        np.linspace(0, 1, 1001)[:, None],
    )
    kernel = sum(norm.pdf(grid, at, value) for at in (forecasts, -forecasts, 2 - forecasts))
    integral = np.trapezoid(np.abs((kernel * (forecasts - outcomes)).mean(axis=1)), grid[:, 0])
    assert value == pytest.approx(integral, abs=1e-3)


def test_isotonic_regression_equals_scikit_learns(tied):
    probabilities, n_classes = tied.probabilities.round(3), tied.logits.shape[1]
    unseen = np.random.default_rng(4).dirichlet([0.5] * n_classes, 100)
    columns = [
        IsotonicRegression(out_of_bounds="clip").fit(probabilities[:, k], tied.labels == k)
        for k in range(n_classes)
    ]
    expected = np.column_stack([fit.predict(unseen[:, k]) for k, fit in enumerate(columns)])
    predicted = Isotonic.fit(probabilities, tied.labels).predict(unseen)
    np.testing.assert_allclose(predicted, expected / expected.sum(axis=1, keepdims=True), atol=1e-9)


def test_isotonic_refinement_is_smoothed():
    # The fit is 0, ½, ½, 1, and smoothing maps q to (4q + ½) / 5.
    value = CRITERIA["isotonic-refinement"](Predictions([-2.0, -1, 1, 2], [0, 1, 0, 1]))
    assert value == pytest.approx(-(math.log(0.9) + math.log(0.5)) / 2)


def test_cross_validated_refinement_pools_five_stratified_folds(tied):
    logits, labels = tied.logits, tied.labels
    pooled = np.empty(logits.shape)
    for fit, held in StratifiedKFold(5, shuffle=True, random_state=0).split(logits, labels):
        pooled[held] = plain.calibrated(logits[fit], labels[fit], logits[held])
    assert CRITERIA["ts-refinement-cv5"](tied) == pytest.approx(
        plain.logloss(np.log(pooled), labels)
    )


@pytest.mark.parametrize("name", CRITERIA)
def test_every_criterion_scores_two_rows(name):
    assert math.isfinite(CRITERIA[name](Predictions([[0, 1, 0], [0, 2, 1]], [1, 2])))


def test_non_finite_logits_are_replaced_by_the_papers_rule():
    assert replace_non_finite(np.array([[np.nan, 3], [-2, np.inf]])).tolist() == [
        [-102, 3],
        [-2, -102],
    ]
    assert replace_non_finite(np.full((1, 2), np.nan)).tolist() == [[0, 0]]
