"""A stopper's kept states and calibrator as one torch module."""

from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import nn

from rtc_bench.calibration.calibrators.auto import Auto
from rtc_bench.calibration.calibrators.uncalibrated import Uncalibrated
from rtc_bench.calibration.inputs import as_logits
from rtc_bench.calibration.networks import state_dict_of
from rtc_bench.calibration.stopper import Stopper
from rtc_bench.errors import InputError


class CalibratedModule(nn.Module):
    """Calibrated probabilities from the mean logits of a copy of `model` for each kept state.

    It is for prediction, and no gradient passes through it. `torch.save` saves it whole. With the
    calibrator `auto` it can be traced and exported; the others run in NumPy, and cannot.
    """

    def __init__(self, model: nn.Module, stopper: Stopper) -> None:
        super().__init__()
        self.calibrator = stopper.calibrator
        self.members = nn.ModuleList(_with_state(model, state) for state in stopper.best_states)
        self.eval()

    def train(self, mode: bool = True) -> "CalibratedModule":
        """Stay in evaluation mode, which the calibrator was fitted to."""
        return super().train(False)

    @torch.no_grad()
    def forward(self, *args: Any, **kwargs: Any) -> torch.Tensor:
        """Probabilities (n, K) in float32, on the model's device."""
        logits = torch.stack([member(*args, **kwargs).float() for member in self.members]).mean(0)
        if isinstance(self.calibrator, Auto | Uncalibrated):
            logits = logits.reshape(logits.shape[0], -1)
            # A binary margin becomes the second of two columns.
            logits = nn.functional.pad(logits, (self.calibrator.n_classes - logits.shape[1], 0))
            shifts = np.asarray(getattr(self.calibrator, "intercept", 0.0)).tolist()
            return (self.calibrator.beta * logits + logits.new_tensor(shifts)).softmax(dim=1)
        if torch.jit.is_tracing():
            raise InputError(
                "This calibrator runs in NumPy, so a trace would repeat the example's output for "
                "any input. Only the calibrator 'auto' can be traced."
            )
        probabilities = self.calibrator.predict_proba(as_logits(logits))
        return torch.as_tensor(
            np.ascontiguousarray(probabilities, np.float32), device=logits.device
        )


def _with_state(model: nn.Module, state: Any) -> nn.Module:
    member = deepcopy(model)
    member.load_state_dict(state_dict_of(state))
    return member
