"""Early stopping and calibration, for any training loop."""

import math
import warnings
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rtc_bench.calibration.calibrators import Calibrator, built_in, new_calibrator
from rtc_bench.calibration.calibrators.auto import Auto
from rtc_bench.calibration.calibrators.uncalibrated import Uncalibrated
from rtc_bench.calibration.criteria import CRITERIA, DEFAULT_CRITERION, auto_refinement
from rtc_bench.calibration.folding import Rescaling, nothing_left
from rtc_bench.calibration.inputs import (
    are_probabilities,
    as_logits,
    as_new_logits,
    as_numbers,
    probabilities_error,
    squeeze_column,
)
from rtc_bench.calibration.predictions import Predictions, UsersPredictions
from rtc_bench.calibration.weights import Weights, call_with_weights, check_takes_weights
from rtc_bench.errors import InputError, unknown

if TYPE_CHECKING:
    from rtc_bench.calibration.networks import Head, Network

# A young model's margins can look like probabilities for a step or two.
_STEPS_TO_JUDGE = 3


class _Checkpoint(NamedTuple):
    value: float
    step: int
    state: Any
    logits: np.ndarray
    labels: np.ndarray
    weights: Weights


class Stopper:
    """Keeps the `keep` steps of lowest criterion, and calibrates them.

    It asks to stop once `patience` steps have not beaten the best; never, with `patience=None`.
    Of equally good steps it keeps the first. It holds the kept steps' states and validation logits.

    Logits are taken as they are, whereas the benchmark's tabular criteria follow the paper and fit
    to log(p + 1e-30). The two agree unless the logits of one row lie more than 50 apart.

    Args:
        criterion: a built-in name, a function of logits and labels, or a class of such functions.
            Lower is better, and NaN counts as worst. `ts-refinement-cv5` needs scikit-learn.
        calibrator: a built-in name, or a class or object with `fit` and `predict_proba`.

    Attributes:
        history: the criterion at every step.
        folded: the calibrator that `finish` folded into the model; None before that.
        averaged_steps: the steps whose weights `finish` gave to the model.
    """

    folded: Auto | None = None
    averaged_steps: tuple[int, ...] = ()
    _has_intercept = True
    _steps_like_probabilities = 0

    def __init__(
        self,
        patience: int | None = None,
        criterion: str | Callable[..., Any] = DEFAULT_CRITERION,
        calibrator: Any = Auto.name,
        keep: int = 1,
    ) -> None:
        if patience is not None and not (isinstance(patience, int | np.integer) and patience >= 1):
            raise InputError(f"patience must be a whole number ≥ 1, or None, but is {patience!r}.")
        if not (isinstance(keep, int | np.integer) and keep >= 1):
            raise InputError(f"keep must be a whole number ≥ 1, but is {keep!r}.")
        if not callable(criterion) and str(criterion) not in CRITERIA:
            raise unknown("criterion", str(criterion), CRITERIA)
        self.patience, self.keep = patience, keep
        self.history: list[float] = []
        self._criterion = criterion() if isinstance(criterion, type) else criterion
        self._unfitted = new_calibrator(calibrator)
        self._fitted: Any = None
        self._kept: list[_Checkpoint] = []
        self._uses_margins = False

    @property
    def best_steps(self) -> list[int]:
        """The kept steps, best first, counted from 1."""
        return [kept.step for kept in self._kept]

    @property
    def best_states(self) -> list[Any]:
        """Deep copies of the states given at the kept steps, best first."""
        return [kept.state for kept in self._kept]

    @property
    def best_step(self) -> int:
        """The best step, counted from 1; 0 before the first."""
        return self._kept[0].step if self._kept else 0

    @property
    def best_state(self) -> Any:
        """A deep copy of the state given at the best step; after `finish`, the finished model's."""
        return self._kept[0].state if self._kept else None

    @property
    def best_logits(self) -> np.ndarray:
        """The best step's validation logits (n, K)."""
        return self._best().logits

    @property
    def calibrator(self) -> Any:
        """What remains to be applied to the kept steps' mean logits. It is fitted on first use."""
        best = self._best()
        if self._fitted is None:
            if self._steps_like_probabilities == len(self.history):
                raise probabilities_error()
            calibrator, logits = deepcopy(self._unfitted), _mean([k.logits for k in self._kept])
            if type(calibrator) in built_in().values():
                calibrator.fit_predictions(UsersPredictions(logits, best.labels, best.weights))
            else:
                call_with_weights(calibrator.fit, logits, best.labels, best.weights)
            self._fitted = calibrator
        return self._fitted

    @property
    def beta(self) -> float:
        """The calibrator's inverse temperature; NaN if it has none, or before the first step."""
        return getattr(self.calibrator, "beta", math.nan) if self._kept else math.nan

    @property
    def can_fold(self) -> bool:
        """Whether the calibrator is one that a model can take over."""
        return isinstance(self._unfitted, Auto)

    def update(
        self, logits: Any, labels: Any, state: Any = None, sample_weight: Any = None
    ) -> bool:
        """Score one step's validation logits, and return whether to stop.

        `state` is copied only if this step is kept. With weights, a criterion and a calibrator's
        `fit` of your own must take `sample_weight`. If `state` is that of a torch model whose last
        layer has no bias, `auto` and its criterion use β alone.
        """
        logits = as_numbers(logits, "logits")
        shape = as_logits(logits).shape
        # Lightning scores a few batches before training starts. Such a first step is dropped.
        if len(self.history) == 1 and 0 < len(self.best_logits) < shape[0]:
            self.history, self._kept, self._steps_like_probabilities = [], [], 0
        if self._kept and shape != self.best_logits.shape:
            raise InputError(
                f"logits have shape {shape}, but had {self.best_logits.shape} at earlier steps. "
                "Pass the whole validation set at every step, not one batch."
            )
        self.watch_for_probabilities(logits, labels)
        self._uses_margins = logits.ndim == 1
        if not self.history and self.can_fold and _lacks_bias(state, shape[1]):
            self._drop_intercept()
        return self.observe(logits, labels, state, sample_weight)

    def calibrate(self, logits: Any) -> np.ndarray:
        """Probabilities (n, K) for new logits: a list of each kept state's, or their mean."""
        calibrator, array = self.calibrator, as_numbers(logits, "logits")
        if getattr(calibrator, "is_folded", False):
            raise InputError(
                "rtc_bench.fold has folded this stopper's calibrator into the model, so applying "
                "it would calibrate twice. Take the softmax of the model's logits."
            )
        lists_margins = (
            self._uses_margins and self.keep > 1 and array.shape[:-1] == (len(self._kept),)
        )
        if array.ndim == 3 and len(array) != len(self._kept):
            raise InputError(
                f"logits are of {len(array)} states, but {len(self._kept)} are kept. "
                "Pass the logits of each of `best_states`, or their mean."
            )
        if array.ndim == 3 or lists_margins:
            array = _mean(array)
        return calibrator.predict_proba(as_new_logits(array, self.best_logits.shape[1]))

    def check(self, model: Any, x_val: Any) -> None:
        """Before training: raise if `finish` could not fold into this torch model."""
        from rtc_bench.calibration.networks import Network

        if self.can_fold:
            self.foresee_head(Network(model, x_val))

    def finish(self, model: Any, x_val: Any, *, fold: bool = True) -> None:
        """Give a torch model the best weights, calibrate it in place, and leave it in `eval` mode.

        With `keep` above 1 it gets the mean of the kept weights, unless that is worse than the best
        step. From then on the stopper keeps that one model, and the calibrator that it still needs.

        Args:
            x_val: the validation rows that were scored, as the model's input or a tuple or dict of
                its inputs; or a function from the model to their logits.
            fold: without it, the calibrator stays apart, for `calibrate` to apply.
        """
        from rtc_bench.calibration.networks import Network, mean_state, state_dict_of

        best, network = self._best(), Network(model, x_val)
        states = [state_dict_of(state) for state in self.best_states]
        model.load_state_dict(states[0])
        model.eval()
        network.check_is_scored(
            best.logits,
            "Give `finish` the rows that `update` saw, in the same order. Score them in evaluation "
            "mode, and pass model.state_dict() as it is at that moment.",
        )
        steps = self.averaged_steps if self.best_step in self.averaged_steps else (best.step,)
        if len(states) > 1:
            model.load_state_dict(mean_state(states))
            if self._is_as_good(logits := network.logits()):
                best, steps = best._replace(logits=logits), tuple(sorted(self.best_steps))
            else:
                model.load_state_dict(states[0])
            self._kept, self._fitted = [best._replace(state=_copy(model.state_dict()))], None
        self.averaged_steps = steps
        if not fold or isinstance(self.calibrator, Uncalibrated):
            return
        if not self.can_fold:
            warnings.warn(
                "Only the calibrator 'auto' can be folded, so the model's own logits are not "
                "calibrated. Apply stopper.calibrate to them, and pass fold=False to finish.",
                stacklevel=2,
            )
            return
        head = network.find_head()
        if head.bias is None:
            self._drop_intercept()
        rescaling = Rescaling.of(self.calibrator)
        network.fold(head, rescaling)
        state, logits = _copy(model.state_dict()), rescaling.apply(best.logits)
        self._kept = [best._replace(state=state, logits=logits)]
        self.folded, self._fitted = self.calibrator, nothing_left(self.calibrator)

    def observe(self, logits: Any, labels: Any, state: Any = None, weights: Any = None) -> bool:
        """`update` for adapters, which know that they have the logits of a whole validation set."""
        logits = as_logits(logits)
        if self._kept and not np.isfinite(logits).all():
            if not math.isnan(self.history[-1]):
                step = len(self.history) + 1
                message = f"The logits of step {step} are not finite. Such steps are never kept."
                warnings.warn(message, stacklevel=3)
            value = math.nan
        else:
            val = UsersPredictions(logits, labels, weights)
            self._check(val)
            value = self._value(self._criterion, val)
            self._consider(_ranked(value), val, state)
        self.history.append(value)
        return self.patience is not None and len(self.history) - self.best_step >= self.patience

    def watch_for_probabilities(self, logits: Any, labels: Any) -> None:
        """Refuse a step's probabilities: at once in columns, and after a few steps in one."""
        if not are_probabilities(logits, labels):
            self._steps_like_probabilities = 0
            return
        self._steps_like_probabilities += 1
        if squeeze_column(logits).ndim > 1 or self._steps_like_probabilities >= _STEPS_TO_JUDGE:
            raise probabilities_error()

    def foresee_head(self, network: "Network") -> "Head":
        """The layer that will take the calibrator. Steps are scored by what it can take."""
        head = network.foresee_head()
        if head.bias is None:
            self._drop_intercept()
        return head

    def _drop_intercept(self) -> None:
        """Score and calibrate with β alone from now on, for a last layer without a bias."""
        self._has_intercept, self._unfitted = False, Auto(intercept=False)
        if self._kept and len(self.best_logits):
            self._fitted = None

    def resume(self, history: list[float], calibrator: Calibrator, best_state: Any) -> None:
        """Go on from an earlier training that kept one step, whose validation logits are gone."""
        value, index = min((_ranked(value), index) for index, value in enumerate(history))
        no_rows = np.empty((0, calibrator.n_classes))
        self._kept = [_Checkpoint(value, index + 1, best_state, no_rows, np.empty(0), None)]
        self.history, self._fitted = list(history), calibrator

    def _best(self) -> _Checkpoint:
        if not self._kept:
            raise InputError("There is nothing to calibrate with: no step has been scored yet.")
        return self._kept[0]

    def _value(self, criterion: Any, val: Predictions) -> float:
        if not isinstance(criterion, str):
            return float(call_with_weights(criterion, val.logits, val.labels, val.weights))
        if criterion == DEFAULT_CRITERION:
            return auto_refinement(val, self._has_intercept)
        return CRITERIA[criterion](val)

    def _is_as_good(self, logits: np.ndarray) -> bool:
        """Whether these logits score at least as well as the best step's."""
        best = self._best()
        if not np.isfinite(logits).all():
            return False
        # Copies, since a criterion may remember what it has seen.
        ours, theirs = (
            self._value(deepcopy(self._criterion), UsersPredictions(one, best.labels, best.weights))
            for one in (logits, best.logits)
        )
        return ours <= theirs

    def _check(self, val: Predictions) -> None:
        if not self._kept:
            # Now, and not when the calibrator is fitted after the whole training.
            if isinstance(self._unfitted, Calibrator):
                self._unfitted.check_classes(val.logits.shape[1])
            check_takes_weights(self._unfitted.fit, val.weights)
        elif self.keep > 1 and not np.array_equal(val.labels, self._kept[0].labels):
            raise InputError(
                "labels differ from those of earlier steps, so the steps cannot be averaged. "
                "Pass the validation rows in the same order at every step, without shuffling."
            )

    def _consider(self, value: float, val: Predictions, state: Any) -> None:
        rank = sum(kept.value <= value for kept in self._kept)
        if rank < self.keep:
            step, logits, labels = len(self.history) + 1, val.logits.copy(), val.labels.copy()
            self._kept.insert(
                rank, _Checkpoint(value, step, _copy(state), logits, labels, val.weights)
            )
            del self._kept[self.keep :]
            self._fitted = None


def _lacks_bias(state: Any, n_classes: int) -> bool:
    """Whether this state dict has layers with an output for each class, and none with a bias."""
    layers = [
        name.removesuffix("weight")
        for name, value in (state.items() if isinstance(state, Mapping) else ())
        if str(name).endswith("weight") and hasattr(value, "detach") and value.ndim > 1
        if max(len(value), 2) == n_classes
    ]
    return bool(layers) and not any(f"{layer}bias" in state for layer in layers)


def _ranked(value: float) -> float:
    return math.inf if math.isnan(value) else value


def _mean(arrays: Any) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.asarray(arrays).mean(axis=0, dtype=np.float64)


def _copy(state: Any) -> Any:
    try:
        return deepcopy(state)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"state cannot be copied: {error} For a torch model, pass model.state_dict()."
        ) from error
