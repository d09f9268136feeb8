"""Made-up tables of results, for the tests of analysis and reporting."""

from itertools import product

import numpy as np
import pandas as pd

from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.procedures import PRIOR, TOP_TEN, Procedure, rows_of
from rtc_bench.store.results import Results
from rtc_bench.store.tables import CURVES, SCORES, SIZES, StoredTable

PAPER_CRITERIA = ["logloss", "brier", "auroc", "ts-refinement", "ts-refinement-cv5"]
PAPER_CRITERIA += ["brier-refinement", "isotonic-refinement", "error"]
REFINED = Procedure("ts-refinement")
PAPER = list(map(Procedure._make, product(PAPER_CRITERIA, ["none", "ts"])))
FIXED = {"experiment": "e", "suite": "tabular", "setting": "default", "calibration": "ts"}
FIXED |= {"model": "mlp", "split": 0, "n_rows": 20_000, "n_val": 3200, "beta_at_bound": False}
BASE = np.array([0.50, 0.52, 0.47, 0.55, 0.51])
WOBBLE = np.array([0.002, -0.001, 0.0, 0.001, -0.002])
# What a default run records beyond the paper, and what a user might add.
NEW = [Procedure(PRIOR.criterion, "none"), Procedure(PRIOR.criterion), PRIOR, *TOP_TEN]
NEW += map(Procedure._make, product(["logloss", "ts-refinement"], ["affine", "svs", "sms"]))
PLUG_INS = [Procedure("a/b.py:Rule"), Procedure("bare:rule", "isotonic")]
PLUG_INS += [Procedure("logloss", "mine:Platt")]


def scores_of(ratios, **fixed):
    """A dataset for each ratio of TS-refinement's loss to the baseline's, which is 0.5."""
    return pd.DataFrame(
        {**FIXED, "dataset": f"d{index}", "criterion": name, "logloss": loss, **fixed}
        for index, ratio in enumerate(ratios)
        for name, loss in (("logloss", 0.5), ("ts-refinement", 0.5 * ratio))
    )


def seeds_of(ratios):
    scores = scores_of(ratios, suite="vision")
    return scores.assign(split=scores.index // 2, dataset="images")


def curves_of(n_datasets=1, **columns):
    steps = pd.DataFrame(columns).assign(step=lambda t: t.index + 1, beta=1.0, **FIXED)
    return pd.concat([steps.assign(dataset=f"d{i}") for i in range(n_datasets)], ignore_index=True)


def pairs_of(losses):
    """From {dataset: [(baseline's loss, TS-refinement's loss) for each split]}."""
    return pd.DataFrame(
        {**FIXED, "dataset": dataset, "split": split, "criterion": criterion, "logloss": loss}
        for dataset, splits in losses.items()
        for split, pair in enumerate(splits)
        for criterion, loss in zip(("logloss", "ts-refinement"), pair, strict=True)
        if loss is not None
    ).assign(n_rows=1000, n_val=160, auroc=lambda table: 1 - table["logloss"])


def full_scores(procedures=PAPER, datasets="ab", models=("mlp", "xgboost"), n_splits=2, **fixed):
    """Every column. A procedure's losses are the same whichever others are there."""
    runs = pd.DataFrame(
        product(datasets, models, range(n_splits)), columns=["dataset", "model", "split"]
    )
    runs["run"] = runs.index.astype(str)
    parts = []
    for procedure in procedures:
        rng = np.random.default_rng(list("".join(procedure).encode()))
        metrics = ("logloss", "brier", "error", "auroc", "ece", "smece", "val")
        values = {name: rng.normal(0.4, 0.01, len(runs)) for name in metrics}
        parts.append(
            runs.assign(**procedure._asdict(), **values, step=rng.integers(1, 9, len(runs)))
        )
    scores = pd.concat(parts, ignore_index=True)
    constant = {name: value for name, value in FIXED.items() if name not in scores}
    return scores.assign(**{**constant, "n_steps": 8, "config": 0, **fixed})


def without(scores, procedures, where):
    return scores.drop(rows_of(scores, procedures).query(where).index)


def results_of(scores, curves_where=None, **about):
    """One experiment. The runs that `curves_where` selects have curves and the study of sizes."""
    curves, sizes = pd.DataFrame(), pd.DataFrame()
    scores = scores.assign(**{name: np.nan for name in ("error", "auroc") if name not in scores})
    if curves_where:
        runs, rng = (
            scores.query(f"setting == 'default' and {curves_where}"),
            np.random.default_rng(0),
        )
        curves = rows_of(runs, [Procedure("logloss")])[["suite", "dataset", "model", "split"]]
        curves = curves.merge(pd.DataFrame({"step": range(1, 9), "beta": 1.0}), "cross")
        for name in ("val_logloss", "val_refinement", "val_ts_refinement", "test_logloss_ts"):
            curves[name] = rng.normal(0.38, 0.002, len(curves))
        sizes = rows_of(runs, [Procedure("logloss"), REFINED, PRIOR]).drop(columns="calibration")
        sizes = sizes.merge(pd.DataFrame({"size": [50, 3200]}), "cross")
    plain = {"suite": scores["suite"].iloc[0], "preset": "quick", "changes": "", "protocol": {}}
    plain |= {
        "planned": 1,
        "done": 1,
        "unavailable": [],
        "failures": {},
        "provenance": [],
        "data": {},
    }
    frames = {SCORES: scores, CURVES: curves, SIZES: sizes}
    notes = {"e": plain | about}
    return Results(
        {s: StoredTable(s, rows.assign(experiment="e"), notes) for s, rows in frames.items()}
    )


def evidence_of(scores, curves_where=None, **about):
    return Evidence.of(results_of(scores, curves_where, **about))


def splits_of(losses, **labels):
    """`losses` maps a criterion, or (criterion, calibration), to its logloss on each split."""
    keys = [key if isinstance(key, tuple) else (key, "ts") for key in losses]
    rows = [
        (*key, split, loss)
        for key, values in zip(keys, losses.values(), strict=True)
        for split, loss in enumerate(values)
    ]
    where = {name: value for name, value in FIXED.items() if name not in ("calibration", "split")}
    frame = pd.DataFrame(rows, columns=["criterion", "calibration", "split", "logloss"])
    return frame.assign(**{**where, "dataset": "mine", **labels})


def joined(**experiments):
    """The scores of several `results_of`, as experiments of these names."""
    scores = pd.concat(one.scores.assign(experiment=name) for name, one in experiments.items())
    notes = {name: one.about["e"] for name, one in experiments.items()}
    return Results({SCORES: StoredTable(SCORES, scores, notes)})
