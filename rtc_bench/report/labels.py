"""How names appear to readers. A name that is not listed appears as it is."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from rtc_bench.analysis.names import procedure_label
from rtc_bench.analysis.question import Question
from rtc_bench.calibration.metric_names import METRICS
from rtc_bench.wording import counted

MODELS = {
    "realmlp": "RealMLP",
    "mlp": "MLP",
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "catboost": "CatBoost",
    "torch-mlp": "torch MLP",
    "resnet18": "ResNet-18",
    "wrn28-10": "WRN-28-10",
    "half-resnet": "Half-width ResNet",
    "narrow-resnet": "Narrow ResNet",
    "narrow-wrn": "Narrow WRN",
}
_MAX_NAMED = 4


def against(question: Question, subject: str = "") -> str:
    """As in "test logloss of each procedure against Logloss+TS"."""
    of = f" of {subject}" if subject else ""
    return f"test {METRICS[question.metric]}{of} against {procedure_label(question.baseline)}"


def model_label(name: str) -> str:
    return MODELS.get(name, name)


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
