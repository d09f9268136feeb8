"""`rtc-bench run`."""

import typer

from rtc_bench.cli import options
from rtc_bench.cli.console import Status, console, say
from rtc_bench.experiment.config import Config


@options.with_config()
def run(config: Config, debug: options.Debug = False) -> None:
    """Train what an experiment still lacks, and say whether TS-refinement helped."""
    from rtc_bench.analysis.procedures import REFINE_THEN_CALIBRATE
    from rtc_bench.analysis.question import Question
    from rtc_bench.cli.dry_run import print_dry_run
    from rtc_bench.cli.verdict import named_procedures, print_verdict
    from rtc_bench.experiment.sweep import Sweep

    sweep = Sweep(config, console)
    if config.dry_run:
        print_dry_run(sweep)
        return
    outcome, first = sweep.run(), sweep.experiments[0]
    rules = [REFINE_THEN_CALIBRATE.criterion, *(plugin.name for plugin in first.criteria)]
    shown = named_procedures(rules, [plugin.name for plugin in first.calibrators])
    if config.shard:
        say("That was one shard. `rtc-bench merge` joins them, and `summary` gives the answer.")
    for one in () if config.shard else outcome.results:
        print_verdict(one, Question(procedures=shown), own_data=bool(config.data))
    if first.preset == "quick":
        say(
            "The quick preset is far below the paper's scale. --preset standard goes further "
            "on the bundled data, and --preset paper is the paper's experiment."
        )
    if failures := outcome.failures():
        say(failures)
        raise typer.Exit(Status.FAILED)
    say(f"Results are in {config.results}. `rtc-bench plot` and `report` show them.")
