"""Early stopping and calibration for Hugging Face's `Trainer`."""

import json
import math
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from transformers import EarlyStoppingCallback, PreTrainedModel, TrainerCallback
from transformers.trainer_utils import SaveStrategy

from rtc_bench.calibration.calibrators import Calibrator
from rtc_bench.calibration.folding import CannotFoldError
from rtc_bench.calibration.inputs import as_numbers
from rtc_bench.calibration.networks import Network
from rtc_bench.errors import InputError
from rtc_bench.integrations.network import NetworkAdapter, held_in_config, hold_in_config, sample_of

_IGNORED_LABEL = -100
_PROGRESS_KEY = "rtc_bench_stopper"
_FINISHED = "best-calibrated"


class TrainerStopper(NetworkAdapter, TrainerCallback):
    """Stops a `Trainer` on the criterion of its `eval_dataset`, logged as `eval_criterion`.

    Training ends with the best model loaded and calibrated. It is also saved, as the state's
    `best_model_checkpoint`. The criterion joins your metrics as the one for the best model, and
    each new best is saved as `checkpoint-N`. Those are for resuming, and are not calibrated.

    In token tasks, labels of −100 are ignored and a token has its example's weight. A causal
    language model is scored on the next token.
    """

    def attach(self, trainer: Any, sample_weight: Any = None) -> Self:
        """Join a trainer before `train`. `sample_weight` has a weight for each held-out example."""
        args = trainer.args
        if args.eval_strategy == "no" or isinstance(trainer.eval_dataset, dict):
            raise InputError("TrainerStopper needs an eval_strategy, and a single eval_dataset.")
        if args.batch_eval_metrics or args.prediction_loss_only:
            raise InputError("Turn off batch_eval_metrics and prediction_loss_only.")
        args.metric_for_best_model, args.greater_is_better = "eval_criterion", False
        args.load_best_model_at_end = True
        if args.save_strategy == "no":
            args.save_strategy = SaveStrategy.BEST
        if sample_weight is not None:
            trainer.get_eval_dataloader = partial(_in_order, args, trainer.get_eval_dataloader)
        self._trainer, self._weights = trainer, sample_weight
        self._other_metrics, trainer.compute_metrics = trainer.compute_metrics, self._metrics
        trainer.add_callback(self)
        return self

    @staticmethod
    def calibrator_of(model: Any) -> Calibrator:
        """What a best model still needs, from its config, as after `from_pretrained`."""
        return held_in_config(model)

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if not hasattr(self, "_trainer"):
            raise InputError("Call TrainerStopper().attach(trainer), in place of `callbacks=`.")
        callbacks = self._trainer.callback_handler.callbacks
        if self._stopper.patience and any(isinstance(c, EarlyStoppingCallback) for c in callbacks):
            raise self._own_stopping_error("EarlyStoppingCallback")
        self._restart()
        self._scored: np.ndarray | None = None
        self._best_size = None
        progress = state.stateful_callbacks.get(_PROGRESS_KEY)
        if progress and state.best_model_checkpoint:
            self._resume(progress)
            self._best_size = json.loads(progress).get("size")
        else:  # Any earlier best was chosen by another metric, or has been deleted.
            state.best_metric = state.best_global_step = state.best_model_checkpoint = None
        self._network = Network(self._trainer.model, _predictor(self._trainer))
        head = self._try_folding(self._network)
        if head and hasattr(self._trainer.model, "peft_config") and not head.weight.requires_grad:
            raise CannotFoldError("PEFT does not save its last layer, which is frozen")

    def on_step_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        hold_in_config(self._trainer.model, None)  # The weights move on from those it was for.

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if not self.history:
            raise InputError("Training ended before any evaluation with labels. Lower eval_steps.")
        model = self._trainer.model
        # Trainer skips, without a word, the tensors that a checkpoint has under other names.
        is_best = self._best_size and math.isclose(_size(model), self._best_size, rel_tol=1e-12)
        if isinstance(model, PreTrainedModel) and not is_best:
            model.load_state_dict(model.from_pretrained(state.best_model_checkpoint).state_dict())
        remedy = (
            f"Trainer could not load it from {state.best_model_checkpoint}, "
            "or another training has written there."
        )
        self._check_has_best_weights(model, remedy)
        if self._scored is not None:
            self._network.check_is_scored(self._scored, remedy)
        hold_in_config(model, self.calibrator)
        self._fold(model, self._network)
        if self.folded:
            hold_in_config(model, self.calibrator)
            state.best_model_checkpoint = str(
                Path(state.best_model_checkpoint).with_name(_FINISHED)
            )
            self._trainer.save_model(state.best_model_checkpoint, _internal_call=True)

    def _metrics(self, prediction: Any) -> dict[str, float]:
        trainer, control = self._trainer, self._trainer.control
        metrics = self._other_metrics(prediction) if self._other_metrics else {}
        # `evaluate` and `predict` come here too, with any rows.
        if not (trainer.is_in_train and control.should_evaluate):
            return metrics
        logits, labels, weights = _labelled_rows(prediction, self._weights, trainer.model)
        stop = self._score(logits, labels, None, weights, sample_of(trainer.model))
        control.should_training_stop |= stop
        if self._improved:
            control.should_save = True  # Or the best step could fall between two checkpoints.
            self._scored, self._best_size = self._network.logits(), _size(trainer.model)
            hold_in_config(trainer.model, self._stopper.calibrator)
        trainer.state.stateful_callbacks[_PROGRESS_KEY] = self._progress(size=self._best_size)
        return {**metrics, "criterion": self.history[-1]}


def _in_order(args: Any, make_loader: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """A loader that keeps its rows' order, which `group_by_length` would change."""
    strategy, args.train_sampling_strategy = args.train_sampling_strategy, "random"
    try:
        return make_loader(*arguments, **options)
    finally:
        args.train_sampling_strategy = strategy


def _predictor(trainer: Any) -> Callable[[Any], Any]:
    """A function that gives the logits of one fixed batch, as an evaluation would see them."""
    args, dataset = trainer.args, trainer.eval_dataset
    n_rows = args.eval_batch_size * args.world_size
    if isinstance(dataset, torch.utils.data.IterableDataset):
        rows = list(islice(dataset, n_rows))
    else:
        rows = [dataset[index] for index in range(min(n_rows, len(dataset)))]
    with torch.random.fork_rng([]):
        batch, *_ = _in_order(args, trainer.get_test_dataloader, rows)

    def predict(_: Any) -> Any:
        _, logits, labels = trainer.prediction_step(trainer.model_wrapped, dict(batch), False)
        prepare = trainer.preprocess_logits_for_metrics
        return prepare(logits, labels) if prepare else logits

    return predict


def _size(model: Any) -> float:
    """A number that changes with any of the model's weights."""
    tensors = [one for one in model.state_dict().values() if torch.is_tensor(one)]
    return math.fsum(one.abs().sum(dtype=torch.float32).item() for one in tensors)


def _labelled_rows(prediction: Any, weights: Any, model: Any) -> tuple[np.ndarray, np.ndarray, Any]:
    """A row for each example or token that has a label. A token has its example's weight."""
    outputs, labels = prediction.predictions, as_numbers(prediction.label_ids, "labels")
    logits = outputs[0] if isinstance(outputs, tuple) else outputs
    if logits.shape[:-1] != labels.shape:
        raise InputError(
            f"Logits of shape {logits.shape} need one class for each example or token, "
            f"but the labels have shape {labels.shape}."
        )
    if labels.ndim == 2 and _predicts_next_token(model):
        logits, labels = logits[:, :-1], labels[:, 1:]
    labelled = labels != _IGNORED_LABEL
    if weights is not None:
        weights = as_numbers(weights, "sample weights")
        if weights.shape != labels.shape[:1]:
            raise InputError(
                f"sample_weight must have one weight for each of {len(labels)} examples."
            )
        weights = weights[labelled.nonzero()[0]]
    return logits[labelled], labels[labelled], weights


def _predicts_next_token(model: Any) -> bool:
    generates = hasattr(model, "can_generate") and model.can_generate()
    return generates and not model.config.is_encoder_decoder
