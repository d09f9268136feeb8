"""How names appear to readers. A name that is not listed appears as it is."""

from collections.abc import Collection

from rtc_bench.analysis.comparison import Procedure

MODELS = {
    "realmlp": "RealMLP",
    "mlp": "MLP",
    "xgboost": "XGBoost",
    "resnet18": "ResNet-18",
    "wrn28-10": "WRN-28-10",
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
}
_BEYOND_THE_PAPER = {
    "oracle": "Oracle",
    **{
        f"{averaged} by {chosen_by}": f"{averaged.title()} by {label}"
        for averaged in ("logits", "weights")
        for chosen_by, label in (CRITERIA | {"neighbours": "neighbours"}).items()
    },
}
METRICS = {"logloss": "logloss", "brier": "Brier score", "error": "error", "auroc": "1 − AUROC"}


def model_label(name: str) -> str:
    return MODELS.get(name, name)


def criterion_label(name: str) -> str:
    return CRITERIA.get(name) or _BEYOND_THE_PAPER.get(name, name)


def procedure_label(procedure: Procedure) -> str:
    return criterion_label(procedure.criterion) + ("+TS" if procedure.calibration == "ts" else "")


def step_label(model: str) -> str:
    return "Boosting round" if model == "xgboost" else "Epoch"


def in_order(names: set[str], known: Collection[str]) -> list[str]:
    """The paper's order, and then any others."""
    return [name for name in known if name in names] + sorted(names.difference(known))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def counted_range(counts: Collection[int], noun: str) -> str:
    fewest, most = min(counts), max(counts)
    return counted(most, noun) if fewest == most else f"{fewest:,} to {counted(most, noun)}"
