import gc

import numpy as np
import pytest
import torch
import toy

from rtc_bench.data.sources.images.named import image_collection
from rtc_bench.models.base import Training

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def trained(name, device, n_steps, **changes):
    model = toy.MODELS[name]
    data = toy.images(n_train=450) if model.suite == "vision" else toy.table(n_rows=900)
    trainee = model(data.split(0).problem, Training({**model.defaults, **changes}, 6, 0, device))
    for _ in range(n_steps):
        trainee.step()
    return trainee


@pytest.mark.parametrize("name", ["mlp", "realmlp"])
def test_tabular_training_follows_the_cpus(name):
    on_cpu, on_gpu = (trained(name, device, 4, dropout=0.0) for device in ("cpu", "cuda:0"))
    np.testing.assert_allclose(on_gpu.logits("test"), on_cpu.logits("test"), atol=0.02, rtol=0.02)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 0.02), ("bfloat16", 0.5)])
def test_a_resnets_update_follows_the_cpus(precision, tolerance):
    """Only one: within four, a change of 1e-6 to the weights has grown to the logits' own size."""
    model = toy.MODELS["resnet18"]
    problem = image_collection("bundled")[0].load(143).split(0).problem
    moves = []
    for device, chosen in (("cpu", "float32"), ("cuda:0", precision)):
        trainee = model(problem, Training({**model.defaults, "precision": chosen}, 6, 0, device))
        before = torch.cat([p.detach().flatten() for p in trainee.network.parameters()])
        trainee.step()
        after = torch.cat([p.detach().flatten() for p in trainee.network.parameters()])
        moves.append((after - before).cpu())
    assert (moves[1] - moves[0]).norm() < tolerance * moves[0].norm()


@pytest.mark.parametrize("name", ["realmlp", "narrow-wrn"])
def test_a_replayed_graph_equals_eager_training_with_dropout_and_schedules(name, set_limit):
    replayed = trained(name, "cuda:0", 6).logits("test")
    set_limit("calls before a CUDA graph", 10**9)
    np.testing.assert_array_equal(trained(name, "cuda:0", 6).logits("test"), replayed)


def test_a_compiled_mixed_precision_run_resumes_exactly():
    unbroken, first, resumed = (
        trained("resnet18", "cuda:0", n_steps, precision="bfloat16") for n_steps in (6, 2, 0)
    )
    resumed.load_state(first.state())
    for _ in range(4):
        resumed.step()
    np.testing.assert_array_equal(resumed.logits("test"), unbroken.logits("test"))


def test_a_graph_outlives_another_models():
    expected = trained("realmlp", "cuda:0", 6).logits("test")
    survivor = trained("realmlp", "cuda:0", 3)
    trained("mlp", "cuda:0", 3)
    gc.collect()
    torch.cuda.empty_cache()
    for _ in range(3):
        survivor.step()
    np.testing.assert_array_equal(survivor.logits("test"), expected)
