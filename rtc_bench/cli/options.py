"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from rtc_bench.calibration.metric_names import METRICS
from rtc_bench.experiment.config import OPTIONS, Config, flag

Command = Callable[..., None]

DEFAULT_RESULTS = Config().results
DEFAULT_FIGURES = Path("figures/latest")
DEBUG = "rtc_bench.debug"


def _remember_debug(ctx: typer.Context, wanted: bool) -> bool:
    ctx.meta[DEBUG] = wanted or ctx.meta.get(DEBUG, False)
    return wanted


Debug = Annotated[
    bool, typer.Option("--debug", callback=_remember_debug, help="Show tracebacks of errors.")
]
ResultsFolder = Annotated[Path, typer.Option("--results", metavar="DIR", help="Results folder.")]
FiguresFolder = Annotated[Path, typer.Option("--figures", metavar="DIR", help="Where to write.")]
Experiments = Annotated[
    list[str] | None,
    typer.Option("--experiment", metavar="NAME", help="Only this one. Repeatable."),
]
Baseline = Annotated[
    str | None,
    typer.Option(metavar="PROCEDURE", help="CRITERION+CALIBRATOR. Default: logloss+ts."),
]
Procedures = Annotated[
    list[str] | None,
    typer.Option("--procedure", metavar="PROCEDURE", help="Compare only this one. Repeatable."),
]
Metric = Annotated[
    str, typer.Option(metavar="NAME", help=f"On the test rows: {', '.join(METRICS)}.")
]
HeldBack = Annotated[
    bool,
    typer.Option("--held-back", help="Also the datasets that are held back, apart from the rest."),
]
Spec = Annotated[
    Path | None,
    typer.Option(metavar="FILE.yaml", help="Flags as the keys of a file. Flags override it."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]


def _flag(field: str) -> Any:
    option = OPTIONS[field]
    return typer.Option(
        f"--{flag(field)}",
        metavar=option.metavar or None,
        help=f"{option.help} Repeatable." if option.each else option.help,
        rich_help_panel=option.group,
    )


Sep = Annotated[str | None, _flag("sep")]
Decimal = Annotated[str | None, _flag("decimal")]
Encoding = Annotated[str | None, _flag("encoding")]


def _parameter(name: str, annotation: Any, default: Any = None) -> inspect.Parameter:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    return inspect.Parameter(name, kind, default=default, annotation=annotation)


def _flag_parameter(field: str) -> inspect.Parameter:
    """A flag takes text, which `Config` converts and checks."""
    if OPTIONS[field].each:
        return _parameter(field, Annotated[list[str] | None, _flag(field)])
    if OPTIONS[field].metavar:
        return _parameter(field, Annotated[str | None, _flag(field)])
    return _parameter(field, Annotated[bool, _flag(field)], False)


def with_config(*wanted: str) -> Callable[[Command], Command]:
    """Give a command its `config` from `--spec` and the flags of these groups or fields, or all."""
    fields = [name for name, one in OPTIONS.items() if not wanted or {name, one.group} & {*wanted}]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_flags(spec: Path | None, **arguments: Any) -> None:
            flags = {name: arguments.pop(name) for name in fields}
            # A flag that was not given must not override the spec file.
            given = {name: value for name, value in flags.items() if value not in (None, False, [])}
            command(Config.of(spec, **given), **arguments)

        _, *own = inspect.signature(command).parameters.values()
        parameters = [_parameter("spec", Spec), *map(_flag_parameter, fields), *own]
        with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {one.name: one.annotation for one in parameters}
        return with_flags

    return decorate
