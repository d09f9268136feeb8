"""What the adapters share: a `Stopper` for each training, and a calibrator held in a model."""

import inspect
import json
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import numpy as np

from rtc_bench.calibration.api import parse_calibrator
from rtc_bench.calibration.calibrators import Calibrator, built_in
from rtc_bench.calibration.calibrators.auto import Auto
from rtc_bench.calibration.criteria import DEFAULT_CRITERION
from rtc_bench.calibration.folding import nothing_left
from rtc_bench.calibration.inputs import as_numbers
from rtc_bench.calibration.stopper import Stopper
from rtc_bench.errors import InputError

# The name under which a library's model holds the calibrator's JSON.
CALIBRATOR_KEY = "rtc_bench_calibrator"


class Adapter:
    """Follows one training at a time. Its first arguments are those of `Stopper`.

    Args:
        fold: whether the model takes over the calibrator `auto`, so that its own predictions are
            calibrated. Otherwise, and with any other calibrator, the model only holds it.

    Attributes:
        folded: the calibrator that was folded into the last training's model, if one was.
    """

    folded: Auto | None = None
    _may_fold = True

    def __init__(
        self,
        patience: int | None = None,
        criterion: str | Callable[..., Any] = DEFAULT_CRITERION,
        calibrator: Any = Auto.name,
        *,
        fold: bool = True,
    ) -> None:
        self._options, self._may_fold = (patience, criterion, calibrator), fold
        self._stopper = Stopper(*self._options)

    @property
    def history(self) -> list[float]:
        """The criterion at every step of the last training."""
        return self._stopper.history

    @property
    def best_step(self) -> int:
        """The best of those steps, counted from 1."""
        return self._stopper.best_step

    @property
    def calibrator(self) -> Any:
        """What remains to be applied to the best model's logits: `none`, after folding."""
        return nothing_left(self.folded) if self.folded else self._stopper.calibrator

    @property
    def beta(self) -> float:
        """That calibrator's inverse temperature; NaN if it has none."""
        return 1.0 if self.folded else self._stopper.beta

    @property
    def _folds(self) -> bool:
        return self._may_fold and self._stopper.can_fold

    @property
    def _improved(self) -> bool:
        return 0 < self.best_step == len(self.history)

    def _restart(self) -> None:
        self._stopper, self.folded = Stopper(*self._options), None

    def _own_stopping_error(self, name: str) -> InputError:
        return InputError(
            f"{name} would end the training before {type(self).__name__} does. "
            "Remove it, and give the stopper a patience."
        )


def to_json(calibrator: Any, **notes: Any) -> str | None:
    """A built-in calibrator as text. Any other would need a pickle, which runs code on loading."""
    if type(calibrator) not in built_in().values():
        return None
    return json.dumps(calibrator.to_dict() | notes)


def from_json(text: str | None) -> Calibrator:
    if not text:
        raise InputError(
            "This model or checkpoint holds no calibrator. Only the best one of a training with a "
            "stopper does, and none holds a calibrator of your own: pickle `stopper.calibrator`."
        )
    return parse_calibrator(text, "The model's calibrator")


def notes_in(text: str | None) -> dict[str, Any]:
    """A held calibrator's fields, with those that `to_json` added."""
    return json.loads(text) if text else {}


def weights_or_none(weights: Any) -> np.ndarray | None:
    """None for the empty or all-one weights by which libraries mean that there are none."""
    array = as_numbers([] if weights is None else weights, "sample weights")
    return array if (array != 1).any() else None


def libraries_of(model: Any) -> set[str]:
    """The packages that a model's class and its bases are from, found without importing any."""
    return {kind.__module__.partition(".")[0] for kind in type(model).__mro__}


def callers() -> Iterator[FrameType]:
    """The calls under way, innermost first. Boosters tell a callback nothing else of their own."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        yield frame


def arguments_of(function: Callable[..., Any]) -> dict[str, Any]:
    """The arguments of the call to this function that is under way, if there is one."""
    code = inspect.unwrap(function).__code__
    return next((dict(frame.f_locals) for frame in callers() if frame.f_code is code), {})
