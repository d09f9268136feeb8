"""Real logistic regressions on drawn data, which the limit should describe."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from rtc_bench.theory.problem import Problem


def fitted_moments(
    problem: Problem, log10_lambdas: Sequence[float], n_rows: int, seed: int
) -> Iterator[tuple[float, float] | None]:
    """m and v at each λ for one draw of μ, Σ and the rows, or None if the fit did not converge."""
    rng = np.random.default_rng(seed)
    n_features = round(problem.ratio * n_rows)
    variances = problem.spectrum.draw(n_features, rng)
    mean = rng.normal(0, problem.separation / np.sqrt(n_features), n_features)
    labels = np.resize([1, -1], n_rows)
    rows = rng.standard_normal((n_rows, n_features)) * np.sqrt(variances) + np.outer(labels, mean)

    model = LogisticRegression(fit_intercept=False, warm_start=True, tol=1e-7, max_iter=5000)
    for log10_lambda in log10_lambdas:
        model.set_params(C=1 / (n_rows * 10.0**log10_lambda))
        try:
            with (
                warnings.catch_warnings(action="error", category=ConvergenceWarning),
                # NumPy's and SciPy's threads get in each other's way: two are 5× slower than one.
                threadpool_limits(1),
            ):
                (weights,) = model.fit(rows, labels).coef_
        except ConvergenceWarning:
            yield None
        else:
            yield float(weights @ mean), float(weights**2 @ variances)
