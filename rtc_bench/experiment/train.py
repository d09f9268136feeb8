"""One run: train a model on a split and record it."""

import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from rtc_bench.data.dataset import Dataset, Split
from rtc_bench.experiment.plan import CURVE, Data, Run
from rtc_bench.experiment.provenance import provenance
from rtc_bench.experiment.recorder import Recorder
from rtc_bench.experiment.suites import SUITES
from rtc_bench.models.base import Training

Record = dict[str, Any]


@dataclass(frozen=True)
class Failure:
    cause: str
    traceback: str = ""


def attempt(run: Run, device: str) -> Record | Failure:
    """A worker's task. It returns its own error, so that the other runs go on."""
    try:
        with one_thread():
            return train(run, _load_split(run.data, run.split), device)
    except Exception as error:
        first_line = str(error).strip().partition("\n")[0]
        return Failure(f"{type(error).__name__}: {first_line}", traceback.format_exc())


def train(run: Run, split: Split[Any], device: str = "cpu") -> Record:
    started = time.perf_counter()
    suite = SUITES[run.suite]
    model = run.model(split.problem, Training(run.hyperparameters, run.n_steps, split.seed, device))
    recorder = Recorder(
        split.val_labels,
        split.test_labels,
        {name: suite.criteria[name] for name in run.records if name != CURVE},
        smoothing=suite.smoothing,
        ties=model.ties,
        keep_curve=CURVE in run.records,
    )
    while recorder.n_steps < run.n_steps:
        model.step()
        val_logits = model.logits("val")
        # A search is bound to draw settings that diverge, and the paper keeps their earlier steps.
        if run.config == 0 and not np.isfinite(val_logits).any():
            raise FloatingPointError(f"training diverged to NaN at step {recorder.n_steps + 1}")
        recorder.observe(val_logits, lambda: model.logits("test"))
    return {
        "identity": run.identity,
        "n_rows": run.data.shape.n_rows,
        "n_val": len(split.val_labels),
        "choices": recorder.choices(),
        "curve": dict(recorder.curve),
        "seconds": time.perf_counter() - started,
        "provenance": provenance(device),
    }


@contextmanager
def one_thread() -> Iterator[None]:
    """Runs are parallel already, and a fixed count keeps results the same for any --jobs."""
    before = torch.get_num_threads()
    with threadpool_limits(1):
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(before)


@lru_cache(maxsize=1)
def _load_split(data: Data, index: int) -> Split[Any]:
    return _load(data).split(index)


@lru_cache(maxsize=1)
def _load(data: Data) -> Dataset:
    dataset = data.source.load(data.max_rows)
    if dataset.fingerprint() != data.fingerprint:
        raise RuntimeError(f"{data.source.name} has changed since the experiment was planned")
    return dataset
