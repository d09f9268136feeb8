"""A verdict in words, the same in the terminal and in the report."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from rtc_bench.analysis.comparison import is_by_seed
from rtc_bench.analysis.effects import Finding
from rtc_bench.analysis.evidence import Evidence, at_chance, copies
from rtc_bench.analysis.procedures import REFINE_THEN_CALIBRATE, rows_of
from rtc_bench.analysis.verdict import Verdict
from rtc_bench.report import labels
from rtc_bench.report.tables.columns import bound_text, by_model, case_label, signed
from rtc_bench.wording import counted

_ANSWERS = {Finding.BETTER: "better for", Finding.WORSE: "worse for"}
_SAME, _OTHERWISE = "no different for", "not shown to differ for"


def answers(verdict: Verdict) -> Iterator[str]:
    """A sentence for each procedure and setting."""
    for procedure in verdict.procedures:
        rows, name = rows_of(verdict.deciding, [procedure]), labels.procedure_label(procedure)
        if procedure == REFINE_THEN_CALIBRATE:
            name = "stopping on TS-refinement"
        if len(rows) and ((rows["unit"] == "seed") & (rows["finding"] == Finding.TOO_FEW)).all():
            yield f"There are too few seeds to say whether {name} helps."
            continue
        for setting, part in by_model(rows).groupby("setting"):
            yield f"With {setting} hyperparameters, {name} is {_clauses(part)}."


def headline(evidence: Evidence, verdict: Verdict, setting: str) -> str:
    """One sentence on the paper's procedure, with the size of each effect that was found."""
    rows, scores = rows_of(verdict.deciding, [REFINE_THEN_CALIBRATE]), evidence.scores
    rows, names = (
        rows[rows["setting"] == setting],
        set(scores.query("setting == @setting")["dataset"]),
    )
    where = f"On {counted(len(names), 'table')}, with {setting} hyperparameters"
    if is_by_seed(scores):
        where = f"On images ({labels.some(names)})"
    if rows.empty or (rows["finding"] == Finding.TOO_FEW).all():
        return f"{where}, the results cannot say whether stopping on TS-refinement helps."
    clauses = _clauses(by_model(rows), sizes=True, datasets=len(names) > 1)
    return f"{where}, stopping on TS-refinement is {clauses}."


def _clauses(rows: pd.DataFrame, *, sizes: bool = False, datasets: bool = True) -> str:
    groups = defaultdict(list)
    for row in rows.itertuples():
        name = case_label(row) if datasets else labels.model_label(row.model)
        if row.finding in _ANSWERS:
            groups[_ANSWERS[row.finding]].append(f"{name} ({_size(row)})" if sizes else name)
        elif math.isnan(row.within):
            groups[_OTHERWISE].append(name)
        else:
            groups[_SAME].append(
                f"{name} (within {bound_text(row.within)})" if row.within else name
            )
    answers = (*_ANSWERS.values(), _SAME, _OTHERWISE)
    return "; ".join(
        f"{answer} {labels.listed(groups[answer])}" for answer in answers if groups[answer]
    )


def _size(row: Any) -> str:
    size = signed(row.mean if row.unit == "split" else row.shift, ".2g")
    # The typical change leaves out ties, so it is not that of all tables.
    where = f" on the {row.n - row.ties} that differ" if row.unit == "dataset" and row.ties else ""
    return f"{size}% test logloss{where}"


def caveats(evidence: Evidence, max_warned: int | None = None) -> Iterator[str]:
    """What a reader of the verdict must know about its data, in full for `max_warned` datasets."""
    originals, scores = copies(evidence.notes), evidence.scores
    for original in sorted(set(originals.values())):
        names = labels.some([name for name, same in originals.items() if same == original])
        yield f"The data of {original} count once, though they are also there as {names}."
    for (setting, model), rows in scores[at_chance(scores)].groupby(["setting", "model"]):
        yield (
            f"No verdict for {setting} {labels.model_label(model)} on "
            f"{labels.some(set(rows['dataset']))}: it is no better than chance, as no procedure "
            "clearly beats predicting the class shares. Check the labels, or use more --steps."
        )
    warnings = evidence.notes.get("warnings", {})
    warned = [dataset for dataset in warnings if dataset not in originals]
    for dataset in warned[:max_warned]:
        yield from (f"Warning about {dataset}: {warning}" for warning in warnings[dataset])
    if rest := warned[len(warned[:max_warned]) :]:
        yield f"`rtc-bench report` also has warnings about {labels.some(rest)}."
