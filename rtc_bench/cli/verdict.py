"""The answer that a command ends with."""

from collections.abc import Sequence

import pandas as pd

from rtc_bench.analysis.comparisons import Finding, comparisons
from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.names import procedure_label
from rtc_bench.analysis.pairs import RUN, on_same_runs
from rtc_bench.analysis.procedures import (
    BASELINE,
    REFINE_THEN_CALIBRATE,
    Procedure,
    rivals,
    rows_of,
)
from rtc_bench.analysis.question import Question
from rtc_bench.cli.console import print_captioned, say
from rtc_bench.report.advice import what_to_do
from rtc_bench.report.sentences import answers, caveats
from rtc_bench.report.tables import columns as c
from rtc_bench.report.tables.comparisons import LEGEND, brief_tables, ranking_tables
from rtc_bench.store.results import Results
from rtc_bench.wording import counted


def print_verdict(
    results: Results, question: Question, *, own_data: bool = False, ranked: bool = False
) -> None:
    """For one experiment, on the question's procedures. With `own_data`, it ends with advice.

    If `ranked`, the procedures stand among their built-in rivals.
    """
    if results.scores.empty:
        return
    evidence = Evidence.of(results, question).labelled()
    scores, question = evidence.scores, evidence.question
    baseline, _, named = question
    if ranked:
        scores = scores[on_same_runs(scores, rows_of(scores, named), ["setting", *RUN])]
        question = question._replace(procedures=[*named, *rivals(named, baseline, scores)])
    if (rows := comparisons(scores, question)).empty:
        return
    if len(rows := rows[rows["finding"] != Finding.CHANCE]):
        columns = (c.TYPICAL, c.FINDING, c.SIGNS)
        tables = ranking_tables(evidence, rows, columns) if ranked else brief_tables(evidence, rows)
        for table in tables:
            print_captioned(table)
        print(f"\n{LEGEND}")
    lines = [*answers(rows_of(rows, named), question), *caveats(evidence, max_warned=5)]
    print("", *lines, "", sep="\n", flush=True)
    _say_doubtful_runs(evidence.scores, baseline, named)
    if own_data:
        print(*what_to_do(evidence), sep="\n", flush=True)


def _say_doubtful_runs(
    scores: pd.DataFrame, baseline: Procedure, procedures: Sequence[Procedure]
) -> None:
    n_runs = len(rows_of(scores, [baseline]))
    for procedure in procedures:
        if 0 < (n_scored := len(rows_of(scores, [procedure]))) < n_runs:
            name, runs = procedure_label(procedure), counted(n_runs - n_scored, "run")
            say(f"Left out, as {name} has no score there: {runs}.")
    compared = rows_of(scores, [baseline, *procedures])
    if n_bound := compared.loc[compared["beta_at_bound"].isin([True]), "run"].nunique():
        say(
            f"β hit a bound in {counted(n_bound, 'run')}: the validation logits were separable, "
            "or no better than chance. The column beta_at_bound of scores.parquet marks them."
        )


def named_procedures(
    rules: Sequence[str], calibrators: Sequence[str], baseline: Procedure = BASELINE
) -> list[Procedure]:
    """Each rule with the baseline's calibrator, and each calibrator after the main rules."""
    shown = [Procedure(rule, baseline.calibration) for rule in rules]
    crossed = dict.fromkeys([baseline.criterion, REFINE_THEN_CALIBRATE.criterion, *rules])
    return list(dict.fromkeys(shown + [Procedure(r, c) for c in calibrators for r in crossed]))
