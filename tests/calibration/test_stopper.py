import math
import pickle
import threading

import numpy as np
import pytest
import torch
from plain import auto, auto_refinement, calibrated, logloss, noisy_logits

from rtc_bench import Stopper, fit_calibrator, ts_refinement
from rtc_bench.calibration.criteria import CRITERIA
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.errors import InputError

RNG = np.random.default_rng(0)
LOGITS, LABELS = noisy_logits(RNG, 400, 3)
NOISE = RNG.standard_normal(LOGITS.shape)


def blurred(amount):
    return LOGITS + amount * NOISE


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("weights", [None, np.arange(400) % 3.0])
def test_by_default_neither_an_offset_nor_a_scale_misleads_it(weights):
    best = 20 * (blurred(0) + np.array([0, 3, 0]))
    steps, stopper = [0.3 * blurred(3), 0.4 * blurred(2), best, 0.5 * blurred(1)], Stopper()
    for logits in steps:
        stopper.update(logits, LABELS, sample_weight=weights)
    expected = [auto_refinement(logits, LABELS, weights) for logits in steps]
    assert stopper.history == pytest.approx(expected, abs=1e-5)
    assert stopper.best_step == 3
    assert stopper.calibrate(NOISE) == pytest.approx(auto(best, LABELS, NOISE, weights), abs=1e-5)


@pytest.mark.filterwarnings("error")
def test_by_default_it_tells_separable_steps_apart():
    stopper, labels = Stopper(), np.arange(20) % 2
    for margin in 1, 4, 2:
        stopper.update(margin * (2 * labels - 1), labels)
    assert stopper.history == pytest.approx([0.18497, 0.03541, 0.08428], abs=1e-5)


def test_the_papers_method_keeps_the_best_refinement_however_overconfident():
    steps = [0.3 * blurred(3), 0.4 * blurred(2), 20 * blurred(0), 0.5 * blurred(1)]
    stopper = Stopper(criterion="ts-refinement", calibrator="ts")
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


@pytest.mark.parametrize("shape", [(4,), (4, 1)])
def test_margins_give_two_columns(shape):
    stopper = Stopper(calibrator="ts")
    stopper.update(np.full(shape, 0.5), np.reshape([1, 1, 1, 0], shape))
    # Three in four, smoothed with half a row of each class.
    assert stopper.calibrate(np.reshape([0.5, 0.0], (2, *shape[1:]))) == pytest.approx(
        np.array([[0.3, 0.7], [0.5, 0.5]])
    )


def test_a_step_that_diverges_counts_against_the_patience_and_loses_nothing():
    stopper = Stopper(patience=2)
    stopper.update(LOGITS, LABELS, "best")
    with pytest.warns(UserWarning, match="step 2 are not finite") as caught:
        stops = [stopper.update(LOGITS * bad, LABELS, "lost") for bad in (math.nan, math.inf)]
    assert (stops, stopper.best_state, len(caught)) == ([False, True], "best", 1)


@pytest.mark.parametrize("name", CRITERIA)
def test_a_built_in_criterion_chooses_with_weights_and_survives_a_pickle(name):
    stopper, weights = Stopper(criterion=name, calibrator="ts"), np.arange(400) % 3
    for amount in (3, 0, 2):
        stopper.update(blurred(amount), LABELS, amount, sample_weight=weights)
        stopper = pickle.loads(pickle.dumps(stopper))
    expected = [CRITERIA[name](Predictions(blurred(a), LABELS, weights)) for a in (3, 0, 2)]
    assert (stopper.history, stopper.best_state) == (expected, 0)
    assert stopper.beta == pytest.approx(Predictions(LOGITS, LABELS, weights).beta)


def test_large_logits_are_not_floored():
    stopper = Stopper(criterion="ts-refinement")
    stopper.update(1000 * LOGITS, LABELS)
    assert stopper.history == [pytest.approx(ts_refinement(LOGITS, LABELS))]


@pytest.mark.parametrize("margins", [False, True])
def test_it_calibrates_the_mean_of_the_kept_steps(margins):
    labels = LABELS == 1 if margins else LABELS
    steps = {a: blurred(a)[:, 1] if margins else blurred(a) for a in (3, 1, 9, 0, 5)}
    stopper, buffer = Stopper(calibrator="svs", keep=3), np.empty_like(steps[0])
    for amount, logits in steps.items():
        buffer[:] = logits
        stopper.update(buffer, labels, amount)
        assert stopper.beta > 0  # A fit on the way must not outlive the next kept step.
    assert (stopper.best_states, stopper.best_steps) == ([0, 1, 3], [4, 2, 1])
    kept = np.array([steps[amount] for amount in stopper.best_states])
    mean = kept.mean(axis=0)
    expected = fit_calibrator(mean, labels, "svs").predict_proba(mean)
    for form in (mean, kept, list(kept), [torch.tensor(z, requires_grad=True) for z in kept]):
        np.testing.assert_allclose(stopper.calibrate(form), expected)
    with pytest.raises(InputError, match="same order"):
        stopper.update(steps[0][::-1], labels[::-1])


class ClassShares:
    def fit(self, logits, labels):
        self.shares = np.bincount(labels) / len(labels)
        return self

    def predict_proba(self, logits):
        return np.tile(self.shares, (len(logits), 1))


class Scripted:
    def __init__(self):
        self.values = [math.nan, 2, 1, math.nan]

    def __call__(self, logits, labels):
        return self.values.pop(0)


@pytest.mark.parametrize("calibrator", [ClassShares, ClassShares()])
def test_a_users_own_criterion_and_calibrator(calibrator):
    stopper = Stopper(criterion=Scripted, calibrator=calibrator)
    for _ in range(4):
        stopper.update(LOGITS, LABELS)
    assert stopper.best_step == 3
    assert stopper.calibrate(NOISE)[0] == pytest.approx(np.bincount(LABELS) / 400)
    assert math.isnan(stopper.beta)
    assert not hasattr(calibrator, "shares")


def test_a_sanity_check_on_a_few_batches_is_forgotten():
    stopper = Stopper()
    stopper.update(LOGITS[:64], LABELS[:64], "untrained")
    stopper.update(blurred(3), LABELS, "trained")
    assert (stopper.best_state, stopper.best_step, len(stopper.history)) == ("trained", 1, 1)


def test_probabilities_are_refused():
    probabilities, used = torch.tensor(LOGITS).softmax(1), Stopper()
    used.update(LOGITS, LABELS)
    for misuse in lambda: used.update(probabilities, LABELS), lambda: used.calibrate(probabilities):
        with pytest.raises(InputError, match="probabilities, not logits"):
            misuse()


def test_one_column_of_probabilities_is_refused_but_a_young_models_margins_are_not():
    probabilities, labels = torch.tensor(LOGITS).softmax(1)[:, 1], LABELS == 1
    stopper, young = Stopper(), Stopper()
    for _ in range(2):
        stopper.update(probabilities, labels)
        young.update(probabilities, labels)
    for misuse in lambda: stopper.calibrate([2.0]), lambda: stopper.update(probabilities, labels):
        with pytest.raises(InputError, match="probabilities, not logits"):
            misuse()
    young.update(probabilities.logit(), labels)
    assert young.calibrate([2.0])[0, 1] > 0.7


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda _: Stopper(patience=0), "patience"),
        (lambda _: Stopper(patience=2.5), "patience"),
        (lambda _: Stopper(keep=0), "keep"),
        (lambda _: Stopper(criterion="log-loss"), "Did you mean 'logloss'"),
        (lambda _: Stopper(calibrator="platt"), "Choose from: affine, auto"),
        (lambda _: Stopper(calibrator=len), "predict_proba"),
        (lambda _: Stopper(calibrator="sms").update(np.zeros((1, 300)), [0]), "at most 256"),
        (lambda _: Stopper(criterion=logloss).update([1], [0], None, [2]), "sample_weight"),
        (lambda _: Stopper(calibrator=ClassShares).update([1], [0], None, [2]), "sample_weight"),
        (lambda used: used.calibrate([LOGITS, LOGITS]), "2 states, but 1 are kept"),
        (lambda _: Stopper().calibrate(LOGITS), "no step"),
        (lambda used: used.update(LOGITS[:32], LABELS[:32]), "whole validation set"),
        (lambda _: Stopper().update(LOGITS * math.nan, LABELS), "row 0 holds nan"),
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
