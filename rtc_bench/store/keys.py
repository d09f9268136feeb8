"""The names under which runs, and what they record, are stored."""

import hashlib
import json
import re
from collections.abc import Collection
from typing import Any, NotRequired, TypedDict

# Besides criteria and calibrators, a run can record every step's scores and every step's logits,
CURVE, LOGITS = "curve", "logits"
# and these studies, each of which has a table of its name.
VALIDATION_SIZE, AVERAGING = STUDIES = "validation_size", "averaging"

_VERSION_MARK = " @ "


class Identity(TypedDict):
    """Everything that decides a run's trajectory and its scores."""

    suite: str
    # The dataset's fingerprint: its name plays no part.
    data: str
    split: int
    model: str
    hyperparameters: dict[str, Any]
    n_steps: int
    # Only with --train-rows.
    train_rows: NotRequired[int]
    # Of the model's code and of the suite's protocol. Left out until one of them changes.
    versions: NotRequired[list[int | str]]


def content_key(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:24]


def search_key(data: str, split: int, model: str, n_steps: int, n_configs: int) -> str:
    """The key of a whole search, of which an export in format 1 keeps only the winners."""
    return content_key(["search", data, split, model, n_steps, n_configs])


def run_key(stored_key: str) -> str:
    """Without the ending that tells a second training of the run from the first."""
    return stored_key.partition("-")[0]


def versioned(name: str, version: str | None) -> str:
    """A criterion's or calibrator's name in a run's record. Built-in ones have no version."""
    return name if version is None else f"{name}{_VERSION_MARK}{version}"


def split_version(stored_name: str) -> tuple[str, str | None]:
    match = re.fullmatch(f"(.*){_VERSION_MARK}([0-9a-f]{{12}})", stored_name, re.DOTALL)
    return (match[1], match[2]) if match else (stored_name, None)


def procedure_key(criterion: str, calibrator: str) -> str:
    return f"{criterion} + {calibrator}"


def curve_column(criterion: str) -> str:
    return f"val_{criterion.replace('-', '_')}"


def own_curve_column(criterion: str, taken: Collection[str]) -> str:
    """The column of a user's criterion, which may be named like a built-in one: ts_refinement."""
    column = curve_column(criterion)
    return f"{column}_own" if column in taken else column
