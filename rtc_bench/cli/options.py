"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rtc_bench.data.dataset import ColumnChoices

DEFAULT_RESULTS = Path("results/latest")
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
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]


def _data_option(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel="Data")


Suite = Annotated[str, _data_option("--suite", "NAME", "tabular or vision.")]
Preset = Annotated[
    str | None,
    _data_option(
        "--preset", "NAME", "quick, standard or paper. Default: quick; standard if you name data."
    ),
]
Datasets = Annotated[
    list[str] | None, _data_option("--dataset", "NAME", "A dataset, or openml:ID. Repeatable.")
]
Collections = Annotated[
    list[str] | None,
    _data_option(
        "--collection", "NAME", "quick, bundled, talent, large, cc18 or tabarena. Repeatable."
    ),
]
Paths = Annotated[
    list[Path] | None,
    _data_option("--data", "PATH", "Your own table, images or TALENT folders. Repeatable."),
]
Target = Annotated[str | None, _data_option("--target", "COLUMN", "The column to predict.")]
Drop = Annotated[list[str] | None, _data_option("--drop", "COLUMN", "Ignore it. Repeatable.")]
Categorical = Annotated[
    list[str] | None, _data_option("--categorical", "COLUMN", "Read it as categories. Repeatable.")
]
Numerical = Annotated[
    list[str] | None, _data_option("--numerical", "COLUMN", "Read it as numbers. Repeatable.")
]


def column_choices(target: str | None, *names: list[str] | None) -> "ColumnChoices":
    """From --target, and then --drop, --categorical and --numerical."""
    from rtc_bench.data.dataset import ColumnChoices

    return ColumnChoices(target, *(tuple(given or ()) for given in names))
