import math
import tracemalloc
import warnings

import numpy as np
import plain
import pytest
import torch

import rtc_bench
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.probabilities import to_logits


def close(value):
    return pytest.approx(value, abs=6e-6)


@pytest.mark.filterwarnings("ignore:The logits look like probabilities")
def test_reversed_logits_stop_at_the_lower_bound_and_say_so():
    logits, labels = [[0, 1]] * 4, [0, 0, 0, 1]
    with pytest.warns(UserWarning, match="lower bound"):
        assert rtc_bench.fit_temperature(logits, labels) == math.exp(-16)
    parts = rtc_bench.decompose(logits, labels)
    assert (parts.loss, parts.refinement) == (close(1.06326), close(0.69315))


def test_the_fit_does_not_stall_where_lbfgs_does():
    logits, labels = [[0, 0.5]] * 4, [1, 1, 1, 0]
    assert rtc_bench.fit_temperature(logits, labels) == pytest.approx(2 * math.log(3), rel=1e-6)
    parts = rtc_bench.decompose(logits, labels)
    assert (parts.loss, parts.refinement) == (close(0.59908), close(0.56234))


def test_separable_logits_stop_at_the_upper_bound_and_all_score_alike():
    logits, labels = np.array([[2.0, 0], [0, 2]]), [0, 1]
    with pytest.warns(UserWarning, match="upper bound"):
        assert rtc_bench.fit_temperature(logits, labels) == math.exp(16)
    assert rtc_bench.decompose(logits, labels).refinement == 0
    assert rtc_bench.ts_refinement(logits, labels) == close(0.18232)
    assert rtc_bench.ts_refinement(logits / 7, labels) == rtc_bench.ts_refinement(logits, labels)


def test_all_zero_logits_cost_log_k():
    predictions = Predictions(np.zeros((4, 3)), [0, 1, 2, 0])
    assert predictions.beta == math.exp(16)
    assert predictions.scaled_losses.logloss == close(math.log(3))


def test_the_number_of_classes_comes_from_the_columns():
    logits, labels = [[2, 0, 0]] * 2 + [[0, 2, 0]] * 2, [0, 0, 1, 0]
    assert rtc_bench.decompose(logits, labels).loss == close(0.73954)
    assert rtc_bench.fit_temperature(logits, labels) == close(0.89588)
    assert rtc_bench.ts_refinement(logits, labels) == close(0.75204)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_probabilities_of_exactly_zero_and_one(dtype):
    logits, labels = to_logits(np.array([[1, 0]] * 2 + [[0, 1]] * 2, dtype)), [0, 0, 1, 0]
    parts = rtc_bench.decompose(logits, labels)
    assert (parts.loss, parts.refinement) == (close(17.26939), close(0.56234))
    assert rtc_bench.fit_temperature(logits, labels) == pytest.approx(0.015904, abs=1e-6)


@pytest.mark.parametrize(
    "logits",
    [
        np.array([[0, 20]] * 4, np.float16),
        torch.tensor([[0, 20]] * 4, dtype=torch.float16),
        torch.tensor([[0, 20]] * 4, dtype=torch.bfloat16, requires_grad=True),
        np.full(4, 20, np.float16),
    ],
)
def test_half_precision_is_widened_first(logits):
    assert rtc_bench.fit_temperature(logits, [1, 1, 1, 0]) == pytest.approx(0.054931, abs=1e-6)


@pytest.mark.parametrize("kind", plain.KINDS)
def test_beta_and_loss_agree_with_a_float64_bisection(kind):
    for logits, labels in plain.awkward_cases(kind, 24):
        fitted, beta = Predictions(logits, labels), plain.bisect_beta(logits, labels)
        least, lower, higher = (
            plain.logloss(factor * beta * plain.centred(logits), labels) for factor in (1, 0.9, 1.1)
        )
        assert fitted.scaled_losses.logloss == pytest.approx(least, abs=1e-6, rel=1e-6)
        assert fitted.scaled_losses.logloss <= fitted.raw_losses.logloss * (1 + 1e-7)
        minimum_is_defined = max(lower, higher) - least > 1e-13
        if minimum_is_defined:
            assert fitted.beta == pytest.approx(beta, rel=1e-5)


def test_tiny_losses_keep_their_digits():
    losses = Predictions([[40.0, 0.0]], [0]).raw_losses
    assert losses == pytest.approx((math.exp(-40), 2 * math.exp(-80)), rel=1e-5, abs=0)


def test_a_fit_needs_no_more_than_one_copy_of_the_logits():
    logits, labels = plain.noisy_logits(np.random.default_rng(0), 20_000, 50)
    Predictions(logits, labels).fit_beta()
    tracemalloc.start()
    Predictions(logits, labels).fit_beta()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # The allowance is for the one number a row that the labels need.
    assert 0 < peak <= logits.nbytes + labels.nbytes


def test_an_interior_minimum_raises_no_warning():
    with warnings.catch_warnings(action="error"):
        assert (
            rtc_bench.fit_temperature(*plain.noisy_logits(np.random.default_rng(0), 999, 3)) > 0.5
        )


@pytest.mark.parametrize(
    ("logits", "labels", "cause"),
    [
        ([[0, 1], [np.nan, 0]], [0, 1], "row 1 holds nan"),
        ([[0, -np.inf], [1, 0]], [0, 1], "row 0 holds -inf"),
        ([[0, 1], [1, 0]], [0, 2], r"0\.\.1, but row 1 is 2"),
        ([[0, 1], [1, 0]], [-1, 0], "row 0 is -1"),
        ([[0, 1], [1, 0]], [0, 0.5], "whole numbers"),
        ([[0, 1], [1, 0]], [0], r"shape \(2,\)"),
        ([[0, 1], [1, 0]], ["a", "b"], "must be numbers"),
        ([[0, 1], [1]], [0, 0], "rectangular"),
        (np.empty((0, 3)), [], "no rows"),
    ],
)
def test_bad_input_names_its_cause(logits, labels, cause):
    with pytest.raises(ValueError, match=cause):
        rtc_bench.fit_temperature(logits, labels)
