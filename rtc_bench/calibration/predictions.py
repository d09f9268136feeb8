"""One checkpoint's logits on labelled rows, with the work that criteria share done once."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rtc_bench.calibration import gaps
from rtc_bench.calibration.inputs import as_labels, as_logits, as_weights, invalid_value
from rtc_bench.calibration.prior import fit_prior_beta
from rtc_bench.calibration.probabilities import softmax, to_logits
from rtc_bench.calibration.temperature import fit_beta

# A class closer than this to the top has a probability that adding 1e-30 does not change.
_GAP_ABOVE_FLOOR = 50


class Losses(NamedTuple):
    logloss: float
    brier: float


class Predictions:
    """Checked logits and labels. Every value depends on them alone, so equal logits tie exactly.

    Attributes:
        label_gaps: each row's highest logit minus that of its label.
        weights: the sample weights, scaled to sum to `n_weighted`; None if there are none.
        n_weighted: the number of rows that have any weight, which is the n of Laplace smoothing.
    """

    _solve_beta = staticmethod(fit_beta)
    _solve_prior_beta = staticmethod(fit_prior_beta)

    def __init__(self, logits: Any, labels: Any, weights: Any = None) -> None:
        self.logits = as_logits(logits)
        self.labels = as_labels(labels, len(self.logits))
        self.weights = as_weights(weights, len(self.logits))
        self.n_weighted = len(self) if self.weights is None else int(np.count_nonzero(self.weights))
        self._gaps, self.label_gaps, valid = gaps.pack(self.logits, self.labels)
        if not valid:
            raise invalid_value(self.logits, self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    def fit_beta(self) -> float:
        """The inverse temperature that minimises logloss on these rows."""
        return self._solve_beta(self.logits, self._gaps, self.weights, self._total_label_gap)

    beta = cached_property(fit_beta)

    @cached_property
    def prior_beta(self) -> float:
        """The most probable inverse temperature, under a normal prior on its logarithm."""
        return self._solve_prior_beta(
            self._gaps, self.label_gaps, self.weights, self._total_label_gap, self.beta
        )

    @cached_property
    def _total_label_gap(self) -> float:
        weighted = self.label_gaps if self.weights is None else self.label_gaps * self.weights
        return float(weighted.sum())

    def margins(self) -> np.ndarray:
        """Each row's highest logit minus its second highest."""
        return self._gaps.min(axis=1).ravel()[: len(self)]

    def losses(self, beta: float = 1.0, n_fitted: int | None = None) -> Losses:
        """The losses of softmax(βz), Laplace-smoothed for `n_fitted` rows if that is given."""
        uniform_share = 0.0 if n_fitted is None else 1 / (n_fitted + 1)
        return Losses(
            *gaps.mean_losses(self._gaps, self.label_gaps, self.weights, beta, uniform_share)
        )

    @cached_property
    def raw_losses(self) -> Losses:
        return self.losses()

    @cached_property
    def scaled_losses(self) -> Losses:
        """After temperature scaling."""
        return self.losses(self.beta)

    @cached_property
    def smoothed_losses(self) -> Losses:
        """After temperature scaling and Laplace smoothing."""
        return self.losses(self.beta, self.n_weighted)

    @cached_property
    def probabilities(self) -> np.ndarray:
        return softmax(self.logits)

    def floored(self) -> "Predictions":
        """These predictions as log(p + 1e-30), which the paper's tabular criteria calibrate."""
        return self._floored or self

    @cached_property
    def _floored(self) -> "Predictions | None":
        # None rather than self: a cycle would keep every step's logits until the next collection.
        if np.ptp(self.logits) < _GAP_ABOVE_FLOOR:
            return None
        floored = to_logits(self.probabilities).astype(self.logits.dtype)
        return Predictions(floored, self.labels, self.weights)


class UsersPredictions(Predictions):
    """Predictions from a user's own loop, which are judged as they are, at any scale.

    The solvers run as Python. Compiling them would double the wait at the first step, to save
    microseconds at the later ones.
    """

    _solve_beta = staticmethod(fit_beta.py_func)  # type: ignore[attr-defined]
    _solve_prior_beta = staticmethod(fit_prior_beta.py_func)  # type: ignore[attr-defined]

    def floored(self) -> Predictions:
        return self
