"""Rows of the table of comparisons, laid out for a terminal, a page or a paper."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import SimpleNamespace

import pandas as pd

from rtc_bench.analysis.comparisons import Finding
from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.names import procedure_label
from rtc_bench.analysis.pairs import CASE
from rtc_bench.analysis.procedures import AUTO_CONTROL, UNCALIBRATED, recorded
from rtc_bench.analysis.served import served_comparisons
from rtc_bench.analysis.units import LOSS_SHIFT
from rtc_bench.report import labels
from rtc_bench.report.sentences import scope
from rtc_bench.report.tables import columns as c
from rtc_bench.report.tables.columns import Column, TextTable, tabulate

LEGEND = (
    "A change below 0 is a gain. The typical change, with its 95% interval, decides the finding. "
    "Over tables, it leaves out ties and counts related ones once. "
    f"The mean change is that of loss + {LOSS_SHIFT}."
)


def brief_tables(evidence: Evidence, rows: pd.DataFrame) -> Iterator[TextTable]:
    """Few columns, for a screen. What all rows of a table share stands in its caption."""
    for ending, own in by_coverage("", rows):
        table = _brief_table(evidence, own)
        yield replace(table, caption=table.caption + ending)


def _brief_table(evidence: Evidence, rows: pd.DataFrame) -> TextTable:
    procedures, settings = recorded(rows), rows["setting"].unique()
    subject = "" if procedures[1:] else procedure_label(procedures[0])
    models = "" if settings[1:].size else f"{settings[0]} models, "
    against = labels.against(evidence.question, subject)
    columns = [c.CASE if (rows["unit"] == "seed").any() else c.MODEL]
    columns += [] if models else [c.SETTING]
    columns += [] if subject else [c.PROCEDURE]
    columns += [c.COUNT] if len(rows[["unit", "missing_splits"]].drop_duplicates()) > 1 else []
    columns += [c.TYPICAL, c.FINDING, c.MEAN, c.SIGNS]
    return tabulate(f"{evidence.name}, {models}on {scope(rows)}: {against}", rows, columns)


def ranking_tables(
    evidence: Evidence, rows: pd.DataFrame, columns: Sequence[Column] = c.COMPARISON
) -> Iterator[TextTable]:
    """For each model, a table of the procedures and the baseline in order of mean rank."""
    baseline = evidence.question.baseline
    for _, part in c.by_model(rows[rows["finding"] != Finding.CHANCE]).groupby(CASE, sort=False):
        first = next(part.sort_values("missing_splits").itertuples())
        title = (
            f"{evidence.name}, {first.setting} {c.case_label(first)}, {c.count_text(first)}: "
            f"{labels.against(evidence.question)}"
        )
        for caption, own in by_coverage(title, part.sort_values("rank", kind="stable")):
            count = [c.COUNT] if own["missing_splits"].any() else []
            table = tabulate(caption, own, [c.PROCEDURE, *count, *columns, c.LOSS, c.RANK])
            if not count:
                texts = [procedure_label(baseline), "the baseline", *[""] * (len(columns) - 1)]
                levels = SimpleNamespace(loss=first.baseline_loss, rank=first.baseline_rank)
                cells = [*map(c.Cell, texts), c.LOSS.cell(levels), c.RANK.cell(levels)]
                table.rows.insert((own["rank"] < first.baseline_rank).sum(), cells)
            yield table


def full_tables(title: str, rows: pd.DataFrame) -> Iterator[TextTable]:
    """All columns, for a page or a paper."""
    baseline = c.number("Baseline's", "baseline_loss", "{:#.4g}".format)
    columns = [c.CASE, c.SETTING, c.PROCEDURE, c.COUNT, *c.COMPARISON, c.LOSS, baseline, c.RANK]
    return (tabulate(caption, own, columns) for caption, own in by_coverage(title, rows))


def served_tables(served: pd.DataFrame) -> Iterator[TextTable]:
    """The saved model after an adapter, against that after the library's own early stopping."""
    baselines = {
        UNCALIBRATED: "the library's own early stopping",
        AUTO_CONTROL: "the library's own early stopping, with the calibrator folded in",
    }
    columns = [c.MODEL, c.text("Class weights", lambda row: row.setting), c.COUNT, *c.COMPARISON]
    for baseline, name in baselines.items():
        if len(rows := served_comparisons(served, baseline)):
            yield tabulate(f"Test logloss of rtc-bench's default against {name}", rows, columns)


def by_coverage(title: str, rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Procedures that lack some splits, as a replayed one may, stand apart from the others."""
    for is_partial, part in rows.groupby(rows["missing_splits"] > 0):
        yield f"{title}, on fewer splits than the rest" if is_partial else title, part
