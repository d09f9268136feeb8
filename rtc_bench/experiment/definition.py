"""From a `Config` to experiments: a preset, with the options applied and checked."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rtc_bench import models
from rtc_bench.data.dataset import Source
from rtc_bench.errors import InputError, unknown
from rtc_bench.experiment import procedures
from rtc_bench.experiment.config import Config
from rtc_bench.experiment.procedures import Recording
from rtc_bench.experiment.selection import Selection, select
from rtc_bench.experiment.suites import PRECISIONS, Suite
from rtc_bench.files import MAX_NAME_LENGTH, safe_name
from rtc_bench.models.base import Hyperparameters
from rtc_bench.plugins.finding import find_plugins
from rtc_bench.plugins.plugin import Plugin


@dataclass(frozen=True)
class Experiment:
    """A `Config` with its names looked up, and with its preset's values where it gives none."""

    config: Config
    name: str
    suite: Suite
    preset: str
    # The settings that all its runs share.
    protocol: dict[str, Any]
    sources: Sequence[Source]
    models: Sequence[Plugin]
    # The criteria and calibrators that the options add to the suite's.
    criteria: Sequence[Plugin]
    calibrators: Sequence[Plugin]
    default_recording: Recording
    search_recording: Recording
    # By model: what is laid over each of its configurations, and its steps if not its own.
    overrides: Mapping[str, Hyperparameters]
    steps: Mapping[str, int]
    n_splits: int
    # The number of random configurations that each search tries.
    n_configs: int
    max_rows: int | None


def define(config: Config, fast_precision: str = "float32") -> list[Experiment]:
    """The main experiment, and the preset's cosine run unless the options narrow it down."""
    selection = select(config)
    recipes, preset = selection.suite.recipes, selection.preset
    if not recipes:
        if config.recipe or config.precision:
            raise InputError("--recipe and --precision are for --suite vision.")
        return [_experiment(config, selection, {})]
    if (precision := config.precision or fast_precision) not in PRECISIONS:
        raise unknown("precision", precision, PRECISIONS)
    if config.recipe not in (None, *recipes):
        raise unknown("recipe", str(config.recipe), recipes)

    experiments = []
    if config.recipe != "cosine":
        experiments.append(_experiment(config, selection, {"precision": precision}))
    narrowed = config.recipe or config.models or selection.chosen
    if config.recipe == "cosine" or (preset.has_cosine_run and not narrowed):
        one_run = replace(
            selection,
            preset=replace(preset, models=preset.models[:1], n_splits=1),
            sources=selection.sources if selection.chosen else selection.sources[:1],
        )
        changed: dict[str, Any] = {"recipe": "cosine"}
        if experiments:  # Beside the main experiment it stays one run, of the first model.
            others = tuple(f"{model}." for model in preset.models[1:])
            own = {k: v for k, v in config.hyperparameters.items() if not k.startswith(others)}
            changed |= {"splits": None, "hyperparameters": own}
        recipe = {"precision": precision, **recipes["cosine"]}
        cosine = _experiment(config.model_copy(update=changed), one_run, recipe)
        if experiments or not config.experiment:
            cosine = replace(cosine, name=f"{cosine.name}-cosine")
        experiments.append(cosine)
    return experiments


def _experiment(config: Config, selection: Selection, recipe: Hyperparameters) -> Experiment:
    suite, preset, folders = selection.suite, selection.preset, config.plugin_folders
    found = _models(config, suite, config.models or preset.models)
    criteria = procedures.find_criteria(config.criteria, suite, folders)
    calibrators = procedures.find_calibrators(config.calibrators, suite, folders)
    studies = config.studies
    overrides = _overrides(config.hyperparameters, found)
    steps = {model.name: config.steps for model in found} if config.steps else preset.steps
    n_configs = preset.n_configs if config.configs is None else config.configs
    max_rows = config.max_rows or preset.max_rows

    protocol = {
        "preset": f"{suite.name} {selection.preset_name}",
        # Steps given by a flag apply to any model, so they are noted without the models' names.
        "steps": sorted(set(steps.values())),
        "max_rows": max_rows,
        **recipe,
        **config.protocol(),
    }
    name_parts = filter(None, [suite.name, selection.preset_name, selection.chosen])
    return Experiment(
        config=config,
        name=_checked_name(config.experiment) or safe_name("-".join(name_parts)),
        suite=suite,
        preset=selection.preset_name,
        protocol=protocol,
        sources=selection.sources,
        models=found,
        criteria=criteria,
        calibrators=calibrators,
        default_recording=procedures.recording_for(suite, criteria, calibrators, studies),
        search_recording=procedures.recording_for(
            suite, criteria, calibrators, studies, search=True
        ),
        overrides={name: recipe | values for name, values in overrides.items()},
        steps=steps,
        n_splits=config.splits or preset.n_splits,
        n_configs=n_configs,
        max_rows=max_rows,
    )


def _models(config: Config, suite: Suite, given: Sequence[Any]) -> list[Plugin]:
    found = find_plugins("model", given, models.of_suite(suite.name), config.plugin_folders)
    for model in found:
        if model.target.suite != suite.name:
            raise InputError(
                f"{model.name} has suite = {model.target.suite!r}, not {suite.name!r}."
            )
        if config.weight and not model.target.uses_train_weights:
            raise InputError(
                f"{model.name} would ignore --weight. Make it train with problem.train_weights, "
                "and give it `uses_train_weights = True`."
            )
    if config.configs and suite.recipes and not any(m.target.search_steps for m in found):
        raise InputError(
            f"The {suite.name} suite has no search space, so --configs does not apply."
        )
    return found


def _overrides(settings: Hyperparameters, found: Sequence[Plugin]) -> dict[str, Hyperparameters]:
    """The values of --set, by model. KEY is for all models that have it, and MODEL.KEY wins."""
    defaults = {model.name: model.target.defaults for model in found}
    overrides: dict[str, Hyperparameters] = {name: {} for name in defaults}
    known = [f"{name}.{key}" for name, keys in defaults.items() for key in keys]
    for given, value in sorted(settings.items(), key=lambda setting: setting[0] in known):
        targets = [
            (name, key)
            for name, keys in defaults.items()
            for key in keys
            if given in (key, f"{name}.{key}")
        ]
        if not targets:
            raise unknown("--set key", given, known)
        for name, key in targets:
            overrides[name][key] = _like_default(given, value, defaults[name][key])
    return overrides


def _like_default(key: str, value: Any, default: Any) -> Any:
    """The value in its default's type, so that 1 and 1.0 give the same run."""
    if {type(default), type(value)} == {int, float} and (type(value) is int or value.is_integer()):
        return type(default)(value)
    if default is not None and type(value) is not (
        list if type(default) is tuple else type(default)
    ):
        raise InputError(f"--set {key} cannot be {value!r}: its default is {default!r}.")
    return value


def _checked_name(name: str | None) -> str | None:
    if name is not None and not re.fullmatch(rf"\w[\w .+-]{{0,{MAX_NAME_LENGTH - 1}}}", name):
        raise InputError(
            f"The experiment name {name!r} cannot name a file. Start it with a letter or digit, "
            f"and use at most {MAX_NAME_LENGTH} letters, digits, spaces and . _ + -"
        )
    return name
