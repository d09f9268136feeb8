"""The written-out layers and optimiser, one by one. test_networks.py tests whole networks."""

import numpy as np
import pytest
import torch

from rtc_bench.models.tabular.activation import ACTIVATIONS
from rtc_bench.models.tabular.adam import FlatAdam, Group
from rtc_bench.models.tabular.by_hand import ByHand, Dense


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
