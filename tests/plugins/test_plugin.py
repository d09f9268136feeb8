"""The example's model, rule and calibrator, from training to the report."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import plain
import pytest
from sweeps import OWN_PROCEDURES, RESULTS, SMALL, TREES, assert_same_tables, tables, with_example

import rtc_bench
from rtc_bench.store.trajectory import Trajectory

RULE, CALIBRATOR = OWN_PROCEDURES[1::2]


def edit(old, new):
    Path("plugins.py").write_text(Path("plugins.py").read_text().replace(old, new))


def test_every_criterion_is_crossed_with_every_calibrator_as_a_plain_loop_would(cli):
    command = [*TREES, *with_example(), "--calibrator", "isotonic", "--keep-logits"]
    result = cli(*command, "--configs", 1, "--steps", 12)
    assert (result.exit_code, f"Smoothed+{CALIBRATOR}" in result.stdout) == (0, True)
    scores, curves = tables()
    assert set(scores.query("model == 'linear'")["setting"]) == {"default"}
    counts = scores.value_counts(["criterion", "calibration"]).unstack()
    crossed = counts.loc[["error", "logloss", RULE], ["none", "ts", "isotonic", CALIBRATOR]]
    assert crossed.eq(6).all(axis=None)
    assert curves[f"val_{RULE}"].notna().all()

    example = runpy.run_path("plugins.py")
    for row in scores.query("criterion == @RULE and calibration == @CALIBRATOR").itertuples():
        (folder,) = RESULTS.glob(f"logits/{row.run}-*")
        steps, rule = list(Trajectory(folder)), example["MovingAverage"]()
        values = [rule(step.val_logits, step.val_labels) for step in steps]
        assert row.val == values[row.step - 1] == min(values)
        val, test, val_labels, test_labels = steps[row.step - 1][:4]
        probabilities = example["Shrunk"]().fit(val, val_labels).predict_proba(test)
        assert row.logloss == pytest.approx(plain.logloss(np.log(probabilities), test_labels))

    for form, rule in ("text", "Smoothed"), ("csv", RULE):
        printed = cli("summary", "--format", form).stdout
        assert all(name in printed for name in ("linear", rule, CALIBRATOR))


def test_replay_gives_what_training_gives(cli, no_verdict):
    own = with_example()
    cli(*SMALL, *own, "--results", "trained")
    cli(*SMALL, *own[:2], "--keep-logits")
    assert cli("replay", *OWN_PROCEDURES).exit_code == 0
    assert "Nothing to train" in cli(*SMALL, *own).stderr
    keys = ["split", "criterion", "calibration"]
    trained, replayed = (tables(folder)[0].set_index(keys) for folder in ("trained", RESULTS))
    pd.testing.assert_frame_equal(replayed.loc[trained.index], trained, check_exact=True)


def test_a_rules_state_survives_a_stop_at_every_step(cli, no_verdict):
    command = [*SMALL, *with_example(), "--splits", 1]
    cli(*command, "--results", "unbroken")
    assert [cli(*command, "--time-limit", 0).exit_code for _ in range(6)] == [1] * 5 + [0]
    assert_same_tables(RESULTS, "unbroken")
    assert not list(RESULTS.glob("checkpoints/*"))


@pytest.mark.parametrize(
    ("old", "new"), [("self.rate *", "2 * self.rate *"), ("[-4:]", "[-1:]"), ("1e-4, 1", "0.5, 1")]
)
def test_a_changed_plugin_is_trained_again_and_its_old_results_stay_stored(
    cli, no_verdict, old, new
):
    command = [*SMALL, *with_example(), "--splits", 1]
    cli(*command)
    before = tables()[0]
    assert "Nothing to train" in cli(*command).stderr
    edit(old, new)
    assert "Training 1 run " in cli(*command).stderr
    cli(*command, "--results", "fresh")
    keys = ["split", "criterion", "calibration"]
    changed, fresh = rtc_bench.load().scores, tables("fresh")[0]
    shown = changed[changed["experiment"] == changed["experiment"].max()].merge(fresh[keys])
    shown, fresh, old_values = (sorted(t["logloss"] + t["val"]) for t in (shown, fresh, before))
    assert shown == fresh != old_values
    assert len(before.merge(tables()[0])) == len(before)
    edit(new, old)
    assert "Nothing to train" in cli(*command).stderr
    assert len(before.merge(rtc_bench.load().scores)) == len(before)


def test_experiments_that_share_runs_keep_their_own_rules(cli, no_verdict):
    with_example()
    commands = [
        [*TREES, "--experiment", "a", "--criterion", RULE],
        [*TREES, "--experiment", "b", "--calibrator", CALIBRATOR],
    ]
    assert ["Training 2" in cli(*one).stderr for one in commands * 2] == [True, True, False, False]
    scores = tables()[0]
    assert set(scores.query("criterion == @RULE")["experiment"]) == {"a"}
    assert set(scores.query("calibration == @CALIBRATOR")["experiment"]) == {"b"}
