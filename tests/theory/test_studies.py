import numpy as np
import pytest
from scipy import stats

from rtc_bench.theory import Problem, Spectrum, limit_curve
from rtc_bench.theory.presets import HEATMAP_SHAPES, PRESETS
from rtc_bench.theory.simulation import fitted_moments


@pytest.mark.parametrize(
    "problem",
    [
        Problem(0.5, 0.02, Spectrum.beta(4, 2)),
        Problem(2, 0.01, Spectrum.from_eigenvalues([0.5, 1, 4])),
    ],
    ids=["beta", "own eigenvalues, more features than rows"],
)
def test_the_limit_agrees_with_real_fits(problem):
    lambdas = [0, -1, -2.5]
    fits = np.array([list(fitted_moments(problem, lambdas, 500, seed)) for seed in range(30)])
    limit = limit_curve(problem, lambdas)[["m", "v"]].to_numpy()
    allowed = 3.5 * stats.sem(fits)
    assert (allowed < 0.1 * limit).all()  # Else the comparison would say little.
    assert (np.abs(fits.mean(axis=0) - limit) < allowed).all()


def test_the_paper_preset_has_the_published_grid():
    paper = PRESETS["paper"]
    assert paper.n_cells == 756
    assert paper.bayes_errors == (
        0.001,
        0.01,
        0.03,
        0.05,
        0.1,
        0.15,
        0.2,
        0.25,
        0.3,
        0.35,
        0.4,
        0.45,
    )
    assert paper.log10_ratios == pytest.approx(np.linspace(-1, 1, 21))
    assert HEATMAP_SHAPES == ((1, 5), (2, 2), (5, 1))
