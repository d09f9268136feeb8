import math

import numpy as np
import pytest
import torch
from plain import bisect_beta, brier, logloss, noisy_logits
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.isotonic import IsotonicRegression

import rtc_bench
from rtc_bench.errors import InputError

EVERY_WAY = [
    (loss, calibrator) for loss in ("logloss", "brier") for calibrator in ("ts", "isotonic")
]


def least_brier(logits, labels):
    def score(log_beta):
        return brier(softmax(math.exp(log_beta) * logits, axis=1), labels)

    grid = np.linspace(-16, 16, 321)
    best = grid[np.argmin([score(point) for point in grid])]
    return minimize_scalar(score, bounds=(max(best - 0.1, -16), min(best + 0.1, 16))).fun


def isotonic(probabilities, labels):
    fitted = np.column_stack(
        [
            IsotonicRegression().fit_transform(column, labels == k)
            for k, column in enumerate(probabilities.T)
        ]
    )
    return fitted / fitted.sum(axis=1, keepdims=True)


def slow_parts(logits, labels, loss, calibrator):
    logits = np.asarray(logits, float)
    raw = softmax(logits, axis=1)
    total = logloss(logits, labels) if loss == "logloss" else brier(raw, labels)
    if calibrator == "isotonic":
        fitted = isotonic(raw, labels)
        of_label = fitted[np.arange(len(labels)), labels]
        return total, -np.log(of_label).mean() if loss == "logloss" else brier(fitted, labels)
    if loss == "brier":
        return total, least_brier(logits, labels)
    return total, logloss(bisect_beta(logits, labels) * logits, labels)


@pytest.mark.parametrize(("loss", "calibrator"), EVERY_WAY)
@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("kind", ["overconfident", "underconfident", "tied", "reversed", "absent"])
def test_parts_match_slow_versions(loss, calibrator, n_classes, kind):
    rng = np.random.default_rng(n_classes)
    logits, labels = noisy_logits(rng, 200, n_classes, beta=0.5, spread=2.0)
    if kind == "tied":
        rows = rng.integers(12, size=200)
        logits, labels = logits[rows], np.where(rng.random(200) < 0.7, labels[rows], labels)
    logits = {"underconfident": 0.05, "reversed": -1}.get(kind, 1) * logits
    labels = labels % (n_classes - 1) if kind == "absent" else labels
    parts = rtc_bench.decompose(logits, labels, loss, calibrator)
    total, refinement = slow_parts(logits, labels, loss, calibrator)
    assert (parts.loss, parts.refinement) == pytest.approx((total, refinement), abs=2e-6)
    assert parts.calibration == pytest.approx(total - refinement, abs=4e-6)


@pytest.mark.parametrize(("loss", "calibrator"), EVERY_WAY)
def test_lists_tensors_and_margins_give_the_same_parts(loss, calibrator):
    logits, labels = noisy_logits(np.random.default_rng(0), 100, 2)
    logits = np.round(8 * logits) / 8  # Exact in every type below.
    expected = slow_parts(logits - logits[:, :1], labels, loss, calibrator)
    margins = logits[:, 1] - logits[:, 0]
    for given in (
        (logits.tolist(), labels.tolist()),
        (torch.tensor(logits, requires_grad=True), torch.tensor(labels)),
        (torch.tensor(logits).bfloat16(), torch.tensor(labels).float()),
        (margins.astype(np.float16), labels == 1),
        (margins.tolist(), labels),
    ):
        parts = rtc_bench.decompose(*given, loss=loss, calibrator=calibrator)
        assert (parts.loss, parts.refinement) == pytest.approx(expected, abs=2e-6)


@pytest.mark.parametrize(("loss", "calibrator"), EVERY_WAY)
def test_binary_refinement_ignores_scale_even_where_probabilities_round_to_one(loss, calibrator):
    logits, labels = noisy_logits(np.random.default_rng(1), 300, 2)
    small, huge = (rtc_bench.decompose(k * logits, labels, loss, calibrator) for k in (1, 256))
    assert huge.refinement == pytest.approx(small.refinement, abs=1e-6)


@pytest.mark.parametrize(("loss", "calibrator"), EVERY_WAY)
def test_calibrated_predictions_have_no_calibration_error(loss, calibrator):
    for odds in range(1, 12):
        parts = rtc_bench.decompose(
            [math.log(odds)] * (odds + 1), [0] + [1] * odds, loss, calibrator
        )
        assert 0 <= parts.calibration < 1e-6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([0.1, math.nan], [0, 1]), "row 1 holds nan"),
        (([0.1, 0.2], [0, 2]), r"0\.\.1, but row 1 is 2"),
        (([0.1, 0.2], [-1, 1]), "row 0 is -1"),
        (([0.1, 0.2], [0, 0.5]), "whole numbers"),
        (([0.1, 0.2], ["a", "b"]), "labels must be numbers"),
        (([0.1, 0.2], [0]), r"labels must have shape \(2,\)"),
        (([[[0.1]], [[0.2]]], [0, 1]), r"shape \(2, 1, 1\)"),
        (([[0.1, 0.2], [0.3]], [0, 1]), "rectangular"),
        (([], []), "no rows"),
        (([0.1], [0], "Brier"), "Did you mean 'brier'"),
        (([0.1], [0], None), "Unknown loss"),
        (([0.1], [0], "brier", "platt"), "Choose from: ts, isotonic"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        rtc_bench.decompose(*arguments)
