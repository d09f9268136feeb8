"""`rtc-bench summary`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from rtc_bench.cli import options
from rtc_bench.cli.console import print_table, say
from rtc_bench.errors import InputError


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
    form: Annotated[Format, typer.Option("--format", help="How to print it.")] = Format.TEXT,
    debug: options.Debug = False,
) -> None:
    """Print each procedure's test loss, its rank, and its change against a baseline."""
    from rtc_bench.analysis.comparison import Question
    from rtc_bench.analysis.evidence import Evidence
    from rtc_bench.analysis.summary import summarise
    from rtc_bench.analysis.verdict import decide
    from rtc_bench.cli.stored import read_results
    from rtc_bench.report.labels import against, labelled
    from rtc_bench.report.tables import formats
    from rtc_bench.report.tables.verdict import (
        SUMMARY_NOTE,
        by_coverage,
        narrow_summary_tables,
        summary_table,
    )
    from rtc_bench.report.verdict import answers, caveats

    markups = {
        Format.MARKDOWN: (formats.escape_markdown, formats.markdown),
        Format.LATEX: (formats.escape_latex, formats.latex),
    }
    stored = read_results(results, experiment or (), scores_only=True, held_back=held_back)
    if stored.scores.empty:
        raise InputError(f"There is nothing to summarise yet: no run in {results} has finished.")
    question = Question.of(stored.scores, baseline, metric, procedure or ())
    if (found := summarise(stored.scores, stored.about, question)).empty:
        raise InputError(f"No run has a test {metric} for both the baseline and another procedure.")
    if form == Format.CSV:
        print(formats.csv(found), end="")
    for name, all_rows in found.groupby("experiment"):
        evidence = labelled(Evidence.of(stored.only([name]), question))
        all_rows = labelled(Evidence(all_rows, notes=stored.about[name])).scores
        for title, rows in by_coverage(f"{name}: {against(evidence.question)}", all_rows):
            table = summary_table(title, rows)
            if form in markups:
                escape, write = markups[form]
                cells = [list(map(escape, row)) for row in (table.header, *table.texts)]
                print(write(table.caption, cells, table.n_text))
            elif form == Format.TEXT:
                for part in narrow_summary_tables(title, rows) if sys.stdout.isatty() else [table]:
                    print(f"{part.caption}\n")
                    print_table(part.header, part.texts, part.n_text)
                    print(flush=True)
        for sentence in (*caveats(evidence), *answers(decide(evidence))):
            say(f"{name}: {sentence}")
    say(SUMMARY_NOTE)
