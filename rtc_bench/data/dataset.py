"""What the rest of the package needs from a dataset, whatever its rows hold."""

import hashlib
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

Inputs = TypeVar("Inputs")


@dataclass(frozen=True)
class Shape:
    """Enough about a dataset to estimate the cost of training on it."""

    n_rows: int
    n_features: int
    n_classes: int


@dataclass(frozen=True, eq=False)
class Problem(Generic[Inputs]):
    """All that a model sees of a split. The held-out labels are not in it.

    It hashes by identity, so that models can cache their preprocessing of it.
    """

    train: Inputs
    train_labels: np.ndarray
    val: Inputs
    test: Inputs
    n_classes: int


@dataclass(frozen=True)
class Split(Generic[Inputs]):
    problem: Problem[Inputs]
    val_labels: np.ndarray
    test_labels: np.ndarray
    seed: int


class Dataset(Protocol):
    @property
    def shape(self) -> Shape: ...

    def fingerprint(self) -> str:
        """A hash of the coded values. Names play no part in it."""

    def split(self, index: int) -> Split[Any]: ...


class Source(Protocol):
    """A small, hashable handle on a dataset, from which each worker loads it."""

    @property
    def name(self) -> str: ...

    def fetch(self) -> None:
        """Download the data if it is not here yet. Only the parent process calls this."""

    def load(self, max_rows: int | None) -> Dataset:
        """Read the data, without using the network."""


def hash_arrays(*arrays: np.ndarray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(f"{array.dtype.str}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:32]


def sample_rows(n_rows: int, max_rows: int | None) -> np.ndarray:
    """The paper's subsample: all rows in order if they fit, else the start of a fixed shuffle."""
    if max_rows is None or n_rows <= max_rows:
        return np.arange(n_rows)
    return np.random.default_rng(0).permutation(n_rows)[:max_rows]
