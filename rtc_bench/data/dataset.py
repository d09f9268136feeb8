"""What the rest of the package needs from a dataset, whatever its rows hold."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from rtc_bench.errors import InputError

Inputs = TypeVar("Inputs")


@dataclass(frozen=True)
class Shape:
    """Enough about a dataset to estimate the cost of training on it."""

    n_rows: int
    n_features: int
    n_classes: int
    n_categorical: int = 0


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
    # With --weight: above 0, with a mean of 1.
    train_weights: np.ndarray | None = None


@dataclass(frozen=True)
class Split(Generic[Inputs]):
    problem: Problem[Inputs]
    val_labels: np.ndarray
    test_labels: np.ndarray
    seed: int
    val_weights: np.ndarray | None = None
    test_weights: np.ndarray | None = None
    # As in `Design.n_effective`.
    n_effective: float | None = None


class Column(NamedTuple):
    """How a column of a user's file was understood."""

    name: str
    read_as: str
    details: str


@dataclass(frozen=True)
class ColumnChoices:
    """What the user said about a table's columns, and about how its file is written."""

    target: str | None = None
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numerical: tuple[str, ...] = ()
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    # How many splits by `group` or `time` the table must give.
    splits: int = 1
    # Texts that stand for an empty cell.
    missing: tuple[str, ...] = ()


class ExcludedError(InputError):
    """The paper's filters leave this dataset out. That is said, and is no failure."""


class Dataset(Protocol):
    @property
    def shape(self) -> Shape: ...

    @property
    def notes(self) -> tuple[str, ...]:
        """What loading dropped or changed, in sentences that the user is shown."""

    @property
    def columns(self) -> tuple[Column, ...]: ...

    def fingerprint(self) -> str:
        """A hash of the coded values. Names play no part in it."""

    def split(self, index: int, train_rows: int | None = None) -> Split[Any]:
        """`train_rows` cuts the training part to a random sample, and leaves the others whole."""


class Source(Protocol):
    """A small, hashable, picklable handle on a dataset, from which each worker loads it."""

    @property
    def name(self) -> str: ...

    def is_local(self) -> bool:
        """Whether `load` would work now."""

    def expected_shape(self) -> Shape | None:
        """What a catalog says of the dataset, which is known before any download."""

    def files(self) -> Sequence[Path]:
        """All that `load` reads. With none, every command reads the data anew to plan."""

    def fetch(self, say: Callable[[str], None]) -> None:
        """Download the data, or raise `FetchError`. Only the parent process calls this."""

    def load(self, max_rows: int | None) -> Dataset:
        """Read the data, without using the network."""


class LocalSource:
    """The part of `Source` that is the same for all data that needs no download."""

    def is_local(self) -> bool:
        return True

    def expected_shape(self) -> Shape | None:
        return None

    def files(self) -> Sequence[Path]:
        return ()

    def fetch(self, say: Callable[[str], None]) -> None:
        """There is nothing to download."""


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
