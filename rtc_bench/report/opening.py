"""The few sentences with which the summary, the report, the README and the evidence open."""

from collections.abc import Iterable, Iterator

import pandas as pd

from rtc_bench.analysis.comparisons import Finding, comparisons
from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.leading import leading
from rtc_bench.analysis.procedures import AUTO_CONTROL, REFINE_THEN_CALIBRATE, UNCALIBRATED
from rtc_bench.analysis.question import Question
from rtc_bench.analysis.served import served_comparisons
from rtc_bench.report import labels
from rtc_bench.report.sentences import effect, scope, too_few
from rtc_bench.report.tables.columns import size_text

_CLAIM = (
    "The paper claims that you get better probabilities if you stop training at the lowest "
    "validation loss after calibration, instead of the lowest plain loss, and then calibrate."
)
_MODELS = {"default": "untuned models", "tuned": "tuned models"}


def opening(experiments: Iterable[Evidence], served: pd.DataFrame) -> list[str]:
    """Paragraphs: whether the paper's claim holds, and what to use if that was measured."""
    found = [_on_the_claim(one, setting) for one, setting in leading(experiments)]
    paragraphs = [" ".join([_CLAIM, *found]) if found else "", " ".join(_what_to_use(served))]
    return [paragraph for paragraph in paragraphs if paragraph]


def _on_the_claim(evidence: Evidence, setting: str) -> str:
    scores = evidence.scores[evidence.scores["setting"] == setting]
    rows = comparisons(scores, Question(procedures=[REFINE_THEN_CALIBRATE]))
    rows = rows[rows["finding"] != Finding.CHANCE]
    models = "image networks" if evidence.notes["suite"] == "vision" else _MODELS[setting]
    if rows.empty:
        return f"No {models} did better than chance, so they cannot test the claim."
    if sentence := too_few(rows, f"test the claim for {models}"):
        return sentence
    findings = set(rows["finding"])
    if Finding.BETTER in findings:
        holds = "holds" if len(findings) == 1 else "holds in part"
    else:
        holds = "fails" if Finding.WORSE in findings else "is not confirmed"
    where = "" if scope(rows) == "images" else f"on {scope(rows)}, "
    return f"For {models} the claim {holds}: {where}the method {effect(rows)}."


def _what_to_use(served: pd.DataFrame) -> Iterator[str]:
    if served.empty:
        return
    rows = served_comparisons(served, UNCALIBRATED)
    plain, weighted = (rows[rows["setting"] == setting] for setting in ("plain", "balanced"))
    findings = set(rows["finding"])
    if Finding.BETTER in findings and Finding.WORSE not in findings:
        yield "Use rtc-bench's default in place of your library's own early stopping."
    else:
        yield "rtc-bench's default is not shown to be better than a library's own early stopping."
    yield "It is a safer form of the method, and builds the calibration into your model."
    yield f"On {scope(plain)} it {effect(plain)}."
    if Finding.BETTER not in findings:
        return
    if (weighted["finding"] == Finding.BETTER).all():
        least, most = (size_text(-weighted["typical"].agg(end)) for end in ("max", "min"))
        yield f"With class weights the gain is {least} to {most}%."
    stopping = served_comparisons(served, AUTO_CONTROL).query("finding == @Finding.BETTER")
    if names := labels.in_order(set(stopping["model"]), labels.MODELS):
        helped = labels.listed(list(map(labels.model_label, names)))
        most = size_text(-stopping["typical"].min())
        yield f"Its choice of when to stop gives at most {most}% of that, for {helped}."
    else:
        yield "All of that gain comes from calibrating, and none from its choice of when to stop."
