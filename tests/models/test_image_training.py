"""Augmentation and SGD against plain versions, which need the same random draws."""

import copy

import numpy as np
import pytest
import torch
import toy

from rtc_bench.data.images import Pictures
from rtc_bench.models.base import Training
from rtc_bench.models.vision import network as vision
from rtc_bench.models.vision.augment import DeviceImages, draw_epoch


def augment_one(image, top, left, flip, hole_y, hole_x, mean, spread):
    image = np.pad(image, [(4, 4), (4, 4), (0, 0)])[top : top + 32, left : left + 32]
    image = (image[:, ::-1] if flip else image) / 255
    image[max(hole_y - 8, 0) : hole_y + 8, max(hole_x - 8, 0) : hole_x + 8] = 0
    return ((image - np.divide(mean, 255)) / np.divide(spread, 255)).transpose(2, 0, 1)


@pytest.mark.parametrize("n_channels", [1, 3])
def test_batched_augmentation_equals_one_image_at_a_time(n_channels):
    pixels = np.random.default_rng(0).integers(1, 256, (400, 32, 32, n_channels), dtype=np.uint8)
    normalisation = (125.3, 123.0, 113.9)[:n_channels], (63.0, 62.1, 66.7)[:n_channels]
    images = DeviceImages(Pictures(pixels, normalisation), torch.device("cpu"))
    draws = draw_epoch(400, torch.Generator().manual_seed(0))
    assert sorted(draws[:, 0].tolist()) == list(range(400))
    assert (draws.amin(0)[1:].tolist(), draws.amax(0)[1:].tolist()) == ([0] * 5, [8, 8, 1, 31, 31])

    batch = images.augmented(draws)
    expected = [augment_one(pixels[i], *rest, *normalisation) for i, *rest in draws.tolist()]
    np.testing.assert_allclose(batch, expected, atol=1e-5)
    assert batch.is_contiguous(memory_format=torch.channels_last)
    untouched = [augment_one(image, 4, 4, 0, 99, 99, *normalisation) for image in pixels[390:]]
    np.testing.assert_allclose(images.plain(390, 500), untouched, atol=1e-5)


def test_the_schedules_scale_with_the_number_of_epochs():
    rates = [vision.learning_rate("step", epoch, 300) for epoch in (0, 99, 100, 199, 200, 299)]
    assert rates == pytest.approx([0.1, 0.1, 0.01, 0.01, 0.001, 0.001])
    assert [vision.learning_rate("step", epoch, 6) for epoch in range(6)] == pytest.approx(rates)
    cosine = [vision.learning_rate("cosine", epoch, 300) for epoch in (0, 100, 150)]
    assert cosine == pytest.approx([0.1, 0.075, 0.05])


def test_training_equals_a_plain_sgd_loop_that_keeps_the_short_batch(monkeypatch):
    problem, epochs = toy.images(n_train=160).split(0).problem, []

    def remember(*arguments):
        epochs.append(draw_epoch(*arguments))
        return epochs[-1]

    monkeypatch.setattr(vision, "draw_epoch", remember)
    model = toy.MODELS["narrow-resnet"]
    ours = model(problem, Training(model.defaults | {"weight_decay": 0.05}, 3, 0))
    network = copy.deepcopy(ours.network)
    optimiser = torch.optim.SGD(network.parameters(), 0.1, momentum=0.9, weight_decay=0.05)
    scheduler = torch.optim.lr_scheduler.MultiStepLR(optimiser, [1, 2])
    images = DeviceImages(problem.train, torch.device("cpu"))
    for _ in range(3):
        ours.step()
        for draws in (epochs[-1][:128], epochs[-1][128:]):
            optimiser.zero_grad()
            labels = torch.tensor(problem.train_labels)[draws[:, 0]]
            torch.nn.functional.cross_entropy(network(images.augmented(draws)), labels).backward()
            optimiser.step()
        scheduler.step()
    assert not torch.equal(epochs[0], epochs[1])
    torch.testing.assert_close(ours.network.state_dict(), network.state_dict(), atol=2e-3, rtol=0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_augmentation_equals_the_cpus():
    pictures = toy.images().split(0).problem.train
    draws = draw_epoch(len(pictures.pixels), torch.Generator().manual_seed(0))
    on_cpu, on_gpu = (
        DeviceImages(pictures, torch.device(device)).augmented(draws.to(device)).cpu()
        for device in ("cpu", "cuda")
    )
    torch.testing.assert_close(on_gpu, on_cpu)
