import math
from itertools import product

import numpy as np
import pytest
from scipy import special, stats

from rtc_bench.errors import InputError
from rtc_bench.theory import Problem, Spectrum, find_minima, gaussian_errors, limit_curve

UNIFORM = Problem(0.5, 0.1, Spectrum.beta(1, 1))


@pytest.mark.parametrize(
    ("log10_lambda", "expected"),
    [
        (0, [0.096558, 0.043487, 0.055314, 0.596113, 0.321672]),
        (-1, [0.452835, 0.780297, 0.001700, 0.576660, 0.304102]),
        (-2, [1.260522, 5.221390, 0.074290, 0.560600, 0.290597]),
        (-2.85, [2.595742, 22.239485, 0.416008, 0.561109, 0.291014]),
    ],
)
def test_check_values(log10_lambda, expected):
    row = limit_curve(UNIFORM, [log10_lambda]).iloc[0]
    found = row[["m", "v", "calibration", "refinement", "error_rate"]].tolist()
    assert found == pytest.approx(expected, abs=1e-6, rel=2e-7)


def test_smoothing_gives_the_published_values():
    smoothed = limit_curve(UNIFORM, [-2.85], smoothing=True)
    assert smoothed["calibration"].item() == pytest.approx(0.298, abs=5e-4)
    easy = Problem(1, 0.001, Spectrum.beta(5, 1))
    assert [round(find_minima(easy, smoothing=s).gain_percent) for s in (False, True)] == [51, 13]


def test_a_vanishing_ratio_and_penalty_give_the_bayes_classifier():
    row = limit_curve(Problem(1e-6, 0.2, Spectrum.beta(2, 2)), [-12]).iloc[0]
    assert row["error_rate"] == pytest.approx(0.2, abs=1e-5)
    assert row["calibration"] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("shape", [(1, 5), (0.5, 0.5), (0.01, 3), (3, 0.01), (500, 2000)])
def test_beta_spectra_have_their_closed_form_moments(shape):
    alpha, beta = shape
    spectrum = Spectrum.beta(alpha, beta)
    assert spectrum.moment(1) == pytest.approx(0.001 + alpha / (alpha + beta), rel=1e-9)
    if alpha < 100:
        inverse = 1000 * special.hyp2f1(1, alpha, alpha + beta, -1000)
    else:  # SciPy's ₂F₁ overflows here, but the density has no pole to upset its integrator.
        inverse = stats.beta(alpha, beta).expect(lambda x: 1 / (x + 0.001))
    assert spectrum.moment(-1) == pytest.approx(inverse, rel=1e-7)


@pytest.mark.parametrize(("loss", "smoothing"), [("logloss", False), ("brier", True)])
def test_minima_are_those_of_a_fine_grid(loss, smoothing):
    problem = Problem(0.7, 0.03, Spectrum.beta(2, 2))
    curve = limit_curve(problem, np.arange(1, -4, -0.02), loss=loss, smoothing=smoothing)
    minima = find_minima(problem, loss=loss, smoothing=smoothing)
    for name in ("loss", "calibration", "refinement"):
        stop, best = getattr(minima, name), curve.loc[curve[name].idxmin()]
        assert stop.log10_lambda == pytest.approx(best["log10_lambda"], abs=0.011)
        assert best[name] - 1e-5 < getattr(stop, name) <= best[name]
        assert not stop.at_bound
    gain = 100 * (1 - curve["refinement"].min() / curve["loss"].min())
    assert minima.gain_percent == pytest.approx(gain, abs=0.005)


def test_with_equal_eigenvalues_the_class_mean_is_the_best_direction():
    refined = find_minima(Problem(2, 0.05, Spectrum.from_eigenvalues([1]))).refinement
    c_squared = stats.norm.ppf(0.05) ** 2
    assert refined.at_bound
    assert refined.log10_lambda > 2
    class_mean = gaussian_errors(m=c_squared, v=c_squared + 2)
    assert refined.refinement == pytest.approx(class_mean.refinement, rel=1e-6)


def test_refinement_that_falls_until_there_is_no_penalty_is_marked():
    minima = find_minima(Problem(0.1, 0.3, Spectrum.beta(2, 2)))
    assert (minima.refinement.at_bound, minima.refinement.log10_lambda) == (True, -10)
    assert not minima.loss.at_bound


def test_scaling_the_eigenvalues_only_moves_the_minima():
    plain, scaled = (
        find_minima(Problem(1, 0.05, Spectrum.from_eigenvalues(scale * np.array([0.1, 1, 2]))))
        for scale in (1, 1e9)
    )
    assert scaled.gain_percent == pytest.approx(plain.gain_percent, rel=1e-6)
    assert scaled.loss.log10_lambda == pytest.approx(plain.loss.log10_lambda + 9, abs=1e-3)


@pytest.mark.parametrize(("ratio", "bayes_error"), list(product([1e-6, 1e6], [1e-12, 0.4999])))
def test_the_corners_of_the_allowed_range_are_solved(ratio, bayes_error):
    minima = find_minima(Problem(ratio, bayes_error, Spectrum.beta(0.5, 0.5)))
    assert bayes_error < minima.refinement.error_rate <= minima.loss.error_rate * (1 + 1e-9) < 0.51
    assert 0 < minima.refinement.refinement <= math.log(2) + 1e-15


@pytest.mark.parametrize("log10_lambda", [math.nan, math.inf, -1000])
def test_an_impossible_penalty_is_refused(log10_lambda):
    with pytest.raises(InputError, match="log10 λ"):
        limit_curve(UNIFORM, [0, log10_lambda])
