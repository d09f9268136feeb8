import numpy as np
import pandas as pd
import pytest
from trajectories import SPLIT, calibrated_loss, logits_at, plain_values, study_rows, wandering

from rtc_bench.experiment.subsamples import subsamples


def test_subsamples_double_nest_and_differ():
    drawn = subsamples(400, seed=0)
    assert sorted({size for size, _ in drawn}) == [50, 100, 200, 400]
    assert all(len(set(rows)) == size for (size, _), rows in drawn.items())
    assert set(drawn[50, 3]) < set(drawn[100, 3])
    assert set(drawn[50, 3]) != set(drawn[50, 4])
    assert list(subsamples(30, seed=0)) == [(30, 0)]


def test_a_subsample_chooses_its_step_and_temperature_alone(monkeypatch):
    monkeypatch.setattr("rtc_bench.experiment.subsamples.MAX_WAITING_STEPS", 3)
    trajectory = np.random.default_rng(0).uniform([2, 0.9, -0.4], [2.1, 0.95, 0.4], (20, 3))
    sizes, all_logits = study_rows(trajectory), list(map(logits_at, trajectory))
    assert sizes["step"].nunique() > 2
    for (size, repeat), rows in subsamples(len(SPLIT.val_labels), 0).items():
        found = sizes[(sizes["size"] == size) & (sizes["repeat"] == repeat)].set_index("criterion")
        for name, values in plain_values(all_logits, rows).items():
            assert found.loc[name, "step"] == np.argmin(values) + 1
            expected = calibrated_loss(*all_logits[np.argmin(values)], rows, prior="prior" in name)
            assert found.loc[name, "logloss"] == pytest.approx(expected, rel=1e-5)


def test_test_labels_choose_nothing():
    trajectory = wandering(12, seed=0)
    shuffled = np.random.default_rng(0).permutation(SPLIT.test_labels)
    true, false = study_rows(trajectory), study_rows(trajectory, shuffled)
    pd.testing.assert_frame_equal(true.drop(columns="logloss"), false.drop(columns="logloss"))
    assert (true["logloss"] < false["logloss"]).all()
