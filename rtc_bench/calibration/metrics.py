"""The paper's test metrics, from probabilities (n, K) and labels (n,)."""

import math

import numpy as np

from rtc_bench.calibration.jit import kernel
from rtc_bench.calibration.predictions import Losses, Predictions
from rtc_bench.calibration.probabilities import laplace_smooth, softmax

METRICS = ("logloss", "brier", "error", "auroc", "ece", "smece")

_ECE_BINS = 15
_SMECE_CELLS = 4096


def score(test: Predictions, beta: float = 1.0, n_fitted: int | None = None) -> dict[str, float]:
    """Every metric of softmax(βz), Laplace-smoothed for `n_fitted` rows if that is given."""
    probabilities = softmax(test.logits, beta)
    if n_fitted is not None:
        probabilities = laplace_smooth(probabilities, n_fitted)
    return {
        **test.losses(beta, n_fitted)._asdict(),
        "error": error_rate(test.logits, test.labels),
        "auroc": auroc(probabilities, test.labels),
        "ece": ece(probabilities, test.labels),
        "smece": smooth_ece(probabilities, test.labels),
    }


def error_rate(scores: np.ndarray, labels: np.ndarray) -> float:
    """The share of rows whose top class is wrong. A tie picks the lowest class."""
    return float(np.mean(scores.argmax(axis=1) != labels))


def frequency_losses(labels: np.ndarray) -> Losses:
    """The losses of predicting the labels' own frequencies: the divisors of normalised losses."""
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    return Losses(float(-shares @ np.log(shares)), float(1 - shares @ shares))


def auroc(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """The mean one-against-rest AUC over the classes present; NaN if there is only one."""
    probabilities, labels = _present_classes(probabilities, labels)
    n_classes = probabilities.shape[1]
    if n_classes == 1:
        return math.nan
    areas = [
        _area(np.sort(probabilities[labels == k, k]), np.sort(probabilities[:, k]))
        for k in ([1] if n_classes == 2 else range(n_classes))
    ]
    return sum(areas) / len(areas)


def ece(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """Expected calibration error over 15 equal-width bins."""
    forecasts, outcomes = _forecasts(*_present_classes(probabilities, labels))
    bins = np.minimum((forecasts * _ECE_BINS).astype(int), _ECE_BINS - 1)
    return float(np.abs(np.bincount(bins, forecasts - outcomes)).sum() / len(labels))


def smooth_ece(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """smECE: the kernel-smoothed calibration error at the bandwidth that it equals."""
    forecasts, outcomes = _forecasts(probabilities, labels)
    residuals = (forecasts - outcomes) / len(labels)
    cells = np.minimum((forecasts * _SMECE_CELLS).astype(int), _SMECE_CELLS - 1)
    histogram = np.bincount(cells, residuals, _SMECE_CELLS)
    # Reflecting the kernel at 0 and 1 is a circular convolution with the mirrored histogram.
    spectrum = np.fft.rfft(np.concatenate([histogram, histogram[::-1]]))
    frequencies = np.pi * np.arange(len(spectrum))

    def smoothed_error(bandwidth: float) -> float:
        smoothed = np.fft.irfft(spectrum * np.exp(-0.5 * (bandwidth * frequencies) ** 2))
        return float(np.abs(smoothed[:_SMECE_CELLS]).sum())

    low, high = 0.0, 1.0
    for _ in range(10):
        middle = (low + high) / 2
        if middle < 0.001 or middle < smoothed_error(middle):
            low = middle
        else:
            high = middle
    return smoothed_error(high)


def _present_classes(
    probabilities: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    present = np.bincount(labels, minlength=probabilities.shape[1]) > 0
    if not present.all():
        probabilities, labels = probabilities[:, present], (np.cumsum(present) - 1)[labels]
    clamped = np.clip(probabilities, 1e-7, 1 - 1e-7)
    return clamped / clamped.sum(axis=1, keepdims=True), labels


def _forecasts(probabilities: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Forecast and outcome: of class 1 in a binary task, otherwise of the top class."""
    if probabilities.shape[1] == 2:
        return probabilities[:, 1], labels == 1
    return probabilities.max(axis=1), probabilities.argmax(axis=1) == labels


@kernel
def _area(positives: np.ndarray, everyone: np.ndarray) -> float:
    """The AUC from the positives' ranks among all scores, both sorted. Ties count half."""
    below = at_most = twice_ranks = 0
    for value in positives:
        while everyone[below] < value:
            below += 1
        while at_most < len(everyone) and everyone[at_most] <= value:
            at_most += 1
        twice_ranks += below + at_most
    n_positive = len(positives)
    return (twice_ranks - n_positive**2) / (2 * n_positive * (len(everyone) - n_positive))
