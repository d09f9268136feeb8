"""The tables of a verdict and of the summary."""

from collections.abc import Iterator, Sequence
from types import SimpleNamespace

import pandas as pd

from rtc_bench.analysis.effects import Finding
from rtc_bench.analysis.evidence import CASE, Evidence
from rtc_bench.analysis.procedures import Procedure, recorded, rows_of
from rtc_bench.analysis.summary import findings
from rtc_bench.analysis.verdict import Verdict
from rtc_bench.report import labels
from rtc_bench.report.tables import columns as c
from rtc_bench.report.tables.columns import Column, TextTable, tabulate

SUMMARY_NOTE = (
    "Each procedure is judged on the runs that have it. Its p is corrected over the models, "
    "and on a single table over the procedures too."
)


def brief_table(evidence: Evidence, verdict: Verdict) -> TextTable:
    """The verdict's medians and wins, for a terminal."""
    rows, (subject, procedure) = verdict.table, _subject(verdict.table)
    n_datasets = rows_of(evidence.above_chance().scores, recorded(rows))["dataset"].nunique()
    units = "".join(
        f", {unit} by {unit}" for unit in {"split", "seed"} if set(rows["unit"]) == {unit}
    )
    caption = (
        f"{evidence.name}: {labels.against(evidence.question, subject)}\n"
        f"on {labels.counted(n_datasets, 'dataset')}{units} (below 0 is a win)"
    )
    model = c.CASE if n_datasets > 1 else c.MODEL
    median = c.number("Median change", "median", "{:+.2f}%".format)
    return tabulate(caption, rows, [model, c.SETTING, *procedure, median, c.SIGNS])


def ranking_tables(evidence: Evidence, procedures: Sequence[Procedure]) -> Iterator[TextTable]:
    """For each model, a table of the procedures and the baseline in order of mean rank."""
    question = evidence.question
    others = [one for one in dict.fromkeys(procedures) if one != question.baseline]
    rows = findings(evidence.scores, question._replace(procedures=others))
    rows = rows[rows["finding"] != Finding.CHANCE]
    for _, part in c.by_model(rows).groupby(CASE, sort=False):
        first = next(part.sort_values("n", ascending=False).itertuples())
        caption = (
            f"{evidence.name}: {labels.against(question)}, {first.setting} {c.case_label(first)}, "
            f"{labels.counted(first.n, first.unit)}"
        )
        change = c.MEAN if first.unit == "split" else c.SHIFT
        columns = [c.PROCEDURE, change, c.SIGNS, c.LOSS, c.RANK]
        table = tabulate(caption, part.sort_values("rank", kind="stable"), columns)
        place = (part["rank"] < first.baseline_rank).sum()
        texts = labels.procedure_label(question.baseline), "the baseline", ""
        levels = SimpleNamespace(loss=first.baseline_loss, rank=first.baseline_rank)
        table.rows.insert(place, [*map(c.Cell, texts), c.LOSS.cell(levels), c.RANK.cell(levels)])
        yield table


def full_tables(verdict: Verdict) -> Iterator[TextTable]:
    """The verdict with its intervals and tests, for the report."""
    if verdict.table.empty:
        return
    subject, procedure = _subject(verdict.table)
    if len(by_splits := verdict.deciding[verdict.deciding["unit"] == "split"]):
        columns = [c.DATASET, c.MODEL, c.SETTING, *procedure, c.MEAN, c.FINDING]
        caption = "Too few datasets for a test across them, so each by its splits"
        note = "The intervals allow for overlapping splits, and for comparing many procedures."
        yield tabulate(caption, by_splits, columns, note)
    columns = [c.CASE, c.SETTING, *procedure, *c.EFFECT]
    yield tabulate(f"Test logloss of {subject} against Logloss+TS", verdict.table, columns)


def by_coverage(title: str, rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Procedures that lack some splits, as a replayed one may, stand apart from the others."""
    for is_partial, part in rows.groupby(rows["missing_splits"] > 0):
        yield f"{title}, on fewer splits than the rest" if is_partial else title, part


def summary_table(title: str, rows: pd.DataFrame) -> TextTable:
    """One experiment's rows of the summary, with all columns."""
    mean = [c.MEAN] if (rows["unit"] == "split").any() else []
    count = c.Column("n", lambda row: c.Cell(labels.counted(row.n, row.unit), row.n))
    columns = [c.CASE, c.SETTING, c.PROCEDURE, count, c.MEDIAN, *mean, c.RATIO, c.SIGNS, c.P]
    baseline = c.number("Baseline's", "baseline_loss", "{:#.4g}".format)
    return tabulate(title, rows, [*columns, c.LOSS, baseline, c.RANK, c.FINDING], SUMMARY_NOTE)


def narrow_summary_tables(title: str, rows: pd.DataFrame) -> Iterator[TextTable]:
    """The same for a terminal: a table for each setting and model, with fewer columns."""
    for _, part in c.by_model(rows).groupby(CASE, sort=False):
        first = next(part.itertuples())
        caption = f"{title}, {first.setting} {c.case_label(first)}"
        mean = (
            c.MEAN
            if (part["unit"] == "split").any()
            else c.number("Ratio", "ratio", "{:.3f}".format)
        )
        yield tabulate(caption, part, [c.PROCEDURE, c.MEDIAN, mean, c.SIGNS, c.P, c.LOSS, c.RANK])


def _subject(rows: pd.DataFrame) -> tuple[str, list[Column]]:
    """One procedure is named in the caption, and several in a column."""
    first, *others = recorded(rows)
    return ("each procedure", [c.PROCEDURE]) if others else (labels.procedure_label(first), [])
