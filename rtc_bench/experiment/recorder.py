"""Judges one trajectory by every criterion, seeing each step once."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from rtc_bench.calibration.criteria import Criterion
from rtc_bench.calibration.metrics import score
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.probabilities import replace_non_finite
from rtc_bench.experiment.studies.base import Observation, Study


class _Best(NamedTuple):
    step: int
    value: float
    beta: float
    test_logits: np.ndarray


class Recorder:
    """Keeps each criterion's best checkpoint, and every step's scores if `keep_curve`."""

    def __init__(
        self,
        val_labels: np.ndarray,
        test_labels: np.ndarray,
        criteria: Mapping[str, Criterion],
        *,
        smoothing: bool,
        ties: str,
        keep_curve: bool,
        studies: Mapping[str, Study] | None = None,
    ) -> None:
        self._val_labels, self._test_labels = val_labels, test_labels
        self._criteria = criteria
        self._n_fitted = len(val_labels) if smoothing else None
        self._last_of_ties = ties == "last"
        self._keep_curve = keep_curve
        self.studies = studies or {}
        self._best: dict[str, _Best] = {}
        self.curve: dict[str, list[float]] = defaultdict(list)
        self.n_steps = 0

    def observe(self, val_logits: np.ndarray, predict_test: Callable[[], np.ndarray]) -> None:
        """Take the next step. `predict_test` is called only if its result will be kept."""
        self.n_steps += 1
        val = Predictions(replace_non_finite(val_logits), self._val_labels)
        values = {name: criterion(val) for name, criterion in self._criteria.items()}
        improved = [name for name, value in values.items() if self._improves(name, value)]
        sees_every_step = self._keep_curve or self.studies
        if not (improved or sees_every_step):
            return
        test_logits = replace_non_finite(predict_test())
        for name in improved:
            self._best[name] = _Best(self.n_steps, values[name], val.beta, test_logits)
        if not sees_every_step:
            return
        test = Predictions(test_logits, self._test_labels)
        if self._keep_curve:
            self._extend_curve(values, val, test)
        for study in self.studies.values():
            study.observe(Observation(self.n_steps, val, test, values))

    def choices(self) -> dict[str, dict[str, Any]]:
        """Each criterion's step and value, with test scores before and after calibration."""
        by_step = {checkpoint.step: checkpoint for checkpoint in self._best.values()}

        @cache
        def test_scores(step: int) -> dict[str, dict[str, float]]:
            test = Predictions(by_step[step].test_logits, self._test_labels)
            return {"none": score(test), "ts": score(test, by_step[step].beta, self._n_fitted)}

        return {
            name: {"step": step, "val": value, "beta": beta, "test": test_scores(step)}
            for name, (step, value, beta, _) in self._best.items()
        }

    def state(self) -> dict[str, np.ndarray]:
        best = {name: checkpoint[:-1] for name, checkpoint in self._best.items()}
        notes = json.dumps({"n_steps": self.n_steps, "curve": self.curve, "best": best})
        logits = {f"step_{kept.step}": kept.test_logits for kept in self._best.values()}
        studies = {
            f"{name}.{key}": array
            for name, study in self.studies.items()
            for key, array in study.state().items()
        }
        return {"recorder": np.array(notes), **logits, **studies}

    def load_state(self, state: Mapping[str, np.ndarray]) -> None:
        notes = json.loads(str(state["recorder"]))
        self.n_steps, self.curve = notes["n_steps"], defaultdict(list, notes["curve"])
        self._best = {
            name: _Best(step, value, beta, state[f"step_{step}"])
            for name, (step, value, beta) in notes["best"].items()
        }
        for name, study in self.studies.items():
            own = (key for key in state if key.startswith(f"{name}."))
            study.load_state({key.removeprefix(f"{name}."): state[key] for key in own})

    def _improves(self, name: str, value: float) -> bool:
        if name not in self._best:
            return True
        new, old = _nan_last(value), _nan_last(self._best[name].value)
        return new < old or (new == old and self._last_of_ties)

    def _extend_curve(self, values: dict[str, float], val: Predictions, test: Predictions) -> None:
        row = {
            "beta": val.beta,
            **{f"val_{name.replace('-', '_')}": value for name, value in values.items()},
            # β = 1 is a candidate too: rounding must not make calibration error negative.
            "val_refinement": min(val.scaled_losses.logloss, val.raw_losses.logloss),
            "test_logloss": test.raw_losses.logloss,
            "test_logloss_ts": test.losses(val.beta, self._n_fitted).logloss,
        }
        for column, value in row.items():
            self.curve[column].append(value)


def _nan_last(value: float) -> float:
    """An undefined value, such as AUROC on one class, ties with its like and beats nothing."""
    return math.inf if math.isnan(value) else value
