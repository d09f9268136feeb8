"""The sentences and tables that the README and the docs take from the published results.

Usage: python experiments/talent-copies/evidence.py [RESULTS [PAGE...]]
It prints them, or replaces the lines in each PAGE that follow a comment with their name.
The hypotheses were fixed before the study's results were looked at, and the controls before those
of the replay set.
"""

import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

import rtc_bench
from rtc_bench.analysis import sizes
from rtc_bench.analysis.claims import CLAIMS, Mark
from rtc_bench.analysis.comparisons import Finding, comparisons
from rtc_bench.analysis.evidence import Evidence, with_families
from rtc_bench.analysis.names import procedure_label
from rtc_bench.analysis.pairs import on_same_runs
from rtc_bench.analysis.procedures import (
    AUTO,
    AUTO_CONTROL,
    BASELINE,
    PRIOR,
    REFINE_THEN_CALIBRATE,
    TOP_TEN,
    UNCALIBRATED,
    Procedure,
    recorded,
    rows_of,
)
from rtc_bench.analysis.question import Question
from rtc_bench.analysis.served import served_comparisons
from rtc_bench.report import labels
from rtc_bench.report.opening import opening
from rtc_bench.report.tables import columns as c
from rtc_bench.report.tables.formats import markdown_of
from rtc_bench.store.results import Results

CATALOG = yaml.safe_load(Path(__file__).with_name("catalog.yaml").read_bytes())
CONTROL, AVERAGE, WEIGHT_AVERAGE = TOP_TEN
HYPOTHESES = {"H1": REFINE_THEN_CALIBRATE, "H2": CONTROL}
WITH_PRIOR = Procedure(BASELINE.criterion, PRIOR.calibration)
CONTROL_WITH_PRIOR = Procedure(CONTROL.criterion, PRIOR.calibration)
# Each pair differs in one thing only: a procedure, and what it is compared with.
CONTROLS = {
    "The calibrator": [(BASELINE, UNCALIBRATED), (WITH_PRIOR, BASELINE), (AUTO_CONTROL, BASELINE)],
    "The criterion": [
        (REFINE_THEN_CALIBRATE, BASELINE),
        (Procedure("ts-refinement", "ts-prior"), WITH_PRIOR),
        (PRIOR, WITH_PRIOR),
        (AUTO, AUTO_CONTROL),
        (AVERAGE, CONTROL_WITH_PRIOR),
    ],
    "Averaging": [(CONTROL_WITH_PRIOR, WITH_PRIOR), (AVERAGE, PRIOR)],
}
FOUND = (Finding.BETTER, Finding.WORSE)

Text = Callable[[Any], str]


def members(*collections: str) -> set[str]:
    return {one["name"] for one in CATALOG if set(collections) & set(one.get("collections", ()))}


def against(scores: pd.DataFrame, baseline: Procedure, *procedures: Procedure) -> pd.DataFrame:
    rows = comparisons(scores, Question(baseline, procedures=procedures))
    return rows.assign(baseline=procedure_label(baseline))


def change_text(row: Any) -> str:
    text = c.typical_text(row, "")
    return f"**{text}**" if row.finding in FOUND else text


def changes_text(row: Any) -> str:
    return f"{change_text(row)}; {c.percent_text(row.mean, '')}"


def claim_text(row: Any) -> str:
    return (
        "mostly the same" if (row.mark, row.typical) == (Mark.CONTRADICTED, 0) else change_text(row)
    )


def procedure_text(row: Any) -> str:
    return c.PROCEDURE.cell(row).text


def across_models(frame: pd.DataFrame, heads: Mapping[str, Text], cell: Text) -> str:
    """A Markdown table with a column for each model, and its rows in the frame's order."""
    models = labels.in_order(set(frame["model"]), labels.MODELS)
    cells: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for row in frame.itertuples():
        cells[tuple(head(row) for head in heads.values())][row.model] = cell(row)
    header = [*heads, *map(labels.model_label, models)]
    rows = [[*head, *(texts.get(model, "") for model in models)] for head, texts in cells.items()]
    for above, row in reversed(list(pairwise(rows))):
        row[0] = "" if row[0] == above[0] else row[0]
    first, *others = (f"| {' | '.join(row)} |\n" for row in [header, *rows])
    return "".join([first, "|---" * len(heads) + "|--:" * len(models) + "|\n", *others])


def in_full(rows: pd.DataFrame, *heads: c.Column) -> str:
    return markdown_of(c.tabulate("", rows, [*heads, *c.COMPARISON])).lstrip()


def claims(by_setting: Mapping[str, Evidence]) -> str:
    """Those that the main table does not show. All of the tuned study's tables are large."""
    table = pd.concat(
        judged.assign(claim=claim.statement, models=setting)
        for claim in (CLAIMS[0], *CLAIMS[2:])
        for setting, evidence in by_setting.items()
        if (claim, setting) != (CLAIMS[2], "tuned") and len(judged := claim.judge(evidence))
    )
    heads: dict[str, Text] = {"Claim": lambda row: row.claim, "Setting": lambda row: row.models}
    return across_models(table, heads, claim_text)


def robustness(scores: pd.DataFrame) -> str:
    kept = scores[~scores["dataset"].isin(members("leak", "repeated-rows"))]
    rows = against(kept, BASELINE, REFINE_THEN_CALIBRATE)
    return across_models(rows, {"Procedure": procedure_text}, changes_text)


def hypotheses(results: Results, datasets: Collection[str]) -> pd.DataFrame:
    """On exactly the tables that were named beforehand, with no later exclusions."""
    (notes,), scores = results.about.values(), results.scores
    scores = with_families(scores[scores["dataset"].isin(datasets)], notes)
    return pd.concat(
        against(scores, rival, AVERAGE).assign(hypothesis=name)
        for name, rival in HYPOTHESES.items()
    )


def controls(replayed: pd.DataFrame, whole: pd.DataFrame) -> str:
    """The full study has one of the pairs, and unlike the replay set it has every step."""
    table = pd.concat(
        against(whole if rival == PRIOR else replayed, rival, procedure).assign(changed=changed)
        for changed, pairs in CONTROLS.items()
        for procedure, rival in pairs
    )
    heads: dict[str, Text] = {
        "What differs": lambda row: row.changed,
        "Procedure": procedure_text,
        "Against": lambda row: row.baseline,
    }
    return across_models(table, heads, changes_text)


def agreement(replayed: pd.DataFrame, whole: pd.DataFrame) -> str:
    """How alike two studies judge the calibrated procedures that both have on most tables."""
    n_datasets = whole.groupby(list(Procedure._fields))["dataset"].nunique()
    shared = [
        procedure
        for procedure in recorded(whole)
        if procedure.calibration != "none" and n_datasets[procedure] > n_datasets.max() / 2
    ]
    keys, rows = ["model", *Procedure._fields], []
    ours, theirs = (against(one, BASELINE, *shared) for one in (replayed, whole))
    for model, both in ours.merge(theirs, on=keys, suffixes=("", "_whole")).groupby("model"):
        sure = both[both["finding_whole"].isin(FOUND)]
        is_same = (sure["finding"] == sure["finding_whole"])[sure["finding"].isin(FOUND)]
        correlation = both["typical"].corr(both["typical_whole"], "spearman")
        texts = {
            "Rank correlation of the typical changes": f"{correlation:.2f}",
            "Better or worse in the full study": f"{len(sure)} of {len(both)}",
            "Of those, the same here": str(is_same.sum()),
            "Of those, the opposite here": str((~is_same).sum()),
        }
        rows += [(model, measure, text) for measure, text in texts.items()]
    table = pd.DataFrame(rows, columns=["model", "measure", "text"])
    return across_models(table, {"Measure": lambda row: row.measure}, lambda row: row.text)


def validation_rows(study: pd.DataFrame) -> str:
    def needed(procedure: Procedure) -> int:
        by_size = sizes.size_comparisons(sizes.size_scores(study, procedure))
        if not (safe := sizes.safe_sizes(by_size)["safe_from"]).all():
            raise ValueError(f"No number of validation rows is safe for {procedure}.")
        return safe.max()

    return paragraphs(
        f"The paper's method needs at least {needed(REFINE_THEN_CALIBRATE)} validation rows. With "
        "fewer, it can do worse than stopping on the plain loss. With a more cautious "
        f"temperature, it did no worse even with {needed(PRIOR)} rows. Our default is cautious in "
        "the same way, but we have not measured its own limit."
    )


def served_tables(served: pd.DataFrame) -> dict[str, str]:
    weights = c.text("Class weights", lambda row: row.setting)
    native, calibrated = (served_comparisons(served, one) for one in (UNCALIBRATED, AUTO_CONTROL))
    others = pd.concat(
        served_comparisons(served, UNCALIBRATED, metric).assign(metric=name)
        for metric, name in {"error": "Error", "auroc": "1 − AUROC"}.items()
    )
    heads: dict[str, Text] = {"Metric": lambda r: r.metric, weights.title: lambda r: r.setting}
    return {
        "served": in_full(native, c.MODEL, weights),
        "served stopping": in_full(calibrated, c.MODEL, weights),
        "served ranking": across_models(others, heads, change_text),
    }


def tuned_evidence(results: Results) -> Evidence:
    """The tuned scores, with the curves and subsamples of winners.py."""
    evidence = Evidence.of(results).above_chance()
    scores = evidence.scores[evidence.scores["setting"] == "tuned"]
    won = rows_of(scores, [BASELINE])
    curves, subsamples = (
        with_families(table[on_same_runs(table, won, ["dataset", "run"])], evidence.notes)
        for table in (results.studies["winner_minima"], results.studies["winner_sizes"])
    )
    return replace(evidence, scores=scores, curves=curves, sizes=subsamples)


def paragraphs(*texts: str) -> str:
    return "\n\n".join(textwrap.fill(text, 120, break_on_hyphens=False) for text in texts) + "\n"


def all_parts(folder: str) -> dict[str, str]:
    stored = rtc_bench.load(folder)
    results = {name: stored.only([name]) for name in stored.about}
    evidence = {name: Evidence.of(one) for name, one in results.items()}
    default, tuned = (
        evidence["talent-default"].above_chance(),
        tuned_evidence(results["talent-tuned"]),
    )
    both = pd.concat(against(e.scores, BASELINE, REFINE_THEN_CALIBRATE) for e in (default, tuned))
    images = against(evidence["cifar"].scores, BASELINE, REFINE_THEN_CALIBRATE)
    beyond = against(default.scores, BASELINE, PRIOR, *TOP_TEN)
    tested = hypotheses(results["talent-default"], members("unrelated"))
    return {
        "opening": paragraphs(*opening(evidence.values(), stored.served)),
        "main": in_full(both, c.MODEL, c.SETTING),
        "claims": claims({"default": default, "tuned": tuned}),
        "robustness": robustness(default.scores),
        "validation rows": validation_rows(default.sizes),
        **served_tables(stored.served),
        "procedures": across_models(beyond, {"Procedure": procedure_text}, changes_text),
        "hypotheses": across_models(
            tested, {"Against": lambda row: f"{row.baseline} ({row.hypothesis})"}, changes_text
        ),
        "controls": controls(evidence["talent-replay"].scores, default.scores),
        "images": in_full(images, c.DATASET),
        "agreement": agreement(evidence["talent-replay"].scores, default.scores),
    }


def filled(page: str, parts: Mapping[str, str]) -> str:
    """A part ends at the comment `end`."""
    marked = r"(<!-- ([^\n]+) -->\n).*?(?=<!-- end -->)(<!-- end -->)"
    return re.sub(marked, lambda found: found[1] + parts[found[2]] + found[3], page, flags=re.S)


def main(folder: str = "results/published", *pages: str) -> None:
    parts = all_parts(folder)
    for page in map(Path, pages):
        page.write_text(filled(page.read_text("utf-8"), parts), "utf-8")
    if not pages:
        print(*(f"<!-- {name} -->\n{part}" for name, part in parts.items()), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
