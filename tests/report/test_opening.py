import numpy as np
import pandas as pd
import pytest
from frames import scores_of

from rtc_bench.analysis.procedures import AUTO, AUTO_CONTROL, UNCALIBRATED
from rtc_bench.report.opening import opening


def served_with(calibrated, ours, model="xgboost", n_tables=10):
    """The ratios of their losses to that of the library's own early stopping."""
    wobble = np.linspace(-0.001, 0.001, n_tables)
    ratios = {UNCALIBRATED: 1 + 0 * wobble, AUTO_CONTROL: calibrated - wobble, AUTO: ours + wobble}
    return pd.concat(
        scores_of(values).query("criterion != 'logloss'").assign(**one._asdict(), setting=setting)
        for one, values in ratios.items()
        for setting in ("plain", "balanced")
    ).assign(model=model)


@pytest.mark.parametrize(
    ("calibrated", "ours", "phrases"),
    [
        (0.95, 0.9, ["we recommend", "by 10% for XGBoost", "rule itself helps XGBoost"]),
        (0.9, 0.9, ["we recommend", "The gain comes from calibrating"]),
        (0.9, 1.1, ["we cannot recommend", "raises test logloss by 10% for XGBoost"]),
    ],
)
def test_what_to_use_follows_the_results(calibrated, ours, phrases):
    (text,) = opening([], served_with(calibrated, ours))
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert ("gain" in text) == (ours == calibrated)
    assert ("helps" in text) == (ours < calibrated)


@pytest.mark.parametrize("ours", [0.95, 1.1])
def test_a_library_that_the_rule_harms_is_excepted(ours):
    served = pd.concat([served_with(0.95, 0.9), served_with(0.9, ours, "catboost")])
    (text,) = opening([], served)
    assert "except with CatBoost, we recommend" in text
    assert text.endswith("helps XGBoost, but harms CatBoost.")


def test_a_library_whose_runs_are_unfinished_is_left_out():
    served = pd.concat([served_with(0.95, 0.9), served_with(1, 2, "catboost", 9)])
    assert opening([], served) == opening([], served_with(0.95, 0.9))
