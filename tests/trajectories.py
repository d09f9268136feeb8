"""A toy model whose whole trajectory a test can hold, and plain ways to judge it."""

from unittest import mock

import numpy as np
import plain
import toy
from scipy.optimize import minimize_scalar
from scipy.special import softmax

import rtc_bench

FRAME = toy.frame(n_rows=800, categories=())
SPLIT = toy.table(n_rows=800, categories=()).split(0)


class Linear:
    """Logits that are a fixed, non-linear function of three weights."""

    def __init__(self, trajectory=()):
        self.coming = iter(trajectory)
        self.current, rng = np.zeros(3), np.random.default_rng(0)
        self.parts = {
            part: (np.eye(3)[labels], *rng.standard_normal((2, len(labels), 3)))
            for part, labels in (("val", SPLIT.val_labels), ("test", SPLIT.test_labels))
        }

    def step(self):
        self.current = next(self.coming)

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


def run_with(stand_in, model="mlp", ties="first", **settings):
    """The results of one run of that built-in model, with the stand-in's steps and logits."""
    methods = {
        name: getattr(stand_in, name) for name in ("step", "logits", "weights", "set_weights")
    }
    with mock.patch.multiple(toy.MODELS[model], ties=ties, **methods):
        return rtc_bench.run(models=model, splits=1, device="cpu", **settings)


def judged(trajectory, frame=FRAME, **settings):
    """The results of `Linear` along these weights."""
    frame.to_parquet("toy.parquet")
    settings = {"data": "toy.parquet", "target": "y", "steps": len(trajectory), **settings}
    return run_with(Linear(trajectory), **settings)
