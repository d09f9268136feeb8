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

_CLAIM = (
    "The paper claims that, if you calibrate a model anyway, you get better probabilities by "
    "stopping where its calibrated validation loss is lowest, and not its plain loss."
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
    if findings >= {Finding.BETTER, Finding.WORSE}:
        holds = "depends on the model"
    elif Finding.BETTER in findings:
        holds = "holds" if len(findings) == 1 else "holds in part"
    else:
        holds = "fails" if Finding.WORSE in findings else "is not confirmed"
    where = "" if scope(rows) == "images" else f"on {scope(rows)}, "
    return f"For {models} the claim {holds}: {where}the method {effect(rows)}."


def _what_to_use(served: pd.DataFrame) -> Iterator[str]:
    rows = served_comparisons(served, UNCALIBRATED)
    plain, weighted = (rows[rows["setting"] == setting] for setting in ("plain", "balanced"))
    if plain.empty or weighted.empty:
        return
    stopping = served_comparisons(served, AUTO_CONTROL)
    helped, harmed = (_models_with(one, stopping) for one in (Finding.BETTER, Finding.WORSE))
    excepted = harmed | _models_with(Finding.WORSE, rows)
    is_advised = bool(_models_with(Finding.BETTER, rows) - excepted)
    but = f", except with {_names(excepted)}," if is_advised and excepted else ""
    yield (
        f"For your own training{but} we {'' if is_advised else 'cannot '}recommend rtc-bench's "
        "default, which stops by a cautious form of the method and builds the calibration into "
        "your model."
    )
    yield f"We compared it with ordinary, uncalibrated early stopping on {scope(plain)}."
    yield f"It {effect(plain)}."
    yield f"If you train with class weights, it {effect(weighted)}."
    effects = {"helps": helped - harmed, "harms": harmed}
    if found := [f"{verb} {_names(models)}" for verb, models in effects.items() if models]:
        yield f"The stopping rule itself {', but '.join(found)}."
        if others := set(rows["model"]) - helped - harmed:
            yield f"For {_names(others)}, any gain comes from calibrating."
    elif is_advised:
        yield "The gain comes from calibrating, and the stopping rule adds nothing clear to that."


def _models_with(finding: Finding, rows: pd.DataFrame) -> set[str]:
    return set(rows.loc[rows["finding"] == finding, "model"])


def _names(models: set[str]) -> str:
    return labels.listed(list(map(labels.model_label, labels.in_order(models, labels.MODELS))))
