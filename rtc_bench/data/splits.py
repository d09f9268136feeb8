"""The paper's 64 / 16 / 20 % splits of a table. They are not stratified."""

import math
from typing import NamedTuple

import numpy as np

# With fewer rows, the validation part would have under two.
MIN_ROWS = 12


class Rows(NamedTuple):
    train: np.ndarray
    val: np.ndarray
    test: np.ndarray


def split_seed(n_rows: int, index: int) -> int:
    """The seed that parts training from validation rows, and that models train with."""
    return index + int(np.random.default_rng(n_rows).integers(2**24))


def split_rows(n_rows: int, index: int) -> Rows:
    seen, test = _four_fifths(np.arange(n_rows), seed=index)
    train, val = _four_fifths(seen, seed=split_seed(n_rows, index))
    return Rows(train, val, test)


def _four_fifths(rows: np.ndarray, seed: int) -> list[np.ndarray]:
    import torch  # Its permutation, not NumPy's, gives the paper's splits.

    order = torch.randperm(len(rows), generator=torch.Generator().manual_seed(seed))
    return np.split(rows[order.numpy()], [math.ceil(0.8 * len(rows))])
