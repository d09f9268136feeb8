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
    form: Annotated[Format, typer.Option("--format", help="How to print it.")] = Format.TEXT,
    debug: options.Debug = False,
) -> None:
    """Print every procedure's change in test logloss against Logloss+TS."""
    from rtc_bench.analysis.evidence import Evidence
    from rtc_bench.analysis.verdict import decide
    from rtc_bench.cli.stored import read_results
    from rtc_bench.report.labels import labelled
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
    stored = read_results(results, experiment or (), scores_only=True)
    if (found := stored.summary()).empty:
        raise InputError(f"There is nothing to summarise yet: no run in {results} has finished.")
    if form == Format.CSV:
        print(formats.csv(found), end="")
    for name, all_rows in found.groupby("experiment"):
        all_rows = labelled(Evidence(all_rows, notes=stored.about[name])).scores
        for title, rows in by_coverage(f"{name}: test logloss", all_rows):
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
        evidence = labelled(Evidence.of(stored.only([name])))
        for sentence in (*caveats(evidence), *answers(decide(evidence))):
            say(f"{name}: {sentence}")
    say(SUMMARY_NOTE)
