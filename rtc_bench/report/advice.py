"""What a run on a user's own tables tells them to do."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from rtc_bench.analysis.advice import advice
from rtc_bench.analysis.comparisons import NEGLIGIBLE, Finding
from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.names import procedure_label
from rtc_bench.analysis.pairs import is_by_seed
from rtc_bench.analysis.procedures import AUTO, AUTO_CONTROL, TOP_TEN, Procedure
from rtc_bench.report.labels import model_label
from rtc_bench.report.sentences import scope, too_few
from rtc_bench.report.tables.columns import size_text, typical_text


def is_of_one_table(evidence: Evidence) -> bool:
    """Whether to advise on stored results, which do not say whose tables they are of."""
    return evidence.scores["dataset"].nunique() == 1


def what_to_do(evidence: Evidence) -> Iterator[str]:
    """Lines of advice for each model. Tables that are too few to pool each get their best one's."""
    scores, weighted = evidence.scores, "weight" in evidence.notes["protocol"]
    if is_by_seed(scores) or (rows := advice(scores)).empty:
        return
    yield "What to do, if you now stop at the lowest validation logloss and do not calibrate:"
    if sentence := too_few(rows, "tell what to change"):
        yield sentence
        if (rows["unit"] == "split").all():
            return
        yield "So each table is judged by its own splits, with its best model."
        rows = pd.concat(advice(own).head(1) for _, own in scores.groupby("dataset"))
    for index in range(len(rows)):
        own = rows.iloc[[index]]
        row = next(own.itertuples())
        model = f"{row.setting.capitalize()} {model_label(row.model)}"
        yield f"{model}, on {scope(own)} (test logloss {row.baseline_loss:#.4g}):"
        yield from (f"  {line}" for line in (too_few(own, "tell") or _advice(row)).splitlines())
        if row.finding == Finding.BETTER:
            yield from (f"    {line}" for line in _code(row, weighted))


def _advice(row: Any) -> str:
    name = procedure_label(Procedure(row.criterion, row.calibration))
    change = f"changes the loss by {typical_text(row)}"
    if row.finding == Finding.BETTER:
        return f"Change to {name}, which {change}:"
    if row.finding == Finding.FEW_GROUPS:
        return "Too few independent groups or rows carry the weight to tell."
    if row.typical > -NEGLIGIBLE:
        gain = (
            f"the best gains only {size_text(-row.typical)}%" if row.typical < 0 else "none gains"
        )
        return f"Nothing is worth changing: of the methods tried, {gain}."
    if row.unit == "dataset":
        remedy = "More tables could tell."
    elif math.isnan(row.needed):
        remedy = "More splits would not tell, since they share their rows. More rows could."
    else:
        remedy = f"These splits are too few to tell. About --splits {row.needed:.0f} would do."
    return f"Change nothing yet. {name} {change}, which could be noise.\n{remedy}"


def _code(row: Any, weighted: bool) -> list[str]:
    """What takes the place of the user's own early stopping."""
    procedure = Procedure(row.criterion, row.calibration)
    if procedure == AUTO_CONTROL:
        weights = ", sample_weight=val_weights" if weighted else ""
        example = "" if row.model == "xgboost" else ", example=x_val"
        fitted = f"rtc_bench.fit_calibrator(val_logits, val_labels{weights})"
        return ["# After training as before:", f"rtc_bench.fold(model, {fitted}{example})"]
    options = ""
    if procedure != AUTO:
        criterion = row.criterion.partition("-top")[0]
        options = f', criterion="{criterion}", calibrator="{row.calibration}"'
        options += ", keep=10" if procedure in TOP_TEN else ""
    if row.model == "xgboost":
        lines = [f"callbacks = [rtc_bench.XGBoostStopper(val_matrix, patience{options})]"]
        apply = "rtc_bench.XGBoostStopper.calibrated_proba(booster, test_matrix)"
    else:
        weights = ", val_weights" if weighted else ""
        lines = [
            f"stopper = rtc_bench.Stopper(patience{options})",
            f"stop = stopper.update(val_logits, val_labels, model.state_dict(){weights})",
            f"stopper.finish(model, x_val{'' if procedure == AUTO else ', fold=False'})",
        ]
        apply = "stopper.calibrate(model(x_test))"
    return lines if procedure == AUTO else [*lines, f"probabilities = {apply}"]
