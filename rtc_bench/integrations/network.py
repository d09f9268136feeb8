"""What the adapters for torch networks share."""

import json
import warnings
from typing import Any

import torch

from rtc_bench.calibration.calibrators import Calibrator
from rtc_bench.calibration.calibrators.auto import Auto
from rtc_bench.calibration.folding import CannotFoldError, Rescaling, nothing_left
from rtc_bench.calibration.networks import Head, Network, rescale
from rtc_bench.errors import InputError
from rtc_bench.integrations.base import CALIBRATOR_KEY, Adapter, from_json, notes_in, to_json

_SAMPLED_WEIGHTS = 16

WeightSample = dict[str, list[float]]


class NetworkAdapter(Adapter):
    """An adapter for a library that trains a torch model, and can resume from a checkpoint."""

    # The last layer's name in the model, once it is found.
    _head_name: str | None = None
    # A few of the best step's weights. Unlike its logits, they outlast a break in the training.
    _best_sample: WeightSample | None = None

    def _score(
        self, logits: Any, labels: Any, state: Any, weights: Any, sample: WeightSample
    ) -> bool:
        self._stopper.watch_for_probabilities(logits, labels)
        stop = self._stopper.observe(logits, labels, state, weights)
        if self._improved:
            self._best_sample = sample
        return stop

    def _check_has_best_weights(self, model: Any, remedy: str) -> None:
        if not _has_weights(model, self._best_sample or {}):
            raise InputError(f"The best model does not have the weights that were scored. {remedy}")

    def _try_folding(self, network: Network) -> Head | None:
        """Raise now if the end of training could not fold, and learn whether there is a bias."""
        if not self._folds:
            return None
        head = self._stopper.foresee_head(network)
        self._head_name = next(name for name, one in network.model.named_modules() if one is head)
        return head

    def _fold(self, model: Any, network: Network | None) -> None:
        """Fold into the best model, if that was asked for, and check the result on any rows."""
        if not self._folds:
            return
        calibrator = self._stopper.calibrator
        if self._head_name is None or not isinstance(calibrator, Auto):
            warnings.warn(
                "The best model is from before the checkpoint that training went on from, and its "
                "calibrator could not be folded. Apply stopper.calibrator to the model's logits.",
                stacklevel=2,
            )
            return
        head, rescaling = model.get_submodule(self._head_name), Rescaling.of(calibrator)
        if network:
            network.fold(head, rescaling)
        else:
            rescale(head, rescaling)
        self.folded = calibrator

    def _progress(self, **notes: Any) -> str:
        """JSON for a checkpoint, from which `_resume` goes on."""
        calibrator = to_json(self._stopper.calibrator) if self.history else None
        progress = {"history": self.history, "calibrator": calibrator, "head": self._head_name}
        return json.dumps(progress | {"weights": self._best_sample} | notes)

    def _resume(self, progress: str, best_state: Any = None) -> None:
        saved = json.loads(progress)
        self._restart()
        self._head_name, self._best_sample = saved.get("head"), saved.get("weights")
        if saved["history"]:
            self._stopper.resume(saved["history"], from_json(saved["calibrator"]), best_state)


def fold_into_network(model: Any, calibrator: Auto, example: Any) -> None:
    network = Network(model, example)
    try:
        network.fold(network.find_head(), Rescaling.of(calibrator))
    except CannotFoldError as error:
        raise InputError(f"No calibrator can be folded into this model: {error.cause}.") from None
    if getattr(getattr(model, "config", None), CALIBRATOR_KEY, None):
        hold_in_config(model, nothing_left(calibrator))


def hold_in_config(model: Any, calibrator: Any) -> None:
    """Keep a calibrator, or none, in a Hugging Face model, with a few of the weights it is for."""
    if hasattr(model, "config"):
        held = calibrator and to_json(calibrator, weights=sample_of(model))
        setattr(model.config, CALIBRATOR_KEY, held)


def held_in_config(model: Any) -> Calibrator:
    text = getattr(model.config, CALIBRATOR_KEY, None)
    calibrator = from_json(text)
    if not _has_weights(model, notes_in(text).get("weights", {})):
        raise InputError(
            "The model's weights have changed since its calibrator was fitted. "
            "Train the further steps with a stopper too."
        )
    return calibrator


def sample_of(model: Any) -> WeightSample:
    """The first values of two trained parameters, one in the middle and one at the end."""
    trained = [
        (name, weight)
        for name, weight in model.named_parameters()
        if weight.requires_grad and type(weight) is torch.nn.Parameter and weight.numel()
    ]
    chosen = [*trained[len(trained) // 2 :][:1], *trained[-1:]]
    return {name: weight.detach().flatten()[:_SAMPLED_WEIGHTS].tolist() for name, weight in chosen}


def _has_weights(model: Any, sample: WeightSample) -> bool:
    parameters = dict(model.named_parameters()) if isinstance(model, torch.nn.Module) else {}
    return all(_starts_with(parameters[name], sample[name]) for name in sample.keys() & parameters)


def _starts_with(parameter: torch.Tensor, saved: list[float]) -> bool:
    """Also after the model was saved or loaded in a narrower type, or was quantised."""
    if not parameter.is_floating_point() or parameter.is_meta or parameter.element_size() < 2:
        return True
    found = parameter.detach().flatten()[: len(saved)].cpu()
    wide = torch.tensor(saved, dtype=torch.float64)
    types = (torch.float64, torch.float32, torch.bfloat16, torch.float16)
    return any(torch.equal(wide.to(one).to(found.dtype), found) for one in types)
