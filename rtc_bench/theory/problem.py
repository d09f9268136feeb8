"""The data model: Y = ±1, and X | Y ~ N(Yμ, Σ) with Σ diagonal and μ drawn from N(0, c²/p)."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit, ndtri

from rtc_bench.errors import InputError

BETA_SHIFT = 0.001  # ε: keeps Σ invertible

_LOGIT_REACH = 36.0  # Beyond it, a Beta variable is 0 or 1 to double precision.
# Far wider than any real problem needs, and narrow enough that nothing overflows.
_RATIOS = (1e-6, 1e6)
_SHAPES = (1e-3, 1e6)
_EIGENVALUES = (1e-30, 1e30)
_BAYES_ERRORS = (1e-12, 0.4999)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The distribution of Σ's eigenvalues. Make one with `beta` or `from_eigenvalues`."""

    values: np.ndarray
    weights: np.ndarray
    beta_shape: tuple[float, float] | None = None

    @classmethod
    def beta(cls, alpha: float, beta: float) -> Self:
        """0.001 + Beta(alpha, beta)."""
        _check_range("The spectrum's alpha", alpha, _SHAPES)
        _check_range("The spectrum's beta", beta, _SHAPES)
        # On the logit scale the density is smooth even where it has a pole at 0 or 1, so the
        # trapezoidal rule converges geometrically, and nodes crowd near ε, where 1/σ is large.
        mode, width = math.log(alpha / beta), math.sqrt(1 / alpha + 1 / beta)
        step = 0.4 * min(1.0, width)
        logits = np.arange(
            max(mode - 40 * width, min(mode, 0) - _LOGIT_REACH),
            min(mode + 40 * width, max(mode, 0) + _LOGIT_REACH),
            step,
        )
        log_density = alpha * log_expit(logits) + beta * log_expit(-logits)
        weights = np.exp(log_density - log_density.max())
        # Each end node also carries the geometric tail beyond it.
        weights[[0, -1]] /= -np.expm1(-step * np.array([alpha, beta]))
        return cls(BETA_SHIFT + expit(logits), weights / weights.sum(), (alpha, beta))

    @classmethod
    def from_eigenvalues(cls, eigenvalues: ArrayLike) -> Self:
        """Each with equal weight, and not shifted."""
        try:
            values = np.array(eigenvalues, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(f"Eigenvalues must be numbers: {error}.") from error
        if values.ndim != 1 or values.size == 0:
            raise InputError(
                f"Eigenvalues must be a flat list of at least one, not of shape {values.shape}."
            )
        for number, value in enumerate(values, 1):
            _check_range(f"Eigenvalue {number}", value, _EIGENVALUES)
        return cls(values, np.full(values.size, 1 / values.size))

    def moment(self, power: int) -> float:
        return float(self.weights @ self.values**power)

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        if self.beta_shape:
            return BETA_SHIFT + rng.beta(*self.beta_shape, count)
        return rng.choice(self.values, count, p=self.weights)


@dataclass(frozen=True)
class Problem:
    """`ratio` is features over training rows; `bayes_error` is the best possible error rate."""

    ratio: float
    bayes_error: float
    spectrum: Spectrum

    def __post_init__(self) -> None:
        _check_range("The ratio of features to rows", self.ratio, _RATIOS)
        _check_range("The Bayes error", self.bayes_error, _BAYES_ERRORS)
        if not isinstance(self.spectrum, Spectrum):
            raise InputError("Make the spectrum with Spectrum.beta or Spectrum.from_eigenvalues.")

    @property
    def separation(self) -> float:
        """c, the length of μ that gives this Bayes error."""
        return float(-ndtri(self.bayes_error)) / math.sqrt(self.spectrum.moment(-1))


def _check_range(name: str, value: float, bounds: tuple[float, float]) -> None:
    low, high = bounds
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low:g} to {high:g}, and is {value:g}.")
