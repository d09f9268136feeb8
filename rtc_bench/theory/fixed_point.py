"""The equations for (η, γ, τ) of Mai, Liao and Couillet (ICASSP 2019), compiled."""

import math

import numpy as np

from rtc_bench.calibration.jit import kernel
from rtc_bench.theory.quadrature import (
    GAUSSIAN_REACH,
    GAUSSIAN_STEP,
    LOGIT_REACH,
    LOGIT_STEP,
    UNIT_NODES,
    UNIT_WEIGHTS,
)

_MAX_LOG = 150.0
_MAX_EXTRA_REACH = 9.0
_BISECTIONS = 50


@kernel
def moments(
    log_unknowns: np.ndarray,
    penalty: float,
    ratio: float,
    separation: float,
    eigenvalues: np.ndarray,
    weights: np.ndarray,
) -> tuple[float, float, float]:
    """m, v and κ."""
    eta, gamma, tau = np.exp(log_unknowns)
    m = v = kappa = 0.0
    for index in range(eigenvalues.size):
        sigma, weight = eigenvalues[index], weights[index]
        resolvent = 1 / (penalty + tau * sigma)
        m += weight * resolvent
        v += weight * (gamma * ratio * sigma + (eta * separation) ** 2) * sigma * resolvent**2
        kappa += weight * sigma * resolvent
    return eta * separation**2 * m, v, ratio * kappa


@kernel
def residual(
    log_unknowns: np.ndarray,
    penalty: float,
    ratio: float,
    separation: float,
    eigenvalues: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Zero at the solution. NaN where a root finder has strayed too far to evaluate it."""
    if not np.all(np.abs(log_unknowns) < _MAX_LOG):
        return np.full(3, np.nan)
    m, v, kappa = moments(log_unknowns, penalty, ratio, separation, eigenvalues, weights)
    if not (0 < m < math.inf and 0 < v < math.inf and 0 < kappa < math.inf):
        return np.full(3, np.nan)
    return np.log(_expectations(m, math.sqrt(v), kappa)) - log_unknowns


@kernel
def _expectations(m: float, deviation: float, kappa: float) -> np.ndarray:
    """E[g], E[g²] and E[h/(1+κh)].

    The integrals run over x, not t: t = x − κ sigmoid(−x) is explicit, so no node needs a root.
    """
    edges = _panel_edges(m, deviation, kappa)
    mass = eta = gamma = tau = 0.0
    for panel in range(edges.size - 1):
        width = edges[panel + 1] - edges[panel]
        for node in range(UNIT_NODES.size):
            x = edges[panel] + width * UNIT_NODES[node]
            g = 1 / (1 + math.exp(x))
            h = g * (1 - g)
            z = (x - kappa * g - m) / deviation
            weight = width * UNIT_WEIGHTS[node] * math.exp(-z * z / 2)
            dt_dx = 1 + kappa * h
            mass += weight * dt_dx
            eta += weight * dt_dx * g
            gamma += weight * dt_dx * g * g
            tau += weight * h
    return np.array([eta, gamma, tau]) / mass


@kernel
def _panel_edges(m: float, deviation: float, kappa: float) -> np.ndarray:
    # When mistakes are rare, g lives in the left tail of t, so that side reaches further.
    left_reach = GAUSSIAN_REACH + min(m / deviation, _MAX_EXTRA_REACH)
    edges = m + deviation * np.arange(GAUSSIAN_REACH, -left_reach - GAUSSIAN_STEP, -GAUSSIAN_STEP)
    for index in range(edges.size):
        edges[index] = _proximal_point(edges[index], kappa)
    logits = np.arange(-LOGIT_REACH, math.log1p(kappa) + LOGIT_REACH, LOGIT_STEP)
    return np.sort(np.concatenate((edges, logits[(edges[-1] < logits) & (logits < edges[0])])))


@kernel
def _proximal_point(t: float, kappa: float) -> float:
    """The x with x = t + κ sigmoid(−x)."""
    # Above log κ, the second term is less than 1.
    low, high = t, min(t + kappa, max(t, math.log(kappa)) + 1)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        if middle - kappa / (1 + math.exp(middle)) < t:
            low = middle
        else:
            high = middle
    return (low + high) / 2
