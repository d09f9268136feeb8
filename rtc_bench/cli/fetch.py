"""`rtc-bench fetch`."""

import typer

from rtc_bench.cli import options
from rtc_bench.cli.console import Status, say
from rtc_bench.experiment.config import DATA, Config


@options.with_config(DATA, "target")
def fetch(config: Config, debug: options.Debug = False) -> None:
    """Download datasets now, so that `run` needs no network later."""
    from rtc_bench.data.fetching import fetch_all
    from rtc_bench.experiment.selection import select

    sources = select(config).sources
    failed = fetch_all(sources, say)
    say(f"Ready to use without a network: {len(sources) - len(failed)} of {len(sources)}.")
    raise typer.Exit(Status.FAILED if failed else 0)
