"""What a user asks for, by flags, by a spec file or by the arguments of `rtc_bench.run`."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.errors import InputError, unknown
from rtc_bench.experiment.spec import read_spec

Item = TypeVar("Item")

# A repeatable flag is named in the singular, and its Python argument in the plural.
_FIELD_OF_FLAG = {
    "dataset": "datasets",
    "collection": "collections",
    "model": "models",
    "criterion": "criteria",
    "calibrator": "calibrators",
    "study": "studies",
    "set": "hyperparameters",
}
_FLAG_OF_FIELD = {field: flag for flag, field in _FIELD_OF_FLAG.items()}


def _several(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def _assignments(given: Any) -> dict[str, Any]:
    """By [MODEL.]KEY, from a mapping or from texts such as `mlp.dropout=0.1`."""
    if isinstance(given, Mapping):
        return {key: _number_or(value) for key, value in given.items()}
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


def _shard(given: Any) -> Any:
    text = "/".join(map(str, _several(given)))
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not (match and 1 <= int(match[1]) <= int(match[2])):
        raise ValueError("it must be I/N, with I from 1 to N")
    return match.groups()


Several = Annotated[tuple[Item, ...], BeforeValidator(_several)]
Count = Annotated[int, Field(ge=1)]
Seconds = Annotated[float, Field(ge=0)]


class Request(BaseModel):
    """The settings of a sweep. None, or nothing, leaves one to the preset."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    # Which data.
    suite: str = "tabular"
    preset: str | None = None
    datasets: Several[str] = ()
    collections: Several[str] = ()
    catalog: Path | None = None
    data: Several[Path] = ()
    target: str | None = None
    drop: Several[str] = ()
    categorical: Several[str] = ()
    numerical: Several[str] = ()
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    group: str | None = None
    time: str | None = None
    weight: str | None = None

    # What to train and record.
    experiment: str | None = None
    models: Several[Any] = ()
    criteria: Several[Any] = ()
    calibrators: Several[Any] = ()
    studies: Several[str] | None = None
    hyperparameters: dict[str, Any] = {}
    splits: Count | None = None
    configs: Annotated[int, Field(ge=0)] | None = None
    steps: Count | None = None
    max_rows: Count | None = None
    train_rows: Annotated[int, Field(ge=10)] | None = None
    recipe: str | None = None
    precision: str | None = None
    keep_logits: bool = False

    # Which of those runs to train now, and where. None of this changes a result.
    results: Path = Path("results/latest")
    shard: Annotated[tuple[int, int], BeforeValidator(_shard)] | None = None
    retry_failed: bool = False
    dry_run: bool = False
    jobs: Count | None = None
    device: str = "auto"
    runs_per_gpu: Count | None = None
    scheduler: str | None = None
    time_limit: Seconds = math.inf
    checkpoint_every: Seconds = 60

    # The file that it came from, beside which plug-ins are looked for.
    spec: Path | None = None

    @classmethod
    def of(cls, spec: Path | str | None = None, **given: Any) -> Self:
        """The settings of a spec file, if there is one, overridden by those given."""
        fields, where = _by_field(given, "setting"), ""
        if spec is not None:
            written = _by_field(read_spec(Path(spec)), f"key of {spec}")
            for name in written.keys() & {"data", "catalog", "results"}:
                paths = [Path(spec).parent / str(path) for path in _several(written[name])]
                written[name] = paths if name == "data" or len(paths) != 1 else paths[0]
            flags = fields.get("hyperparameters", {})
            settings = written.get("hyperparameters", {}).items()
            overrides = {k: v for k, v in settings if k.rpartition(".")[2] not in flags} | flags
            fields = written | fields | {"hyperparameters": overrides, "spec": spec}
            where = f" (with {spec})"
        try:
            return cls(**fields)
        except ValidationError as error:
            problem = error.errors()[0]
            name, cause = (
                _flag(str(problem["loc"][0])),
                problem["msg"].removeprefix("Value error, "),
            )
            raise InputError(f"{name} cannot be {problem['input']!r}{where}: {cause}.") from None

    @property
    def columns(self) -> ColumnChoices:
        names = vars(ColumnChoices()).keys() - {"splits", "missing"}
        return ColumnChoices(**{name: getattr(self, name) for name in names})

    @property
    def plugin_folders(self) -> list[Path]:
        return [*([self.spec.parent] if self.spec else []), Path()]


def _flag(field: str) -> str:
    return _FLAG_OF_FIELD.get(field, field).replace("_", "-")


def _by_field(settings: Mapping[str, Any], kind: str) -> dict[str, Any]:
    fields = {}
    for key, value in settings.items():
        name = _FIELD_OF_FLAG.get(key, key.replace("-", "_"))
        if name not in Request.model_fields or name == "spec":
            raise unknown(kind, key, [_flag(name) for name in Request.model_fields][:-1])
        if value is not None:
            fields[name] = _assignments(value) if name == "hyperparameters" else value
    return fields
