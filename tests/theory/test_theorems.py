import math

import numpy as np
import pytest
from scipy import integrate, optimize, stats
from scipy.special import expit, log_expit

from rtc_bench.errors import InputError
from rtc_bench.theory import calibrating_scale, gaussian_errors

POINTWISE = {
    "logloss": lambda margin: -log_expit(margin),
    "brier": lambda margin: 2 * expit(-margin) ** 2,
}


@pytest.fixture(scope="module")
def classifier():
    """m, v and sampled margins y·wᵀx of an overconfident w, with correlated features."""
    rng = np.random.default_rng(0)
    mean, weights = np.array([0.9, -0.4, 0.5]), np.array([2.5, 0.3, 1.0])
    covariance = np.array([[1.0, 0.3, 0.1], [0.3, 0.6, -0.2], [0.1, -0.2, 1.4]])
    labels = rng.choice([-1, 1], 500_000)
    rows = np.outer(labels, mean) + rng.multivariate_normal(np.zeros(3), covariance, labels.size)
    return weights @ mean, weights @ covariance @ weights, labels * (rows @ weights)


def near_mean_of(samples):
    return pytest.approx(samples.mean(), abs=4 * stats.sem(samples))


@pytest.mark.parametrize("loss", POINTWISE)
def test_theorems_agree_with_monte_carlo(classifier, loss):
    m, v, margins = classifier
    pointwise = POINTWISE[loss]
    best_scale = optimize.minimize_scalar(lambda s: pointwise(s * margins).mean(), bounds=(0, 2)).x
    raw, rescaled = pointwise(margins), pointwise(best_scale * margins)

    errors = gaussian_errors(m, v, loss=loss)
    assert errors.loss == near_mean_of(raw)
    assert errors.refinement == near_mean_of(rescaled)
    assert errors.calibration == near_mean_of(raw - rescaled)
    assert errors.error_rate == near_mean_of((margins < 0).astype(float))
    assert calibrating_scale(m, v) == pytest.approx(best_scale, rel=0.01)


@pytest.mark.parametrize("loss", POINTWISE)
@pytest.mark.parametrize(("m", "v"), [(1e-3, 1e-4), (-0.7, 2), (20, 40), (300, 1e5), (60, 100)])
def test_the_two_errors_sum_to_the_expected_loss(m, v, loss):
    deviation = math.sqrt(v)
    expected, _ = integrate.quad(
        lambda z: POINTWISE[loss](m + deviation * z) * math.exp(-z * z / 2),
        -20,
        20,
        points=[
            (logit - m) / deviation for logit in (-20, 0, 20) if abs(logit - m) < 20 * deviation
        ],
        epsabs=0,
        epsrel=1e-11,
        limit=200,
    )
    errors = gaussian_errors(m, v, loss=loss)
    assert errors.loss == pytest.approx(expected / math.sqrt(2 * math.pi), rel=1e-8)


@pytest.mark.parametrize("loss", POINTWISE)
@pytest.mark.parametrize("m", [2.6, -2.6])
def test_rescaling_removes_calibration_error_and_keeps_refinement(m, loss):
    v, scale = 22.0, calibrating_scale(m, 22.0)
    before = gaussian_errors(m, v, loss=loss)
    after = gaussian_errors(scale * m, scale**2 * v, loss=loss)
    assert before.calibration > 0.05
    assert after.calibration == pytest.approx(0, abs=1e-14)
    assert after.refinement == pytest.approx(before.refinement, rel=1e-10)


def test_smoothed_brier_calibration_error_shrinks_by_the_square_of_the_factor():
    exact, smoothed = (gaussian_errors(2, 20, loss="brier", smoothing=s) for s in (False, True))
    assert smoothed.calibration == pytest.approx(0.99**2 * exact.calibration)


@pytest.mark.parametrize("function", [gaussian_errors, calibrating_scale])
@pytest.mark.parametrize(("m", "v"), [(1, 0), (1, -1), (math.nan, 1), (1, math.inf)])
def test_impossible_moments_are_refused(function, m, v):
    with pytest.raises(InputError, match="v positive"):
        function(m, v)
