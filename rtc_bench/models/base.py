"""The interface of a model, which trains one step at a time and gives logits."""

import math
from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np

from rtc_bench.data.dataset import Problem, Shape
from rtc_bench.errors import InputError

Part = Literal["val", "test"]
Hyperparameters = dict[str, Any]
Option = TypeVar("Option")


@dataclass(frozen=True)
class Training:
    """How to train, apart from the data. Schedules stretch over `n_steps`."""

    hyperparameters: Hyperparameters
    n_steps: int
    seed: int
    device: str = "cpu"


class Model(ABC):
    """A classifier that trains one step at a time. Subclass it to benchmark your own.

    A subclass with a `name`, in a file under `rtc_bench/models`, is built in.
    """

    name: ClassVar[str]
    # Raise it when a change to a built-in model changes its results, so that runs are made anew.
    version: ClassVar[int | str] = 1
    suite: ClassVar[str] = "tabular"
    defaults: ClassVar[Hyperparameters] = {}
    default_steps: ClassVar[int] = 100
    # Steps for a random configuration; None if the model has no search space.
    search_steps: ClassVar[int | None] = None
    # Which of several equally good steps a criterion keeps.
    ties: ClassVar[Literal["first", "last"]] = "first"
    # Whether it trains with `problem.train_weights`. If not, it is refused with --weight.
    uses_train_weights: ClassVar[bool] = False
    # Those that it imports late. A sweep names a missing one before it starts.
    required_packages: ClassVar[tuple[str, ...]] = ()
    uses_gpu: ClassVar[bool] = False
    # Roughly how many times faster a step is on a GPU than on one core.
    gpu_speedup: ClassVar[float] = 10.0

    @abstractmethod
    def __init__(self, problem: Problem[Any], training: Training) -> None: ...

    @classmethod
    def library_release(cls) -> str:
        """The installed release of a library whose releases give other results, if it has one."""
        return ""

    @classmethod
    def sample(cls, rng: np.random.Generator) -> Hyperparameters:
        """Draw a configuration from the search space."""
        raise NotImplementedError(f"{cls.__name__} has no search space")

    @classmethod
    def step_seconds(cls, shape: Shape, hyperparameters: Hyperparameters) -> float:
        """Roughly how long a step takes on one core. It orders runs and weighs the progress bar."""
        return 3e-3 + shape.n_rows * (9e-6 + 3e-8 * shape.n_features)

    @abstractmethod
    def step(self) -> None:
        """Train for one epoch or boosting round."""

    @abstractmethod
    def logits(self, part: Part) -> np.ndarray:
        """A new float32 array (rows, K). Asking for it changes nothing about training."""

    @abstractmethod
    def state(self) -> bytes:
        """All that a new instance needs to go on from here with the same result."""

    @abstractmethod
    def load_state(self, state: bytes) -> None: ...

    def weights(self) -> np.ndarray | None:
        """A new flat array of all that decides the logits, or None if it has no such array."""
        return None

    def set_weights(self, weights: np.ndarray) -> None:
        raise NotImplementedError(f"{type(self).__name__} has no weights to average")


def checked_logits(model: Model, part: Part, n_rows: int, n_classes: int) -> np.ndarray:
    """A copy, since a model may write its next step's logits over this one's."""
    logits = np.array(model.logits(part), np.float32)
    if logits.shape != (n_rows, n_classes):
        raise InputError(
            f"{type(model).__name__}.logits({part!r}) must have the shape {n_rows, n_classes}, "
            f"a column for each class, but has {logits.shape}."
        )
    return logits


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def choose(
    rng: np.random.Generator, options: Sequence[Option], odds: Sequence[float] | None = None
) -> Option:
    """Several times faster than `rng.choice`, which shows when planning 90,000 runs."""
    bounds = list(accumulate(odds or [1] * len(options)))
    return options[bisect(bounds[:-1], rng.random() * bounds[-1])]
