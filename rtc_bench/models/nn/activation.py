"""A parametric activation followed by dropout.

On a CPU, these elementwise operations cost more in torch than the matrix products around them,
so one compiled pass gives the output and both derivatives. Other devices use the plain formula.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rtc_bench.calibration.jit import EXP_CUTOFF, exp_minus, f32, kernel

ACTIVATIONS = {"relu": functional.relu, "selu": functional.selu, "mish": functional.mish}

_RELU, _SELU, _MISH = range(3)
_SELU_SCALE = f32(1.0507009873554805)
_SELU_FLOOR = f32(1.0507009873554805 * 1.6732632423543772)
u32 = np.uint32


@dataclass(frozen=True)
class Dropout:
    """The probability is a tensor, so that a CUDA graph can follow its schedule."""

    probability: Tensor
    generator: torch.Generator


def activate(x: Tensor, kind: str, alpha: Tensor, dropout: Dropout | None) -> Tensor:
    """x + α(act(x) − x), with one α a column, and then inverted dropout."""
    if x.device.type != "cpu":
        return activate_plainly(x, kind, alpha, dropout)
    probability, seed = 0.0, 0
    if dropout is not None:
        probability = float(dropout.probability)
        seed = int(torch.randint(2**32, (), generator=dropout.generator))
    return _Fused.apply(x, alpha, list(ACTIVATIONS).index(kind), probability, seed)


def activate_plainly(x: Tensor, kind: str, alpha: Tensor, dropout: Dropout | None) -> Tensor:
    x = torch.lerp(x, ACTIVATIONS[kind](x), alpha)
    if dropout is None:
        return x
    draws = torch.rand(x.shape, device=x.device, generator=dropout.generator)
    return x * ((draws >= dropout.probability) / (1 - dropout.probability))


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, x: Tensor, alpha: Tensor, kind: int, probability: float, seed: int
    ) -> Tensor:
        output, ctx.by_x, ctx.by_alpha = _forward(
            x.detach().numpy(), alpha.detach().numpy(), kind, probability, seed
        )
        return torch.from_numpy(output)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None, None, None]:
        of_x, of_alpha = _backward(gradients[0].contiguous().numpy(), ctx.by_x, ctx.by_alpha)
        return torch.from_numpy(of_x), torch.from_numpy(of_alpha), None, None, None


@kernel
def _forward(
    x: np.ndarray, alpha: np.ndarray, kind: int, probability: float, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The output, and its derivatives by x and by α."""
    n_rows, width = x.shape
    output, by_x, by_alpha = np.empty_like(x), np.empty_like(x), np.empty_like(x)
    values, slopes = np.empty(width, f32), np.empty(width, f32)
    threshold, boost = u32(probability * 2**32), f32(1 / (1 - probability))
    for i in range(n_rows):
        row = x[i]
        if kind == _RELU:
            _relu(row, values, slopes)
        elif kind == _SELU:
            _selu(row, values, slopes)
        else:
            _mish(row, values, slopes)
        counter = u32(seed + i * width)
        for j in range(width):
            kept = boost if _scramble(u32(counter + u32(j))) >= threshold else f32(0)
            by_alpha[i, j] = kept * (values[j] - row[j])
            values[j] = kept * (row[j] + alpha[j] * (values[j] - row[j]))
            slopes[j] = kept * (f32(1) + alpha[j] * (slopes[j] - f32(1)))
        for j in range(width):
            output[i, j], by_x[i, j] = values[j], slopes[j]
    return output, by_x, by_alpha


@kernel
def _backward(
    gradient: np.ndarray, by_x: np.ndarray, by_alpha: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    of_x, of_alpha = np.empty_like(by_x), np.zeros(by_x.shape[1], f32)
    for i in range(len(by_x)):
        for j in range(len(of_alpha)):
            of_x[i, j] = gradient[i, j] * by_x[i, j]
            of_alpha[j] += gradient[i, j] * by_alpha[i, j]
    return of_x, of_alpha


@kernel
def _scramble(counter: np.uint32) -> np.uint32:
    """MurmurHash3's finaliser. Unlike a generator it has no state, so it vectorises."""
    bits = u32(u32(counter ^ (counter >> u32(16))) * u32(0x85EBCA6B))
    bits = u32(u32(bits ^ (bits >> u32(13))) * u32(0xC2B2AE35))
    return u32(bits ^ (bits >> u32(16)))


@kernel
def _relu(row: np.ndarray, values: np.ndarray, slopes: np.ndarray) -> None:
    for j in range(len(row)):
        slopes[j] = f32(1) if row[j] > 0 else f32(0)
        values[j] = slopes[j] * row[j]


@kernel
def _selu(row: np.ndarray, values: np.ndarray, slopes: np.ndarray) -> None:
    for j in range(len(row)):
        x = row[j]
        tail = _SELU_FLOOR * exp_minus(min(abs(x), EXP_CUTOFF))
        values[j] = _SELU_SCALE * x if x > 0 else tail - _SELU_FLOOR
        slopes[j] = _SELU_SCALE if x > 0 else tail


@kernel
def _mish(row: np.ndarray, values: np.ndarray, slopes: np.ndarray) -> None:
    for j in range(len(row)):
        x = row[j]
        # sigmoid(x) = up / (up + down), with neither above 1.
        small = exp_minus(min(abs(x), EXP_CUTOFF))
        up, down = (f32(1), small) if x > 0 else (small, f32(1))
        rise = up * (up + f32(2) * down)
        gate = rise / (rise + f32(2) * down * down)
        values[j] = x * gate
        slopes[j] = gate + x * (f32(1) - gate * gate) * up / (up + down)
