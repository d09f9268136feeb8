"""Torch models: predicting with one, averaging its states, and folding into its last layer.

Only `Stopper.check`, `Stopper.finish` and the adapters import this, so nothing else needs torch.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any

import numpy as np
import torch
from torch import nn

from rtc_bench.calibration.folding import CannotFoldError, Rescaling, distance
from rtc_bench.calibration.inputs import as_logits, as_numbers
from rtc_bench.errors import InputError

Head = nn.Linear | nn.Conv1d | nn.Conv2d | nn.Conv3d

# Of `distance`. bfloat16 alone moves logits by up to a hundredth of their size.
_TOLERANCE = 0.02
# Plain numbers on the folded layer, so that a pickled model loads without this package.
_MARK = "_rtc_bench_folded"


class Network:
    """A model, with some rows to try it on.

    Args:
        rows: the model's input, a tuple or dict of its inputs, or a function from the model to its
            logits.
    """

    def __init__(self, model: nn.Module, rows: Any) -> None:
        if not isinstance(model, nn.Module):
            raise InputError(f"The model must be a torch module, but is a {type(model).__name__}.")
        self.model, self._rows = model, rows

    def logits(self) -> np.ndarray:
        """(n, K) in evaluation mode, with the same random draws each time and none used up."""
        with self._evaluating():
            return self._predict()

    def check_is_scored(self, scored: np.ndarray, remedy: str) -> None:
        """Raise unless the model gives these logits, as nearly as it repeats its own."""
        with self._evaluating():
            logits = self._predict()
            error = distance(scored, logits)
            if error > _TOLERANCE and error >= _TOLERANCE + 3 * distance(logits, self._predict()):
                raise InputError(
                    f"The best model does not give the logits that were scored. {remedy}"
                )

    def foresee_head(self) -> Head:
        """`find_head` before training, when a layer after the head may not do anything yet."""
        with _as_if_trained(self.model):
            return self.find_head()

    def find_head(self) -> Head:
        """The layer whose weights scale the logits and whose bias shifts them, found by trying."""
        before = self.logits()
        n_classes = before.shape[1]
        shifts = (1 + before.std()) * (-1.0) ** np.arange(n_classes)
        for layer in reversed(list(self.model.modules())):
            if isinstance(layer, Head) and _can_be_head(layer, n_classes):
                trial = Rescaling(2.0, 0 * shifts if layer.bias is None else shifts)
                with _restored(layer):
                    rescale(layer, trial)
                    if distance(trial.apply(before), self.logits()) <= _TOLERANCE:
                        return layer
        raise CannotFoldError(
            "its logits are not the output of one plain linear layer, as with tied, normalised or "
            "sharded weights, summed heads, a layer or a scale after the last, or TorchScript"
        )

    def fold(self, head: Head, rescaling: Rescaling) -> None:
        """Change the head in place, and check the result. After a failure it is as it was."""
        if getattr(head, _MARK, None) == _mark(head, rescaling):
            raise InputError("This calibrator is already folded into the model.")
        if head.bias is None and rescaling.intercept.any():
            raise InputError(
                "The calibrator has an intercept, but the model's last layer has no bias to take "
                "it. Fit one without: fit_calibrator(logits, labels, intercept=False)."
            )
        before = self.logits()
        with _restored(head) as keep:
            rescale(head, rescaling)
            if distance(rescaling.apply(before), self.logits()) > _TOLERANCE:
                raise CannotFoldError("its logits do not follow its last layer closely enough")
            keep()
        setattr(head, _MARK, _mark(head, rescaling))

    def _predict(self) -> np.ndarray:
        torch.clear_autocast_cache()  # It would keep casts of the weights as they were.
        if callable(self._rows):
            output = self._rows(self.model)
        elif isinstance(self._rows, Mapping):
            output = self.model(**self._rows)
        else:
            output = self.model(*(self._rows if isinstance(self._rows, tuple) else [self._rows]))
        return logits_in(output)

    @contextmanager
    def _evaluating(self) -> Iterator[None]:
        modes = [(module, module.training) for module in self.model.modules()]
        cards = {weight.device for weight in self.model.parameters() if weight.is_cuda}
        try:
            with torch.no_grad(), torch.random.fork_rng(cards):
                self.model.eval()
                yield
        finally:
            for module, was_training in modes:
                module.training = was_training


def logits_in(output: Any) -> np.ndarray:
    """A copy of the logits that a model returned, with a row for each example, token or pixel."""
    if isinstance(output, Mapping):
        output = output["logits"]
    elif isinstance(output, tuple):
        output = output[0]
    array = as_numbers(output, "logits")
    if array.ndim > 3:  # Images have their classes second.
        array = np.moveaxis(array, 1, -1)
    return as_logits(array.reshape(-1, array.shape[-1]) if array.ndim > 2 else array).copy()


def state_dict_of(state: Any) -> Mapping[str, Any]:
    """The weights in what a stopper kept: a state dict, or a copy of the model."""
    if isinstance(state, nn.Module):
        return state.state_dict()
    if not isinstance(state, Mapping):
        raise InputError(
            f"The stopper kept a {type(state).__name__}, not a state dict. "
            "Train with stopper.update(logits, labels, model.state_dict())."
        )
    return state


def mean_state(states: Sequence[Mapping[str, Any]]) -> Mapping[str, Any]:
    """The mean of weights and running statistics. Counters and the like are the first state's."""
    mean: Any = copy(states[0])
    for name, first in states[0].items():
        if torch.is_tensor(first) and first.is_floating_point():
            wide = torch.promote_types(first.dtype, torch.float32)
            stacked = torch.stack([state[name].to(wide) for state in states])
            mean[name] = stacked.mean(dim=0).to(first.dtype)
    return mean


def _can_be_head(layer: Head, n_classes: int) -> bool:
    # Weight normalisation and pruning compute the weights anew at every call.
    is_plain = isinstance(layer.weight, nn.Parameter) and layer.weight.is_floating_point()
    return is_plain and layer.weight.ndim > 1 and max(len(layer.weight), 2) == n_classes


@torch.no_grad()
def rescale(head: Head, rescaling: Rescaling) -> None:
    """Change the layer in place, without a check."""
    shifts = rescaling.shifts(len(head.weight))
    head.weight.mul_(rescaling.beta)
    if head.bias is not None:
        head.bias.copy_(rescaling.beta * head.bias.cpu().double() + torch.from_numpy(shifts))


@contextmanager
def _restored(head: Head) -> Iterator[Callable[[], None]]:
    """Put the layer's parameters back at the end, unless the yielded function is called."""
    saved = [(parameter, parameter.detach().clone()) for parameter in head.parameters()]
    try:
        yield saved.clear
    finally:
        with torch.no_grad():
            for parameter, before in saved:
                parameter.copy_(before)


@contextmanager
def _as_if_trained(model: nn.Module) -> Iterator[None]:
    """For a moment, move the values that start as constants, such as a scale of 1."""
    learned: list[torch.Tensor] = [weight for weight in model.parameters() if weight.requires_grad]
    learned += [value for name, value in model.named_buffers() if "running_" in name]
    plain = [one.data for one in learned if type(one.data) is torch.Tensor and one.numel()]
    constants = [(one, one.min().clone()) for one in plain if one.min() == one.max()]
    try:
        for one, _ in constants:
            ramp = torch.linspace(0.3, 0.6, one.numel()).reshape(one.shape)
            # Divided so that a matrix does not blow up what passes through it.
            one += (ramp / (one[0].numel() ** 0.5 if one.ndim > 1 else 1)).to(one)
        yield
    finally:
        for one, value in constants:
            one.fill_(value)
        torch.clear_autocast_cache()


def _mark(head: Head, rescaling: Rescaling) -> tuple[float, ...]:
    """Equal only while the layer has the weights that this rescaling gave it."""
    size = head.weight.detach().cpu().double().abs().sum().item()
    return (size, float(rescaling.beta), *rescaling.intercept[:2].tolist())
