"""`rtc-bench merge`."""

from pathlib import Path
from typing import Annotated

import typer

from rtc_bench.cli import options
from rtc_bench.cli.console import say


def merge(
    folders: Annotated[
        list[Path], typer.Argument(metavar="FOLDER", help="One or more.", show_default=False)
    ],
    experiment: options.Experiments = None,
    results: options.ResultsFolder = options.DEFAULT_RESULTS,
    debug: options.Debug = False,
) -> None:
    """Copy the runs and tables of other results folders, or of exports, into --results."""
    from rtc_bench.store.merge import merge as merge_stores
    from rtc_bench.store.opening import open_to_read, open_to_write

    target = open_to_write(results, say)
    for folder in folders:
        n_copied = merge_stores(open_to_read(folder, say), target, say, experiment or ())
        say(f"Runs copied from {folder}: {n_copied:,}.")
