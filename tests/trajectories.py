"""A toy model whose whole trajectory a test can hold, and plain ways to judge it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plain
import toy
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from rtc_bench.experiment.procedures import recording_for
from rtc_bench.experiment.recorder import Recorder
from rtc_bench.experiment.subsamples import Subsamples
from rtc_bench.experiment.suites import TABULAR

SPLIT = toy.table(n_rows=800).split(0)


class Linear:
    """Logits that are a fixed, non-linear function of three weights."""

    ties = "first"

    def __init__(self):
        self.current, rng = np.zeros(3), np.random.default_rng(0)
        self.parts = {
            part: (np.eye(3)[labels], *rng.standard_normal((2, len(labels), 3)))
            for part, labels in (("val", SPLIT.val_labels), ("test", SPLIT.test_labels))
        }

    def logits(self, part):
        signal, one, other = self.parts[part]
        a, b, c = self.current
        return (a * signal + b**2 * one + c * other).astype(np.float32)

    def weights(self):
        return self.current.copy()

    def set_weights(self, weights):
        self.current = weights


def logits_at(weights):
    model = Linear()
    model.set_weights(weights)
    return model.logits("val"), model.logits("test")


def prior_fit(logits, labels):
    """β under the prior with σ = 0.5, and the prior's share of the mean loss."""

    def penalty(log_beta):
        return log_beta**2 / (2 * 0.5**2 * len(labels))

    def objective(log_beta):
        return plain.logloss(np.exp(log_beta) * logits.astype(float), labels) + penalty(log_beta)

    log_beta = minimize_scalar(objective, bounds=(-4, 4), options={"xatol": 1e-9}).x
    return np.exp(log_beta), penalty(log_beta)


def calibrated_loss(val, test, rows=slice(None), labels=SPLIT.test_labels, prior=False):
    if prior:
        beta, n = prior_fit(val[rows], SPLIT.val_labels[rows])[0], len(val[rows])
        probabilities = (n * softmax(beta * test.astype(float), axis=1) + 1 / 3) / (n + 1)
    else:
        probabilities = plain.calibrated(val[rows], SPLIT.val_labels[rows], test)
    return -np.log(probabilities[np.arange(len(labels)), labels]).mean()


def plain_values(all_logits, rows=slice(None)):
    labels = SPLIT.val_labels[rows]
    return {
        "logloss": [plain.logloss(val[rows], labels) for val, _ in all_logits],
        "ts-refinement": [calibrated_loss(v, v[rows], rows, labels) for v, _ in all_logits],
        "ts-refinement-prior": [
            calibrated_loss(v, v[rows], rows, labels, prior=True) + prior_fit(v[rows], labels)[1]
            for v, _ in all_logits
        ],
    }


def wandering(n_steps, seed):
    return np.random.default_rng(seed).uniform([1, 0.8, -1], [1.7, 1.3, 1], (n_steps, 3))


def study_rows(trajectory, test_labels=SPLIT.test_labels):
    """The validation-size study's rows."""
    model, split = Linear(), replace(SPLIT, test_labels=test_labels)
    criteria = ["logloss", "ts-refinement", "ts-refinement-prior"]
    study = Subsamples(len(split.val_labels), 0, "first", criteria)
    options = {"smoothing": True, "ties": "first", "subsamples": study}
    recorder = Recorder(split.val_labels, test_labels, recording_for(TABULAR), **options)
    for model.current in trajectory:
        recorder.observe(model.logits("val"), lambda: model.logits("test"))
    return pd.DataFrame(study.rows())
