"""The paper's test metrics, from probabilities (n, K), labels (n,) and optional weights (n,)."""

import math

import numpy as np

from rtc_bench.calibration.jit import kernel
from rtc_bench.calibration.predictions import Losses, Predictions
from rtc_bench.calibration.probabilities import PROBABILITY_FLOOR, laplace_smooth, softmax
from rtc_bench.calibration.weights import Weights, drop_weightless, sort_class, weight_of

_ECE_BINS = 15
_SMECE_CELLS = 4096


def score(test: Predictions, beta: float = 1.0, n_fitted: int | None = None) -> dict[str, float]:
    """Every metric of softmax(βz), Laplace-smoothed for `n_fitted` rows if that is given."""
    probabilities = softmax(test.logits, beta)
    if n_fitted is not None:
        probabilities = laplace_smooth(probabilities, n_fitted)
    return {
        **test.losses(beta, n_fitted)._asdict(),
        "error": error_rate(test.logits, test.labels, test.weights),
        **_ranking_and_calibration(probabilities, test.labels, test.weights),
    }


def score_probabilities(
    probabilities: np.ndarray, labels: np.ndarray, weights: Weights = None
) -> dict[str, float]:
    """Every metric of these probabilities."""
    probabilities = np.asarray(probabilities, np.float64)
    return {
        **probability_losses(probabilities, labels, weights)._asdict(),
        "error": error_rate(probabilities, labels, weights),
        **_ranking_and_calibration(probabilities, labels, weights),
    }


def probability_losses(
    probabilities: np.ndarray, labels: np.ndarray, weights: Weights = None
) -> Losses:
    """Logloss, through log(p + 1e-30), and the Brier score."""
    of_label = probabilities[np.arange(len(labels)), labels]
    logloss = np.log(1 / (of_label + PROBABILITY_FLOOR))
    brier = 1 - 2 * of_label + (probabilities**2).sum(axis=1)
    return Losses(*(float(np.average(loss, weights=weights)) for loss in (logloss, brier)))


def error_rate(scores: np.ndarray, labels: np.ndarray, weights: Weights = None) -> float:
    """The share of rows whose top class is wrong. A tie picks the lowest class."""
    return float(np.average(scores.argmax(axis=1) != labels, weights=weights))


def frequency_losses(labels: np.ndarray, weights: Weights = None) -> Losses:
    """The losses of predicting the labels' own frequencies: the divisors of normalised losses."""
    counts = np.bincount(labels, weights)
    shares = counts[counts > 0] / counts.sum()
    return Losses(float(-shares @ np.log(shares)), float(1 - shares @ shares))


def auroc(probabilities: np.ndarray, labels: np.ndarray, weights: Weights = None) -> float:
    """The mean one-against-rest AUC over the classes present; NaN if there is only one."""
    probabilities, labels, weights = drop_weightless(probabilities, labels, weights)
    probabilities, labels = _present_classes(probabilities, labels)
    n_classes = probabilities.shape[1]
    if n_classes == 1:
        return math.nan
    areas = [
        _area(*sort_class(probabilities, labels, weights, k))
        for k in ([1] if n_classes == 2 else range(n_classes))
    ]
    return sum(areas) / len(areas)


def ece(probabilities: np.ndarray, labels: np.ndarray, weights: Weights = None) -> float:
    """Expected calibration error over 15 equal-width bins."""
    probabilities, labels, weights = drop_weightless(probabilities, labels, weights)
    forecasts, outcomes = _forecasts(*_present_classes(probabilities, labels))
    bins = np.minimum((forecasts * _ECE_BINS).astype(int), _ECE_BINS - 1)
    weights = np.ones(len(labels)) if weights is None else weights
    return float(np.abs(np.bincount(bins, weights * (forecasts - outcomes))).sum() / weights.sum())


def smooth_ece(probabilities: np.ndarray, labels: np.ndarray, weights: Weights = None) -> float:
    """smECE: the kernel-smoothed calibration error at the bandwidth that it equals."""
    forecasts, outcomes = _forecasts(probabilities, labels)
    weights = np.ones(len(labels)) if weights is None else weights
    residuals = weights * (forecasts - outcomes) / weights.sum()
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


def _ranking_and_calibration(
    probabilities: np.ndarray, labels: np.ndarray, weights: Weights
) -> dict[str, float]:
    return {
        "auroc": auroc(probabilities, labels, weights),
        "ece": ece(probabilities, labels, weights),
        "smece": smooth_ece(probabilities, labels, weights),
    }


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
def _area(
    positives: np.ndarray, positive_weights: Weights, everyone: np.ndarray, weights: Weights
) -> float:
    """The AUC from the positives' ranks among all scores, both sorted. Ties count half."""
    n_below = n_at_most = 0
    below = at_most = positive = twice_ranks = 0.0
    for row, value in enumerate(positives):
        while everyone[n_below] < value:
            below += weight_of(weights, n_below)
            n_below += 1
        while n_at_most < len(everyone) and everyone[n_at_most] <= value:
            at_most += weight_of(weights, n_at_most)
            n_at_most += 1
        positive += weight_of(positive_weights, row)
        twice_ranks += weight_of(positive_weights, row) * (below + at_most)
    total = len(everyone) if weights is None else weights.sum()
    return (twice_ranks - positive**2) / (2 * positive * (total - positive))
