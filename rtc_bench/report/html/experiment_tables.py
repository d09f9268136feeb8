"""Which tables the report has for an experiment."""

import math
import sys
from collections.abc import Iterator
from typing import Any

import pandas as pd

from rtc_bench.analysis import sizes, stopping
from rtc_bench.analysis.comparison import RUN, Question, compare, is_by_seed
from rtc_bench.analysis.effects import effects
from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.procedures import (
    AUTO,
    AUTO_CONTROL,
    PAPER_CRITERIA,
    PRIOR,
    REFINE_THEN_CALIBRATE,
    TOP_TEN,
    UNCALIBRATED,
    Procedure,
    recorded,
    stopping_rules,
)
from rtc_bench.analysis.summary import findings
from rtc_bench.report import labels
from rtc_bench.report.tables import columns as t
from rtc_bench.report.tables.columns import TextTable, tabulate
from rtc_bench.report.tables.verdict import by_coverage, summary_table

_LOSS = "{:.4g}".format
_UNTESTED = [column for column in t.EFFECT if column is not t.P]


def procedure_tables(scores: pd.DataFrame) -> Iterator[TextTable]:
    """All procedures. The paper's have their own table, so that no other one moves their p."""
    if scores.empty:
        return
    papers = [UNCALIBRATED, *(Procedure(name) for name in PAPER_CRITERIA if name != "logloss")]
    columns = [t.CASE, t.SETTING, t.PROCEDURE, *t.EFFECT]
    yield tabulate("The paper's criteria against Logloss+TS", effects(scores, papers), columns)
    groups = {
        "Other criteria": [p for p in stopping_rules(scores) if p.criterion not in PAPER_CRITERIA],
        "The library's default and its control": [AUTO, AUTO_CONTROL],
        "The prior and the averages of ten checkpoints": [PRIOR, *TOP_TEN],
        "Other calibrators": [
            p for p in recorded(scores) if p.calibration not in ("none", "ts") and p not in TOP_TEN
        ],
    }
    for title, procedures in groups.items():
        if len(found := findings(scores, Question(procedures=procedures))):
            yield from (
                summary_table(*part) for part in by_coverage(f"{title} against Logloss+TS", found)
            )


def dataset_table(scores: pd.DataFrame) -> TextTable:
    rows = compare(scores, [REFINE_THEN_CALIBRATE])
    averaged = compare(scores, [TOP_TEN[1]])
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
    return "" if math.isnan(change) else f"{t.signed(change)}%"


def bound_tables(scores: pd.DataFrame) -> Iterator[TextTable]:
    """The runs in which β hit a bound, if there are any."""
    hit = scores[scores["beta_at_bound"].isin([True]) & (scores["calibration"] != "none")]
    if hit.empty:
        return
    runs = hit.groupby(["setting", *RUN], as_index=False)["criterion"].agg(
        lambda names: ", ".join(map(labels.criterion_label, names.unique()))
    )
    columns = [t.DATASET, t.MODEL, t.SETTING]
    columns += [t.number("Seed" if is_by_seed(scores) else "Split", "split")]
    columns += [t.text("At the steps chosen by", lambda row: row.criterion)]
    yield tabulate("Runs in which β hit a bound", runs, columns)


def study_tables(evidence: Evidence) -> Iterator[TextTable]:
    scores, curves = evidence.scores, evidence.curves
    for procedure in (REFINE_THEN_CALIBRATE, PRIOR):
        if len(changes := sizes.size_changes(evidence.sizes, procedure)):
            by_seed = is_by_seed(scores)
            by_size = sizes.with_whole_sets(sizes.size_effects(changes, by_seed), changes, by_seed)
            caption = f"{labels.procedure_label(procedure)} on fewer validation rows"
            yield tabulate(caption, by_size, [t.CASE, t.Column("Rows", _size_cell), *_UNTESTED])
    if len(curves):
        regret = effects(*stopping.with_oracle(scores, curves), stopping.ORACLE)
        columns = [t.CASE, t.PROCEDURE, t.MEDIAN, t.RATIO, t.DIFFERENCE, t.AT_BOUND]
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
        t.text("Criterion", lambda row: labels.criterion_label(row.criterion)),
        t.number("Patience", "patience", lambda patience: str(patience or "none")),
        t.number("Steps trained, mean", "trained", "{:.0%}".format),
        *_UNTESTED,
    ]
    cost = stopping.patience_effects(scores, curves, against_itself=True)
    caption = "What patience costs: each criterion with it, against the same without"
    yield tabulate(caption, cost[cost["patience"] > 0], columns)
    found = stopping.patience_effects(scores, curves)
    yield tabulate("Stopping with patience, against Logloss+TS without it", found, columns)
