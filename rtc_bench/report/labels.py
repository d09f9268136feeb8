"""How names appear to readers. A name that is not listed appears as it is."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from rtc_bench.analysis.comparison import Question
from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.procedures import PRIOR, TOP_TEN, Procedure
from rtc_bench.wording import counted

MODELS = {
    "realmlp": "RealMLP",
    "mlp": "MLP",
    "xgboost": "XGBoost",
    "resnet18": "ResNet-18",
    "wrn28-10": "WRN-28-10",
    "half-resnet": "Half-width ResNet",
    "narrow-resnet": "Narrow ResNet",
    "narrow-wrn": "Narrow WRN",
}
CRITERIA = {
    "logloss": "Logloss",
    "brier": "Brier",
    "auroc": "AUROC",
    "ts-refinement": "TS-Ref.",
    "ts-refinement-cv5": "TS-Ref.-5CV",
    "brier-refinement": "Brier-Ref.",
    "isotonic-refinement": "Isotonic-Ref.",
    "error": "Accuracy",
    "ts-refinement-prior": "TS-Ref.-Prior",
    "auto-refinement": "Auto-Ref.",
    "logloss-top10": "Logloss top 10",
    "oracle": "Oracle",
}
_CALIBRATORS = {
    "ts": "TS",
    "ts-prior": "TS-Prior",
    "isotonic": "Isotonic",
    "affine": "Affine",
    "svs": "SVS",
    "sms": "SMS",
    "auto": "Auto",
}
_PROCEDURES = {
    PRIOR: "TS-Ref.+TS with a prior",
    TOP_TEN[1]: "Refine, average, calibrate",
    TOP_TEN[2]: "Refine, average weights, calibrate",
}
_MAX_NAMED = 4
METRICS = {
    "logloss": "logloss",
    "brier": "Brier score",
    "error": "error",
    "auroc": "1 − AUROC",
    "ece": "ECE",
    "smece": "smooth ECE",
}


def labelled(evidence: Evidence) -> Evidence:
    """With the plug-ins' short labels for their names, except where that would join two."""
    tables = {name: getattr(evidence, name) for name in ("scores", "curves", "sizes")}
    asked = [evidence.question.baseline, *evidence.question.procedures]
    tables["asked"] = pd.DataFrame(asked)
    for column, wanted in evidence.notes.get("labels", {}).items():
        uses = Counter([*wanted.values(), *set(evidence.scores[column]) - wanted.keys()])
        free = {name: label for name, label in wanted.items() if uses[label] == 1}
        for name, table in tables.items():
            if column in table:
                tables[name] = table.assign(**{column: table[column].replace(free)})
    baseline, *procedures = map(Procedure._make, tables.pop("asked").to_numpy())
    question = evidence.question._replace(baseline=baseline, procedures=procedures)
    return replace(evidence, **tables, question=question)


def against(question: Question, subject: str = "") -> str:
    """As in "test logloss of each procedure against Logloss+TS"."""
    of = f" of {subject}" if subject else ""
    return f"test {METRICS[question.metric]}{of} against {procedure_label(question.baseline)}"


def model_label(name: str) -> str:
    return MODELS.get(name, name)


def criterion_label(name: str) -> str:
    return CRITERIA.get(name, name)


def procedure_label(procedure: Procedure, show: Callable[[str], str] = str) -> str:
    """`show` is applied to the criterion's label and to the calibrator's."""
    parts = [criterion_label(procedure.criterion)]
    if procedure.calibration != "none":
        parts.append(_CALIBRATORS.get(procedure.calibration, procedure.calibration))
    return _PROCEDURES.get(procedure) or "+".join(map(show, parts))


def short(name: str, longest: int = 36) -> str:
    """For a figure. Most of what is kept is the end, where paths and plug-ins differ."""
    name, start = " ".join(name.split()), longest // 4
    return name if len(name) <= longest else f"{name[:start]}…{name[start + 1 - longest :]}"


def step_label(model: str) -> str:
    return {"xgboost": "Boosting round"}.get(model, "Epoch" if model in MODELS else "Step")


def in_order(names: set[str], known: Collection[str]) -> list[str]:
    """The paper's order, and then any others."""
    return [name for name in known if name in names] + sorted(names.difference(known))


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def some(names: Collection[str]) -> str:
    more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(sorted(names)[:_MAX_NAMED]) + more


def counted_range(counts: Collection[int], noun: str) -> str:
    fewest, most = min(counts), max(counts)
    return counted(most, noun) if fewest == most else f"{fewest:,} to {counted(most, noun)}"


def missing_note(notes: Mapping[str, Any]) -> str:
    """Sentences on what an experiment's results lack, or an empty text."""
    sentences, n_configs = [], notes["protocol"].get("configs", 0)
    if n_missing := notes["planned"] - notes["done"]:
        planned = counted(notes["planned"], "run")
        sentences.append(f"Unfinished: {n_missing:,} of {planned} missing.")
    if (largest := max(notes.get("searches", ()), default=0)) > n_configs:
        shown = counted(n_configs, "configuration")
        sentences.append(f"Tuned over {shown}, as not every search has {largest}.")
    for size, names in notes.get("smaller_searches", {}).items():
        sentences.append(
            f"The setting tuned-{size} shows the search over {counted(size, 'configuration')}, "
            f"as larger ones lack scores of {some(names)}."
        )
    if notes["unavailable"]:
        sentences.append(f"Not downloaded: {some(notes['unavailable'])}.")
    return " ".join(sentences)
