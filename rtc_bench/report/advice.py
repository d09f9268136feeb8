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
from rtc_bench.analysis.procedures import AUTO, AUTO_CONTROL, TOP_TEN, Procedure, is_built_in
from rtc_bench.report.labels import model_label
from rtc_bench.report.sentences import scope, too_few, where_it_differs
from rtc_bench.report.tables.columns import typical_text

_NETWORKS = ("mlp", "realmlp")
# If the interval still allows a gain of this many percent, a small one found settles nothing.
_SMALL_GAIN = 5.0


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
        usual = f"test logloss {row.baseline_loss:#.4g} with plain stopping"
        yield f"{model}, on {scope(own)} ({usual}):"
        yield from (f"  {line}" for line in (too_few(own, "tell") or _advice(row)).splitlines())
        if _is_worth_it(row):
            yield from (f"    {line}" for line in _code(row, weighted))


def _is_worth_it(row: Any) -> bool:
    return bool(row.finding == Finding.BETTER and row.typical <= -NEGLIGIBLE)


def _advice(row: Any) -> str:
    name = procedure_label(Procedure(row.criterion, row.calibration))
    change = f"changes the loss by {typical_text(row)}{where_it_differs(row)}"
    if _is_worth_it(row):
        return f"Change to {name}, which {change}:"
    if row.finding == Finding.FEW_GROUPS:
        return "Too few independent groups or rows carry the weight to tell."
    if row.finding != Finding.NOISE or row.low >= -NEGLIGIBLE:
        return f"Nothing is worth changing: no main method clearly gains {NEGLIGIBLE:g}%."
    if row.typical > -NEGLIGIBLE and row.low > -_SMALL_GAIN:
        found = f"Nothing is worth changing so far: the best method, {name}, {change}."
    else:
        found = f"It is too early to tell: the best method, {name}, {change}."
    if row.unit == "dataset":
        more = "Far more" if math.isnan(row.needed) else f"About {row.needed:,.0f}"
        return f"{found}\n{more} tables would tell."
    if math.isnan(row.needed):
        return f"{found}\nMore splits would not tell, since they share their rows. More rows could."
    return f"{found}\nTo know more than {row.n} splits can tell, use --splits {row.needed:.0f}."


def _code(row: Any, weighted: bool) -> Iterator[str]:
    """What takes the place of the user's own early stopping."""
    procedure, is_booster = Procedure(row.criterion, row.calibration), row.model == "xgboost"
    criterion, is_network = row.criterion.partition("-top")[0], row.model in _NETWORKS
    if row.setting != "default":
        yield f"# Choose the hyperparameters by the criterion {criterion!r} too."
    if not is_built_in(procedure):
        yield "# Pass your own criterion or calibrator to rtc_bench.Stopper, or to an adapter."
    elif procedure == AUTO_CONTROL and (is_booster or is_network):
        weights = ", sample_weight=val_weights" if weighted else ""
        yield f"# Train as before. Then, with its {'margins' if is_booster else 'logits'}:"
        yield f"calibrator = rtc_bench.fit_calibrator(val_logits, val_labels{weights})"
        yield f"rtc_bench.fold(model, calibrator{'' if is_booster else ', example=x_val'})"
    else:
        options = f', criterion="{criterion}", calibrator="{row.calibration}"'
        options = "" if procedure == AUTO else options
        options += ", keep=10" if procedure in TOP_TEN else ""
        yield "# In place of your early stopping. We measured this with patience=None."
        if is_booster:
            yield from _booster_code(options, weighted)
        else:
            yield from _loop_code(options, weighted, is_network)


def _booster_code(options: str, weighted: bool) -> Iterator[str]:
    remark = "  # With its weights." if weighted else ""
    yield f"callbacks = [rtc_bench.XGBoostStopper(val_matrix, patience{options})]{remark}"
    if options:
        yield "probabilities = rtc_bench.XGBoostStopper.calibrated_proba(booster, test_matrix)"


def _loop_code(options: str, weighted: bool, is_network: bool) -> Iterator[str]:
    state = "model.state_dict()" if is_network else "model"
    weights = ", val_weights" if weighted else ""
    yield f"stopper = rtc_bench.Stopper(patience{options})"
    yield f"stop = stopper.update(val_logits, val_labels, {state}{weights})  # After each step."
    if not is_network:
        yield "probabilities = stopper.calibrate(test_logits)  # Those of stopper.best_state."
    elif options:
        yield "stopper.finish(model, x_val, fold=False)"
        yield "probabilities = stopper.calibrate(model(x_test))"
    else:
        yield "stopper.finish(model, x_val)"
