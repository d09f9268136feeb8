"""The plain answer that a run on a user's tables ends with."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from rtc_bench.analysis.effects import LEVEL, Finding
from rtc_bench.analysis.noise import differences
from rtc_bench.analysis.procedures import BASELINE, REFINE_THEN_CALIBRATE, Procedure, rows_of
from rtc_bench.calibration.calibrators import built_in
from rtc_bench.calibration.criteria import CRITERIA
from rtc_bench.report.labels import model_label, procedure_label
from rtc_bench.report.tables.columns import mean_text
from rtc_bench.wording import counted


def plain_answer(scores: pd.DataFrame) -> Iterator[str]:
    """For each dataset, model and setting: the best procedure, its lead, and whether it is real."""
    if scores.empty or (table := differences(scores)).empty:
        return
    yield "Which procedure had the lowest test logloss?"
    yield f"Changes are of the mean over splits, against {_name(BASELINE)}."
    for (dataset, model, setting), rows in table.groupby(["dataset", "model", "setting"]):
        yield f"\n{dataset}, {setting} {model_label(model)}, {counted(rows['n'].max(), 'split')}:"
        ranked = list(rows.sort_values("mean", kind="stable").itertuples())
        yield from (f"  {line}" for line in _answer(ranked, rows["n"].max()))
    yield ""
    if table["low"].notna().any():
        yield f"Ranges are {1 - LEVEL:.0%} intervals that allow for overlapping splits,"
        yield "and for comparing many procedures."
    if table["finding"].isin([Finding.NOISE, Finding.ONE_SPLIT]).any():
        yield "More --splits measure the noise better; a difference in it may still be real."


def what_to_use(scores: pd.DataFrame, *, weighted: bool = False) -> Iterator[str]:
    """For each dataset: every model's own logloss, and the code for the lowest."""
    for dataset, rows in scores.groupby("dataset") if len(scores) else ():
        keys = ["setting", "model", *Procedure._fields]
        means = rows.groupby(keys, sort=False)["logloss"].agg(["mean", "count"]).reset_index()
        # A mean over fewer splits is of other test rows.
        means = means[means["count"] == means.groupby(keys[:2])["count"].transform("max")]
        # Of equally good procedures, the baseline is the simplest.
        means = pd.concat([rows_of(means, [BASELINE]), means]).sort_values("mean", kind="stable")
        yield f"\nMean test logloss on {dataset}:"
        for (setting, model), own in means.groupby(keys[:2], sort=False):
            shown = pd.concat([own[:1], rows_of(own, [BASELINE])]).drop_duplicates()
            losses = "; ".join(f"{row.mean:#.4g} ({_name(row)})" for row in shown.itertuples())
            yield f"  {setting} {model_label(model)}: {losses}"
        ranked = list(means.itertuples())
        if best := next((row for row in ranked if _stopper(row)), None):
            lowest = "The lowest" if best is ranked[0] else "The lowest that Stopper has built in"
            yield f"{lowest} is {model_label(best.model)}'s ({_name(best)}). In your own loop:\n"
            yield from (f"    {line}" for line in _code(best, weighted))


def _stopper(row: Any) -> str | None:
    """The call that makes the procedure, unless it is a plug-in or averages a model's weights."""
    criterion, _, keep = row.criterion.partition("-top")
    if criterion not in CRITERIA or row.calibration not in built_in() or "weights" in keep:
        return None
    return f'Stopper(criterion="{criterion}", calibrator="{row.calibration}", keep={keep or 1})'


def _code(row: Any, weighted: bool) -> Iterator[str]:
    weights = ", sample_weight=val_weights" if weighted else ""
    source = (
        "the mean over stopper.best_states" if "-top" in row.criterion else "stopper.best_state"
    )
    yield "import rtc_bench"
    yield f"stopper = rtc_bench.{_stopper(row)}"
    yield f"stopper.update(val_logits, val_labels, state=model{weights})  # after every step"
    yield f"probabilities = stopper.calibrate(test_logits)  # from {source}"


def _answer(rows: list[Any], n_splits: int) -> Iterator[str]:
    """`rows` go from best to worst."""
    ours = [row for row in rows if (row.criterion, row.calibration) == REFINE_THEN_CALIBRATE]
    shown = rows[0]
    if shown.mean < 0:
        tied = [row for row in rows if row.mean == shown.mean]
        shown = next((row for row in ours if row.mean == shown.mean), shown)
        yield f"Best: {_name(shown)}{_ties(len(tied) - 1)}, {_change(shown, n_splits)}."
    else:
        behind = [row for row in rows if row.mean > 0]
        yield f"Best: {_name(BASELINE)}{_ties(len(rows) - len(behind))}."
        if shown := next(iter(behind), None):
            yield f"Next: {_name(shown)}, {_change(shown, n_splits)}."
    yield from (f"{_name(row)}: {_change(row, n_splits)}." for row in ours if row is not shown)


def _change(row: Any, n_splits: int) -> str:
    text = row.finding if row.finding == Finding.SAME else f"{mean_text(row)}: {row.finding}"
    return text if row.n == n_splits else f"{text} (on only {counted(row.n, 'split')})"


def _ties(count: int) -> str:
    return f" (tied with {counted(count, 'other')})" if count else ""


def _name(row: Any) -> str:
    label = procedure_label(Procedure(row.criterion, row.calibration))
    return label + (" without TS" if row.calibration == "none" else "")
