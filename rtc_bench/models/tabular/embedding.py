"""RealMLP's input layers, in torch and by hand."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rtc_bench.calibration.jit import f32, kernel
from rtc_bench.models.base import Hyperparameters
from rtc_bench.models.tabular.by_hand import Learned
from rtc_bench.models.tabular.network import uniform

_CATEGORY_WIDTH = 8
_NUMBER_WIDTH = 4
_N_WAVES = 16


class _NumberEmbedding(nn.Module):
    """Four values for each number, from waves of learned frequency: PBLD, PL or PLR."""

    def __init__(self, n_numbers: int, kind: str, sigma: float, generator: torch.Generator) -> None:
        super().__init__()
        self.kind = kind
        n_frequencies = _N_WAVES if kind == "pbld" else _N_WAVES // 2
        n_outputs = _NUMBER_WIDTH - 1 if kind == "pbld" else _NUMBER_WIDTH
        # Rows come last in every activation here, so that torch's loops run over the long axis.
        draws = torch.randn(n_numbers, n_frequencies, 1, generator=generator)
        self.frequencies = nn.Parameter(sigma * draws)
        if kind == "pbld":
            self.phases = uniform(math.pi, n_numbers, _N_WAVES, 1, generator=generator)
        self.weight = uniform(0.25, n_numbers, n_outputs, _N_WAVES, generator=generator)
        self.bias = uniform(0.25, n_numbers, n_outputs, 1, generator=generator)

    def forward(self, numbers: Tensor) -> Tensor:
        columns = numbers.T.contiguous()[:, None, :]
        angles = self.frequencies * (2 * math.pi * columns)
        if self.kind == "pbld":
            mixed = torch.baddbmm(self.bias, self.weight, angles.add_(self.phases).cos())
            embedded = torch.cat([mixed, columns], dim=1)
        else:
            waves = torch.cat([angles.cos(), angles.sin()], dim=1)
            embedded = torch.baddbmm(self.bias, self.weight, waves)
        return (embedded.relu() if self.kind == "plr" else embedded).flatten(0, 1).T


class _NumberEmbeddingByHand:
    def __init__(self, module: _NumberEmbedding) -> None:
        self._kind = module.kind
        self._learned = {name: Learned.of(value) for name, value in module.named_parameters()}

    def forward(self, numbers: np.ndarray) -> np.ndarray:
        frequencies, weight, bias = (
            self._learned[n].value for n in ("frequencies", "weight", "bias")
        )
        columns = np.ascontiguousarray(numbers.T)[:, None, :]
        self._turns = f32(2 * math.pi) * columns
        self._angles = angles = frequencies * self._turns
        if self._kind == "pbld":
            angles += self._learned["phases"].value
            self._waves = np.cos(angles)
            embedded = np.concatenate([weight @ self._waves + bias, columns], axis=1)
        else:
            self._waves = np.concatenate([np.cos(angles), np.sin(angles)], axis=1)
            embedded = weight @ self._waves + bias
        self._embedded = np.maximum(embedded, 0) if self._kind == "plr" else embedded
        return self._embedded.reshape(-1, len(numbers)).T

    def backward(self, upstream: np.ndarray) -> None:
        frequencies, weight, bias = (self._learned[n] for n in ("frequencies", "weight", "bias"))
        of_embedded = np.ascontiguousarray(upstream.T).reshape(self._embedded.shape)
        if self._kind == "plr":
            of_embedded = of_embedded * (self._embedded > 0)
        of_mixed = of_embedded[:, : bias.value.shape[1]]
        of_mixed.sum(axis=2, keepdims=True, out=bias.gradient)
        np.matmul(of_mixed, self._waves.mT, out=weight.gradient)
        of_waves = weight.value.mT @ of_mixed
        if self._kind == "pbld":
            of_angles = of_waves
            of_angles *= np.sin(-self._angles)
            np.matmul(of_angles, np.ones_like(self._turns).mT, out=self._learned["phases"].gradient)
        else:
            (of_cos, of_sin), (cos, sin) = (np.split(a, 2, axis=1) for a in (of_waves, self._waves))
            of_angles = of_sin * cos - of_cos * sin
        np.matmul(of_angles, self._turns.mT, out=frequencies.gradient)


class Embedding(nn.Module):
    """Embedded numbers, one-hot columns and embedded categories, each with a learned scale."""

    def __init__(
        self,
        train: Sequence[Tensor],
        n_table_rows: int,
        settings: Hyperparameters,
        generator: torch.Generator,
    ) -> None:
        super().__init__()
        n_numbers = train[0].shape[1]
        self.numbers: nn.Module = nn.Identity()
        if n_numbers and settings["embedding"] != "none":
            kind, sigma = settings["embedding"], settings["sigma"]
            self.numbers = _NumberEmbedding(n_numbers, kind, sigma, generator)
        table = torch.randn(n_table_rows, _CATEGORY_WIDTH, generator=generator)
        self.table = nn.Parameter(table) if n_table_rows else None
        self.width = self._unscaled(*(tensor[:1] for tensor in train)).shape[1]
        self.scales = nn.Parameter(torch.ones(self.width)) if settings["scaling_layer"] else None

    def forward(self, *inputs: Tensor) -> Tensor:
        x = self._unscaled(*inputs)
        return x if self.scales is None else x * self.scales

    def _unscaled(self, numbers: Tensor, indicators: Tensor, table_rows: Tensor) -> Tensor:
        parts = [self.numbers(numbers), indicators]
        if self.table is not None:
            parts.append(_look_up(table_rows, self.table).flatten(1))
        return torch.cat(parts, dim=1)


def _look_up(table_rows: Tensor, table: Tensor) -> Tensor:
    """On CUDA the table's gradient is summed in no fixed order, unless torch is told to repeat.

    It is told so for that one operation: in that mode, some versions refuse matrix products.
    """
    vectors, mode = functional.embedding(table_rows, table), torch.get_deterministic_debug_mode()
    if vectors.grad_fn:
        vectors.grad_fn.register_prehook(lambda _: torch.set_deterministic_debug_mode("error"))
        vectors.grad_fn.register_hook(lambda *_: torch.set_deterministic_debug_mode(mode))
    return vectors


class EmbeddingByHand:
    def __init__(self, module: Embedding) -> None:
        self._numbers = None
        if isinstance(module.numbers, _NumberEmbedding):
            self._numbers = _NumberEmbeddingByHand(module.numbers)
        self._table = None if module.table is None else Learned.of(module.table)
        self._scales = None if module.scales is None else Learned.of(module.scales)

    def forward(self, *inputs: np.ndarray) -> np.ndarray:
        numbers, indicators, self._table_rows = inputs
        parts = [self._numbers.forward(numbers) if self._numbers else numbers, indicators]
        if self._table:
            parts.append(self._table.value[self._table_rows].reshape(len(numbers), -1))
        self._n_from_numbers, width = parts[0].shape[1], sum(part.shape[1] for part in parts)
        self._unscaled = np.concatenate(parts, axis=1, out=np.empty((len(numbers), width), f32))
        return self._unscaled * self._scales.value if self._scales else self._unscaled

    def backward(self, upstream: np.ndarray) -> None:
        if self._scales:
            np.einsum("ij,ij->j", upstream, self._unscaled, out=self._scales.gradient)
            upstream *= self._scales.value
        if self._numbers:
            self._numbers.backward(upstream[:, : self._n_from_numbers])
        if self._table:
            _add_by_row(upstream, self._table_rows, self._table.gradient)


@kernel
def _add_by_row(upstream: np.ndarray, table_rows: np.ndarray, of_table: np.ndarray) -> None:
    """The table's gradient, from the last columns of `upstream`."""
    of_table[:] = 0
    first = upstream.shape[1] - table_rows.shape[1] * _CATEGORY_WIDTH
    for (i, column), row in np.ndenumerate(table_rows):
        for j in range(_CATEGORY_WIDTH):
            of_table[row, j] += upstream[i, first + column * _CATEGORY_WIDTH + j]
