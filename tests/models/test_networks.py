import copy
import math
from unittest import mock

import numpy as np
import pytest
import torch
import toy
from scipy.sparse import csr_array
from torch.utils._python_dispatch import TorchDispatchMode

from rtc_bench.data.dataset import Problem
from rtc_bench.data.table import Features
from rtc_bench.models.base import Training

MLP, RealMLP = toy.MODELS["mlp"], toy.MODELS["realmlp"]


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
    rows = Features(np.empty((3, 0), np.float32), codes, (1, 2, 3))
    (encoded,) = MLP.encode(Problem(rows, np.zeros(3), rows, rows, 2))["val"]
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


def realmlp_factors(name):
    """The table of learning-rate and decay factors."""
    if name.startswith(("embedding.numbers", "alphas")):
        return 0.1, 1
    return {"bias": (0.1, 0), "scales": (6, 1)}.get(name.split(".")[-1], (1, 1))


def realmlp_schedules(t):
    flat_cos = 1 if t < 0.5 else (1 + math.cos(math.pi * (2 * t - 1))) / 2
    return (1 - math.cos(2 * math.pi * math.log2(1 + 15 * t))) / 2, flat_cos


@pytest.mark.parametrize(
    ("model", "changes", "sizes"),
    [
        (MLP, {"weight_decay": 0.5}, {}),
        (MLP, {}, {"categories": (100,) * 20}),
        *((RealMLP, {"embedding": kind, "label_smoothing": 0.1}, {}) for kind in ("pbld", "plr")),
    ],
)
def test_training_follows_torchs_adamw_with_the_papers_factors_and_schedules(model, changes, sizes):
    problem, n_steps, real = toy.table(n_rows=200, **sizes).split(0).problem, 7, model is RealMLP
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


@pytest.mark.parametrize(("n_columns", "is_sparse"), [(2, False), (20, True)])
def test_only_thousands_of_one_hot_columns_are_multiplied_sparsely(n_columns, is_sparse):
    model = start(MLP, toy.table(n_rows=200, categories=(100,) * n_columns).split(0).problem)
    product = csr_array.__matmul__
    with mock.patch.object(csr_array, "__matmul__", autospec=True, side_effect=product) as spy:
        model.step()
    assert spy.called == is_sparse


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
