"""Slow float64 versions of the paper's formulas, which share no code with the package."""

import numpy as np
from scipy.special import log_softmax, softmax


def logloss(logits, labels):
    return -log_softmax(np.asarray(logits, float), axis=1)[np.arange(len(labels)), labels].mean()


def brier(probabilities, labels):
    return ((probabilities - np.eye(probabilities.shape[1])[labels]) ** 2).sum(axis=1).mean()


def centred(logits):
    logits = np.asarray(logits, float)
    return logits - logits.max(axis=1, keepdims=True)


def bisect_beta(logits, labels, n_steps=50):
    logits = centred(logits)
    low, high = -16.0, 16.0
    for _ in range(n_steps):
        middle = (low + high) / 2
        expected = (softmax(np.exp(middle) * logits, axis=1) * logits).sum(axis=1)
        if (expected - logits[np.arange(len(labels)), labels]).mean() > 0:
            high = middle
        else:
            low = middle
    return np.exp((low + high) / 2)


def calibrated(fit_logits, fit_labels, logits, smoothing=True):
    """Probabilities for `logits`, after temperature scaling fitted on other rows."""
    scaled = softmax(bisect_beta(fit_logits, fit_labels) * centred(logits), axis=1)
    n_fitted = len(fit_labels)
    return (n_fitted * scaled + 1 / scaled.shape[1]) / (n_fitted + 1) if smoothing else scaled


def noisy_logits(rng, n_rows, n_classes, beta=0.6, spread=3.0):
    """Logits, and labels drawn from softmax(βz)."""
    logits = (spread * rng.standard_normal((n_rows, n_classes))).astype(np.float32)
    return logits, (beta * logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
