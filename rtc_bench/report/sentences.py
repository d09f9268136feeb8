"""Comparisons in words, the same in the terminal, the report and the docs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from rtc_bench.analysis.comparisons import Finding
from rtc_bench.analysis.evidence import Evidence, at_chance, below_filter, copies
from rtc_bench.analysis.names import procedure_label
from rtc_bench.analysis.procedures import Procedure
from rtc_bench.analysis.question import Question
from rtc_bench.calibration.metric_names import METRICS
from rtc_bench.report import labels
from rtc_bench.report.tables.columns import by_model, case_label, size_text
from rtc_bench.wording import counted

# In the order of a sentence. The first has the metric's name, and the later ones "it".
_CLAUSES = {
    Finding.BETTER: "typically lowers {loss} by {cases}",
    Finding.WORSE: "typically raises {loss} by {cases}",
    Finding.NEGLIGIBLE: "hardly changes {loss} for {cases}",
    Finding.SAME: "leaves {loss} the same for {cases}",
    Finding.NOISE: "gives results too noisy to tell for {cases}",
    Finding.TOO_FEW: "cannot be judged for {cases}, for lack of results",
    Finding.FEW_GROUPS: "cannot be judged for {cases}, for lack of independent rows",
}


def answers(rows: pd.DataFrame, question: Question) -> Iterator[str]:
    """A sentence for each procedure and setting among these comparisons."""
    judged, baseline = rows[rows["finding"] != Finding.CHANCE], procedure_label(question.baseline)
    for (*procedure, setting), own in judged.groupby([*Procedure._fields, "setting"], sort=False):
        name, models = procedure_label(Procedure(*procedure)), f"with {setting} hyperparameters"
        yield too_few(own, f"compare {name} with {baseline} {models}") or (
            f"On {scope(own)} {models}, {name} in place of {baseline} "
            f"{effect(own, question.metric)}."
        )


def scope(rows: pd.DataFrame) -> str:
    """What some comparisons rest on, as in "12 tables"."""
    largest = next(rows.sort_values(["n_datasets", "n"], ascending=False).itertuples())
    if largest.unit == "seed":
        return "images"
    if largest.unit == "split":
        return f"{counted(largest.n, 'split')} of {largest.dataset}"
    return counted(largest.n_datasets, "table")


def too_few(rows: pd.DataFrame, purpose: str) -> str:
    """A sentence on how many it would take, if none of these comparisons could be tested."""
    if (rows["finding"] != Finding.TOO_FEW).any():
        return ""
    row = next(rows.sort_values("n", ascending=False).itertuples())
    related = "unrelated " if row.n_datasets > row.n else ""
    had = counted(row.n, f"{related}table" if row.unit == "dataset" else row.unit)
    needed = f"--splits {row.needed:.0f}" if row.unit == "split" else f"at least {row.needed:.0f}"
    return f"{had} {'is' if row.n == 1 else 'are'} too few to {purpose}. It takes {needed}."


def effect(rows: pd.DataFrame, metric: str = "logloss") -> str:
    """What one procedure does, as in "typically lowers test logloss by 2.0% for MLP"."""
    cases = defaultdict(list)
    for row in by_model(rows).itertuples():
        name = _case_name(row, rows)
        if row.finding in (Finding.BETTER, Finding.WORSE):
            name = f"{size_text(abs(row.typical))}% for {name}{where_it_differs(row)}"
        cases[row.finding].append(name)
    found = [finding for finding in _CLAUSES if finding in cases]
    losses = [f"test {METRICS[metric]}", *["it"] * (len(found) - 1)]
    *first, last = (
        _CLAUSES[finding].format(loss=loss, cases=labels.listed(cases[finding]))
        for finding, loss in zip(found, losses, strict=True)
    )
    return f"{', '.join(first)}, and {last}" if first else last


def _case_name(row: Any, rows: pd.DataFrame) -> str:
    """What tells a comparison from the others: its model, its dataset or both."""
    if rows["unit"].nunique() == 1 and row.unit != "seed":
        return labels.model_label(row.model)
    is_one_network = len(rows) > 1 and rows["model"].nunique() == rows["unit"].nunique() == 1
    return row.dataset if is_one_network else case_label(row)


def where_it_differs(row: Any) -> str:
    """The typical change leaves out ties, which matters once they are many."""
    is_partial = row.unit == "dataset" and row.ties > row.n / 4
    return f" (on the {row.n - row.ties} of {row.n} that differ)" if is_partial else ""


def caveats(evidence: Evidence, max_warned: int | None = None) -> Iterator[str]:
    """What a reader of the verdict must know about its data, in full for `max_warned` datasets."""
    notes, scores = evidence.notes, evidence.scores
    originals = copies(notes)
    for original in sorted(set(originals.values())):
        names = labels.some([name for name, same in originals.items() if same == original])
        yield f"The data of {original} count once, though they are also there as {names}."
    if small := below_filter(notes):
        yield f"The paper's own filter would drop {labels.some(small)}, so no verdict counts that."
    can_train = "thinned_to" not in notes.get("protocol", {})
    failed = scores[at_chance(scores)].groupby(["setting", "model"])["dataset"].agg(set)
    for (setting, datasets), own in failed.groupby(["setting", failed.map(labels.some)]):
        models = labels.listed([labels.model_label(model) for _, model in own.index])
        yield (
            f"No verdict for {setting} {models} on {datasets}: it is no better than chance, as no "
            "procedure clearly beats predicting the class shares."
            f"{' Check the labels, or use more --steps.' if can_train else ''}"
        )
    warnings = notes.get("warnings", {})
    warned = [dataset for dataset in warnings if dataset not in originals]
    for dataset in warned[:max_warned]:
        yield from (f"Warning about {dataset}: {warning}" for warning in warnings[dataset])
    if rest := warned[len(warned[:max_warned]) :]:
        yield f"`rtc-bench report` also has warnings about {labels.some(rest)}."
