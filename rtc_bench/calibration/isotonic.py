"""Isotonic calibration. It runs after every training step, hence a kernel of its own."""

from dataclasses import dataclass

import numpy as np

from rtc_bench.calibration.jit import kernel
from rtc_bench.calibration.weights import Weights, drop_weightless, sort_class, weight_of

# Between probabilities as small as 1e-315 a slope would overflow. A power of two changes no digit.
_STRETCH = np.float64(2.0**100)


@dataclass(frozen=True)
class Isotonic:
    """An increasing map of each class's probability; of class 1's alone in a binary task."""

    knots: dict[int, tuple[np.ndarray, np.ndarray]]

    @classmethod
    def fit(
        cls, probabilities: np.ndarray, labels: np.ndarray, weights: Weights = None
    ) -> "Isotonic":
        probabilities, labels, weights = drop_weightless(probabilities, labels, weights)
        n_classes = probabilities.shape[1]
        return cls(
            {
                k: _pool(*sort_class(probabilities, labels, weights, k))
                for k in ([1] if n_classes == 2 else range(n_classes))
            }
        )

    def predict(self, probabilities: np.ndarray) -> np.ndarray:
        mapped = np.empty(probabilities.shape, order="F")
        for k, (scores, rates) in self.knots.items():
            mapped[:, k] = np.interp(_STRETCH * probabilities[:, k], _STRETCH * scores, rates)
        if probabilities.shape[1] == 2:
            mapped[:, 0] = 1 - mapped[:, 1]
        mapped[~mapped.any(axis=1)] = 1
        return mapped / mapped.sum(axis=1, keepdims=True)


@kernel
def _pool(
    positives: np.ndarray, positive_weights: Weights, everyone: np.ndarray, weights: Weights
) -> tuple[np.ndarray, np.ndarray]:
    """Pool adjacent violators. Returns each pool's first and last score, and its rate twice."""
    # Pool j holds the rows from starts[j] to starts[j + 1]. They weigh totals[j], and its
    # positives weigh hits[j].
    starts = np.zeros(len(everyone) + 1, np.int64)
    totals, hits = np.empty(len(everyone)), np.empty(len(everyone))
    n_pools = n_hits = 0
    total = hit = 0.0
    for row, value in enumerate(everyone):
        total += weight_of(weights, row)
        if row + 1 < len(everyone) and everyone[row + 1] == value:
            continue
        while n_hits < len(positives) and positives[n_hits] <= value:
            hit += weight_of(positive_weights, n_hits)
            n_hits += 1
        while n_pools > 0 and hits[n_pools - 1] * total >= hit * totals[n_pools - 1]:
            n_pools -= 1
            total += totals[n_pools]
            hit += hits[n_pools]
        totals[n_pools], hits[n_pools], starts[n_pools + 1] = total, hit, row + 1
        n_pools += 1
        total = hit = 0.0
    scores, rates = np.empty(2 * n_pools), np.empty(2 * n_pools)
    for j in range(n_pools):
        scores[2 * j], scores[2 * j + 1] = everyone[starts[j]], everyone[starts[j + 1] - 1]
        rates[2 * j] = rates[2 * j + 1] = min(hits[j] / totals[j], 1.0)
    return scores, rates
