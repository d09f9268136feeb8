"""The smoothed logloss of the limit by brute force. It shares no code with rtc_bench.theory.

Expectations are sums over dense, even grids of t and log σ, with x(t) bisected at every node.
"""

import numpy as np
from scipy import optimize, special, stats

_SHIFT = 0.001


def dense_loglosses(
    alpha: float,
    beta: float,
    bayes_error: float,
    ratio: float,
    log10_lambdas: list[float],
    n_nodes: int,
) -> list[float]:
    edges = np.geomspace(_SHIFT, 1 + _SHIFT, n_nodes + 1)
    sigma = (edges[:-1] + edges[1:]) / 2
    mass = np.diff(stats.beta.cdf(edges - _SHIFT, alpha, beta))
    c_squared = stats.norm.ppf(bayes_error) ** 2 / (mass @ (1 / sigma))
    z = np.linspace(-12, 12, n_nodes)
    normal = special.softmax(-(z**2) / 2)

    def moments(logs: np.ndarray, penalty: float) -> tuple[float, float, float]:
        eta, gamma, tau = np.exp(logs)
        shrink = 1 / (penalty + tau * sigma)
        v = mass @ ((gamma * ratio * sigma**2 + eta**2 * c_squared * sigma) * shrink**2)
        return eta * c_squared * (mass @ shrink), v, ratio * (mass @ (sigma * shrink))

    def residual(logs: np.ndarray, penalty: float) -> np.ndarray:
        m, v, kappa = moments(logs, penalty)
        g = special.expit(-_proximal_points(m + np.sqrt(v) * z, kappa))
        h = g * (1 - g)
        return np.log([normal @ g, normal @ g**2, normal @ (h / (1 + kappa * h))]) - logs

    logs, losses = np.log([0.5, 0.25, 0.25]), {}
    for log10_lambda in sorted({*np.arange(2, min(log10_lambdas), -0.5), *log10_lambdas})[::-1]:
        solution = optimize.root(residual, logs, (10**log10_lambda,), tol=1e-11)
        if not np.abs(solution.fun).max() < 1e-8:
            raise ArithmeticError(f"No dense solution at log10 λ = {log10_lambda}.")
        logs = solution.x
        m, v, _ = moments(logs, 10**log10_lambda)
        margin = m + np.sqrt(v) * z
        truth, predicted = (
            0.99 * special.expit(logit) + 0.005 for logit in (2 * m / v * margin, margin)
        )
        cross_entropy = -truth * np.log(predicted) - (1 - truth) * np.log(1 - predicted)
        losses[log10_lambda] = float(normal @ cross_entropy)
    return [losses[log10_lambda] for log10_lambda in log10_lambdas]


def _proximal_points(t: np.ndarray, kappa: float) -> np.ndarray:
    low, high = t, t + kappa
    for _ in range(45 + int(np.log2(1 + kappa))):
        middle = (low + high) / 2
        too_low = middle < t + kappa * special.expit(-middle)
        low, high = np.where(too_low, middle, low), np.where(too_low, high, middle)
    return (low + high) / 2
