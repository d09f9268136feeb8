"""Apply a saved calibrator with NumPy alone: `apply(json.load(file), logits)`.

This covers every method but `isotonic`.
"""

import numpy as np


def softmax(z):
    exp = np.exp(z - z.max(axis=1, keepdims=True))
    return exp / exp.sum(axis=1, keepdims=True)


def apply(saved, logits):
    n = saved["n_fitted"]
    logits = np.asarray(logits, float).reshape(len(logits), -1)
    if logits.shape[1] == 1:  # The margins of two classes.
        logits = np.hstack([np.zeros_like(logits), logits])
    offset = saved["intercept"] if saved["method"] in ("auto", "affine") else 0
    p = softmax(saved.get("beta", 1) * logits + offset)
    if saved.get("smoothing", saved["method"] not in ("auto", "none")):
        p = (n * p + 1 / saved["n_classes"]) / (n + 1)
    if "slopes" not in saved:
        return p
    x, slopes = np.log(p), np.array(saved["slopes"])
    return softmax(x + (x * slopes if slopes.ndim == 1 else x @ slopes.T) + saved["intercept"])
