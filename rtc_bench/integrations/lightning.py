"""Early stopping and calibration as a Lightning callback."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy, deepcopy
from typing import Any, NamedTuple

import numpy as np
import torch
from lightning.pytorch import Callback
from lightning.pytorch.callbacks import Checkpoint, EarlyStopping, ModelCheckpoint
from lightning.pytorch.plugins.io.wrapper import _WrappingCheckpointIO
from torch.optim.swa_utils import AveragedModel
from torch.utils.data import DistributedSampler

from rtc_bench.calibration.calibrators import Calibrator
from rtc_bench.calibration.calibrators.auto import Auto
from rtc_bench.calibration.inputs import refuse_probabilities
from rtc_bench.calibration.networks import Network, logits_in
from rtc_bench.errors import InputError
from rtc_bench.integrations.base import CALIBRATOR_KEY, from_json, notes_in, to_json
from rtc_bench.integrations.network import NetworkAdapter, sample_of
from rtc_bench.integrations.torchmetrics import RefinementMetric

_METRIC = "val_criterion"


class _Probe(NamedTuple):
    """The arguments of a validation's first step, and the logits that it returned."""

    arguments: tuple[Any, ...]
    logits: np.ndarray


class LightningStopper(NetworkAdapter, Callback):
    """Stops `Trainer.fit` on the criterion of the first validation loader, as `val_criterion`.

    `validation_step` returns a dict of "logits", "labels" and, if any, "sample_weight". The module
    ends with the best weights that were validated, calibrated. They are also saved as the trainer's
    best checkpoint, which `trainer.test()` loads.

    The weights of `WeightAveraging` are validated, but usually not the final average of
    `StochasticWeightAveraging`, which then cannot be chosen.

    The sanity check is not scored, and `ModelCheckpoint` can monitor `val_criterion`. Checkpoints
    from during the training are not calibrated, and hold a copy of the best weights to resume from.
    """

    _fitting = _asked_to_stop = _loads_folded = False
    _probe: _Probe | None = None
    _best_probe: _Probe | None = None
    _validated_state: Any = None
    _finished_state: Any = None

    @staticmethod
    def calibrator_of(checkpoint: Mapping[str, Any]) -> Calibrator:
        """What a checkpoint of the best weights still needs, as `torch.load` reads it."""
        return from_json(checkpoint.get(CALIBRATOR_KEY))

    def setup(self, trainer: Any, module: Any, stage: str) -> None:
        self._fitting = stage == "fit"
        if not self._fitting:
            return
        if self._stopper.patience and any(isinstance(c, EarlyStopping) for c in trainer.callbacks):
            raise self._own_stopping_error("Lightning's EarlyStopping")
        self._restart()
        self._asked_to_stop, self._probe, self._best_probe = False, None, None
        # After any callback that changes the weights when training ends, and before the savers.
        trainer.callbacks = sorted(
            trainer.callbacks, key=lambda one: (isinstance(one, Checkpoint), one is self)
        )
        trainer.strategy.checkpoint_io = _HoldingIO(trainer.strategy.checkpoint_io, self)

    def on_validation_epoch_start(self, trainer: Any, module: Any) -> None:
        self._rows = None
        if trainer.state.fn == "fit" and not trainer.sanity_checking:
            sampler = getattr(_first(trainer.val_dataloaders), "sampler", None)
            n_rows = len(sampler.dataset) if isinstance(sampler, DistributedSampler) else None  # type: ignore[arg-type]
            self._rows = RefinementMetric(n_rows=n_rows).to(module.device)

    def on_validation_batch_start(
        self, trainer: Any, module: Any, batch: Any, index: int, *loader: int
    ) -> None:
        if trainer.state.fn == "fit" and not any(loader) and (index == 0 or self._probe is None):
            # A copy, since a step may change its batch.
            self._arguments = (deepcopy(batch), index, *loader)

    def on_validation_batch_end(
        self, trainer: Any, module: Any, outputs: Any, batch: Any, index: int, *loader: int
    ) -> None:
        if any(loader) or trainer.state.fn != "fit":
            return
        if not (isinstance(outputs, Mapping) and {"logits", "labels"} <= outputs.keys()):
            raise InputError(
                'LightningStopper needs validation_step to return {"logits": ..., "labels": ...}.'
            )
        if index == 0 or self._probe is None:
            is_first = self._probe is None
            self._probe = _Probe(self._arguments, logits_in(outputs))
            if is_first:
                if self._folds and self._probe.logits[:, 0].any():  # Not one column of margins.
                    refuse_probabilities(outputs["logits"])
                self._try_folding(_network(trainer, self._probe))
        if self._rows is not None:
            if not self._rows.n_seen:
                # Now, since weight averaging swaps its weights back when the validation ends.
                self._validated_state, self._sample = _copy_of_state(module), sample_of(module)
            self._rows.update(outputs["logits"], outputs["labels"], outputs.get("sample_weight"))

    def on_validation_epoch_end(self, trainer: Any, module: Any) -> None:
        if self._rows is None:
            return
        with self._rows.sync_context():
            logits, labels, weights = self._rows.rows()
        stop = self._score(logits, labels, self._validated_state, weights, self._sample)
        stop = trainer.strategy.reduce_boolean_decision(stop, all=False)
        # Under `min_epochs` the trainer remembers a request, even if the model then gets better.
        trainer.should_stop = stop or (trainer.should_stop and not self._asked_to_stop)
        self._rows, self._validated_state, self._asked_to_stop = None, None, stop
        if self._improved:
            self._best_probe = self._probe
        module.log(_METRIC, self.history[-1], sync_dist=True, reduce_fx="max")

    def on_train_end(self, trainer: Any, module: Any) -> None:
        if not self.history:
            raise InputError("LightningStopper saw no validation. Give `fit` a validation loader.")
        module.load_state_dict(self._stopper.best_state)
        self._check_has_best_weights(module, "The module's load_state_dict must restore them.")
        probe = self._best_probe or self._probe
        network = probe and _network(trainer, probe)
        if network and self._best_probe:
            network.check_is_scored(
                self._best_probe.logits,
                "validation_step must depend only on its batch and on the module's state_dict.",
            )
        try:
            self._fold(module, network)
        finally:  # If that fails, the best weights are still saved, with their calibrator.
            self._finished_state, self._probe, self._best_probe = _copy_of_state(module), None, None
            _save_as_best(trainer, self._finished_state)

    def on_fit_end(self, trainer: Any, module: Any) -> None:
        # A fit that resumes after its last epoch skips the training, and its end.
        if self.history and self._finished_state is None:
            self.on_train_end(trainer, module)

    def on_load_checkpoint(self, trainer: Any, module: Any, checkpoint: dict[str, Any]) -> None:
        self._loads_folded = notes_in(checkpoint.get(CALIBRATOR_KEY)).get("method") == "none"

    def on_save_checkpoint(self, trainer: Any, module: Any, checkpoint: dict[str, Any]) -> None:
        self._hold(checkpoint)

    def state_dict(self) -> dict[str, Any]:
        return {"progress": self._progress(), "best_state": self._stopper.best_state}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        # Testing from an earlier checkpoint must not cut a finished training's history short.
        if self._fitting or not self.history:
            self._resume(state_dict["progress"], state_dict["best_state"])
            if self._loads_folded and not self._fitting and isinstance(self.calibrator, Auto):
                self.folded = self.calibrator

    def _restart(self) -> None:
        super()._restart()
        self._finished_state = None

    def _hold(self, checkpoint: dict[str, Any]) -> None:
        """Add the calibrator that belongs to the checkpoint's weights, if there is one."""
        state = checkpoint.get("state_dict")
        if _are_equal(state, self._finished_state):
            checkpoint[CALIBRATOR_KEY] = to_json(self.calibrator)
        elif _are_equal(state, self._stopper.best_state):
            checkpoint[CALIBRATOR_KEY] = to_json(self._stopper.calibrator)


class _HoldingIO(_WrappingCheckpointIO):
    """Adds the calibrator to a checkpoint of weights only, which Lightning shows to no callback."""

    def __init__(self, inner: Any, stopper: LightningStopper) -> None:
        super().__init__(inner.checkpoint_io if isinstance(inner, _HoldingIO) else inner)
        self._stopper = stopper

    def save_checkpoint(self, checkpoint: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        if "callbacks" not in checkpoint:
            self._stopper._hold(checkpoint)
        super().save_checkpoint(checkpoint, *args, **kwargs)

    def teardown(self) -> None:
        self.checkpoint_io.teardown()


def _save_as_best(trainer: Any, state: dict[str, Any]) -> None:
    """Make the finished model the best checkpoint. A file of other weights is not overwritten."""
    # Weight averaging would save and validate its last average in place of the module.
    for callback in trainer.callbacks:
        if isinstance(average := getattr(callback, "_average_model", None), AveragedModel):
            average.module.load_state_dict(state)
    for saver in trainer.checkpoint_callbacks:
        if not (isinstance(saver, ModelCheckpoint) and saver.best_model_path):
            continue
        if saver.monitor != _METRIC:
            if saver is not trainer.checkpoint_callback:
                continue
            stem = saver.best_model_path.removesuffix(saver.FILE_EXTENSION).removesuffix("-best")
            saver.best_model_path = f"{stem}-best{saver.FILE_EXTENSION}"
        trainer.save_checkpoint(saver.best_model_path, saver.save_weights_only)


def _network(trainer: Any, probe: _Probe) -> Network:
    def validate(module: Any) -> Any:
        with _without_a_trace(module):
            return trainer.strategy.validation_step(*deepcopy(probe.arguments))

    return Network(trainer.lightning_module, validate)


@contextmanager
def _without_a_trace(module: Any) -> Iterator[None]:
    """Let a further validation step log nothing, and leave nothing in metrics, lists or counts."""
    saved = [(part, dict(vars(part))) for part in module.modules()]
    for part, attributes in saved:
        for name, value in attributes.items():
            if torch.is_tensor(value):
                vars(part)[name] = value.clone()
            elif isinstance(value, list | dict) and not name.startswith("_"):
                vars(part)[name] = copy(value)
    module.log = module.log_dict = lambda *_, **__: None
    try:
        yield
    finally:
        for part, attributes in saved:
            vars(part).clear()
            vars(part).update(attributes)


def _copy_of_state(module: Any) -> dict[str, Any]:
    state = module.state_dict()
    for name, value in state.items():
        if torch.is_tensor(value):
            state[name] = value.to("cpu", copy=True)
    return state


def _are_equal(state: Any, kept: Any) -> bool:
    if not (state and kept) or state.keys() != kept.keys():
        return False
    tensors = ((state[name], value) for name, value in kept.items() if torch.is_tensor(value))
    return all(torch.equal(one.cpu(), other.cpu()) for one, other in tensors)


def _first(loaders: Any) -> Any:
    if isinstance(loaders, Mapping):
        loaders = list(loaders.values())
    return loaders[0] if isinstance(loaders, list | tuple) else loaders
