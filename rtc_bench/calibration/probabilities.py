"""Between logits and probabilities."""

import numpy as np

PROBABILITY_FLOOR = 1e-30


def softmax(
    logits: np.ndarray, beta: float = 1.0, intercept: np.ndarray | None = None
) -> np.ndarray:
    """softmax(βz + b) in float64. It is column-major, where sums over few classes are fast."""
    weights = np.array(logits, dtype=np.float64, order="F")
    weights -= weights.max(axis=1, keepdims=True)
    weights *= beta
    if intercept is not None:
        weights += intercept
        weights -= weights.max(axis=1, keepdims=True)
    np.exp(weights, out=weights)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def to_logits(probabilities: np.ndarray) -> np.ndarray:
    """log(p + 1e-30), which caps a row's loss at 69.08. float16 cannot hold that floor."""
    wide = probabilities.astype(np.result_type(probabilities, np.float32), copy=False)
    return np.log(wide + PROBABILITY_FLOOR)


def laplace_smooth(probabilities: np.ndarray, n_fitted: int) -> np.ndarray:
    """Mix in one uniform row, for a calibrator that was fitted on `n_fitted` rows."""
    return (n_fitted * probabilities + 1 / probabilities.shape[1]) / (n_fitted + 1)


def replace_non_finite(logits: np.ndarray) -> np.ndarray:
    """The paper's rule: 100 below the smallest finite logit, or 0 if there is none."""
    finite = np.isfinite(logits)
    if finite.all():
        return logits
    return np.where(finite, logits, logits[finite].min() - 100 if finite.any() else 0)
