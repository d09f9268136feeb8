"""From the flags of `rtc-bench run` to experiments: a preset with those flags applied."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rtc_bench.data.dataset import Source
from rtc_bench.errors import InputError, unknown
from rtc_bench.experiment.selection import DataFlags, Selection, select
from rtc_bench.experiment.suites import PRECISIONS, RECIPES, Suite
from rtc_bench.files import MAX_NAME_LENGTH, safe_name
from rtc_bench.models import find_model
from rtc_bench.models.base import Hyperparameters, Model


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
    recipe: str | None = None
    precision: str | None = None
    keep_logits: bool = False


@dataclass(frozen=True)
class Experiment:
    name: str
    suite: Suite
    preset: str
    # The flags that changed the preset's protocol, as figures should mention them.
    changes: str
    sources: Sequence[Source]
    models: Sequence[type[Model]]
    # Laid over every model's default hyperparameters.
    overrides: Hyperparameters
    splits: int
    configs: int
    steps: Mapping[str, int]
    max_rows: int | None
    keep_logits: bool


def resolve(request: Request, fast_precision: str = "float32") -> list[Experiment]:
    """Check every name in the request. Reads no data."""
    selection = select(request.data)
    if selection.suite.name == "vision":
        return _vision_experiments(request, selection, request.precision or fast_precision)
    if request.recipe or request.precision:
        raise InputError("--recipe and --precision are for --suite vision.")
    return [_experiment(request, selection, {})]


def _vision_experiments(request: Request, selection: Selection, precision: str) -> list[Experiment]:
    """The main one, and beside it the preset's cosine run unless the request narrows it down."""
    if request.configs:
        raise InputError("The vision suite has no search space, so --configs does not apply.")
    if precision not in PRECISIONS:
        raise unknown("precision", precision, PRECISIONS)
    if request.recipe not in (None, *RECIPES):
        raise unknown("recipe", str(request.recipe), RECIPES)

    experiments = []
    if request.recipe != "cosine":
        experiments.append(_experiment(request, selection, {"precision": precision}))
    narrowed = request.recipe or request.models or selection.chosen
    if request.recipe == "cosine" or (selection.preset.has_cosine_run and not narrowed):
        preset = selection.preset
        one_run = replace(
            selection,
            preset=replace(preset, models=preset.models[:1], splits=1),
            sources=selection.sources if selection.chosen else selection.sources[:1],
        )
        # Beside the main experiment it stays one run, and needs a name of its own.
        cosine = replace(request, recipe="cosine", splits=None if experiments else request.splits)
        experiment = _experiment(cosine, one_run, {"precision": precision, **RECIPES["cosine"]})
        if experiments or not request.experiment:
            experiment = replace(experiment, name=f"{experiment.name}-cosine")
        experiments.append(experiment)
    return experiments


def _experiment(request: Request, selection: Selection, overrides: Hyperparameters) -> Experiment:
    suite, preset = selection.suite, selection.preset
    model_names = list(dict.fromkeys(request.models or preset.models))
    flags = {
        "--splits": request.splits,
        "--configs": request.configs,
        "--steps": request.steps,
        "--max-rows": request.max_rows,
        "--recipe": request.recipe,
    }
    name_parts = filter(None, [suite.name, selection.preset_name, selection.chosen])
    return Experiment(
        name=_checked_name(request.experiment) or safe_name("-".join(name_parts)),
        suite=suite,
        preset=selection.preset_name,
        changes=" ".join(f"{flag} {value}" for flag, value in flags.items() if value is not None),
        sources=selection.sources,
        models=[find_model(name, suite.name) for name in model_names],
        overrides=overrides,
        splits=request.splits or preset.splits,
        configs=preset.configs if request.configs is None else request.configs,
        steps=dict.fromkeys(model_names, request.steps) if request.steps else preset.steps or {},
        max_rows=request.max_rows or preset.max_rows,
        keep_logits=request.keep_logits,
    )


def _checked_name(name: str | None) -> str | None:
    if name is not None and not re.fullmatch(rf"\w[\w .+-]{{0,{MAX_NAME_LENGTH - 1}}}", name):
        raise InputError(
            f"The experiment name {name!r} cannot name a file. Start it with a letter or digit, "
            f"and use at most {MAX_NAME_LENGTH} letters, digits, spaces and . _ + -"
        )
    return name
