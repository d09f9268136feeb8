import math
import threading

import numpy as np
import pytest
import torch
from plain import calibrated, noisy_logits

from rtc_bench import Stopper, TemperatureBoundWarning
from rtc_bench.errors import InputError

RNG = np.random.default_rng(0)
LOGITS, LABELS = noisy_logits(RNG, 400, 3)
NOISE = RNG.standard_normal(LOGITS.shape)


def blurred(amount):
    return LOGITS + amount * NOISE


def test_it_keeps_the_best_refinement_however_overconfident():
    steps = [0.3 * blurred(3), 0.4 * blurred(2), 20 * blurred(0), 0.5 * blurred(1)]
    stopper = Stopper()
    assert [stopper.update(logits, LABELS) for logits in steps] == [False] * 4
    expected = [-np.log(calibrated(z, LABELS, z)[np.arange(400), LABELS]).mean() for z in steps]
    assert stopper.history == pytest.approx(expected, abs=1e-6)
    assert stopper.best_step == 3
    assert stopper.calibrate(NOISE) == pytest.approx(calibrated(steps[2], LABELS, NOISE), abs=1e-5)


def test_patience_counts_steps_since_the_best_and_a_tie_is_no_gain():
    stopper = Stopper(patience=2)
    stops = [stopper.update(blurred(amount), LABELS) for amount in (3, 4, 1, 1, 2)]
    assert stops == [False, False, False, False, True]
    assert stopper.best_step == 3


def test_the_state_is_a_copy_that_training_cannot_change():
    model = torch.nn.Linear(2, 2)
    before = model.weight.tolist()
    stopper = Stopper()
    stopper.update(torch.tensor(LOGITS, requires_grad=True), LABELS, model.state_dict())
    torch.nn.init.zeros_(model.weight)
    stopper.update(blurred(3), LABELS, model.state_dict())
    assert stopper.best_state["weight"].tolist() == before


def test_only_a_better_state_is_copied_and_a_failed_copy_changes_nothing():
    stopper, uncopyable = Stopper(), threading.Lock()
    stopper.update(blurred(1), LABELS, "first")
    stopper.update(blurred(3), LABELS, uncopyable)
    with pytest.raises(InputError, match="state cannot be copied"):
        stopper.update(blurred(0), LABELS, uncopyable)
    assert (stopper.best_state, stopper.best_step, len(stopper.history)) == ("first", 1, 2)


def test_margins_give_two_columns():
    stopper = Stopper()
    stopper.update([0.5] * 4, [1, 1, 1, 0])
    # Three in four, smoothed with half a row of each class.
    assert stopper.calibrate([0.5, 0.0]) == pytest.approx(np.array([[0.3, 0.7], [0.5, 0.5]]))


def test_each_bound_is_reported_once_at_the_callers_line():
    stopper = Stopper()
    with pytest.warns(TemperatureBoundWarning) as caught:  # noqa: PT031
        for margins in ([1, -1], [2, -2], [-1, 1], [-2, 2], [1, -1]):
            stopper.update(margins, [0, 1])
    lower, upper = (str(warning.message) for warning in caught)
    assert "lower bound e^-16 at step 1" in lower
    assert "upper bound e^16 at step 3" in upper
    assert caught[0].filename == __file__
    assert stopper.calibrate([5.0]) == pytest.approx(np.array([[1 / 6, 5 / 6]]))


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda _: Stopper(patience=0), "patience"),
        (lambda _: Stopper(patience=2.5), "patience"),
        (lambda _: Stopper().calibrate(LOGITS), "no step"),
        (lambda used: used.update(LOGITS[:32], LABELS[:32]), "whole validation set"),
        (lambda used: used.update(LOGITS * math.nan, LABELS), "row 0 holds nan"),
        (lambda used: used.update(LOGITS, LABELS + 1), r"0\.\.2"),
        (lambda used: used.calibrate(LOGITS[0]), r"single row has shape \(1, 3\)"),
        (lambda used: used.calibrate([[0, 0, 0], [0, math.inf, 0]]), "row 1 holds inf"),
    ],
)
def test_misuse_names_its_cause(misuse, cause):
    used = Stopper()
    used.update(LOGITS, LABELS)
    with pytest.raises(InputError, match=cause):
        misuse(used)
