"""Judges one trajectory by every procedure, seeing each step once."""

import json
import math
from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np

from rtc_bench.calibration.criteria import Criterion
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.calibration.probabilities import replace_non_finite
from rtc_bench.calibration.weights import Weights
from rtc_bench.errors import InputError
from rtc_bench.experiment import snapshots
from rtc_bench.experiment.procedures import RecordedProcedure, Recording
from rtc_bench.experiment.snapshots import Snapshot
from rtc_bench.experiment.subsamples import Subsamples
from rtc_bench.models.base import Model
from rtc_bench.plugins.adapters import calibrator_of, criterion_of
from rtc_bench.store.keys import curve_column
from rtc_bench.store.records import Choice


class Recorder:
    """Keeps each criterion's best checkpoints, and no others. `model` gives weights to average."""

    def __init__(
        self,
        val_labels: np.ndarray,
        test_labels: np.ndarray,
        recording: Recording,
        *,
        smoothing: bool,
        ties: str,
        subsamples: Subsamples | None = None,
        model: Model | None = None,
        val_weights: Weights = None,
        test_weights: Weights = None,
    ) -> None:
        self._val_labels, self._test_labels = val_labels, test_labels
        self._val_weights, self._test_weights = val_weights, test_weights
        self._recording, self.subsamples = recording, subsamples
        self._n_fitted = len(val_labels) if smoothing else None
        self._tie_order = -1 if ties == "last" else 1
        self._model = model if model and snapshots.has_few_weights(model) else None
        self._procedures = [p for p in recording.procedures if self._model or not p.of_weights]
        self._criteria_keeping_weights = {p.criterion for p in self._procedures if p.of_weights}
        self.criteria: dict[str, Criterion] = {
            name: criterion_of(plugin) for name, plugin in recording.criteria.items()
        }
        self._keep = dict.fromkeys(self.criteria, 1)
        for procedure in self._procedures:
            self._keep[procedure.criterion] = max(self._keep[procedure.criterion], procedure.keep)
        # By criterion, the step and value of each of its best checkpoints, best first.
        self._best: dict[str, list[tuple[int, float]]] = {name: [] for name in self.criteria}
        self._snapshots: dict[int, Snapshot] = {}
        self.curve: dict[str, list[float]] = defaultdict(list)
        self.n_steps = 0
        # The criteria that have returned NaN.
        self.undefined: set[str] = set()

    def observe(
        self, val_logits: np.ndarray, predict_test: Callable[[], np.ndarray], number: int = 0
    ) -> None:
        """Take the next step, or skip to the one of that `number`.

        `predict_test` is called only if its result will be kept.
        """
        self.n_steps = number or self.n_steps + 1
        val = self.val_predictions(val_logits)
        values = {name: criterion(val) for name, criterion in self.criteria.items()}
        self.undefined.update(name for name, value in values.items() if math.isnan(value))
        kept_by = {name for name, value in values.items() if self._rank(name, value)}
        sees_every_step = self._recording.curve or self.subsamples
        if not (kept_by or sees_every_step):
            return
        test_logits = replace_non_finite(predict_test())
        if kept_by:
            model = self._model if kept_by & self._criteria_keeping_weights else None
            self._snapshots[self.n_steps] = snapshots.take(val.logits, test_logits, model)
            steps = {step for best in self._best.values() for step, _ in best}
            self._snapshots = {step: self._snapshots[step] for step in steps}
        if not sees_every_step:
            return
        test = Predictions(test_logits, self._test_labels, self._test_weights)
        if self._recording.curve:
            self._extend_curve(values, val, test)
        if self.subsamples:
            self.subsamples.observe(self.n_steps, val, test)

    def val_predictions(self, logits: np.ndarray) -> Predictions:
        return Predictions(replace_non_finite(logits), self._val_labels, self._val_weights)

    def best_steps(self, criterion: str) -> set[int]:
        return {step for step, _ in self._best[criterion]}

    def best_snapshot(self, criterion: str) -> Snapshot:
        return self._snapshots[self._best[criterion][0][0]]

    def choices(self) -> dict[str, Choice]:
        """Each procedure's choice, with its test scores after each of its calibrators."""

        @cache
        def predictions(steps: tuple[int, ...], of_weights: bool) -> tuple[Predictions, ...]:
            chosen = [self._snapshots[step] for step in steps]
            val, test = snapshots.mean_logits(chosen, self._model if of_weights else None)
            return (
                Predictions(val, self._val_labels, self._val_weights),
                Predictions(test, self._test_labels, self._test_weights),
            )

        @cache
        def scores(name: str, steps: tuple[int, ...], of_weights: bool) -> dict[str, float]:
            val, test = predictions(steps, of_weights)
            calibrator = calibrator_of(self._recording.calibrators[name])
            return calibrator.fit_predictions(val).test_scores(test)

        for name, plugin in self._recording.criteria.items():
            if plugin.version and math.isnan(self._best[name][0][1]):
                raise InputError(f"{plugin.name} returned NaN at every step, so it chose none.")
        choices: dict[str, Choice] = {}
        for procedure in self._procedures:
            best = self._best[procedure.criterion][: procedure.keep]
            chosen = tuple(sorted(step for step, _ in best)), procedure.of_weights
            val = predictions(*chosen)[0]
            new = Choice(step=best[0][0], val=best[0][1], beta=val.beta, test={})
            if procedure.keep > 1 and procedure.choice == procedure.criterion:
                new["keep"] = procedure.keep
            test = choices.setdefault(procedure.choice, new)["test"]
            if self._allows_class_count(procedure, val.logits.shape[1]):
                test[procedure.calibrator] = scores(procedure.calibrator, *chosen)
        return choices

    def state(self) -> dict[str, np.ndarray]:
        progress = {"n_steps": self.n_steps, "curve": self.curve, "best": self._best}
        if self.subsamples:
            progress["subsamples"] = self.subsamples.state()
        kept = {f"kept.{k}": array for k, array in snapshots.to_arrays(self._snapshots).items()}
        return {"recorder": np.array(json.dumps(progress)), **kept}

    def load_state(self, state: Mapping[str, np.ndarray]) -> None:
        progress = json.loads(str(state["recorder"]))
        kept = {k.removeprefix("kept."): v for k, v in state.items() if k.startswith("kept.")}
        self.n_steps, self.curve = progress["n_steps"], defaultdict(list, progress["curve"])
        self._best, self._snapshots = progress["best"], snapshots.from_arrays(kept)
        if self.subsamples:
            self.subsamples.load_state(progress["subsamples"])

    def _allows_class_count(self, procedure: RecordedProcedure, n_classes: int) -> bool:
        """A study's calibrator is left out of a dataset with more classes than it takes."""
        calibrator = self._recording.calibrators[procedure.calibrator].target
        return n_classes <= (getattr(calibrator, "max_classes", None) or n_classes)

    def _rank(self, criterion: str, value: float) -> bool:
        """Put this step among the criterion's best, and say whether it stays there."""

        def order(checkpoint: Any) -> tuple[float, int]:
            step, value = checkpoint
            # An undefined value, such as AUROC on one class, ties with its like and beats nothing.
            return math.inf if math.isnan(value) else value, self._tie_order * step

        best = self._best[criterion]
        insort(best, (self.n_steps, value), key=order)
        return len(best) <= self._keep[criterion] or best.pop()[0] != self.n_steps

    def _extend_curve(self, values: dict[str, float], val: Predictions, test: Predictions) -> None:
        row = {
            "beta": val.beta,
            **{curve_column(name): value for name, value in values.items()},
            # β = 1 is a candidate too: rounding must not make calibration error negative.
            "val_refinement": min(val.scaled_losses.logloss, val.raw_losses.logloss),
            "test_logloss": test.raw_losses.logloss,
            "test_logloss_ts": test.losses(val.beta, self._n_fitted).logloss,
        }
        for column, value in row.items():
            self.curve[column].append(value)
