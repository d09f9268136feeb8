import numpy as np
import pandas as pd
import pytest
from frames import curves_of, scores_of

from rtc_bench import Stopper
from rtc_bench.analysis import stopping
from rtc_bench.analysis.comparisons import comparisons
from rtc_bench.analysis.procedures import BASELINE
from rtc_bench.analysis.question import Question


@pytest.mark.filterwarnings("ignore::rtc_bench.TemperatureBoundWarning")
@pytest.mark.parametrize("seed", range(3))
def test_patience_on_a_curve_is_what_the_stopper_does(seed):
    rng, steps = np.random.default_rng(seed), np.arange(1, 59)
    labels = rng.integers(2, size=200)
    margins = [(2 * labels - 1) * min(s, 60 - s) / 30 + rng.normal(size=200) for s in steps]

    def stopped(patience):
        stopper = Stopper(patience)
        any(stopper.update(margin, labels) for margin in margins)
        return stopper

    values = stopped(None).history
    # Against the baseline's 0.5, step s has a change of s percent.
    curves = curves_of(
        val_logloss=values, val_ts_refinement=values, test_logloss_ts=0.5 + steps / 200
    )
    found = stopping.patience_comparisons(scores_of([1]), curves)
    for row in found.query("criterion == 'ts-refinement' and patience > 0").itertuples():
        patient = stopped(row.patience)
        assert (row.typical, 58 * row.trained) == pytest.approx(
            (patient.best_step, len(patient.history))
        )
    assert found["trained"].nunique() > 3


def test_regret_and_the_cost_of_patience_by_hand():
    val, test = np.full(20, 9.0), np.full(20, 9.0)
    val[[0, 9]], test[[0, 9, 15]] = (2, 1), (0.6, 0.5, 0.4)
    curves = curves_of(val_logloss=val, val_ts_refinement=val, test_logloss_ts=test)
    scores = scores_of([1])
    regret = comparisons(
        stopping.with_oracle(scores, curves)[0], Question(stopping.ORACLE, procedures=[BASELINE])
    )
    assert regret["typical"].item() == pytest.approx(25)
    found = stopping.patience_comparisons(scores, curves).query("criterion == 'ts-refinement'")
    assert found["patience"].tolist() == [5, 10, 20, 40, 0]
    assert found["trained"].tolist() == pytest.approx([0.3, 1, 1, 1, 1])
    assert found["typical"].tolist() == pytest.approx([20, 0, 0, 0, 0])


def test_the_cost_of_patience_is_against_the_same_criterion_without_it():
    val, test = np.full(20, 9.0), np.full(20, 9.0)
    val[[0, 9]], test[[0, 9]] = (2, 1), (0.5, 0.4)
    curves = curves_of(val_logloss=val, val_ts_refinement=val, test_logloss_ts=test)
    found = stopping.patience_comparisons(scores_of([0.8]), curves, against_itself=True)
    impatient = found.query("patience == 5").set_index("criterion")["typical"]
    assert impatient.to_dict() == pytest.approx({"logloss": 0, "ts-refinement": 25})


def test_only_runs_with_curves_count():
    curves = curves_of(val_logloss=[2, 1], val_ts_refinement=[2, 1], test_logloss_ts=[0.6, 0.5])
    scores = pd.concat([scores_of([1]), scores_of([3], split=1), scores_of([3], model="xgboost")])
    found = stopping.patience_comparisons(scores, curves)
    assert (set(found["model"]), set(found["typical"])) == ({"mlp"}, {0})
