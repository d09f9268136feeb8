"""The step and the temperature that a smaller validation set would have chosen."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from rtc_bench.calibration.criteria import CRITERIA
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.temperature import at_bound
from rtc_bench.calibration.weights import select
from rtc_bench.experiment.procedures import PRIOR_CRITERION

SMALLEST_SIZE = 50
N_REPEATS = 10
# Those that it compares, if the run records them.
COMPARED_CRITERIA = ("logloss", "ts-refinement", PRIOR_CRITERION)
# Most choices are soon overtaken, so they are scored late: once this many steps are waiting.
MAX_WAITING_STEPS = 12


@dataclass
class _Choice:
    value: float = math.inf
    step: int = 0
    beta: float = 1.0
    test_logloss: float | None = None


def subsamples(n_val: int, seed: int) -> dict[tuple[int, int], np.ndarray]:
    """Rows by (size, repeat). Sizes double, each inside the next; the whole set comes once."""
    rng = np.random.default_rng(seed)
    orders = [rng.permutation(n_val) for _ in range(N_REPEATS)]
    drawn: dict[tuple[int, int], np.ndarray] = {}
    size = SMALLEST_SIZE
    while size < n_val:
        drawn |= {(size, repeat): order[:size] for repeat, order in enumerate(orders)}
        size *= 2
    return {**drawn, (n_val, 0): np.arange(n_val)}


class Subsamples:
    """The study of validation sizes: each criterion's choice on each subsample.

    Scores always have Laplace smoothing, in vision too, since a few rows are often separable.
    """

    def __init__(self, n_val: int, seed: int, ties: str, criteria: Sequence[str]) -> None:
        self._subsamples = subsamples(n_val, seed)
        self._criteria, self._last_of_ties = criteria, ties == "last"
        self._choices = {(*key, name): _Choice() for key in self._subsamples for name in criteria}
        self._waiting: dict[int, Predictions] = {}

    def observe(self, step: int, whole_val: Predictions, test: Predictions) -> None:
        for key, rows in self._subsamples.items():
            val = whole_val
            if len(rows) < len(val):
                weights = select(val.weights, rows)
                val = Predictions(val.logits.take(rows, axis=0), val.labels.take(rows), weights)
            for name in self._criteria:
                value, best = CRITERIA[name](val), self._choices[(*key, name)].value
                if value < best or (value == best and self._last_of_ties):
                    beta = val.prior_beta if name == PRIOR_CRITERION else val.beta
                    self._choices[(*key, name)] = _Choice(value, step, beta)
        self._waiting[step] = test
        unscored = {c.step for c in self._choices.values() if c.test_logloss is None}
        self._waiting = {number: self._waiting[number] for number in unscored}
        if len(self._waiting) >= MAX_WAITING_STEPS:
            self._score_waiting()

    def rows(self) -> list[dict[str, Any]]:
        self._score_waiting()
        return [
            {
                "size": size,
                "repeat": repeat,
                "criterion": name,
                "step": choice.step,
                "logloss": choice.test_logloss,
                "beta_at_bound": at_bound(choice.beta),
            }
            for (size, repeat, name), choice in self._choices.items()
        ]

    def state(self) -> list[dict[str, Any]]:
        self._score_waiting()
        return [asdict(choice) for choice in self._choices.values()]

    def load_state(self, state: Sequence[Mapping[str, Any]]) -> None:
        self._choices = dict(zip(self._choices, (_Choice(**one) for one in state), strict=True))

    def _score_waiting(self) -> None:
        for (size, _, _), choice in self._choices.items():
            if choice.test_logloss is None:
                choice.test_logloss = self._waiting[choice.step].losses(choice.beta, size).logloss
        self._waiting.clear()
