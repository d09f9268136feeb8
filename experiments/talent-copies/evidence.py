"""The tables of docs/evidence.md for the study on the paper's tables, as Markdown.

Usage: python experiments/talent-copies/evidence.py [RESULTS [PAGE...]]
It prints them, or replaces those in each PAGE that follow a comment with their name.
The hypotheses, size classes and rules here were fixed before the study's results were looked at,
and the controls before those of the replay set. The test by families was added afterwards.
"""

import math
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

import rtc_bench
from rtc_bench.analysis.claims import CLAIMS, Mark, marked
from rtc_bench.analysis.comparison import compare, on_same_runs
from rtc_bench.analysis.effects import LEVEL, Finding, effects, holm
from rtc_bench.analysis.evidence import Evidence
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
from rtc_bench.analysis.sizes import SAFE_MARGIN
from rtc_bench.report import labels
from rtc_bench.report.tables import columns as c
from rtc_bench.report.tables.formats import escape_markdown

CATALOG = yaml.safe_load(Path(__file__).with_name("catalog.yaml").read_bytes())
CONTROL, AVERAGE, WEIGHT_AVERAGE = TOP_TEN
HYPOTHESES = {"H1": REFINE_THEN_CALIBRATE, "H2": CONTROL}
COMPARED = [REFINE_THEN_CALIBRATE, PRIOR, CONTROL, AVERAGE, WEIGHT_AVERAGE]
# The fewest validation rows of each class of tables. 1,600 are those of 10,000 rows in all.
SIZES = (0, 400, 1600, 6400)
LEFT_OUT = {
    "twins": ("twin",),
    "leaking tables": ("leak",),
    "over 5% of test rows in training": ("repeated-rows",),
    "all three": ("twin", "leak", "repeated-rows"),
}
SIZE_NAMES = {low: f"{low:,} to {high - 1:,}" for low, high in pairwise(SIZES)}
SIZE_NAMES |= {SIZES[0]: f"under {SIZES[1]:,}", SIZES[-1]: f"{SIZES[-1]:,} or more"}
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
# The claim that is another one on fewer tables.
ON_LARGE_TABLES = CLAIMS[2]

Text = Callable[[Any], str]


def read_collections() -> dict[str, set[str]]:
    members = defaultdict(set)
    for entry in CATALOG:
        for collection in entry.get("collections", ()):
            members[collection].add(entry["name"])
    return members


def hypotheses(scores: pd.DataFrame, unexplored: Collection[str]) -> pd.DataFrame:
    """One-sided tests for each model, with Holm's correction over all of them."""
    scores = scores[scores["dataset"].isin(unexplored)]
    table = pd.concat(
        effects(rows, [AVERAGE], rival, one_sided=True).assign(hypothesis=name)
        for name, rival in HYPOTHESES.items()
        for _, rows in scores.groupby("model")
    )
    return table.assign(p=holm(table["p"].to_numpy())).drop(columns="finding")


def by_family(scores: pd.DataFrame) -> pd.DataFrame:
    """With related tables as one dataset, which has all their splits."""
    return scores.assign(
        dataset=scores["dataset"].map({entry["name"]: entry["family"] for entry in CATALOG}),
        split=scores.groupby(["dataset", "split"]).ngroup(),
    )


def controls(scores: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(
        effects(scores, [procedure], rival).assign(changed=changed, rival=str(rival))
        for changed, pairs in CONTROLS.items()
        for procedure, rival in pairs
    )


def agreement(replayed: pd.DataFrame, whole: pd.DataFrame) -> pd.DataFrame:
    """How alike two studies judge the calibrated procedures that both have."""
    shared = [p for p in recorded(whole) if p != BASELINE and p.calibration != "none"]
    keys, rows = ["model", *Procedure._fields], []
    ours, theirs = (effects(one, shared, each_alone=True) for one in (replayed, whole))
    for model, both in ours.merge(theirs, on=keys, suffixes=("", "_whole")).groupby("model"):
        correlation = both["median"].corr(both["median_whole"], "spearman")
        sure = both[both["p_whole"] < LEVEL]
        sides = (sure["sign"] * sure["sign_whole"])[sure["p"] < LEVEL]
        texts = {
            "Rank correlation of the median changes": f"{correlation:.2f}",
            "Significant in the full study": f"{len(sure)} of {len(both)}",
            "Of those, significant here too": str((sides > 0).sum()),
            "Of those, significant the other way": str((sides < 0).sum()),
        }
        rows += [(model, measure, text) for measure, text in texts.items()]
    return pd.DataFrame(rows, columns=["model", "measure", "text"])


def robustness(scores: pd.DataFrame, collections: Mapping[str, set[str]]) -> pd.DataFrame:
    tables = []
    for name, kinds in LEFT_OUT.items():
        kept = scores[~scores["dataset"].isin(set().union(*(collections[k] for k in kinds)))]
        found = effects(kept, [REFINE_THEN_CALIBRATE, AVERAGE], each_alone=True)
        tables.append(marked(found).assign(left_out=name))
    return pd.concat(tables)


def by_size(scores: pd.DataFrame) -> pd.DataFrame:
    """Every procedure against the baseline in each class of tables, corrected over all of them."""
    sizes = pd.cut(scores["n_val"], [*SIZES, math.inf], right=False, labels=SIZES).astype(int)
    others = [procedure for procedure in recorded(scores) if procedure != BASELINE]
    return pd.concat(
        effects(rows, others).assign(size=size) for size, rows in scores.groupby(sizes)
    )


def safe_from(found: pd.DataFrame) -> pd.DataFrame:
    """The smallest class from which every interval of the median stays below the margin."""
    rows = []
    for key, classes in found.groupby(["setting", "model", *Procedure._fields], sort=False):
        classes = classes.dropna(subset="high").sort_values("size", ascending=False)
        safe = classes["size"][(classes["high"] < SAFE_MARGIN).cummin()]
        rows.append((*key, safe.min()))
    return pd.DataFrame(rows, columns=["setting", "model", *Procedure._fields, "size"])


def advice(found: pd.DataFrame) -> pd.DataFrame:
    """For each model and class, the clearly better procedure of lowest median, else the baseline.

    Once among those that predict with one model, and once allowing ten.
    """

    def best(rows: pd.DataFrame) -> str:
        for row in rows[rows["finding"] == Finding.BETTER].sort_values("median").itertuples():
            return f"{procedure_text(row)}: {c.median_text(row, '')}"
        return labels.procedure_label(BASELINE)

    costly = {"one": [CONTROL.criterion, AVERAGE.criterion], "ten": []}
    return pd.DataFrame(
        [
            (*key, budget, best(rows[~rows["criterion"].isin(too_costly)]))
            for budget, too_costly in costly.items()
            for key, rows in found.groupby(["model", "size"])
        ],
        columns=["model", "size", "budget", "text"],
    )


def worst_tables(scores: pd.DataFrame) -> pd.DataFrame:
    changes = compare(scores, COMPARED).sort_values("change", ascending=False)
    return changes.drop_duplicates(["model", *Procedure._fields])


def claims(evidence: Evidence, large: Collection[str]) -> pd.DataFrame:
    """On all tables and on the large ones. What rests on large tables alone stands once."""
    table = pd.concat(
        judged.assign(claim=claim.statement, tables=name, claim_unit=claim.unit)
        for claim in CLAIMS
        for name, part in {"all": evidence, "large": evidence.only(large)}.items()
        if claim != ON_LARGE_TABLES and len(judged := claim.judge(part))
    )
    return table.drop_duplicates(["claim", "model", "n"], keep="last")


def procedure_text(row: Any) -> str:
    return labels.procedure_label(Procedure(row.criterion, row.calibration))


def judged_text(row: Any, unit: str = "%") -> str:
    estimate = c.shift_text(row, "")
    plain = {Mark.SUPPORTED: f"**{estimate}**", Mark.UNDECIDED: estimate}
    if row.mark == Mark.CONTRADICTED and row.ties == row.n:
        return "contradicted: mostly the same"
    return plain.get(row.mark, f"{estimate}: {c.mark_text(row, unit)}")


def mean_text(row: Any) -> str:
    def percent(ratio: float) -> str:
        return c.signed(100 * (ratio - 1), ".1f")

    mean = c.with_interval(percent(row.ratio), row.ratio_low, row.ratio_high, percent)
    return f"{mean} {row.wins}/{row.ties}/{row.losses}"


def hypothesis_text(row: Any) -> str:
    return f"{mean_text(row)}, p = {row.p:.2g}"


def risk_text(row: Any) -> str:
    safe = "not shown" if math.isnan(row.size) else f"{row.size:,.0f}" if row.size else "any"
    name, nats = escape_markdown(labels.short(row.dataset)), row.value - row.baseline
    return f"{safe}; {name} {c.signed(row.change, '.0f')} % ({nats:.2g})"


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


def study_tables(evidence: Evidence, collections: Mapping[str, set[str]]) -> dict[str, str]:
    scores, procedure = evidence.scores, {"Procedure": procedure_text}
    found, keys = by_size(scores), ["model", *Procedure._fields]
    safe = safe_from(rows_of(found, COMPARED))
    kept = robustness(scores, collections)
    return {
        "claims": across_models(
            claims(evidence, collections["large"]),
            {"Claim": lambda row: row.claim, "Tables": lambda row: row.tables},
            lambda row: judged_text(row, row.claim_unit),
        ),
        "procedures": across_models(effects(scores, COMPARED), procedure, mean_text),
        "robustness": across_models(
            kept.sort_values("criterion", kind="stable"),
            {**procedure, "Left out": lambda row: row.left_out},
            judged_text,
        ),
        "risks": across_models(safe.merge(worst_tables(scores), on=keys), procedure, risk_text),
        "advice": across_models(
            advice(found),
            {"Models": lambda row: row.budget, "Validation rows": lambda row: SIZE_NAMES[row.size]},
            lambda row: row.text,
        ),
    }


def hypothesis_table(scores: pd.DataFrame, collections: Mapping[str, set[str]]) -> str:
    families = by_family(scores[scores["dataset"].isin(collections["unrelated"])])
    tested = [
        hypotheses(scores, collections["unexplored"]).assign(units="tables"),
        hypotheses(families, set(families["dataset"])).assign(units="families"),
    ]
    heads = {"Tested on": lambda row: f"{row.n} {row.units}", "Hypothesis": lambda r: r.hypothesis}
    return across_models(pd.concat(tested), heads, hypothesis_text)


def replay_tables(replayed: pd.DataFrame, whole: pd.DataFrame) -> dict[str, str]:
    heads: dict[str, Text] = {
        "What differs": lambda row: row.changed,
        "Procedure": lambda row: f"`{Procedure(row.criterion, row.calibration)}`",
        "Against": lambda row: f"`{row.rival}`",
    }
    alike = agreement(replayed, whole)
    return {
        "controls": across_models(controls(replayed), heads, mean_text),
        "agreement": across_models(alike, {"Measure": lambda r: r.measure}, lambda r: r.text),
    }


def with_winners(scores: pd.DataFrame, studies: Mapping[str, pd.DataFrame]) -> Evidence:
    """Tuned scores with the curves and subsamples of winners.py, if it has run."""
    tables = [studies["winner_minima"], studies["winner_sizes"]]
    if any(table.empty for table in tables):
        return Evidence(scores)
    won = rows_of(scores, [BASELINE])
    return Evidence(scores, *(t[on_same_runs(t, won, ["dataset", "run"])] for t in tables))


def all_tables(folder: str) -> dict[str, str]:
    """By names such as `default claims`."""
    collections, tables, judged = read_collections(), {}, {}
    for results in rtc_bench.load(folder):
        evidence = Evidence.of(results).above_chance()
        study, _, setting = evidence.name.partition("-")
        judged[evidence.name] = evidence.scores
        if study != "talent" or evidence.scores.empty:
            continue
        scores = evidence.scores[evidence.scores["setting"] == setting]
        if scores.empty:  # No search has ended yet.
            continue
        is_default = setting == "default"
        own = (
            replace(evidence, scores=scores)
            if is_default
            else with_winners(scores, results.studies)
        )
        tables |= {f"{setting} {k}": v for k, v in study_tables(own, collections).items()}
        if is_default:
            # Exactly the tables that were named beforehand, with no later exclusions.
            tables["hypotheses"] = hypothesis_table(results.scores, collections)
    if judged.keys() >= {"talent-replay", "talent-default"}:
        tables |= replay_tables(judged["talent-replay"], judged["talent-default"])
    return tables


def filled(page: str, tables: Mapping[str, str]) -> str:
    return re.sub(r"(<!-- (.+) -->\n)(\|.*\n)*", lambda found: found[1] + tables[found[2]], page)


def main(folder: str = "results/published", *pages: str) -> None:
    tables = all_tables(folder)
    for page in map(Path, pages):
        page.write_text(filled(page.read_text("utf-8"), tables), "utf-8")
    if not pages:
        print(*(f"<!-- {name} -->\n{table}" for name, table in tables.items()), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
