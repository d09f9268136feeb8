"""`rtc-bench export`."""

from pathlib import Path
from typing import Annotated

import typer

from rtc_bench.cli import options
from rtc_bench.cli.console import say
from rtc_bench.errors import InputError


def export(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", show_default=False)],
    results: options.ResultsFolder = options.DEFAULT_RESULTS,
    debug: options.Debug = False,
) -> None:
    """Copy the tables, without the runs, to a new folder: all that `plot` and `report` need."""
    from rtc_bench.cli.stored import other_tables, read_experiments, say_what_is_missing
    from rtc_bench.experiment.tables import write_results
    from rtc_bench.files import copy_file

    stored = read_experiments(results)
    if folder.is_file() or any(folder.glob("*")):
        raise InputError(f"{folder} is not an empty folder, and nothing in it will be replaced.")
    say_what_is_missing(stored)
    if stored.about:
        write_results(folder, stored)
    for path in other_tables(results):
        copy_file(path, folder / path.name)
    say(f"The tables of {results} are in {folder}.")
