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
        bool,
        typer.Option(
            "--update", help="Add to an earlier export, replacing its parts of the same names."
        ),
    ] = False,
    results: options.ResultsFolder = options.DEFAULT_RESULTS,
    debug: options.Debug = False,
) -> None:
    """Copy the tables, without the runs, to a new folder: all that `plot` and `report` need."""
    from rtc_bench.cli.stored import other_tables, read_experiments, say_what_is_missing
    from rtc_bench.experiment.tables import Results, write_results
    from rtc_bench.files import copy_file

    stored, earlier = read_experiments(results), Results.join([])
    if folder.is_file() or any(folder.glob("[!.]*")):
        if not update:
            raise InputError(f"{folder} is not an empty folder. --update adds to an export.")
        if any(path.suffix != ".parquet" for path in folder.glob("[!.]*")):
            raise InputError(f"{folder} holds more than tables. `rtc-bench merge` joins runs.")
        earlier = read_experiments(folder)
    for name, about in stored.about.items():
        n_exported = earlier.about[name]["done"] if name in earlier.about else 0
        if about["done"] < min(about["planned"], n_exported):
            raise InputError(f"{name} is unfinished in {results}, and {folder} has more of it.")
    say_what_is_missing(stored)
    if stored.about:
        write_results(folder, Results.join([earlier, stored]))
    for path in other_tables(results):
        copy_file(path, folder / path.name)
    say(f"The tables of {results} are in {folder}.")
