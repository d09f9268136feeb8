import numpy as np
import pandas as pd
import plain
import pytest
from sweeps import ALL_TABLES, RESULTS, TREES, XGBoost, planned_runs, tables

import rtc_bench
from rtc_bench.store.trajectory import Trajectory

pytestmark = pytest.mark.usefixtures("no_verdict")


def planned(**settings):
    return planned_runs(datasets="cmc", splits=1, **settings)


def test_set_reaches_the_models_that_have_the_key_and_their_searches():
    runs = planned(set=["mlp.dropout=0.5", "dropout=0.25", "realmlp.hidden=[8, 8]"], configs=2)
    found = {(run.plugin.name, run.hyperparameters.get("dropout")) for run in runs}
    assert found == {("xgboost", None), ("mlp", 0.5), ("realmlp", 0.25)}
    assert [run.hyperparameters["hidden"] for run in runs[-3:]] == [[8, 8]] * 3


def test_setting_a_default_changes_no_key_and_a_models_version_does(monkeypatch):
    keys = [run.key for run in planned()]
    assert [
        run.key for run in planned(set=["lambda=1", "max_depth=6.0", "mlp.learning_rate=1e-3"])
    ] == keys
    monkeypatch.setattr(XGBoost, "version", 2)
    assert [run.key == key for run, key in zip(planned(), keys, strict=True)] == [False, True, True]


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("xgboost.depth=3", "Unknown --set key 'xgboost.depth'. Did you mean 'xgboost.max_depth'"),
        ("mlp.dropout=0.1", "Unknown --set key 'mlp.dropout'"),
        ("max_depth=2.5", "cannot be 2.5"),
        ("max_depth=true", "cannot be True"),
        ("eta=fast", "--set eta cannot be 'fast': its default is 0.3"),
    ],
)
def test_a_bad_setting_is_named(cli, setting, words):
    result = cli(*TREES, "--set", setting)
    assert (result.exit_code, words in result.stderr) == (2, True)


def test_studies_can_be_switched_off_without_changing_the_papers_procedures(cli):
    cli(*TREES, "--study", "none", "--results", "bare")
    cli(*TREES)
    scores, _, *studies = tables("bare", ALL_TABLES)
    assert (len(scores), list(map(len, studies))) == (2 * 8 * 2, [0])
    keys = ["split", "criterion", "calibration"]
    pd.testing.assert_frame_equal(scores[keys].merge(tables()[0])[scores.columns], scores)
    assert "Training 2 runs" in cli(*TREES, "--study=validation-size", "--results", "bare").stderr


def test_stored_runs_gain_the_new_procedures_only_when_asked(cli):
    cli(*TREES, "--study", "validation-size")
    said = cli(*TREES).stderr
    assert ("Nothing to train" in said, "beyond the paper: 2 runs" in said) == (True, True)
    assert "Training 2 runs" in cli(*TREES, "--study", "procedures").stderr
    assert "logloss-top10" in set(tables()[0]["criterion"])


def test_the_librarys_default_is_recorded_as_stopper_would_choose_and_calibrate(
    cli, unrendered, no_boxes
):
    cli(*TREES, "--splits", 1, "--configs", 1, "--keep-logits")
    scores = tables()[0].query("calibration == 'auto'")
    assert scores.value_counts(["criterion", "setting"]).tolist() == [1] * 4
    for row in scores.itertuples():
        stopper = rtc_bench.Stopper(criterion=row.criterion, calibrator="auto")
        for step in Trajectory(next(RESULTS.glob(f"logits/{row.run}-*"))):
            stopper.update(step.val_logits, step.val_labels, state=step.test_logits)
        probabilities = stopper.calibrate(stopper.best_state)
        assert row.logloss == pytest.approx(plain.logloss(np.log(probabilities), step.test_labels))
    assert "Auto-Ref.+Auto" in cli("summary", "--all").stdout
    assert "auto-tuned" in cli("plot", "--figure", "auto-*").stdout
