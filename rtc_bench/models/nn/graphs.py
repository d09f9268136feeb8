"""CUDA graphs: a training step of hundreds of small kernels, launched as one."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

# Eager calls come first, so that libraries pick their kernels and optimisers make their state.
_EAGER_CALLS = 3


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
        self._inputs: list[Tensor] = []

    def __call__(self, *inputs: Tensor) -> None:
        if not inputs[0].is_cuda:
            self._function(*inputs)
        elif self._n_eager < _EAGER_CALLS:
            self._n_eager += 1
            self._function(*inputs)
        else:
            self._graph = self._graph or self._record(inputs)
            for recorded, given in zip(self._inputs, inputs, strict=True):
                recorded.copy_(given)
            self._graph.replay()

    def _record(self, inputs: Sequence[Tensor]) -> torch.cuda.CUDAGraph:
        self._inputs = [tensor.clone() for tensor in inputs]
        graph = torch.cuda.CUDAGraph()
        for generator in self._generators:
            graph.register_generator_state(generator)
        with torch.cuda.graph(graph):
            self._function(*self._inputs)
        return graph
