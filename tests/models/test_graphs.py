"""What needs no GPU. The rest is in test_cuda.py."""

from types import SimpleNamespace
from unittest import mock

import torch

from rtc_bench.models import graphs


def test_float32_products_are_not_tf32_whatever_was_set_before():
    torch.set_float32_matmul_precision("high")  # As TORCH_ALLOW_TF32_CUBLAS_OVERRIDE=1 does.
    try:
        graphs.use_device("cuda")
        assert not torch.backends.cuda.matmul.allow_tf32
    finally:
        torch.set_float32_matmul_precision("highest")


def test_living_graphs_never_share_a_stream_and_a_dead_ones_is_reused(monkeypatch):
    cuda = mock.MagicMock(Stream=lambda device: mock.Mock())
    monkeypatch.setattr(torch, "cuda", cuda)

    def stream_of(graphed, device="first card"):
        graphed(SimpleNamespace(is_cuda=True, device=device))
        return cuda.stream.call_args.args[0]

    first, second, third, elsewhere = (graphs.Graphed(id) for _ in range(4))
    stream = stream_of(first)
    assert stream_of(first) is stream
    assert stream_of(second) is not stream
    del first
    assert stream_of(elsewhere, "second card") is not stream
    assert stream_of(third) is stream
