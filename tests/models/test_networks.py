import copy
import math

import numpy as np
import pytest
import torch
import toy
from torch.utils._python_dispatch import TorchDispatchMode

from rtc_bench.data.dataset import Problem
from rtc_bench.data.table import Features
from rtc_bench.models.base import Training
from rtc_bench.models.tabular.activation import ACTIVATIONS
from rtc_bench.models.tabular.adam import FlatAdam, Group
from rtc_bench.models.tabular.by_hand import ByHand, Dense
from rtc_bench.models.tabular.mlp import MLP
from rtc_bench.models.tabular.one_hot import one_hot
from rtc_bench.models.tabular.realmlp import RealMLP


def start(model, problem, n_steps=4, **changes):
    return model(problem, Training({**model.defaults, **changes}, n_steps, seed=0))


@pytest.mark.parametrize(("model", "width", "size"), [(MLP, 27, 139_523), (RealMLP, 35, 142_703)])
def test_input_width_and_parameter_count(model, width, size):
    network = start(model, toy.table().split(0).problem).network
    assert (width, 256) in [parameter.shape for parameter in network.parameters()]
    assert sum(parameter.numel() for parameter in network.parameters()) == size
    trained = [parameter for group in network.groups() for parameter in group.parameters]
    assert sum(parameter.numel() for parameter in trained) == size


def test_the_one_hot_rule():
    codes = np.array([[0, 0, 0], [1, 1, 1], [1, 2, 3]])
    encoded = one_hot(Features(np.empty((3, 0)), codes, (1, 2, 3)), range(3))
    assert encoded.tolist() == [[-1, 0, 0, 0, 0], [1, 1, 1, 0, 0], [1, -1, 0, 0, 1]]


def test_robust_scaling_is_fitted_on_the_training_rows():
    def rows(*columns):
        numbers = np.array(columns, np.float32).T
        return Features(numbers, np.empty((len(numbers), 0), np.int32), ())

    train, held_out = rows([0, 1, 2, 3, 4], [0, 0, 0, 0, 8], [5] * 5), rows([10], [4], [9])
    numbers = RealMLP.encode(Problem(train, np.zeros(5), held_out, held_out, 2))["val"][0]
    assert numbers[0].tolist() == pytest.approx([4 / math.sqrt(1 + 16 / 9), 3 / math.sqrt(10), 0])


def test_realmlp_starts_with_unit_spread_and_each_kink_inside_the_data():
    problem = toy.table().split(0).problem
    network, outputs = start(RealMLP, problem).network, []
    for layer in [*network.linears, network.output]:
        layer.register_forward_hook(lambda _, __, output: outputs.append(output.detach()))
    network(*RealMLP.encode(problem)["train"], dropout=None)
    assert len(outputs) == 4
    for output in outputs:
        np.testing.assert_allclose(output.std(dim=0, correction=0), 1, rtol=1e-4)
        assert (output.amin(dim=0) < 0).all()
        assert (output.amax(dim=0) > 0).all()


@pytest.mark.parametrize("kind", ACTIVATIONS)
def test_a_layer_by_hand_and_its_gradients_equal_torchs(kind):
    generator = torch.Generator().manual_seed(0)
    x, weight, bias, alpha = (
        torch.randn(shape, generator=generator).requires_grad_()
        for shape in ((200, 9), (9, 37), (37,), (37,))
    )
    x.data[:2] *= 100
    FlatAdam([Group([weight, bias, alpha])], 0.95)
    layer = Dense(weight, bias, 0.5, kind, alpha)
    output = torch.from_numpy(layer.forward(x.detach().numpy(), True, 0.25, seed=1))
    z = 0.5 * x @ weight + bias
    expected = (z + alpha * (ACTIVATIONS[kind](z) - z)) * (output != 0) / 0.75
    torch.testing.assert_close(output, expected, atol=1e-4, rtol=1e-4)
    upstream = torch.randn(output.shape, generator=generator)
    of_x = torch.from_numpy(layer.backward(upstream.numpy().copy(), to_input=True))
    gradients = torch.autograd.grad(expected, (x, weight, bias, alpha), upstream)
    ours = of_x, weight.grad, bias.grad, alpha.grad
    torch.testing.assert_close(ours, gradients, atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("model", [MLP, RealMLP])
def test_drawn_networks_by_hand_have_autograds_logits_and_gradients(model, seed):
    sizes = [{}, {"n_numbers": 0}, {"categories": (9, 12)}][seed % 3]
    problem = toy.table(**sizes).split(0).problem
    network = start(model, problem, **model.sample(np.random.default_rng(seed))).network
    inputs, twin = model.encode(problem)["train"], network.by_hand()
    logits = twin.logits([tensor.numpy() for tensor in inputs], learning=True)
    twin.backpropagate(logits, problem.train_labels, 0.1)

    expected, parameters = network(*inputs, dropout=None), list(network.parameters())
    np.testing.assert_allclose(logits, expected.detach(), atol=1e-4)
    labels = torch.tensor(problem.train_labels)
    loss = torch.nn.functional.cross_entropy(expected, labels, label_smoothing=0.1)
    for parameter, gradient in zip(parameters, torch.autograd.grad(loss, parameters), strict=True):
        assert (parameter.grad - gradient).norm() <= 1e-2 * gradient.norm() + 1e-8


def test_dropout_masks_have_the_right_rate_and_no_pattern():
    weight, bias = torch.eye(256).requires_grad_(), torch.zeros(256).requires_grad_()
    FlatAdam([Group([weight, bias])], 0.95)

    def dropped(n_hidden, seed):
        network = ByHand([Dense(weight, bias)] * (n_hidden + 1))
        return network.logits([np.ones((512, 256), np.float32)], True, 0.15, seed) == 0

    first = dropped(1, seed=7)
    assert first.mean() == pytest.approx(0.15, abs=0.004)
    assert dropped(2, seed=7).mean() == pytest.approx(1 - 0.85**2, abs=0.004)
    for other in (dropped(1, 2**32 - 1), np.roll(first, 1, axis=0), np.roll(first, 1, axis=1)):
        assert (first & other).mean() == pytest.approx(0.15**2, abs=0.002)


def test_the_update_for_gpus_equals_the_compiled_one():
    weights = [torch.linspace(-1, 1, 50).requires_grad_() for _ in range(2)]
    compiled, plain = (FlatAdam([Group([weight], 0.5, 3.0)], 0.95) for weight in weights)
    for n_done in range(5):
        rates = torch.tensor(compiled.rates(n_done, 0.1, 0.2))
        weights[0].grad.copy_(2 * weights[0].detach())
        compiled.update_from_gradients(rates.numpy())
        plain.update(weights[1].square().sum(), rates)
    torch.testing.assert_close(compiled.state, plain.state)


def realmlp_factors(name):
    """The table of learning-rate and decay factors."""
    if name.startswith(("embedding.numbers", "alphas")):
        return 0.1, 1
    return {"bias": (0.1, 0), "scales": (6, 1)}.get(name.split(".")[-1], (1, 1))


def realmlp_schedules(t):
    flat_cos = 1 if t < 0.5 else (1 + math.cos(math.pi * (2 * t - 1))) / 2
    return (1 - math.cos(2 * math.pi * math.log2(1 + 15 * t))) / 2, flat_cos


@pytest.mark.parametrize(
    ("model", "changes"),
    [
        (MLP, {"weight_decay": 0.5}),
        *((RealMLP, {"embedding": kind, "label_smoothing": 0.1}) for kind in ("pbld", "plr")),
    ],
)
def test_training_follows_torchs_adamw_with_the_papers_factors_and_schedules(model, changes):
    problem, n_steps, real = toy.table(n_rows=200).split(0).problem, 7, model is RealMLP
    ours = start(model, problem, n_steps, dropout=0.0, **changes)
    settings, network = ours.hyperparameters, copy.deepcopy(ours.network)
    groups = [{"params": [p], "name": name} for name, p in network.named_parameters()]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.95 if real else 0.999))
    inputs, labels = model.encode(problem), torch.tensor(problem.train_labels)
    for step in range(n_steps):  # 128 rows train, so an epoch is one batch of all of them.
        ours.step()
        rate, decay = realmlp_schedules(step / n_steps) if real else (1, 1)
        for group in optimiser.param_groups:
            f, g = realmlp_factors(group["name"]) if real else (1, 1)
            group["lr"] = f * rate * settings["learning_rate"]
            group["weight_decay"] = f * g**2 * decay * settings["weight_decay"]
        optimiser.zero_grad()
        logits, smoothing = network(*inputs["train"], dropout=None), 0.1 if real else 0
        torch.nn.functional.cross_entropy(logits, labels, label_smoothing=smoothing).backward()
        optimiser.step()
    expected = network(*inputs["val"], dropout=None).detach()
    np.testing.assert_allclose(ours.logits("val"), expected, atol=1e-3)


def test_sparse_one_hot_columns_train_like_dense_ones(monkeypatch):
    problem = toy.table(n_rows=1500, categories=(900, 900)).split(0).problem
    models = []
    for width in (1000, 10**9):
        monkeypatch.setattr("rtc_bench.models.tabular.by_hand._SPARSE_WIDTH", width)
        models.append(MLP(problem, Training(MLP.defaults, 1, 0)))
        models[-1].step()
    assert [isinstance(model._arrays["val"][0], np.ndarray) for model in models] == [False, True]
    np.testing.assert_allclose(*(model.logits("test") for model in models), atol=1e-4)


def test_only_the_embeddings_gradient_is_asked_to_repeat_exactly():
    asked = set()

    class Watching(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            if torch.are_deterministic_algorithms_enabled():
                asked.add(operation.overloadpacket.__name__)
            return operation(*args, **(kwargs or {}))

    problem = toy.table().split(0).problem
    logits = start(RealMLP, problem).network(*RealMLP.encode(problem)["train"], dropout=None)
    with Watching():
        logits.sum().backward()
    assert asked == {"embedding_dense_backward"}
    assert not torch.are_deterministic_algorithms_enabled()
