"""An experiment's verdict, in a sentence for each setting and in tables."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from rtc_bench.analysis import noise
from rtc_bench.analysis.claims import Mark, marked
from rtc_bench.analysis.comparison import REFINE_THEN_CALIBRATE, is_by_seed
from rtc_bench.analysis.effects import can_be_significant, effects
from rtc_bench.report import labels
from rtc_bench.report.html import tables as t
from rtc_bench.report.html.tables import Table, by_model, case_label, tabulate

_ANSWERS = {
    Mark.SUPPORTED: "better for",
    Mark.CONTRADICTED: "worse for",
    Mark.UNDECIDED: "not shown to differ for",
}
_MARKS = {noise.Finding.BETTER: Mark.SUPPORTED, noise.Finding.WORSE: Mark.CONTRADICTED}


def answers(scores: pd.DataFrame) -> Iterator[str]:
    if can_be_significant(scores):
        judged = marked(effects(scores, [REFINE_THEN_CALIBRATE]))
    elif is_by_seed(scores):
        yield "There are too few seeds to say whether stopping on TS-refinement helps."
        return
    else:
        judged = _by_splits(scores)
        judged["mark"] = [_MARKS.get(finding, Mark.UNDECIDED) for finding in judged["finding"]]
    for setting, rows in by_model(judged).groupby("setting"):
        parts = [
            f"{answer} {_listed([case_label(row) for row in those.itertuples()])}"
            for mark, answer in _ANSWERS.items()
            if len(those := rows[rows["mark"] == mark])
        ]
        yield f"With {setting} hyperparameters, stopping on TS-refinement is {'; '.join(parts)}."


def tables(scores: pd.DataFrame) -> Iterator[Table]:
    if not (is_by_seed(scores) or can_be_significant(scores)):
        change = t.Column("Change", lambda row: t.Cell(_change_text(row), row.change))
        columns = [t.DATASET, t.MODEL, t.SETTING, change, t.text("Finding", lambda r: r.finding)]
        caption = "Too few datasets for a test across them, so each by its splits"
        note = "The intervals allow for overlapping splits, and for comparing every procedure."
        yield tabulate(caption, _by_splits(scores), columns, note)
    found = by_model(effects(scores, [REFINE_THEN_CALIBRATE]))
    yield tabulate("TS-Ref.+TS against Logloss+TS", found, [t.CASE, t.SETTING, *t.EFFECT])


def _by_splits(scores: pd.DataFrame) -> pd.DataFrame:
    """Without replayed criteria, which may be missing from some splits."""
    built_in = scores[scores["criterion"].isin(labels.CRITERIA)]
    return noise.differences(built_in).merge(pd.DataFrame([REFINE_THEN_CALIBRATE]))


def _change_text(row: Any) -> str:
    return t.with_interval(f"{t.signed(row.change)}%", row.low, row.high, t.signed)


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
