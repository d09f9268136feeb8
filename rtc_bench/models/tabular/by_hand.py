"""Backpropagation written out in NumPy and numba, which the tabular networks use on a CPU.

At this size, torch's dispatch, autograd and elementwise operations cost as much as the matrix
products. These layers work in place on a torch network's parameters and gradients, and train the
MLP about 1.6 and RealMLP 2.6 times as fast (benchmarks/backward_pass.py). Fusing layers within
autograd gains nothing, and what remains is two thirds matrix products, at the BLAS library's peak.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy import sparse
from torch import Tensor

from rtc_bench.calibration.jit import f32, kernel
from rtc_bench.models.tabular.activation import ACTIVATIONS, activate_row

u32 = np.uint32
# From this many inputs on, nearly all of them 0, a sparse product is the faster one.
_SPARSE_WIDTH, _SPARSE_SHARE = 1000, 0.05


class Learned(NamedTuple):
    value: np.ndarray
    gradient: np.ndarray

    @classmethod
    def of(cls, parameter: Tensor) -> "Learned":
        assert parameter.grad is not None, "FlatAdam gives each parameter its gradient's place"
        return cls(parameter.detach().numpy(), parameter.grad.numpy())


class Embedding(Protocol):
    """What comes before the dense layers."""

    def forward(self, *inputs: np.ndarray) -> np.ndarray: ...

    def backward(self, upstream: np.ndarray) -> None: ...


class Dense:
    """z = gain·xW + bias, and then what `activation.activate` does to it."""

    def __init__(
        self,
        weight: Tensor,
        bias: Tensor,
        gain: float = 1.0,
        activation: str = "identity",
        alpha: Tensor | None = None,
    ) -> None:
        self._weight, self._bias, self._gain = Learned.of(weight), Learned.of(bias), gain
        self._kind = list(ACTIVATIONS).index(activation)
        self._learns_alpha = alpha is not None
        self._is_plain_relu = activation == "relu" and alpha is None and gain == 1
        ones = np.ones(len(bias), f32)
        self._alpha = Learned(ones, ones.copy()) if alpha is None else Learned.of(alpha)

    def forward(self, x: np.ndarray, learning: bool, dropout: float, seed: int) -> np.ndarray:
        self._x, output = x, x @ self._weight.value
        self._by_z = np.empty_like(output if learning else output[:0])
        self._by_alpha = np.empty_like(self._by_z if self._learns_alpha else output[:0])
        if self._is_plain_relu and not dropout:
            _forward_relu(output, self._by_z, self._bias.value)
        else:
            settings = self._bias.value, self._alpha.value, self._gain, self._kind, dropout, seed
            _forward(output, self._by_z, self._by_alpha, *settings)
        return output

    def backward(self, upstream: np.ndarray, to_input: bool) -> np.ndarray:
        """Uses up `upstream`. What it returns is the input's gradient only if `to_input`."""
        gradients = self._bias.gradient, self._alpha.gradient
        _backward(upstream, self._by_z, self._by_alpha, self._gain, *gradients)
        if sparse.issparse(self._x):
            self._weight.gradient[:] = self._x.T @ upstream
        else:
            np.matmul(self._x.T, upstream, out=self._weight.gradient)
        return upstream @ self._weight.value.T if to_input else upstream


class ByHand:
    def __init__(self, layers: Sequence[Dense], embedding: Embedding | None = None) -> None:
        self._layers, self._embedding = layers, embedding

    def arrays(self, inputs: Sequence[Tensor]) -> list[Any]:
        """The inputs as `logits` takes them: sparse, if they are thousands of one-hot columns."""
        first = inputs[0].numpy()
        is_wide = not self._embedding and first.shape[1] >= _SPARSE_WIDTH
        if is_wide and np.count_nonzero(first) < _SPARSE_SHARE * first.size:
            return [sparse.csr_array(first)]
        return [tensor.numpy() for tensor in inputs]

    def logits(
        self,
        inputs: Sequence[np.ndarray],
        learning: bool = False,
        dropout: float = 0.0,
        seed: int = 0,
    ) -> np.ndarray:
        x = self._embedding.forward(*inputs) if self._embedding else inputs[0]
        for layer in self._layers[:-1]:
            x = layer.forward(x, learning, dropout, seed)
            seed += x.size  # Every unit of every layer has a counter of its own.
        return self._layers[-1].forward(x, learning, 0.0, seed)

    def backpropagate(
        self,
        logits: np.ndarray,
        labels: np.ndarray,
        label_smoothing: float,
        weights: np.ndarray | None = None,
    ) -> None:
        """Fill in the gradients of the mean cross-entropy of the logits last learned from."""
        upstream = _cross_entropy_gradient(logits, labels, label_smoothing)
        if weights is not None:
            upstream *= weights[:, None]
        for layer in self._layers[:0:-1]:
            upstream = layer.backward(upstream, to_input=True)
        upstream = self._layers[0].backward(upstream, to_input=self._embedding is not None)
        if self._embedding:
            self._embedding.backward(upstream)


@kernel
def _forward(
    rows: np.ndarray,
    by_z: np.ndarray,
    by_alpha: np.ndarray,
    bias: np.ndarray,
    alpha: np.ndarray,
    gain: float,
    kind: int,
    probability: float,
    seed: int,
) -> None:
    """Turn xW into the output, and fill in those of its derivatives that have room."""
    width = len(bias)
    z, values, slopes = np.empty(width, f32), np.empty(width, f32), np.empty(width, f32)
    kept = np.ones(width, f32)
    threshold, boost = u32(probability * 2**32), f32(1 / (1 - probability))
    for i in range(len(rows)):
        row = rows[i]
        for j in range(width):
            z[j] = f32(gain) * row[j] + bias[j]
        activate_row(kind, z, values, slopes)
        if probability:
            counter = u32(seed + i * width)
            for j in range(width):
                kept[j] = boost if _scramble(u32(counter + u32(j))) >= threshold else f32(0)
        for j in range(width):
            row[j] = kept[j] * (z[j] + alpha[j] * (values[j] - z[j]))
        if len(by_z):
            for j in range(width):
                by_z[i, j] = kept[j] * (f32(1) + alpha[j] * (slopes[j] - f32(1)))
        if len(by_alpha):
            for j in range(width):
                by_alpha[i, j] = kept[j] * (values[j] - z[j])


@kernel
def _forward_relu(rows: np.ndarray, by_z: np.ndarray, bias: np.ndarray) -> None:
    """`_forward` for the default MLP, with the same result in one pass."""
    for i in range(len(rows)):
        for j in range(len(bias)):
            z = rows[i, j] + bias[j]
            rows[i, j] = z - z if z <= 0 else z  # Not 0, which would hide a divergence to −∞.
        if len(by_z):
            for j in range(len(bias)):
                by_z[i, j] = f32(1) if rows[i, j] > 0 else f32(0)


@kernel
def _backward(
    rows: np.ndarray,
    by_z: np.ndarray,
    by_alpha: np.ndarray,
    gain: float,
    of_bias: np.ndarray,
    of_alpha: np.ndarray,
) -> None:
    """Turn the output's gradient into that of xW, and fill in those of the bias and α."""
    of_bias[:], of_alpha[:] = 0, 0
    for i in range(len(rows)):
        row = rows[i]
        if len(by_alpha):
            for j in range(len(row)):
                of_alpha[j] += row[j] * by_alpha[i, j]
        for j in range(len(row)):
            of_z = row[j] * by_z[i, j]
            of_bias[j] += of_z
            row[j] = f32(gain) * of_z


@kernel
def _cross_entropy_gradient(logits: np.ndarray, labels: np.ndarray, smoothing: float) -> np.ndarray:
    n_rows, n_classes = logits.shape
    gradient = np.empty_like(logits)
    for i in range(n_rows):
        top, total = logits[i].max(), 0.0
        for k in range(n_classes):
            gradient[i, k] = np.exp(logits[i, k] - top)
            total += gradient[i, k]
        for k in range(n_classes):
            target = smoothing / n_classes + (1 - smoothing) * (k == labels[i])
            gradient[i, k] = (gradient[i, k] / total - target) / n_rows
    return gradient


@kernel
def _scramble(counter: np.uint32) -> np.uint32:
    """MurmurHash3's finaliser. Unlike a generator it has no state, so it vectorises."""
    bits = u32(u32(counter ^ (counter >> u32(16))) * u32(0x85EBCA6B))
    bits = u32(u32(bits ^ (bits >> u32(13))) * u32(0xC2B2AE35))
    return u32(bits ^ (bits >> u32(16)))
