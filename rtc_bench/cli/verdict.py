"""The answer that a command ends with."""

from collections.abc import Sequence
from dataclasses import replace

from rtc_bench.analysis.comparison import RUN, USUAL_QUESTION, Question, is_by_seed, on_same_runs
from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.procedures import (
    BASELINE,
    REFINE_THEN_CALIBRATE,
    Procedure,
    rivals,
    rows_of,
)
from rtc_bench.analysis.verdict import decide
from rtc_bench.cli.console import print_table, say
from rtc_bench.report.labels import procedure_label
from rtc_bench.report.noise import plain_answer, what_to_use
from rtc_bench.report.tables.verdict import brief_table, ranking_tables
from rtc_bench.report.verdict import answers, caveats
from rtc_bench.store.results import Results
from rtc_bench.wording import counted


def print_verdict(
    results: Results,
    procedures: Sequence[Procedure] = (REFINE_THEN_CALIBRATE,),
    question: Question = USUAL_QUESTION,
    *,
    own_data: bool = False,
    ranked: bool = False,
) -> None:
    """For one experiment. With `own_data`, each table also gets an answer of its own.

    If `ranked`, the procedures stand among their built-in rivals.
    """
    evidence, baseline = Evidence.of(results, question), question.baseline
    if (scores := evidence.scores).empty:
        return
    procedures = [
        p for p in dict.fromkeys(procedures) if p != baseline and len(rows_of(scores, [p]))
    ]
    if not (procedures and len(rows_of(scores, [baseline]))):
        return
    verdict = decide(evidence, procedures)
    tables = [brief_table(evidence, verdict)] if len(verdict.table) else []
    if ranked:
        judged = on_same_runs(scores, rows_of(scores, procedures), ["setting", *RUN])
        compared = [*procedures, *rivals(procedures, baseline, scores)]
        tables = list(ranking_tables(replace(evidence, scores=scores[judged]), compared))
    for table in tables:
        print(f"\n{table.caption}\n")
        print_table(table.header, table.texts, table.n_text)
    lines = [*answers(verdict), *caveats(evidence, max_warned=5)]
    print("", *lines, "", sep="\n", flush=True)
    for procedure in procedures:
        if (n_runs := len(rows_of(scores, [baseline])) - len(rows_of(scores, [procedure]))) > 0:
            name = procedure_label(procedure)
            say(f"Left out, as {name} has no score there: {counted(n_runs, 'run')}.")
    compared = rows_of(scores, [baseline, *procedures])
    if n_bound := compared.loc[compared["beta_at_bound"].isin([True]), "run"].nunique():
        say(
            f"β hit a bound in {counted(n_bound, 'run')}: the validation logits were separable, "
            "or no better than chance. The column beta_at_bound of scores.parquet marks them."
        )
    if own_data and not is_by_seed(scores):
        useful, weighted = evidence.above_chance().scores, "weight" in evidence.notes["protocol"]
        print(*plain_answer(useful), *what_to_use(useful, weighted=weighted), sep="\n", flush=True)


def procedures_to_show(
    criteria: Sequence[str],
    calibrators: Sequence[str],
    baseline: Procedure = BASELINE,
    *,
    paper: bool = True,
) -> list[Procedure]:
    """The paper's, and each that the user named. A rule gets the baseline's calibrator."""
    rules = [REFINE_THEN_CALIBRATE.criterion, *criteria] if paper else criteria
    shown = [Procedure(rule, baseline.calibration) for rule in rules]
    crossed = dict.fromkeys([baseline.criterion, REFINE_THEN_CALIBRATE.criterion, *rules])
    return list(dict.fromkeys(shown + [Procedure(r, c) for c in calibrators for r in crossed]))
