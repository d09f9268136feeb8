"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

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
