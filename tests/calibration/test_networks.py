"""`Stopper.check`, `Stopper.finish` and `rtc_bench.fold` on torch models."""

import pickle
from copy import deepcopy

import numpy as np
import plain
import pytest
import torch
from adapters import WEIGHTS, as_columns, recompute, served, table
from scipy.special import softmax
from torch import nn

import rtc_bench
from rtc_bench import Stopper
from rtc_bench.errors import InputError


def network(*last):
    torch.manual_seed(0)
    hidden = nn.Linear(20, 32), nn.BatchNorm1d(32), nn.ReLU(), nn.Dropout(0.2)
    model = nn.Sequential(*hidden, *last)
    for layer in last:
        getattr(layer, "reset_parameters", list)()
    return model


def train(model, stopper, n_classes=3, weights=None, n_epochs=8):
    """With class weights, which leave an offset. Gives the validation rows, and what was seen."""
    x, y, x_val, y_val = table(n_classes)
    x, x_val, steps, states = torch.tensor(x).float(), torch.tensor(x_val).float(), [], []
    optimiser = torch.optim.Adam(model.parameters(), lr=0.05)
    class_weights = torch.tensor([1.0, 8, 1][:n_classes])
    for _ in range(n_epochs):
        optimiser.zero_grad()
        logits = model.train()(x)
        logits = nn.functional.pad(logits, (n_classes - logits.shape[1], 0))
        nn.functional.cross_entropy(logits, torch.tensor(y), class_weights).backward()
        optimiser.step()
        steps.append(model.eval()(x_val).detach().numpy())
        states.append(deepcopy(model.state_dict()))
        stopper.update(steps[-1], y_val, model.state_dict(), weights)
    return x_val, y_val, steps, states


def probabilities(model, x):
    return softmax(as_columns(model(x).detach().numpy()), axis=1)


class Auxiliary(nn.Module):
    """Its last layer is another head, which gives no logits."""

    def __init__(self):
        super().__init__()
        self.main, self.other = nn.Linear(32, 3), nn.Linear(32, 3)

    def forward(self, x):
        logits, self.unused = self.main(x), self.other(x).detach()
        return logits


class Summed(Auxiliary):
    def forward(self, x):
        return self.main(x) + self.other(x)


class Scaled(nn.Linear):
    def __init__(self, *shape, start=1.0):
        super().__init__(*shape)
        self.scale = nn.Parameter(torch.tensor(start))

    def forward(self, x):
        return self.scale * super().forward(x)


HEADS = {
    "plain": lambda: [nn.Linear(32, 3)],
    "one logit": lambda: [nn.Linear(32, 1)],
    "log-probabilities": lambda: [nn.Linear(32, 3), nn.LogSoftmax(1)],
    "convolution": lambda: [nn.Unflatten(1, (32, 1)), nn.Conv1d(32, 3, 1), nn.Flatten()],
    "auxiliary": lambda: [Auxiliary()],
}


@pytest.mark.parametrize("head", HEADS)
def test_the_finished_model_is_the_best_one_calibrated_once(head):
    model, stopper = network(*HEADS[head]()), Stopper()
    n_classes, weights = (2, WEIGHTS) if head == "one logit" else (3, None)
    x_val, y_val, steps, _ = train(model, stopper, n_classes, weights, n_epochs=12)
    history, expected = recompute(steps, y_val, weights)
    assert stopper.best_step == np.argmin(history) + 1 < 12
    for _ in range(2):
        stopper.finish(model.train(), x_val)
        assert not model.training
        assert stopper.folded.intercept.any()
        assert probabilities(model, x_val) == pytest.approx(expected, abs=1e-4)
    model.load_state_dict(stopper.best_state)
    assert stopper.calibrate(model(x_val)) == pytest.approx(expected, abs=1e-4)
    wrapped = rtc_bench.CalibratedModule(model, stopper)
    assert wrapped(x_val).numpy() == pytest.approx(expected, abs=1e-4)
    assert stopper.beta == 1
    with pytest.raises(InputError, match="already folded"):
        rtc_bench.fold(model, stopper.folded, example=x_val)


def test_it_is_served_without_this_package():
    model, stopper = network(nn.Linear(32, 3)), Stopper()
    x_val, y_val, steps, _ = train(model, stopper)
    stopper.finish(model, lambda model: model(x_val))
    torch.save(model, "whole.pt")
    torch.save(model.state_dict(), "state.pt")
    code = """
        import torch
        fresh.load_state_dict(torch.load("state.pt"))
        models = torch.load("whole.pt", weights_only=False), fresh.eval()
        found = [model(x).softmax(1).detach().numpy() for model in models]
    """
    for found in served(code, x=x_val, fresh=network(nn.Linear(32, 3))):
        assert found == pytest.approx(recompute(steps, y_val)[1], abs=1e-4)


def test_it_averages_the_kept_weights_and_calibrates_that_model():
    model, stopper = network(nn.Linear(32, 3)), Stopper(keep=10)
    x_val, y_val, _, (*_, trained) = train(model, Stopper())
    states = []
    for _ in range(15):  # As a noisy optimiser circles a minimum.
        model.load_state_dict(trained)
        model[0].weight.data += 0.3 * torch.randn(32, 20)
        states.append(deepcopy(model.state_dict()))
        stopper.update(model(x_val), y_val, model.state_dict())
    kept = np.argsort(stopper.history)[:10]
    mean = {name: sum(states[step][name] for step in kept) / 10 for name in states[0]}
    model.load_state_dict(mean)
    logits = model(x_val).detach().numpy()
    assert plain.auto_refinement(logits, y_val) < min(stopper.history)
    stopper.finish(model, x_val)
    assert stopper.averaged_steps == tuple(sorted(kept + 1))
    expected = plain.auto(logits, y_val, logits)
    assert probabilities(model, x_val) == pytest.approx(expected, abs=1e-4)
    assert stopper.calibrate(model(x_val)) == pytest.approx(expected, abs=1e-4)


def test_it_falls_back_on_the_best_step_if_the_mean_is_worse():
    model, stopper = network(nn.Linear(32, 3)), Stopper()
    x_val, y_val, steps, _ = train(model, stopper)
    model.load_state_dict(stopper.best_state)
    stopper = Stopper(keep=2)
    for _ in range(2):
        stopper.update(model(x_val), y_val, model.state_dict())
        # The same function from other weights, whose mean with the first is no function at all.
        for weight in model[0].weight, model[0].bias, model[1].weight, model[1].running_mean:
            weight.data *= -1
    stopper.finish(model, x_val)
    assert len(stopper.averaged_steps) == 1
    assert probabilities(model, x_val) == pytest.approx(recompute(steps, y_val)[1], abs=1e-4)


@pytest.mark.parametrize("is_checked", [True, False])
def test_a_head_without_a_bias_takes_a_temperature_alone(is_checked):
    model, stopper = network(nn.Linear(32, 3, bias=False)), Stopper()
    if is_checked:
        before, draws = deepcopy(model.state_dict()), torch.get_rng_state()
        stopper.check(model, torch.ones(4, 20).cumsum(0))
        assert all(torch.equal(before[name], now) for name, now in model.state_dict().items())
        assert model.training
        assert torch.equal(torch.get_rng_state(), draws)
    x_val, y_val, steps, _ = train(model, stopper)
    history, _ = recompute(steps, y_val, intercept=False)
    assert stopper.history == pytest.approx(history, abs=1e-5)
    best = steps[stopper.best_step - 1]
    stopper.finish(model, x_val)
    assert model[-1].bias is None
    expected = plain.auto(best, y_val, best, intercept=False)
    assert probabilities(model, x_val) == pytest.approx(expected, abs=1e-4)


UNFOLDABLE = {
    "summed": lambda: [Summed()],
    "scaled": lambda: [Scaled(32, 3)],
    "normalised": lambda: [nn.Linear(32, 3), nn.BatchNorm1d(3)],
    "weight norm": lambda: [nn.utils.parametrizations.weight_norm(nn.Linear(32, 3))],
}


@pytest.mark.parametrize("head", UNFOLDABLE)
def test_what_cannot_be_folded_is_named_before_training_and_loses_nothing_after(head):
    model, stopper = network(*UNFOLDABLE[head]()), Stopper()
    x_val, y_val, steps, _ = train(model, stopper, n_epochs=6)
    with pytest.raises(InputError, match="fold=False"):
        Stopper().check(network(*UNFOLDABLE[head]()), x_val)
    with pytest.raises(InputError, match="fold=False"):
        stopper.finish(model, x_val)
    assert (model(x_val).detach().numpy() == steps[stopper.best_step - 1]).all()
    stopper.finish(model, x_val, fold=False)
    assert stopper.calibrate(model(x_val)) == pytest.approx(recompute(steps, y_val)[1], abs=1e-4)


def test_another_calibrator_stays_with_the_stopper_and_says_so():
    model, stopper = network(nn.Linear(32, 3)), Stopper(calibrator="ts")
    x_val, y_val, steps, _ = train(model, stopper, n_epochs=4)
    with pytest.warns(UserWarning, match="not calibrated"):
        stopper.finish(model, x_val)
    best = steps[stopper.best_step - 1]
    expected = plain.calibrated(best, y_val, best)
    loaded = pickle.loads(pickle.dumps(stopper))
    assert loaded.calibrate(model(x_val)) == pytest.approx(expected, abs=1e-5)


def test_a_stopper_does_not_apply_a_calibrator_that_fold_has_taken():
    model, stopper = network(nn.Linear(32, 3)), Stopper()
    x_val, *_ = train(model, stopper, n_epochs=3)
    rtc_bench.fold(model, stopper.calibrator, example=x_val)
    with pytest.raises(InputError, match="calibrate twice"):
        stopper.calibrate(model(x_val))


def test_a_pixels_classes_are_found_also_under_autocast():
    torch.manual_seed(0)
    model, images, stopper = nn.Conv2d(2, 3, 1), torch.randn(5, 2, 8, 8), Stopper()
    with torch.autocast("cpu"):
        stopper.check(model, images)
    logits, labels = model(images).movedim(1, -1).flatten(0, 2), (images[:, 0] > 0).flatten()
    stopper.update(logits, labels, model.state_dict())
    expected = stopper.calibrate(logits)
    stopper.finish(model, images)
    found = model(images).softmax(1).movedim(1, -1).flatten(0, 2).detach().numpy()
    assert found == pytest.approx(expected, abs=1e-5)


def test_other_rows_than_were_scored_are_refused():
    model, stopper = network(nn.Linear(32, 3)), Stopper()
    x_val, *_ = train(model, stopper, n_epochs=3)
    for rows in x_val.flip(0), x_val[:50]:
        with pytest.raises(InputError, match="does not give the logits that were scored"):
            stopper.finish(model, rows)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16])
def test_fold_calibrates_a_model_that_was_trained_without_a_stopper(dtype):
    model = network(nn.Linear(32, 3))
    x_val, y_val, *_ = train(model, Stopper())
    model, x_val = model.to(dtype), x_val.to(dtype)
    calibrator = rtc_bench.fit_calibrator(model(x_val), y_val)
    expected = calibrator.predict_proba(model(x_val))
    assert rtc_bench.fold(model, calibrator, example=(x_val[:8],)) is model
    found = model(x_val).double().softmax(1).detach().numpy()
    assert found == pytest.approx(expected, abs=0.01 if dtype == torch.bfloat16 else 1e-6)


def test_misuse_of_fold_names_its_cause():
    logits, labels = plain.waves()
    shifted, x = rtc_bench.fit_calibrator(logits / 100, labels), torch.ones(2, 4)
    for model, calibrator, example, cause in [
        (nn.Linear(4, 3), shifted, None, "example=x"),
        (nn.Linear(4, 3, bias=False), shifted, x, "intercept=False"),
        (nn.Linear(4, 5), shifted, x, "for 3 classes, but the model has 5"),
        (Scaled(4, 3, start=3.0), shifted, x, "No calibrator can be folded"),
        (nn.Linear(4, 3), rtc_bench.fit_calibrator(logits, labels, "ts"), x, "not this 'ts'"),
        ("model", shifted, x, "A str cannot"),
    ]:
        with pytest.raises(InputError, match=cause):
            rtc_bench.fold(model, calibrator, example)
