"""From the flags of `rtc-bench run` to an experiment: a preset with those flags applied."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rtc_bench.data.dataset import Source
from rtc_bench.errors import InputError
from rtc_bench.experiment.selection import DataFlags, select
from rtc_bench.experiment.suites import Suite
from rtc_bench.files import MAX_NAME_LENGTH, safe_name
from rtc_bench.models import find_model
from rtc_bench.models.base import Model


@dataclass(frozen=True)
class Request:
    """What the user asked for. None, or nothing, leaves a setting to the preset."""

    data: DataFlags
    experiment: str | None = None
    models: Sequence[str] = ()
    splits: int | None = None
    configs: int | None = None
    steps: int | None = None
    max_rows: int | None = None


@dataclass(frozen=True)
class Experiment:
    name: str
    suite: Suite
    preset: str
    # The flags that changed the preset's protocol, as figures should mention them.
    changes: str
    sources: Sequence[Source]
    models: Sequence[type[Model]]
    splits: int
    configs: int
    steps: Mapping[str, int]
    max_rows: int | None


def resolve(request: Request) -> Experiment:
    """Check every name in the request. Reads no data."""
    selection = select(request.data)
    suite, preset, preset_name = selection.suite, selection.preset, selection.preset_name
    model_names = list(dict.fromkeys(request.models or preset.models))
    flags = {"--splits": request.splits, "--steps": request.steps, "--max-rows": request.max_rows}
    flags["--configs"] = request.configs
    name_parts = [suite.name, preset_name, selection.chosen]
    return Experiment(
        name=_checked_name(request.experiment) or safe_name("-".join(filter(None, name_parts))),
        suite=suite,
        preset=preset_name,
        changes=" ".join(f"{flag} {value}" for flag, value in flags.items() if value is not None),
        sources=selection.sources,
        models=[find_model(name, suite.name) for name in model_names],
        splits=request.splits or preset.splits,
        configs=preset.configs if request.configs is None else request.configs,
        steps=dict.fromkeys(model_names, request.steps) if request.steps else preset.steps or {},
        max_rows=request.max_rows or preset.max_rows,
    )


def _checked_name(name: str | None) -> str | None:
    if name is not None and not re.fullmatch(rf"\w[\w .+-]{{0,{MAX_NAME_LENGTH - 1}}}", name):
        raise InputError(
            f"The experiment name {name!r} cannot name a file. Start it with a letter or digit, "
            f"and use at most {MAX_NAME_LENGTH} letters, digits, spaces and . _ + -"
        )
    return name
