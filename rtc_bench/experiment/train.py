"""One run: train a model on a split and record it."""

import gc
import math
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from rtc_bench.data.dataset import Dataset, Split
from rtc_bench.errors import InputError, is_disk_full
from rtc_bench.experiment.checkpoint import Checkpoint
from rtc_bench.experiment.procedures import Recording
from rtc_bench.experiment.recorder import Recorder
from rtc_bench.experiment.runs import Run
from rtc_bench.experiment.subsamples import COMPARED_CRITERIA, Subsamples
from rtc_bench.experiment.suites import Suite
from rtc_bench.models.base import Model, Training, checked_logits
from rtc_bench.plugins.adapters import seed_global_generators
from rtc_bench.store.provenance import provenance
from rtc_bench.store.records import RunRecord
from rtc_bench.store.tables import SIZES
from rtc_bench.store.trajectory import Step

# The split that this process used last, since a split's runs come one after another.
_last_split: dict[tuple[str, int, int | None], Split[Any]] = {}


@dataclass(frozen=True)
class WorkerOptions:
    """How runs are carried out. None of it changes a result."""

    # For checkpoints and kept logits.
    folder: Path
    checkpoint_seconds: float = 60.0
    time_limit: float = math.inf


@dataclass(frozen=True)
class Success:
    record: RunRecord
    # At the choice of `Run.predictions_by`.
    predictions: Step | None = None


@dataclass(frozen=True)
class Failure:
    cause: str
    traceback: str = ""


Outcome = Success | Failure


def attempt(
    run: Run, device: str, options: WorkerOptions, dataset: Dataset | None = None
) -> Outcome:
    """Train a run on a worker. An error is returned, so that the other runs go on."""
    try:
        with one_thread():
            return train(
                run, _split(run, dataset), device if run.model.uses_gpu else "cpu", options
            )
    except Exception as error:
        if is_disk_full(error):
            raise  # Every other run would fail in the same way.
        first_line = str(error).strip().partition("\n")[0]
        return Failure(f"{type(error).__name__}: {first_line}", traceback.format_exc())
    finally:
        if device != "cpu":
            gc.collect()  # A network and its CUDA graph refer to each other, and hold much memory.


def train(run: Run, split: Split[Any], device: str, options: WorkerOptions) -> Success:
    """Train the run, from its checkpoint if it has one, and judge it by every procedure."""
    started = last_saved = time.monotonic()
    if run.plugin.version:
        seed_global_generators(split.seed, 0)
    settings = Training(dict(run.hyperparameters), run.n_steps, split.seed, device)
    model = run.model(split.problem, settings)
    truth = split.val_labels, split.test_labels, split.val_weights, split.test_weights
    recorder = new_recorder(run.suite, run.recording, model, split)
    checkpoint = Checkpoint(options.folder, run, device)
    checkpoint.restore(model, recorder)

    n_classes = split.problem.n_classes
    while recorder.n_steps < run.n_steps:
        if run.plugin.version:
            seed_global_generators(split.seed, recorder.n_steps + 1)
        model.step()
        val_logits = checked_logits(model, "val", len(split.val_labels), n_classes)
        test_logits = cache(partial(checked_logits, model, "test", len(truth[1]), n_classes))
        # A search is bound to draw settings that diverge, and the paper keeps their earlier steps.
        # For the default settings, those steps would hide a fault.
        if run.config_number == 0 and not np.isfinite(val_logits).any():
            raise FloatingPointError(f"training diverged to NaN at step {recorder.n_steps + 1}")
        recorder.observe(val_logits, test_logits)
        if checkpoint.trajectory:
            checkpoint.trajectory.append(recorder.n_steps, Step(val_logits, test_logits(), *truth))

        if run.is_trial:
            if not isinstance(model.state(), bytes):
                raise InputError(f"{run.model.__name__}.state() must return bytes.")
            break
        now, is_last = time.monotonic(), recorder.n_steps == run.n_steps
        overdue = now - started > options.time_limit
        if not is_last and (overdue or now - last_saved >= options.checkpoint_seconds):
            checkpoint.save(model, recorder)
            last_saved = time.monotonic()
            if overdue:
                raise TimeoutError(
                    f"passed the time limit of {options.time_limit:g} s "
                    f"at step {recorder.n_steps} of {run.n_steps}"
                )
    record = RunRecord(
        identity=run.identity,
        n_rows=run.data.shape.n_rows,
        n_val=len(split.val_labels),
        choices=recorder.choices(),
        curve=dict(recorder.curve),
        studies={SIZES.name: recorder.subsamples.rows()} if recorder.subsamples else {},
        seconds=time.monotonic() - started,
        provenance=provenance(device),
        chance_logloss=_chance_logloss(split),
        ties=model.ties,
        n_effective=split.n_effective,
    )
    if checkpoint.trajectory and run.keep_logits:
        checkpoint.trajectory.flush()
    kept = recorder.best_snapshot(run.predictions_by) if run.predictions_by else None
    return Success(record, Step(kept["val"], kept["test"], *truth) if kept else None)


def new_recorder(suite: Suite, recording: Recording, model: Model, split: Split[Any]) -> Recorder:
    subsamples = None
    if SIZES.name in recording.studies:
        criteria = [name for name in COMPARED_CRITERIA if name in recording.criteria]
        subsamples = Subsamples(len(split.val_labels), split.seed, model.ties, criteria)
    labels = split.val_labels, split.test_labels
    return Recorder(
        *labels,
        recording,
        smoothing=suite.smoothing,
        ties=model.ties,
        subsamples=subsamples,
        model=model,
        val_weights=split.val_weights,
        test_weights=split.test_weights,
    )


def _chance_logloss(split: Split[Any]) -> float:
    """The test logloss of predicting the training rows' class shares."""
    problem = split.problem
    # Half a row is added to each class, since one may be missing from the training rows.
    counts = np.bincount(problem.train_labels, problem.train_weights, problem.n_classes) + 0.5
    losses = -np.log(counts / counts.sum())[split.test_labels]
    return float(np.average(losses, weights=split.test_weights))


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit the libraries to one thread, which keeps results the same for any --jobs."""
    before = torch.get_num_threads()
    with threadpool_limits(1):
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(before)


def _split(run: Run, dataset: Dataset | None) -> Split[Any]:
    wanted = run.data.fingerprint, run.split, run.train_rows
    if wanted not in _last_split:
        _last_split.clear()
        _last_split[wanted] = (dataset or run.data.load()).split(run.split, run.train_rows)
    # A user's model may change its inputs in place, which the next run must not see.
    return _last_split.pop(wanted) if run.plugin.version else _last_split[wanted]
