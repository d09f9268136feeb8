"""The options of a sweep. Flags, spec files and the arguments of `rtc_bench.run` all fill these.

A field here is all that an option needs to be parsed, checked and listed by `--help`.

In this package, `config` is a `Config`. A model's hyperparameters are a configuration, which has a
`config_number`. Only the flag `--configs` and the stored column `config` shorten that word.
"""

import json
import math
import re
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from rtc_bench.errors import InputError, unknown
from rtc_bench.experiment.spec import read_spec

Item = TypeVar("Item")

# The groups of `--help`.
DATA = "Which data"
COLUMNS = "How to read your table"
RECORDED = "What to train and record"
SCALE = "How much to train"
WORKERS = "Where to train"
STORING = "Storing and resuming"


@dataclass(frozen=True)
class Option:
    """How a field appears as a flag."""

    group: str
    # What the flag takes. A switch takes nothing.
    metavar: str
    help: str
    # For a field that holds several values: its flag, which takes one and may be repeated.
    each: str = ""
    # Whether figures mention it, if it is given.
    in_caption: bool = False
    # Whether runs that differ in it belong to different experiments.
    in_protocol: bool = False
    # Whether it changes what a run trains. It is then in `Run.options`, its key and the protocol.
    in_identity: bool = False


def _several(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def _shard(given: Any) -> Any:
    text = "/".join(map(str, _several(given)))
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not (match and 1 <= int(match[1]) <= int(match[2])):
        raise ValueError("it must be I/N, with I from 1 to N")
    return match.groups()


def _size(help: str, *, in_identity: bool = False) -> Option:
    return Option(SCALE, "N", help, in_caption=True, in_identity=in_identity)


def _role(help: str) -> Option:
    return Option(COLUMNS, "COLUMN", help, in_caption=True, in_protocol=True)


Several = Annotated[tuple[Item, ...], BeforeValidator(_several)]
Count = Annotated[int, Field(ge=1)]
Seconds = Annotated[float, Field(ge=0)]


class Config(BaseModel):
    """The options of a sweep. One that is None or empty is left to the preset."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    suite: Annotated[str, Option(DATA, "NAME", "tabular (the default) or vision.")] = "tabular"
    preset: Annotated[
        str | None,
        Option(
            DATA, "NAME", "quick, standard or paper. Default: quick; standard if you name data."
        ),
    ] = None
    datasets: Annotated[
        Several[str], Option(DATA, "NAME", "A dataset, or openml:ID.", each="dataset")
    ] = ()
    collections: Annotated[
        Several[str],
        Option(DATA, "NAME", "quick, bundled, talent, large, cc18 or tabarena.", each="collection"),
    ] = ()
    catalog: Annotated[
        Path | None, Option(DATA, "FILE.yaml", "Your list of files, URLs and OpenML ids.")
    ] = None
    data: Annotated[
        Several[Path],
        Option(DATA, "PATH", "Your own table, images or TALENT folders.", each="data"),
    ] = ()

    target: Annotated[str | None, Option(COLUMNS, "COLUMN", "The column to predict.")] = None
    drop: Annotated[Several[str], Option(COLUMNS, "COLUMN", "Ignore it.", each="drop")] = ()
    categorical: Annotated[
        Several[str], Option(COLUMNS, "COLUMN", "Read it as categories.", each="categorical")
    ] = ()
    numerical: Annotated[
        Several[str], Option(COLUMNS, "COLUMN", "Read it as numbers.", each="numerical")
    ] = ()
    missing: Annotated[
        Several[str], Option(COLUMNS, "TEXT", "A cell with this text is empty.", each="missing")
    ] = ()
    sep: Annotated[str | None, Option(COLUMNS, "CHARACTER", "What separates the cells.")] = None
    decimal: Annotated[str | None, Option(COLUMNS, "MARK", "The decimal mark: . or ,")] = None
    encoding: Annotated[str | None, Option(COLUMNS, "NAME", "Such as cp1252 or shift_jis.")] = None
    date_format: Annotated[str | None, Option(COLUMNS, "FORMAT", "Such as %d/%m/%Y.")] = None
    group: Annotated[str | None, _role("Keep each group in one part.")] = None
    time: Annotated[str | None, _role("Train on earlier, test on later.")] = None
    weight: Annotated[str | None, _role("How much each row counts.")] = None

    models: Annotated[
        Several[Any], Option(RECORDED, "NAME", "A model, or MODULE:NAME.", each="model")
    ] = ()
    criteria: Annotated[
        Several[Any],
        Option(RECORDED, "NAME", "A further stopping rule, or MODULE:NAME.", each="criterion"),
    ] = ()
    calibrators: Annotated[
        Several[Any],
        Option(RECORDED, "NAME", "A further calibrator, or MODULE:NAME.", each="calibrator"),
    ] = ()
    hyperparameters: Annotated[
        dict[str, Any],
        Option(
            RECORDED, "[MODEL.]KEY=VALUE", "Fix a hyperparameter.", each="set", in_protocol=True
        ),
    ] = {}
    studies: Annotated[
        Several[str] | None,
        Option(
            RECORDED, "NAME", "procedures, validation-size or none. Default: both.", each="study"
        ),
    ] = None
    keep_logits: Annotated[
        bool, Option(RECORDED, "", "Store every step's logits, for `replay`.")
    ] = False

    splits: Annotated[Count | None, _size("Splits of each dataset; seeds, for vision.")] = None
    first_split: Annotated[
        Annotated[int, Field(ge=0)] | None, _size("The number of the first split. Default: 0.")
    ] = None
    configs: Annotated[
        Annotated[int, Field(ge=0)] | None, _size("Random configurations to tune over.")
    ] = None
    steps: Annotated[Count | None, _size("Epochs or boosting rounds.")] = None
    max_rows: Annotated[Count | None, _size("Subsample larger datasets to this size.")] = None
    train_rows: Annotated[
        Annotated[int, Field(ge=10)] | None,
        _size("Train on this many rows; validate and test on as many as before.", in_identity=True),
    ] = None
    recipe: Annotated[
        str | None,
        Option(SCALE, "NAME", "Vision: step, or cosine for the run of Figure 1.", in_caption=True),
    ] = None
    precision: Annotated[
        str | None,
        Option(SCALE, "NAME", "Vision: float32 as in the paper, or bfloat16 (default on a GPU)."),
    ] = None

    # None of the following changes a result.
    jobs: Annotated[
        Count | None, Option(WORKERS, "N", "Runs at a time. Default: as cores and memory allow.")
    ] = None
    device: Annotated[
        str, Option(WORKERS, "NAME", "For networks: auto (the default), cpu or cuda.")
    ] = "auto"
    runs_per_gpu: Annotated[
        Count | None, Option(WORKERS, "N", "Default: 4 tabular runs, or 1 image run.")
    ] = None
    scheduler: Annotated[
        str | None, Option(WORKERS, "ADDRESS", "Train on this Dask scheduler's workers.")
    ] = None
    shard: Annotated[
        Annotated[tuple[int, int], BeforeValidator(_shard)] | None,
        Option(WORKERS, "I/N", "Train share I of N, for a job array. I is from 1."),
    ] = None

    results: Annotated[
        Path, Option(STORING, "DIR", "The results folder. Default: results/latest.")
    ] = Path("results/latest")
    experiment: Annotated[
        str | None, Option(STORING, "NAME", "Its name there. Default: suite, preset and data.")
    ] = None
    time_limit: Annotated[Seconds, Option(STORING, "SECONDS", "Fail a run that takes longer.")] = (
        math.inf
    )
    checkpoint_every: Annotated[
        Seconds, Option(STORING, "SECONDS", "How often a run saves its state. Default: 60.")
    ] = 60
    retry_failed: Annotated[bool, Option(STORING, "", "Train the failed runs only.")] = False
    dry_run: Annotated[
        bool, Option(STORING, "", "Only list the work, with its time and disk space.")
    ] = False

    # The file that it came from, beside which plug-ins are looked for.
    spec: Path | None = None

    @classmethod
    def of(cls, spec: Path | str | None = None, **given: Any) -> Self:
        """The options of a spec file, if there is one, overridden by those given."""
        fields, where = _by_field(given, "setting"), ""
        if spec is not None:
            fields, where = _over_spec(Path(spec), fields), f" (with {spec})"
        try:
            return cls(**fields)
        except ValidationError as error:
            problem = error.errors()[0]
            name, cause = flag(str(problem["loc"][0])), problem["msg"].removeprefix("Value error, ")
            raise InputError(f"{name} cannot be {problem['input']!r}{where}: {cause}.") from None

    @property
    def plugin_folders(self) -> list[Path]:
        return [self.spec.parent, Path()] if self.spec else [Path()]

    def caption(self) -> str:
        """The flags that changed the preset, as figures mention them."""
        values = {flag(name): getattr(self, name) for name in OPTIONS if OPTIONS[name].in_caption}
        flags = [f"--{k} {shlex.quote(str(v))}" for k, v in values.items() if v is not None]
        flags += [f"--set {k}={json.dumps(v)}" for k, v in self.hyperparameters.items()]
        return " ".join(flags)

    def protocol(self) -> dict[str, Any]:
        """The given options that an experiment's runs must share."""
        names = (name for name, option in OPTIONS.items() if option.in_protocol)
        given = {OPTIONS[n].each or n: getattr(self, n) for n in names if getattr(self, n)}
        return given | self.identity()

    def identity(self) -> dict[str, Any]:
        """The given options that change what a run trains."""
        values = {name: getattr(self, name) for name in OPTIONS if OPTIONS[name].in_identity}
        return {name: value for name, value in values.items() if value is not None}


OPTIONS = {
    name: option
    for name, field in Config.model_fields.items()
    for option in field.metadata
    if isinstance(option, Option)
}


def flag(field: str) -> str:
    """A field's flag, without the two dashes."""
    return (field in OPTIONS and OPTIONS[field].each) or field.replace("_", "-")


def _over_spec(path: Path, given: Mapping[str, Any]) -> dict[str, Any]:
    written = _by_field(read_spec(path), f"key of {path}")
    for name in written.keys() & {"data", "catalog", "results"}:
        paths = [path.parent / str(relative) for relative in _several(written[name])]
        written[name] = paths if name == "data" or len(paths) != 1 else paths[0]
    flags = given.get("hyperparameters", {})
    settings = written.get("hyperparameters", {}).items()
    hyperparameters = {k: v for k, v in settings if k.rpartition(".")[2] not in flags} | flags
    return {**written, **given, "hyperparameters": hyperparameters, "spec": path}


def _by_field(settings: Mapping[str, Any], kind: str) -> dict[str, Any]:
    """The settings by the name of their field. They may also be named by their flag."""
    names = {spelling: name for name in OPTIONS for spelling in (name, flag(name))}
    fields = {}
    for key, value in settings.items():
        if (name := names.get(key)) is None:
            raise unknown(kind, key, map(flag, OPTIONS))
        if name in fields:
            raise InputError(f"The {kind} {key!r} repeats {flag(name)!r} in another spelling.")
        if isinstance(value, bool) and OPTIONS[name].metavar:
            raise InputError(f"The {kind} {key!r} cannot be yes or no. If it is text, quote it.")
        if value is not None:
            fields[name] = _assignments(value) if name == "hyperparameters" else value
    return fields


def _assignments(given: Any) -> dict[str, Any]:
    """The values of --set by [MODEL.]KEY, from a mapping or texts such as `mlp.dropout=0.1`."""
    if isinstance(given, Mapping):
        return {str(key): _number_or(value) for key, value in given.items()}
    found = {}
    for text in _several(given):
        key, equals, value = str(text).partition("=")
        try:
            found[key.strip()] = _number_or(yaml.safe_load(value))
        except yaml.YAMLError:
            equals = ""
        if not equals:
            raise InputError(f"--set takes [MODEL.]KEY=VALUE, such as mlp.dropout=0.1, not {text}.")
    return found


def _number_or(value: Any) -> Any:
    """The number that a text such as 1e-3 spells, which YAML leaves as text; else the value."""
    with suppress(ValueError, TypeError):
        if isinstance(number := json.loads(value), float):
            return number
    return value
