"""The names under which runs, their trainings and their procedures are stored.

A run is what is to be trained, and its key is a hash of that. A training is one execution of a run,
and has an id. Most runs have one training, but other hardware may give a second that differs.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple, NotRequired, TypedDict

from rtc_bench.store.tables import PLANNED_COLUMNS

# The experiment of runs that belong to none. No report shows them, but any plan may use them.
UNLISTED = "(unlisted)"

_VERSION_MARK = " @ "
# What the published results were trained with. Runs on it have the key of their identity alone.
_REFERENCE_LIBRARY = "xgboost 3.2"


class Identity(TypedDict):
    """What a run trains, and on what: all that its key hashes."""

    suite: str
    # The dataset's fingerprint: its name plays no part.
    data: str
    split: int
    model: str
    hyperparameters: dict[str, Any]
    n_steps: int
    # The options that `Config` marks as `in_identity`, if they are given.
    train_rows: NotRequired[int]
    # Of the model's code and of the suite's protocol. Left out until one of them changes.
    versions: NotRequired[list[int | str]]
    # In a replay set: how many of the steps were kept. Such a run never stands for a whole one.
    thinned_to: NotRequired[int]


class PlannedRun(NamedTuple):
    """A row of an experiment's plan: which run it is there, and the run's key."""

    dataset: str
    model: str
    split: int
    # 0 is the model's default configuration, and the others are a search's random ones.
    config_number: int
    key: str

    def as_row(self) -> dict[str, Any]:
        return dict(zip(PLANNED_COLUMNS, self, strict=True))

    def __str__(self) -> str:
        suffix = f", configuration {self.config_number}" if self.config_number else ""
        return f"{self.model} on {self.dataset}, split {self.split}{suffix}"


def content_key(content: object) -> str:
    """A hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:24]


def with_library(key: str, library: str) -> str:
    """A run's key under a release of the library that trains it, such as "xgboost 3.5"."""
    return key if library in ("", _REFERENCE_LIBRARY) else content_key([key, library])


def training_id_of(key: str, step: int, val_logloss: float) -> str:
    """The id of one training of a run, from its best step and the validation logloss there.

    Other hardware, or a model that does not repeat, gives another trajectory. Choices from two
    trajectories would not be paired, so their rows are kept apart by this id.
    """
    return f"{key}-{content_key([int(step), float(val_logloss)])[:8]}"


def versioned(name: str, version: str | None) -> str:
    """A criterion's or calibrator's name with its version. Built-in ones have none."""
    return f"{name}{_VERSION_MARK}{version}" if version else name


@cache
def split_version(full_name: str) -> tuple[str, str]:
    match = re.fullmatch(f"(.*){_VERSION_MARK}([0-9a-f]{{12}})", full_name, re.DOTALL)
    return (match[1], match[2]) if match else (full_name, "")


def procedure_key(criterion: str, calibrator: str) -> str:
    return f"{criterion} + {calibrator}"


def recorded_names(procedures: Iterable[tuple[str, str, str, str]]) -> frozenset[str]:
    """The names of these procedures and of their criteria, as the notes' `required` lists them."""
    names = set()
    for criterion, criterion_version, calibrator, calibrator_version in procedures:
        rule = versioned(criterion, criterion_version)
        names |= {rule, procedure_key(rule, versioned(calibrator, calibrator_version))}
    return frozenset(names)


def curve_column(criterion: str) -> str:
    """The column of the table of curves that holds a criterion's values."""
    return f"val_{criterion.replace('-', '_')}"


def unversioned_column(column: str, columns: Iterable[str]) -> str:
    """A plug-in's curve column without its version, and with `_own` if that name is taken."""
    name = split_version(column)[0]
    return f"{name}_own" if name in columns else name
