"""What `summary` says within one screen: the answer, and as many experiments as fit."""

import textwrap
from collections.abc import Callable, Iterator, Sequence

import pandas as pd

from rtc_bench.analysis.comparisons import Finding, comparisons
from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.leading import by_weight, leading
from rtc_bench.analysis.procedures import BASELINE, REFINE_THEN_CALIBRATE, added_by_user
from rtc_bench.analysis.question import USUAL_QUESTION
from rtc_bench.report import labels
from rtc_bench.report.advice import is_of_one_table, what_to_do
from rtc_bench.report.opening import opening
from rtc_bench.report.sentences import answers, caveats
from rtc_bench.report.tables.columns import TextTable
from rtc_bench.report.tables.comparisons import LEGEND, brief_tables
from rtc_bench.wording import counted

_WIDTH, _HEIGHT = 100, 50
# For the sentence on what is not shown.
_LAST_LINES = 3


def overview(
    experiments: Sequence[Evidence], served: pd.DataFrame, lay_out: Callable[[TextTable], str]
) -> list[str]:
    """The lines to print. Those of the answer and of plug-ins are never cut."""
    n_all = len(experiments)
    experiments = [one for one in experiments if one.question.has_answer_in(one.scores)]
    lacking = n_all - len(experiments)
    needed = {one.name: "" for one in experiments if added_by_user(one.scores)}
    for one, setting in leading(experiments):
        needed[one.name] = "" if one.name in needed else setting
    ordered = sorted(by_weight(experiments), key=lambda one: one.name not in needed)
    is_usual = all(one.question == USUAL_QUESTION for one in experiments)
    lines = [*_paragraphs(opening(experiments, served) if is_usual else ())]
    if is_usual and is_of_one_table(ordered[0]) and (advised := [*what_to_do(ordered[0])]):
        lines += [*advised, ""]
    legend, shown = [*_paragraphs([LEGEND])], list[Evidence]()
    room = _HEIGHT - len(legend) - _LAST_LINES
    for one in ordered:
        part = [*_experiment(one, needed.get(one.name, ""), lay_out, is_usual)]
        # A smaller study of the same datasets would be a second answer to the question.
        is_smaller = any(one.notes["data"].keys() < other.notes["data"].keys() for other in shown)
        if one.name not in needed and (is_smaller or len(lines) + len(part) > room):
            break
        lines += part
        shown.append(one)
    warnings = [f"{one.name}: {caveat}" for one in shown for caveat in caveats(one)]
    hidden = ["every procedure"]
    if others := [one.name for one in ordered[len(shown) :]]:
        hidden.append(counted(len(others), "more experiment"))
    if (wrapped := [*_paragraphs(warnings)]) and len(lines) + len(wrapped) > room:
        hidden.append(f"{counted(len(warnings), 'warning')} about these data")
        wrapped = []
    rest = f"Add --all for {labels.listed(hidden)}."
    if lacking:
        rest += f" Without scores for that baseline and metric: {counted(lacking, 'experiment')}."
    return [*lines, *wrapped, *legend, *textwrap.wrap(rest, _WIDTH)]


def main_comparisons(evidence: Evidence) -> pd.DataFrame:
    """Those of the paper's method and of the user's own procedures."""
    baseline = evidence.question.baseline
    paper = BASELINE if baseline == REFINE_THEN_CALIBRATE else REFINE_THEN_CALIBRATE
    procedures = [paper, *added_by_user(evidence.scores)]
    rows = comparisons(evidence.scores, evidence.question._replace(procedures=procedures))
    return rows[rows["finding"] != Finding.CHANCE]


def _experiment(
    evidence: Evidence, setting: str, lay_out: Callable[[TextTable], str], is_usual: bool
) -> Iterator[str]:
    rows = main_comparisons(evidence)
    if len(rows := rows[rows["setting"] == setting] if setting else rows):
        yield from _paragraphs([] if is_usual else [" ".join(answers(rows, evidence.question))])
        for table in brief_tables(evidence, rows):
            yield from textwrap.wrap(table.caption, _WIDTH)
            yield from (*lay_out(table).splitlines(), "")


def _paragraphs(texts: Sequence[str]) -> Iterator[str]:
    for text in texts:
        yield from (*textwrap.wrap(text, _WIDTH, break_on_hyphens=False), "")
