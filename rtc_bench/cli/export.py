"""`rtc-bench export`."""

from pathlib import Path
from typing import Annotated

import typer

from rtc_bench.cli import options
from rtc_bench.cli.console import say
from rtc_bench.errors import InputError


def export(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", show_default=False)],
    update: Annotated[
        bool, typer.Option("--update", help="Add to a folder that has results already.")
    ] = False,
    curve_splits: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Keep the curves of the first N splits.")
    ] = None,
    experiment: options.Experiments = None,
    results: options.ResultsFolder = options.DEFAULT_RESULTS,
    debug: options.Debug = False,
) -> None:
    """Copy the tables and kept logits to a folder: all that `report` and a further `run` need."""
    from rtc_bench.store.merge import merge
    from rtc_bench.store.opening import open_to_read, open_to_write

    if folder.is_file():
        raise InputError(f"{folder} is a file, not a folder.")
    if not update and any(folder.glob("[!.]*")):
        raise InputError(f"{folder} is not an empty folder. --update adds to an export.")
    source, target = open_to_read(results, say), open_to_write(folder, say)
    merge(source, target, say, experiment or (), curve_splits=curve_splits, predictions=False)
    say(f"The results of {results} are in {folder}.")
