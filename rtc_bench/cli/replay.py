"""`rtc-bench replay`."""

from pathlib import Path
from typing import Annotated

import typer

from rtc_bench.cli import options
from rtc_bench.cli.console import Status, console, say


def replay(
    source: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="FOLDER", help="Read the logits there, as in results/published."
        ),
    ] = None,
    criterion: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A stopping rule, or MODULE:NAME. Repeatable."),
    ] = None,
    calibrator: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A calibrator, or MODULE:NAME. Repeatable."),
    ] = None,
    baseline: options.Baseline = None,
    metric: options.Metric = "logloss",
    held_back: options.HeldBack = False,
    results: options.ResultsFolder = options.DEFAULT_RESULTS,
    debug: options.Debug = False,
) -> None:
    """Judge stopping rules and calibrators on stored logits, without training."""
    from rtc_bench.analysis.procedures import rows_of
    from rtc_bench.analysis.question import Question, check_metric
    from rtc_bench.cli.verdict import named_procedures, print_verdict
    from rtc_bench.experiment.replay import replay as replay_folder

    check_metric(metric)
    rules, calibrators = criterion or (), calibrator or ()
    outcome = replay_folder(
        results, rules, calibrators, console, source=source, held_back=held_back
    )
    scores = outcome.results.scores
    question = Question.of(scores, outcome.results.about, baseline, metric)
    named = named_procedures(rules, calibrators, question.baseline)
    if len(scores) and rows_of(scores, named).empty:
        # The baseline's calibrator follows only some criteria, so the new ones come with TS.
        named = named_procedures(rules, calibrators)
    for one in outcome.results:
        print_verdict(one, question._replace(procedures=named), ranked=True)
    if failures := outcome.failures():
        say(failures)
        raise typer.Exit(Status.FAILED)
