import copy

import numpy as np
import pytest
import torch
import toy

from rtc_bench.models.base import Training

NARROW = [toy.MODELS[name] for name in ("narrow-resnet", "narrow-wrn")]


def start(model, problem, device="cpu", **changes):
    return model(problem, Training({**model.defaults, **changes}, 3, 0, device))


@pytest.mark.parametrize(
    ("name", "counts", "last_side"),
    [("resnet18", [11_173_962, 11_220_132], 4), ("wrn28-10", [36_479_194, 36_536_884], 8)],
)
def test_parameter_counts(name, counts, last_side):
    with torch.device("meta"):
        networks = [toy.MODELS[name].build(3, n_classes) for n_classes in (10, 100)]
        assert networks[0].body(torch.empty(2, 3, 32, 32)).shape[2:] == (last_side, last_side)
    assert [sum(p.numel() for p in network.parameters()) for network in networks] == counts


def test_the_half_width_resnet_equals_one_with_plain_convolutions():
    half = toy.MODELS["half-resnet"]
    plain = type("Plain", (toy.MODELS["resnet18"],), {"widths": half.widths, "stem_stride": 2})
    images, found = torch.randn(8, 3, 32, 32, dtype=torch.float64), []
    for model in (half, plain):
        torch.manual_seed(0)
        network = model.build(3, 10).double()
        logits = network(images)
        gradients = torch.autograd.grad(logits.square().sum(), list(network.parameters()))
        found.append([logits, *gradients])
    torch.testing.assert_close(*found)


def test_wide_resnets_initialisation():
    network = NARROW[1].build(3, 10)
    last = [m for m in network.modules() if isinstance(m, torch.nn.Conv2d)][-3]
    assert last.weight.shape == (64, 32, 3, 3)
    assert last.weight.var().item() == pytest.approx(2 / (9 * 64), rel=0.1)
    assert not network.head.bias.any()


def test_scoring_leaves_batch_norm_and_training_mode_alone():
    model = start(NARROW[1], toy.images().split(0).problem)
    model.step()
    before = copy.deepcopy(model.network.state_dict())
    np.testing.assert_array_equal(model.logits("val"), model.logits("val"))
    torch.testing.assert_close(model.network.state_dict(), before, atol=0, rtol=0)
    assert all(module.training for module in model.network.modules())


def test_mixed_precision_still_gives_float32_logits():
    problem = toy.images(n_train=20, n_test=4).split(0).problem
    full, mixed = (start(NARROW[0], problem, precision=p) for p in ("float32", "bfloat16"))
    logits = mixed.device_logits("test")
    assert not torch.equal(logits, logits.bfloat16().float())
    assert not torch.equal(logits, full.device_logits("test"))
    torch.testing.assert_close(logits, full.device_logits("test"), atol=0.02, rtol=0)


class OneDeviceOnly(torch.overrides.TorchFunctionMode):
    """Meta tensors tolerate a CPU tensor beside them in some operations, where CUDA would not."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        leaves = torch.utils._pytree.tree_leaves((args, kwargs))
        devices = {leaf.device.type for leaf in leaves if isinstance(leaf, torch.Tensor)}
        assert len(devices) <= 1, f"{function} mixes {devices}"
        return function(*args, **(kwargs or {}))


@pytest.mark.parametrize("name", ["narrow-resnet", "narrow-wrn", "mlp", "realmlp"])
def test_an_epoch_stays_on_its_device_and_never_reads_a_value_back(name, monkeypatch):
    """Meta tensors have no values, so any synchronisation with the host raises."""

    def plain_step(optimiser):  # The fused kernel has no meta version.
        (group,) = optimiser.param_groups
        for parameter in group["params"]:
            optimiser.state[parameter]["momentum_buffer"].add_(group["lr"] * parameter.grad)

    monkeypatch.setattr(torch.optim.SGD, "step", plain_step)
    model = toy.MODELS[name]
    trainee = start(model, toy.split_for(model).problem, "meta")
    # A step begins by sending the epoch's random draws over, which is the one transfer allowed.
    with OneDeviceOnly():
        trainee.step()
        assert trainee.device_logits("test").device.type == "meta"
