"""`rtc-bench summary`."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from rtc_bench.cli import options
from rtc_bench.cli.console import print_captioned, say, table_text
from rtc_bench.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from rtc_bench.analysis.evidence import Evidence
    from rtc_bench.report.tables.columns import TextTable


class Format(StrEnum):
    TEXT = "text"
    CSV = "csv"
    MARKDOWN = "markdown"
    LATEX = "latex"


def summary(
    results: options.ResultsFolder = options.DEFAULT_RESULTS,
    experiment: options.Experiments = None,
    baseline: options.Baseline = None,
    procedure: options.Procedures = None,
    metric: options.Metric = "logloss",
    held_back: options.HeldBack = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Every experiment, procedure, column and warning.")
    ] = False,
    form: Annotated[
        Format, typer.Option("--format", help="All but text have every procedure.")
    ] = Format.TEXT,
    debug: options.Debug = False,
) -> None:
    """Say whether the paper's claim holds, and compare procedures with a baseline."""
    from rtc_bench.analysis.evidence import Evidence
    from rtc_bench.analysis.question import Question
    from rtc_bench.analysis.summary import summarise
    from rtc_bench.cli.stored import read_results
    from rtc_bench.report.overview import overview
    from rtc_bench.report.sentences import caveats
    from rtc_bench.report.tables import formats
    from rtc_bench.store.reading import HELD_BACK

    stored = read_results(results, experiment or (), scores_only=True, held_back=held_back)
    if stored.scores.empty:
        raise InputError(f"There is nothing to summarise yet: no run in {results} has finished.")
    question = Question.of(stored.scores, stored.about, baseline, metric, procedure or ())
    experiments = [Evidence.of(one, question).labelled() for one in stored if len(one.scores)]
    if not any(one.question.has_answer_in(one.scores) for one in experiments):
        raise InputError(f"No run has a test {metric} for both the baseline and another procedure.")
    is_answered = (
        one.question.has_answer_in(one.scores)
        for one in experiments
        if one.name.endswith(HELD_BACK)
    )
    if held_back and not any(is_answered):
        raise InputError(
            "The held-back datasets lack these scores. Run `replay --held-back` first."
        )
    if form == Format.TEXT and not (everything or procedure):
        print(*overview(experiments, stored.served, _lay_out), sep="\n")
        return
    if form == Format.TEXT:
        _print_all(experiments, stored.served)
    elif form == Format.CSV:
        print(formats.csv(summarise(stored, question)), end="")
    else:
        write = formats.markdown_of if form == Format.MARKDOWN else formats.latex_of
        print(*map(write, _full_tables(experiments)), sep="\n")
    for one in experiments:
        for caveat in caveats(one):
            say(f"{one.name}: {caveat}")


def _lay_out(table: "TextTable") -> str:
    return table_text(table.header, table.texts, table.n_text)


def _print_all(experiments: "Sequence[Evidence]", served: "pd.DataFrame") -> None:
    from rtc_bench.analysis.comparisons import comparisons
    from rtc_bench.analysis.leading import by_weight
    from rtc_bench.analysis.question import USUAL_QUESTION
    from rtc_bench.report.opening import opening
    from rtc_bench.report.sentences import answers
    from rtc_bench.report.tables.comparisons import LEGEND, ranking_tables, served_tables

    question = experiments[0].question
    is_usual = question == USUAL_QUESTION
    if is_usual:
        print(*opening(experiments, served), sep="\n\n")
    for one in by_weight(experiments):
        rows = comparisons(one.scores, one.question)
        if question.procedures and len(rows):
            print("", *answers(rows, one.question), sep="\n")
        for table in ranking_tables(one, rows):
            print_captioned(table)
    for table in served_tables(served) if is_usual else ():
        print_captioned(table)
    print(f"\n{LEGEND}", flush=True)


def _full_tables(experiments: "Sequence[Evidence]") -> "Iterator[TextTable]":
    from rtc_bench.analysis.comparisons import comparisons
    from rtc_bench.report.labels import against
    from rtc_bench.report.tables.comparisons import full_tables

    for one in experiments:
        rows = comparisons(one.scores, one.question)
        yield from full_tables(f"{one.name}: {against(one.question)}", rows)
