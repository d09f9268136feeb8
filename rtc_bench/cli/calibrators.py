"""`rtc-bench calibrators`."""

from typing import TYPE_CHECKING

import typer

from rtc_bench.cli import options
from rtc_bench.cli.console import Status, console, print_table, say
from rtc_bench.experiment.config import Config

if TYPE_CHECKING:
    import pandas as pd


@options.with_config("preset", "datasets", "collections", "catalog", "results")
def calibrators(config: Config, debug: options.Debug = False) -> None:
    """Compare calibrators by time to fit and test loss, on the logits of `run`'s XGBoost."""
    from rtc_bench.experiment.timing.study import time_calibrators

    name, rows, n_failed = time_calibrators(config, console)
    if len(rows):
        _print_summary(name, rows)
    if n_failed:
        say("Some splits or downloads failed. The same command retries only what is missing.")
        raise typer.Exit(Status.FAILED)
    say(f"Results are in {config.results}. `rtc-bench plot` draws them.")


def _print_summary(preset: str, rows: "pd.DataFrame") -> None:
    from rtc_bench.analysis.timings import LOSSES, summarise_timings
    from rtc_bench.report import calibrator_labels as labels

    print(f"\n{labels.source_note(preset, rows)}\n")
    print_table(
        ["Method", "ms per 1,000 rows", "Logloss", "Brier", "Norm. logloss", "Norm. Brier"],
        [
            [
                labels.METHODS.get(method, method),
                "" if method == "none" else f"{row['ms_per_1000_rows']:.3f}",
                *(f"{row[loss]:.4f}" for loss in LOSSES),
            ]
            for method, row in summarise_timings(rows).iterrows()
        ],
    )
    print(f"\n{labels.protocol_note(rows)}", flush=True)
