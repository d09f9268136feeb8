from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rtc_bench import Stopper
from rtc_bench.analysis import averages, sizes, stopping
from rtc_bench.analysis.claims import CLAIMS, Evidence, marked, overall
from rtc_bench.analysis.comparison import BASELINE, Procedure
from rtc_bench.analysis.effects import effects, holm, interval
from rtc_bench.data import catalog
from rtc_bench.report.html.verdict import answers

REFINED = Procedure("ts-refinement")
FIXED = {"experiment": "e", "suite": "tabular", "setting": "default", "calibration": "ts"}
FIXED |= {"model": "mlp", "split": 0, "n_rows": 20_000, "n_val": 3200, "beta_at_bound": False}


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


def test_an_effect_by_hand():
    scores = scores_of([0.5, 0.8, 0.9, 1, 2])
    scores.loc[0, "beta_at_bound"] = True
    (row,) = effects(scores, [REFINED]).itertuples()
    assert (row.median, row.difference, row.ratio) == pytest.approx((-10, -0.05, 0.72**0.2))
    assert (row.wins, row.ties, row.losses, row.n_at_bound) == (3, 1, 1, 1)
    assert (row.median_low, row.median_high) == (-50, 100)
    assert row.ratio_low < row.ratio < row.ratio_high


def test_p_is_the_share_of_sign_flips_that_are_as_extreme_and_is_corrected_over_models():
    ratios = np.array([0.5, 0.7, 0.8, 0.9, 0.95, 1.02, 1.15, 0.6])
    ranks = stats.rankdata(np.abs(np.log(ratios)))
    flipped = np.array(list(product([-1, 1], repeat=8))) @ ranks
    exact = np.mean(np.abs(flipped) >= abs(np.sign(np.log(ratios)) @ ranks))
    assert effects(scores_of(ratios), [REFINED])["p"].item() == pytest.approx(exact)
    one_sided = effects(scores_of(ratios), [REFINED], one_sided=True)
    assert one_sided["p"].item() == pytest.approx(exact / 2)
    both = pd.concat([scores_of(ratios), scores_of([1] * 8, model="xgboost")])
    assert effects(both, [REFINED])["p"].tolist() == pytest.approx([2 * exact, 1])


def test_holms_correction():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_seeds_are_judged_within_their_dataset():
    ratios = [0.9, 0.95, 0.97, 0.92, 0.99]
    scores = pd.concat([seeds_of(ratios), seeds_of(ratios[:4]).assign(dataset="few")])
    found = effects(scores, [REFINED]).set_index("dataset")
    paired = stats.ttest_rel(np.log(0.5 * np.array(ratios)), np.log([0.5] * 5))
    assert found.loc["images", "p"] == pytest.approx(2 * paired.pvalue)
    assert found.loc["few", "p"] == 1
    assert np.isnan(found.loc["few", "median_low"])


def test_the_interval_of_17_datasets_covers_the_true_median():
    samples = np.random.default_rng(0).standard_cauchy((150, 17))
    covered = [low <= 0 <= high for low, high in (interval(s, np.median) for s in samples)]
    assert 0.9 < np.mean(covered) < 0.99


@pytest.mark.filterwarnings("ignore::rtc_bench.TemperatureBoundWarning")
@pytest.mark.parametrize("patience", [1, 3, 8, 99])
def test_patience_on_a_curve_is_what_the_stopper_does(patience):
    rng = np.random.default_rng(patience)
    labels = rng.integers(2, size=200)
    margins = [(2 * labels - 1) * min(s, 30 - s) / 15 + rng.normal(size=200) for s in range(1, 29)]
    patient, endless = Stopper(patience), Stopper()
    for margin in margins:
        endless.update(margin, labels)
    for margin in margins:
        if patient.update(margin, labels):
            break
    found = stopping.patient_choice(np.array(endless.history), patience)
    assert found == (patient.best_step, len(patient.history))


def curves_of(n_datasets=1, **columns):
    steps = pd.DataFrame(columns).assign(step=lambda t: t.index + 1, beta=1.0, **FIXED)
    return pd.concat([steps.assign(dataset=f"d{i}") for i in range(n_datasets)], ignore_index=True)


def test_regret_and_the_cost_of_patience_by_hand():
    val, test = np.full(20, 9.0), np.full(20, 9.0)
    val[[0, 9]], test[[0, 9, 15]] = (2, 1), (0.6, 0.5, 0.4)
    curves = curves_of(val_logloss=val, val_ts_refinement=val, test_logloss_ts=test)
    scores = scores_of([1])
    regret = effects(stopping.with_oracle(scores, curves), [BASELINE], stopping.ORACLE)
    assert regret["median"].item() == pytest.approx(25)
    found = stopping.patience_effects(scores, curves).query("criterion == 'ts-refinement'")
    assert found["patience"].tolist() == [5, 10, 20, 40, 0]
    assert found["trained"].tolist() == pytest.approx([0.3, 1, 1, 1, 1])
    assert found["median"].tolist() == pytest.approx([20, 0, 0, 0, 0])


def test_the_cost_of_patience_is_against_the_same_criterion_without_it():
    val, test = np.full(20, 9.0), np.full(20, 9.0)
    val[[0, 9]], test[[0, 9]] = (2, 1), (0.5, 0.4)
    curves = curves_of(val_logloss=val, val_ts_refinement=val, test_logloss_ts=test)
    found = stopping.patience_effects(scores_of([0.8]), curves, against_itself=True)
    impatient = found.query("patience == 5").set_index("criterion")["median"]
    assert impatient.to_dict() == pytest.approx({"logloss": 0, "ts-refinement": 25})


def study_of(ratio_by_size):
    spread = np.linspace(0.999, 1.001, 8)
    parts = [scores_of(ratio * spread).assign(size=size) for size, ratio in ratio_by_size.items()]
    return pd.concat(parts, ignore_index=True)


def test_a_size_is_safe_only_if_all_larger_ones_are_and_the_datasets_stay_the_same():
    study = study_of({50: 1.2, 100: 0.99, 200: 1.02, 400: 1.0, 800: 0.97})
    only_one_reaches = scores_of([9]).assign(size=1600)
    small = scores_of([9], dataset="small", n_rows=500).assign(size=50)
    changes = sizes.size_changes(pd.concat([study, only_one_reaches, small]))
    by_size = sizes.size_effects(changes, by_seed=False)
    assert by_size["median"].tolist() == pytest.approx([20, -1, 2, 0, -3], abs=1e-6)
    assert sizes.safe_sizes(by_size)["safe_from"].item() == 400
    assert sizes.safe_sizes(by_size[by_size["size"] <= 200])["safe_from"].item() == 0


@pytest.mark.parametrize(("ratio_with_all_rows", "safe_from"), [(0.99, 100), (1.02, 0)])
def test_no_size_is_safe_unless_the_whole_validation_sets_are(ratio_with_all_rows, safe_from):
    whole = scores_of([ratio_with_all_rows] * 8).assign(size=np.repeat(range(201, 209), 2))
    changes = sizes.size_changes(pd.concat([study_of({50: 1.2, 100: 0.99, 200: 0.99}), whole]))
    by_size = sizes.with_whole_sets(sizes.size_effects(changes, False), changes, False)
    assert by_size["size"].tolist() == [50, 100, 200, sizes.WHOLE]
    assert sizes.safe_sizes(by_size)["safe_from"].item() == safe_from


def mark_of(statement, scores, curves=None, study=None):
    (claim,) = (claim for claim in CLAIMS if claim.statement.startswith(statement))
    parts = (pd.DataFrame() if part is None else part for part in (curves, study))
    return overall(claim.judge(Evidence(scores, *parts))["mark"])


@pytest.mark.parametrize(
    ("ratios", "expected"),
    [
        (np.linspace(0.9, 0.99, 8), "supported"),
        (np.linspace(1.01, 1.1, 8), "contradicted"),
        (np.linspace(0.95, 1.05, 8), "undecided"),
        (np.linspace(0.5, 0.6, 4), "undecided"),
    ],
)
def test_every_comparison_of_procedures_can_come_out_each_way(ratios, expected):
    scores = scores_of(ratios)
    refined = scores["criterion"] == "ts-refinement"
    assert mark_of("Stopping on", scores) == mark_of("It does so", scores) == expected
    assert mark_of("The same holds", seeds_of(ratios)) == expected
    assert mark_of("Accuracy", scores.replace({"criterion": {"logloss": "error"}})) == expected
    scaled = scores.assign(criterion="logloss", calibration=np.where(refined, "ts", "none"))
    assert mark_of("Temperature", scaled) == expected
    study = pd.concat([scores_of([1] * len(ratios)).assign(size=50), scores.assign(size=3200)])
    assert mark_of("The gain needs", scores, study=study) == expected


@pytest.mark.parametrize(
    ("refinement", "n_datasets", "expected"),
    [([3, 2, 1], 8, "supported"), ([2, 1, 3], 8, "contradicted"), ([3, 2, 1], 3, "undecided")],
)
def test_whether_the_minima_differ(refinement, n_datasets, expected):
    curves = curves_of(n_datasets, val_logloss=[5, 4, 6], val_refinement=refinement)
    assert mark_of("Loss and refinement", scores_of([1]), curves) == expected


@pytest.mark.parametrize(
    ("directions", "expected"),
    [
        ([-1, -1, 0], "supported"),
        ([-1, 0, 0], "undecided"),
        ([-1, 0], "undecided"),
        ([-1, -1, 1], "undecided"),
        ([1, 1, 0], "contradicted"),
    ],
)
def test_an_experiment_needs_most_models_and_no_dissent(directions, expected):
    assert overall(marked(pd.DataFrame({"p": 0.01, "direction": directions}))["mark"]) == expected


def test_a_criterion_that_few_runs_have_does_not_shrink_the_others():
    scores = scores_of(np.linspace(0.8, 0.99, 8))
    scores = pd.concat([scores, scores.head(1).assign(criterion="mine", logloss=0.6)])
    found = effects(scores, [REFINED, Procedure("mine")])
    assert found[["wins", "losses"]].to_numpy().tolist() == [[8, 0], [0, 1]]


@pytest.mark.parametrize("n_datasets", [1, 6, 7])
def test_a_clear_gain_is_the_verdict_on_any_number_of_datasets(n_datasets):
    models, settings = ["realmlp", "mlp", "xgboost"], ["default", "tuned"]
    scores = pd.concat(
        scores_of(np.linspace(0.8, 0.85, n_datasets) + split / 1000, split=split, **case)
        for split in range(5)
        for case in ({"model": m, "setting": s} for m, s in product(models, settings))
    )
    found = list(answers(scores))
    assert len(found) == 2
    assert all("is better for RealMLP" in answer and ";" not in answer for answer in found)


def test_no_copy_of_an_explored_table_confirms_averaging():
    entries = catalog.entries()
    named = pd.DataFrame({"dataset": [entry.name for entry in entries]})
    stems = averages.unexplored(named)["dataset"].str.replace(r"-\d+$", "", regex=True)
    assert set(stems).isdisjoint(averages.EXPLORED_TABLES)
