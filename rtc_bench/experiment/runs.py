"""The runs that make up an experiment."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from rtc_bench.data.splits import split_seed
from rtc_bench.experiment.definition import Experiment
from rtc_bench.experiment.inspections import InspectedData
from rtc_bench.experiment.procedures import Recording
from rtc_bench.experiment.suites import Suite
from rtc_bench.models.base import Hyperparameters, Model
from rtc_bench.plugins.plugin import Plugin
from rtc_bench.store.keys import Identity, PlannedRun, content_key, with_library

_BYTES_PER_RUN = 1500
_BYTES_PER_CURVE_STEP = 80
_BYTES_OF_STUDIES = 1500
_HELD_OUT_SHARE = 0.36


@dataclass(frozen=True)
class Run:
    """What a worker is to train: a model, in one configuration, on one split of a dataset."""

    suite: Suite
    data: InspectedData
    split: int
    plugin: Plugin
    # 0 is the model's default configuration, and the others are a search's random ones.
    config_number: int
    hyperparameters: Hyperparameters
    n_steps: int
    recording: Recording
    keep_logits: bool = False
    # The options that change what it trains, by their fields of `Config`.
    options: Mapping[str, Any] = field(default_factory=dict)
    # A trial ends after one step, and is not stored.
    is_trial: bool = False

    @property
    def model(self) -> type[Model]:
        return self.plugin.target

    @property
    def train_rows(self) -> int | None:
        return self.options.get("train_rows")

    @property
    def identity(self) -> Identity:
        identity = Identity(
            suite=self.suite.name,
            data=self.data.fingerprint,
            split=self.split,
            model=self.plugin.name,
            hyperparameters=self.hyperparameters,
            n_steps=self.n_steps,
        )
        identity.update(cast(Identity, self.options))
        versions = [self.plugin.version or self.model.version, self.suite.version]
        return identity if versions == [1, 1] else {**identity, "versions": versions}

    @cached_property
    def key(self) -> str:
        key = with_library(content_key(self.identity), self.model.library_release())
        return f"{key}-trial" if self.is_trial else key

    @property
    def planned(self) -> PlannedRun:
        return PlannedRun(
            self.data.source.name, self.plugin.name, self.split, self.config_number, self.key
        )

    @property
    def predictions_by(self) -> str | None:
        """The criterion at whose choice it keeps its logits for `calibrators`, if it does."""
        model, criterion = self.suite.calibrators_input or (None, None)
        return criterion if (self.plugin.name, self.config_number) == (model, 0) else None

    def seconds(self, has_gpu: bool = False) -> float:
        """A rough estimate of its time on one worker."""
        speedup = self.model.gpu_speedup if has_gpu and self.model.uses_gpu else 1
        shape = self.data.shape
        if self.train_rows:
            n_rows = round(self.train_rows / (1 - _HELD_OUT_SHARE))
            shape = replace(shape, n_rows=min(shape.n_rows, n_rows))
        return self.n_steps * self.model.step_seconds(shape, self.hyperparameters) / speedup

    def n_bytes(self) -> int:
        """A rough estimate of what it adds to the results folder."""
        logits = int(4 * _HELD_OUT_SHARE * self.data.shape.n_rows * self.data.shape.n_classes)
        per_step = _BYTES_PER_CURVE_STEP * self.recording.curve + logits * self.keep_logits
        once = _BYTES_OF_STUDIES * bool(self.recording.studies) + logits * bool(self.predictions_by)
        return _BYTES_PER_RUN + once + self.n_steps * per_step


def model_version(plugin: Plugin) -> str:
    """The version of a model's code, and of its library if that decides its results."""
    return f"{plugin.version or plugin.target.version} {plugin.target.library_release()}".strip()


def runs_on(experiment: Experiment, data: InspectedData) -> Iterator[Run]:
    """The runs on one dataset. More splits or configurations leave the earlier ones as they are."""
    first, options = experiment.config.first_split or 0, experiment.config.identity()
    for split in range(first, first + experiment.n_splits):
        seed = split_seed(data.shape.n_rows, split)
        for plugin in experiment.models:
            model, steps = plugin.target, experiment.steps.get(plugin.name)
            for number in range(1 + (experiment.n_configs if model.search_steps else 0)):
                settings, n_steps = model.defaults, model.default_steps
                if number:
                    rng = np.random.default_rng([seed, zlib.crc32(plugin.name.encode()), number])
                    settings, n_steps = settings | model.sample(rng), model.search_steps
                yield Run(
                    suite=experiment.suite,
                    data=data,
                    split=split,
                    plugin=plugin,
                    config_number=number,
                    hyperparameters={**settings, **experiment.overrides[plugin.name]},
                    n_steps=steps or n_steps,
                    recording=experiment.search_recording
                    if number
                    else experiment.default_recording,
                    keep_logits=experiment.config.keep_logits,
                    options=options,
                )
