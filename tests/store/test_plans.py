"""What extends an experiment, what is another one, and what a search's winners are."""

import json
import sys
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
from sweeps import RESULTS, SMALL, TREES, XGBoost, assert_same_tables, other_hardware, tables
from toy import BUNDLED_FOLDER

import rtc_bench
from rtc_bench.experiment.sweep import Sweep

pytestmark = pytest.mark.usefixtures("no_verdict")

ONE = [*TREES, "--splits", 1, "--experiment", "e"]


def test_experiments_share_runs_as_if_each_had_trained_its_own(cli):
    cli(*TREES, "--configs", 1, "--experiment", "one", "--calibrator", "isotonic")
    other = [*TREES, "--configs", 1, "--experiment", "other", "--splits", 1]
    assert "Nothing to train" in cli(*other).stderr
    cli(*other, "--results", "alone")
    cli("export", "shared", "--experiment", "other")
    assert_same_tables("shared", "alone", ["scores", "candidates", "curves", "validation_size"])
    assert rtc_bench.load("shared").about == rtc_bench.load("alone").about


def test_a_second_model_extends_the_experiment_and_its_command_reports_only_on_that(cli):
    options = {"preset": "quick", "datasets": "credit-g", "max_rows": 300, "steps": 2, "splits": 1}
    rtc_bench.run(models="xgboost", **options)
    assert set(rtc_bench.run(models="mlp", **options).scores["model"]) == {"mlp"}
    assert set(rtc_bench.load().scores["model"]) == {"mlp", "xgboost"}
    assert repr(rtc_bench.load()) == "Results(tabular-quick-credit-g: 2 of 2 runs)"


def test_other_settings_are_another_experiment_and_the_command_says_so(cli):
    cli(*ONE)
    for said in (cli(*ONE, "--steps", 2, "--dry-run").stderr, cli(*ONE, "--steps", 2).stderr):
        assert "e has other settings (steps). It stays as it is, and this one is e-2." in said
    assert "Nothing to train" in cli(*ONE, "--steps", 2).stderr
    assert tables()[0].groupby("experiment")["n_steps"].max().to_dict() == {"e": 6, "e-2": 2}


@pytest.mark.parametrize("moment", ["train", "to_train", "plan"])
def test_two_targets_of_one_file_at_once_each_get_their_own_results(cli, monkeypatch, moment):
    table = pd.read_parquet(BUNDLED_FOLDER / "cmc.parquet").sample(200, random_state=0)
    table.assign(other=range(200)).eval("other = other % 2").to_csv("t.csv", index=False)
    options = {"data": "t.csv", "models": "xgboost", "steps": 2, "splits": 1}
    method, results = getattr(Sweep, moment), {}

    def and_then_another_command(*arguments):
        monkeypatch.setattr(Sweep, moment, method)
        returned = method(*arguments)
        results["other"] = rtc_bench.run(target="other", **options)
        return returned

    monkeypatch.setattr(Sweep, moment, and_then_another_command)
    results["target"] = rtc_bench.run(target="target", **options)
    for target, found in results.items():
        alone = rtc_bench.run(target=target, results=target, **options)
        assert found.scores["logloss"].tolist() == alone.scores["logloss"].tolist()
    assert len(rtc_bench.load().about) == 2


def test_a_second_training_belongs_to_the_experiment_that_asked_for_it(cli, monkeypatch):
    for name in "abc":
        cli(*TREES, "--splits", 1, "--experiment", name)
    before = {name: rtc_bench.load(RESULTS, name).scores for name in "abc"}
    other_hardware(monkeypatch)
    asking = [*TREES, "--splits", 1, "--experiment", "b", "--calibrator", "isotonic"]
    said = cli(*asking).stderr
    assert said.index("1 finished run without the calibrator isotonic") < said.index("Training 1")
    assert "trained differently this time. Both trainings are kept" in said
    assert json.loads(cli("status", "--json").stdout)["pending"] == 0
    cli("export", "export")
    cli(*asking, "--results", "second")
    for folder in (RESULTS, "export"):
        for name in "ac":
            pd.testing.assert_frame_equal(rtc_bench.load(folder, name).scores, before[name])
        shown, second = rtc_bench.load(folder, "b"), rtc_bench.load("second")
        pd.testing.assert_frame_equal(shown.scores, second.scores)
        pd.testing.assert_frame_equal(shown.curves, second.curves)
        assert len(before["b"].merge(tables(folder)[0])) == len(before["b"])


def test_a_study_that_a_second_training_adds_is_shown_with_that_training(cli, monkeypatch):
    cli(*ONE, "--study", "none")
    other_hardware(monkeypatch)
    assert "without the study validation-size" in cli(*ONE).stderr
    assert len(rtc_bench.load().studies["validation_size"])


def test_another_release_of_xgboost_has_other_keys_and_spares_the_other_models(cli, monkeypatch):
    command = [*ONE, "--model", "mlp", "--steps", 2]
    cli(*command)
    monkeypatch.setattr(XGBoost, "library_release", lambda: "xgboost 9.9")
    said = cli(*command).stderr
    assert ("e has another version of xgboost" in said, "Training 1 run " in said) == (True, True)
    assert tables()[0].groupby("model")["run"].nunique().to_dict() == {"mlp": 1, "xgboost": 2}


def test_a_missing_package_is_named_before_any_work(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    result = cli(*SMALL)
    assert (result.exit_code, "needs the package xgboost" in result.stderr) == (2, True)
    assert not RESULTS.exists()


def test_each_criterion_tunes_among_the_random_configurations_alone(cli):
    cli(*ONE, "--configs", 5)
    scores, candidates = (
        t.query("calibration == 'ts'") for t in tables(names=["scores", "candidates"])
    )
    tuned = scores.query("setting == 'tuned'")
    assert {"logloss", "auroc", "ts-refinement"} < set(tuned["criterion"])
    assert candidates["run"].nunique() == 5
    for row in tuned.itertuples():
        own = candidates[candidates["criterion"] == row.criterion].itertuples()
        best = min(own, key=lambda one: (one.val, one.config))
        assert (row.config, row.step, row.logloss) == (best.config, best.step, best.logloss)
    assert tuned["config"].nunique() > 1


def test_a_larger_search_extends_an_experiment_but_counts_only_once_it_has_ended(cli):
    small, large = [*TREES, "--experiment", "e", "--configs", 2], ["--configs", 4, "--dataset=cmc"]
    cli(*small)
    before = rtc_bench.load().scores.query("setting == 'tuned'")
    cli(*small, *large, "--splits", 1, "--results", "larger")
    cli(*small, *large, "--time-limit", 0, "--results", "larger")
    assert "is now" not in cli("merge", "larger").stderr
    results = rtc_bench.load()
    tuned = results.scores.query("setting == 'tuned'")
    assert (set(tuned["n_configs"]), set(tuned["dataset"])) == ({2}, {"cmc", "credit-g"})
    assert len(before.merge(tuned)) == len(before)
    assert "--configs 2" in results.about["e"]["changes"]
    assert "Tuned over 2 configurations, as not every search has 4" in cli("summary").stderr

    assert "Training 7 runs" in cli(*small, *large).stderr
    cli(*small, *large, "--results", "larger")
    pd.testing.assert_frame_equal(rtc_bench.load().scores, rtc_bench.load("larger").scores)
    assert len(before.merge(tables()[0])) == len(before)


def test_the_redesign_has_not_moved_the_scores_of_release_0_2(cli):
    """tests/stores/frozen_scores.csv has those of commit cb3b39e, for this command."""
    data = ["credit-g", "cmc", "magic"]
    scores = rtc_bench.run(
        preset="quick", datasets=data, max_rows=600, steps=8, splits=1, configs=2, device="cpu"
    ).scores
    frozen = pd.read_csv(Path(__file__).parents[1] / "stores/frozen_scores.csv")
    both = frozen.merge(
        scores, on=["dataset", "model", "setting", "criterion", "calibration", "config", "step"]
    )
    assert len(both) == len(frozen)
    # Other processors round differently.
    assert both["logloss_y"].tolist() == pytest.approx(both["logloss_x"].tolist(), rel=1e-3)
    assert both["run_y"].tolist() == both["run_x"].tolist()


def test_trainings_that_part_only_after_the_best_step_are_told_apart(cli, monkeypatch):
    command, step, rounds = [*ONE, "--steps", 30], XGBoost.step, count(1)
    cli(*command)
    monkeypatch.setattr(XGBoost, "step", lambda model: next(rounds) < 30 and step(model))
    assert "trained differently" in cli(*command, "--keep-logits").stderr
    assert tables()[0].query("criterion == 'logloss'")["val"].nunique() == 1
    assert cli("replay", "--calibrator", "isotonic").exit_code == 0


def test_experiments_whose_scores_were_deleted_keep_their_names_and_say_why_they_train(cli):
    for steps in (2, 6):
        cli(*ONE, "--configs", 1, "--steps", steps)
    before = tables()[0]
    for name in ("scores.parquet", "store.json"):
        (RESULTS / name).unlink()
    for steps in (6, 2):
        assert (
            "1 finished run without stored scores"
            in cli(*ONE, "--configs=1", "--steps", steps).stderr
        )
    pd.testing.assert_frame_equal(tables()[0], before, check_like=True)


def test_merging_an_earlier_export_does_not_bring_back_an_earlier_rule(cli):
    cli(*ONE, "--keep-logits")
    for sign in "+-":
        Path("mine.py").write_text(f"rule = lambda z, y: {sign}z.std()")
        cli("replay", "--criterion", "mine:rule")
        cli("export", "earlier")  # The second time, it is refused.
    before = rtc_bench.load().scores
    cli("merge", "earlier")
    pd.testing.assert_frame_equal(rtc_bench.load().scores, before)


@pytest.mark.parametrize("added", ["--criterion=ts-refinement-prior", "--calibrator=isotonic"])
def test_what_lacks_the_larger_search_is_shown_with_the_others_at_its_own_size(cli, added):
    name = added.partition("=")[2]
    cli(*ONE, "--study=none", "--configs=1", added)
    before = rtc_bench.load().summary().query("setting == 'tuned'")
    cli(*ONE, "--study=none", "--configs=3")
    results = rtc_bench.load()
    sizes = set(zip(results.scores["setting"], results.scores["n_configs"], strict=True))
    assert sizes == {("default", 0), ("tuned", 3), ("tuned-1", 1)}
    shown = results.summary().query("setting == 'tuned-1'").assign(setting="tuned")
    assert name in {*shown["criterion"], *shown["calibration"]}
    pd.testing.assert_frame_equal(shown.reset_index(drop=True), before.reset_index(drop=True))
    printed = cli("summary")
    assert "tuned-1" in printed.stdout
    assert f"over 1 configuration, as larger ones lack scores of {name}." in printed.stderr


def test_captions_and_exported_curves_follow_the_splits_that_have_rows(cli):
    cli(*ONE, "--first-split=5")
    cli(*ONE, "--first-split=6")
    cli(*ONE, "--splits=3", "--time-limit=0")
    assert rtc_bench.load().about["e"]["changes"].startswith("--splits 2 --first-split 5 --steps")
    cli("export", "copy", "--curve-splits=1")
    assert set(tables("copy")[1]["split"]) == {5}


def test_two_spellings_of_one_setting_are_one_experiment(cli):
    for setting in ("max_depth=2", "xgboost.max_depth=2", "max_depth=3"):
        cli(*ONE, "--set", setting)
    assert list(rtc_bench.load().about) == ["e", "e-2"]


def test_another_number_of_splits_by_time_is_named_as_the_cause(cli):
    table = pd.read_parquet(BUNDLED_FOLDER / "cmc.parquet").sample(300, random_state=0)
    table.assign(day=range(300)).to_csv("t.csv", index=False)
    command = ["run", "--data=t.csv", "--target=target", "--time=day", "--model=xgboost"]
    cli(*command, "--steps=2", "--splits=1")
    assert "another number of splits" in cli(*command, "--steps=2", "--splits=2").stderr
