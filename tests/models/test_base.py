"""What every registered model must do, on every device at hand."""

import json

import numpy as np
import pytest
import torch
import toy

import rtc_bench
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.data.dataset import Shape
from rtc_bench.models.base import Training

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
MODELS = list(toy.MODELS.values())
TABULAR = [model for model in MODELS if model.suite == "tabular"]
CASES = [
    *(pytest.param(model, "cpu", id=model.name) for model in MODELS),
    *(
        pytest.param(model, "cuda:0", id=f"{model.name}-cuda", marks=needs_gpu)
        for model in MODELS
        if model.uses_gpu
    ),
]


def is_heavy(model, device):
    return device == "cpu" and model.step_seconds(Shape(200, 10, 3), model.defaults) > 1


def small_split(model, device):
    if model.suite == "tabular":
        return toy.table(n_rows=900).split(0)
    sizes = (3, 2) if is_heavy(model, device) else (150, 40) if device == "cpu" else (450, 40)
    return toy.images(*sizes).split(0)


def start(model, problem, device, settings=None, seed=0, n_steps=6):
    return model(problem, Training(settings or model.defaults, n_steps, seed, device))


def busiest_settings(model):
    """The defaults, or a drawn configuration with its randomness switched on."""
    if model.search_steps is None:
        return model.defaults
    drawn = model.sample(np.random.default_rng(0))
    return {**drawn, **{key: 0.5 for key in ("dropout", "subsample") if key in drawn}}


@pytest.mark.parametrize(("model", "device"), CASES)
def test_it_keeps_the_contract_of_plugins(model, device):
    n_steps = 1 if is_heavy(model, device) else 3
    rtc_bench.check_model(model, n_steps, device, **busiest_settings(model))


@pytest.mark.parametrize(("model", "device"), [c for c in CASES if not is_heavy(*c.values)])
def test_it_learns(model, device):
    split = small_split(model, device)
    n_steps = 16 if device == "cpu" else 90  # The large networks take longer to settle.
    trainee = start(model, split.problem, device, n_steps=n_steps)
    for _ in range(n_steps):
        trainee.step()
    assert trainee.logits("val").dtype == np.float32
    refined = Predictions(trainee.logits("test"), split.test_labels).scaled_losses
    assert refined.logloss < 0.6 * np.log(3)


@pytest.mark.parametrize(("model", "device"), [c for c in CASES if c.values[0] in TABULAR])
@pytest.mark.parametrize(
    "sizes",
    [{"n_numbers": 0}, {"categories": ()}, {"n_rows": 12, "n_classes": 2}],
    ids=["no numbers", "no categories", "12 rows"],
)
def test_drawn_configurations_train_on_any_table(model, device, sizes):
    split = toy.table(**{"n_rows": 80, **sizes}).split(0)
    for seed in range(8):
        settings = model.sample(np.random.default_rng(seed))
        assert settings.keys() == model.defaults.keys()
        assert json.loads(json.dumps(settings)) == settings
        trainee = start(model, split.problem, device, settings)
        for _ in range(5):
            trainee.step()
        logits = trainee.logits("test")
        assert logits.shape == (len(split.test_labels), split.problem.n_classes)
        assert np.isfinite(logits).all()


@pytest.mark.parametrize(("model", "device"), [c for c in CASES if not is_heavy(*c.values)])
def test_weights_if_it_has_them_are_a_copy_of_all_that_decides_its_logits(model, device):
    trainee = start(model, small_split(model, device).problem, device)
    trainee.step()
    weights, logits = trainee.weights(), trainee.logits("val")
    if weights is None:
        pytest.skip("its weights are not averaged")
    trainee.step()
    assert not np.array_equal(trainee.logits("val"), logits)
    trainee.set_weights(weights.astype(float))
    np.testing.assert_array_equal(trainee.logits("val"), logits)
