"""Isotonic calibration. It runs after every training step, hence a kernel of its own."""

from dataclasses import dataclass

import numpy as np

from rtc_bench.calibration.jit import kernel


@dataclass(frozen=True)
class Isotonic:
    """An increasing map of each class's probability; of class 1's alone in a binary task."""

    knots: dict[int, tuple[np.ndarray, np.ndarray]]

    @classmethod
    def fit(cls, probabilities: np.ndarray, labels: np.ndarray) -> "Isotonic":
        n_classes = probabilities.shape[1]
        return cls(
            {
                k: _pool(np.sort(probabilities[labels == k, k]), np.sort(probabilities[:, k]))
                for k in ([1] if n_classes == 2 else range(n_classes))
            }
        )

    def predict(self, probabilities: np.ndarray) -> np.ndarray:
        mapped = np.empty(probabilities.shape, order="F")
        for k, (scores, rates) in self.knots.items():
            mapped[:, k] = np.interp(probabilities[:, k], scores, rates)
        if probabilities.shape[1] == 2:
            mapped[:, 0] = 1 - mapped[:, 1]
        mapped[~mapped.any(axis=1)] = 1
        return mapped / mapped.sum(axis=1, keepdims=True)


@kernel
def _pool(positives: np.ndarray, everyone: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pool adjacent violators. Returns each pool's first and last score, and its rate twice."""
    # Pool j holds the rows from rows[j] to rows[j + 1]; hits counts positives in the same way.
    rows = np.zeros(len(everyone) + 1, np.int64)
    hits = np.zeros(len(everyone) + 1, np.int64)
    n_pools = n_hits = 0
    for end in range(1, len(everyone) + 1):
        value = everyone[end - 1]
        if end < len(everyone) and everyone[end] == value:
            continue
        while n_hits < len(positives) and positives[n_hits] <= value:
            n_hits += 1
        while n_pools > 0:
            last_rows = rows[n_pools] - rows[n_pools - 1]
            last_hits = hits[n_pools] - hits[n_pools - 1]
            if last_hits * (end - rows[n_pools]) < (n_hits - hits[n_pools]) * last_rows:
                break
            n_pools -= 1
        n_pools += 1
        rows[n_pools], hits[n_pools] = end, n_hits
    scores, rates = np.empty(2 * n_pools), np.empty(2 * n_pools)
    for j in range(n_pools):
        scores[2 * j], scores[2 * j + 1] = everyone[rows[j]], everyone[rows[j + 1] - 1]
        rates[2 * j] = rates[2 * j + 1] = (hits[j + 1] - hits[j]) / (rows[j + 1] - rows[j])
    return scores, rates
