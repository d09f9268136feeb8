"""Logits in under a byte each, for trajectories that are published.

asinh of the logits is rounded to a grid, so small logits keep an absolute precision and large ones
a relative one. The changes from step to step are small whole numbers, which compress well.
"""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

_ZSTD = pa.Codec("zstd", compression_level=19)
_CHANGE = np.dtype("<u4")


class RoundedLogits(NamedTuple):
    """Logits (steps, n, K) as multiples of `grid`. What is added to a whole row is not kept."""

    multiples: np.ndarray
    grid: float

    @classmethod
    def of(cls, logits: np.ndarray, grid: float) -> Self:
        # Against the class that a row ends up favouring, most gaps are large, and cost least.
        favoured = logits[-1].argmax(axis=1)[None, :, None]
        gaps = logits.astype(np.float64) - np.take_along_axis(logits, favoured, axis=2)
        return cls(np.rint(np.arcsinh(gaps) / grid).astype(np.int64), grid)

    def logits(self) -> np.ndarray:
        """Each row's largest is 0, so that an early step does not betray the favoured class."""
        gaps = np.sinh(self.multiples * self.grid)
        kind = np.float64 if self.grid < np.finfo(np.float32).epsneg else np.float32
        return (gaps - gaps.max(axis=2, keepdims=True)).astype(kind, order="C")

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        changes = np.diff(self.multiples, axis=0, prepend=0).transpose(1, 2, 0).ravel()
        # 0, −1, 1, −2 … become 0, 1, 2, 3 …, and the lowest bytes of all come first.
        unsigned = (2 * np.abs(changes) - (changes < 0)).astype(_CHANGE)
        if np.abs(changes).max() >= 2**31:
            raise ValueError(f"A grid of {self.grid:g} is too fine for these logits.")
        content = unsigned.view(np.uint8).reshape(-1, _CHANGE.itemsize).T.tobytes()
        return {
            f"{prefix}_changes": np.frombuffer(_ZSTD.compress(content), np.uint8),
            f"{prefix}_shape": np.array(self.multiples.shape),
            f"{prefix}_grid": np.array(self.grid),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> Self:
        n_steps, n_rows, n_classes = shape = arrays[f"{prefix}_shape"]
        content = _ZSTD.decompress(arrays[f"{prefix}_changes"], _CHANGE.itemsize * shape.prod())
        planes = np.frombuffer(content, np.uint8).reshape(_CHANGE.itemsize, -1)
        unsigned = planes.T.copy().view(_CHANGE).astype(np.int64)
        changes = ((unsigned >> 1) ^ -(unsigned & 1)).reshape(n_rows, n_classes, n_steps)
        return cls(changes.cumsum(axis=2).transpose(2, 0, 1), float(arrays[f"{prefix}_grid"]))
