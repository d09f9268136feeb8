"""CUDA graphs: a training step of hundreds of small kernels, launched as one."""

import gc
import weakref
from collections import defaultdict
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

# Eager calls come first, so that libraries pick their kernels and allocate their workspaces.
EAGER_CALLS = 3
# Streams are reused, since cuBLAS may keep a workspace for every one that it has seen.
_idle_streams: dict[torch.device, list[torch.cuda.Stream]] = defaultdict(list)


def use_device(name: str) -> torch.device:
    """Make a card the current one, on which graphs record. Plain "cuda" is the current one."""
    device = torch.device(name)
    if device.type == "cuda":
        # NVIDIA's containers set TORCH_ALLOW_TF32_CUBLAS_OVERRIDE, which turns float32 into TF32.
        torch.set_float32_matmul_precision("highest")
        if device.index is not None:
            torch.cuda.set_device(device)
    return device


class Graphed:
    """Calls `function` on tensors of fixed shapes; on CUDA, by replaying a recording of it.

    The function must work through side effects on tensors that outlive it, and draw random
    numbers only from the default generator or from `generators`.
    """

    def __init__(
        self, function: Callable[..., None], generators: Sequence[torch.Generator] = ()
    ) -> None:
        self._function = function
        self._generators = generators
        self._n_eager = 0
        self._graph: torch.cuda.CUDAGraph | None = None
        self._stream: torch.cuda.Stream | None = None
        self._inputs: list[Tensor] = []

    def __call__(self, *inputs: Tensor) -> None:
        if not inputs[0].is_cuda:
            self._function(*inputs)
        elif self._n_eager < EAGER_CALLS:
            self._n_eager += 1
            self._warm_up(inputs)
        else:
            self._graph = self._graph or self._record(inputs)
            for recorded, given in zip(self._inputs, inputs, strict=True):
                recorded.copy_(given)
            self._graph.replay()

    def _warm_up(self, inputs: Sequence[Tensor]) -> None:
        main, side = torch.cuda.current_stream(), self._own_stream(inputs[0].device)
        side.wait_stream(main)
        with torch.cuda.stream(side):
            self._function(*inputs)
        main.wait_stream(side)

    def _record(self, inputs: Sequence[Tensor]) -> torch.cuda.CUDAGraph:
        self._inputs = [tensor.clone() for tensor in inputs]
        graph = torch.cuda.CUDAGraph()
        # Recent versions of torch find the generators by themselves, and are dropping this call.
        if register := getattr(graph, "register_generator_state", None):
            for generator in self._generators:
                register(generator)
        # Collecting an earlier model's graph in the middle of a recording would spoil it.
        gc.disable()
        try:
            with torch.cuda.graph(graph, stream=self._own_stream(inputs[0].device)):
                self._function(*self._inputs)
        finally:
            gc.enable()
        return graph

    def _own_stream(self, device: torch.device) -> torch.cuda.Stream:
        """A stream that no other living graph was recorded on.

        Destroying a graph frees its stream's cuBLAS workspace, even if another graph still uses it
        (https://github.com/pytorch/pytorch/issues/193402).
        """
        if self._stream is None:
            idle = _idle_streams[device]
            self._stream = idle.pop() if idle else torch.cuda.Stream(device)
            weakref.finalize(self, idle.append, self._stream)
        return self._stream
