"""Which tables the report has for an experiment."""

import math
import sys
from collections.abc import Iterator
from typing import Any

import pandas as pd

from rtc_bench.analysis import sizes, stopping
from rtc_bench.analysis.comparisons import comparisons
from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.names import criterion_label, procedure_label
from rtc_bench.analysis.pairs import RUN, is_by_seed, paired_losses
from rtc_bench.analysis.procedures import PRIOR, REFINE_THEN_CALIBRATE, TOP_TEN
from rtc_bench.analysis.question import Question
from rtc_bench.report.tables import columns as t
from rtc_bench.report.tables.columns import TextTable, tabulate
from rtc_bench.report.tables.comparisons import full_tables

_LOSS = "{:.4g}".format


def procedure_tables(scores: pd.DataFrame) -> Iterator[TextTable]:
    return full_tables("Every procedure against Logloss+TS", comparisons(scores))


def dataset_table(scores: pd.DataFrame) -> TextTable:
    rows = paired_losses(scores, [REFINE_THEN_CALIBRATE])
    averaged = paired_losses(scores, [TOP_TEN[1]])
    unit = [column for column in ("setting", *RUN) if column in rows]
    rows = rows.merge(averaged[[*unit, "change"]], "left", on=unit, suffixes=("", "_averaged"))
    columns = [
        *(t.DATASET, t.MODEL, t.SETTING),
        t.number("Seed", "split") if is_by_seed(scores) else t.number("Splits", "n_splits"),
        t.number("Rows", "n_rows"),
        t.number("Validation rows", "n_val"),
        t.number("Logloss+TS", "baseline", _LOSS),
        t.number("TS-Ref.+TS", "value", _LOSS),
        t.number("Difference", "difference", lambda value: t.signed(value, ".2g")),
        t.number("Change" if is_by_seed(scores) else "Change of the mean", "change", _percent),
    ]
    if len(averaged):
        columns.append(t.number("With averaging", "change_averaged", _percent))
    columns.append(t.text("β at a bound", lambda row: "yes" if row.at_bound else ""))
    rows = rows.assign(difference=rows["value"] - rows["baseline"])
    note = "A nearly separable table gives large ratios of tiny losses: see its difference too."
    return tabulate("Test logloss by dataset", rows, columns, note)


def _percent(change: float) -> str:
    return "" if math.isnan(change) else t.percent_text(change)


def bound_tables(scores: pd.DataFrame) -> Iterator[TextTable]:
    """The runs in which β hit a bound, if there are any."""
    hit = scores[scores["beta_at_bound"].isin([True]) & (scores["calibration"] != "none")]
    if hit.empty:
        return
    runs = hit.groupby(["setting", *RUN], as_index=False)["criterion"].agg(
        lambda names: ", ".join(map(criterion_label, names.unique()))
    )
    columns = [t.DATASET, t.MODEL, t.SETTING]
    columns += [t.number("Seed" if is_by_seed(scores) else "Split", "split")]
    columns += [t.text("At the steps chosen by", lambda row: row.criterion)]
    yield tabulate("Runs in which β hit a bound", runs, columns)


def study_tables(evidence: Evidence) -> Iterator[TextTable]:
    scores, curves = evidence.scores, evidence.curves
    for procedure in (REFINE_THEN_CALIBRATE, PRIOR):
        if len(own := sizes.size_scores(evidence.sizes, procedure)):
            caption = f"{procedure_label(procedure)} on fewer validation rows"
            columns = [t.CASE, t.Column("Rows", _size_cell), *t.COMPARISON]
            yield tabulate(caption, sizes.size_comparisons(own), columns)
    if len(curves):
        with_oracle, rules = stopping.with_oracle(scores, curves)
        regret = comparisons(with_oracle, Question(stopping.ORACLE, procedures=rules))
        columns = [t.CASE, t.PROCEDURE, t.TYPICAL, t.MEAN, t.WORST]
        note = "The oracle sees the test labels, so some of its lead is luck that nothing can have."
        yield tabulate("Regret against the oracle", regret, columns, note)
        yield from _patience_tables(scores, curves)


def _size_cell(row: Any) -> t.Cell:
    if row.size == sizes.WHOLE:
        return t.Cell("all", sys.float_info.max)  # The page's script reads no infinity.
    return t.Cell(f"{row.size:,.0f}", row.size)


def _patience_tables(scores: pd.DataFrame, curves: pd.DataFrame) -> Iterator[TextTable]:
    columns = [
        t.CASE,
        t.text("Criterion", lambda row: criterion_label(row.criterion)),
        t.number("Patience", "patience", lambda patience: str(patience or "none")),
        t.number("Steps trained, mean", "trained", "{:.0%}".format),
        *t.COMPARISON,
    ]
    cost = stopping.patience_comparisons(scores, curves, against_itself=True)
    caption = "What patience costs: each criterion with it, against the same without"
    yield tabulate(caption, cost[cost["patience"] > 0], columns)
    found = stopping.patience_comparisons(scores, curves)
    yield tabulate("Stopping with patience, against Logloss+TS without it", found, columns)
