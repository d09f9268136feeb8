"""The one name under which a procedure appears in every table, sentence and figure."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from rtc_bench.analysis.procedures import PRIOR, TOP_TEN, Procedure

_CRITERIA = {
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


def criterion_label(name: str) -> str:
    return _CRITERIA.get(name, name)


def procedure_label(procedure: Procedure, show: Callable[[str], str] = str) -> str:
    """`show` is applied to the criterion's label and to the calibrator's."""
    parts = [criterion_label(procedure.criterion)]
    if procedure.calibration != "none":
        parts.append(_CALIBRATORS.get(procedure.calibration, procedure.calibration))
    return _PROCEDURES.get(procedure) or "+".join(map(show, parts))


def short_labels(scores: pd.DataFrame, notes: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    """By column and name, the plug-ins' own labels, except those that would join two names."""
    found = {}
    for column, wanted in notes.get("labels", {}).items():
        uses = Counter([*wanted.values(), *set(scores[column].unique()) - wanted.keys()])
        found[column] = {name: label for name, label in wanted.items() if uses[label] == 1}
    return found
