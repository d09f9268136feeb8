import json
import shutil
from dataclasses import replace
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
from sweeps import (
    RESULTS,
    SMALL,
    TREES,
    XGBoost,
    assert_same_tables,
    other_hardware,
    tables,
    with_example,
)
from toy import BUNDLED_FOLDER

import rtc_bench
from rtc_bench.store.folder import Store
from rtc_bench.store.tables import CALIBRATORS, THEORY_HEATMAP

pytestmark = pytest.mark.usefixtures("no_verdict")

PUBLISHED = Path(__file__).parents[2] / "results/published"


def test_merged_folders_equal_one_that_ran_it_all(cli):
    cli(*TREES, "--results", "a", "--keep-logits")
    cli(*SMALL, "--model", "mlp", "--results", "b")
    cli(*TREES, "--model", "mlp", "--results", "both")
    for n_copied in (2, 0):
        assert f"Runs copied from a: {n_copied}." in cli("merge", "a", "b").stderr
    assert_same_tables(RESULTS, "both")
    assert "Nothing to train" in cli(*TREES, "--keep-logits").stderr


@pytest.mark.parametrize("way", ["merge", "export"])
def test_one_split_does_not_take_the_place_of_three(cli, way):
    for n_splits in (1, 3):
        cli(*TREES, "--splits", n_splits, "--results", n_splits)
    cli("export", "copy", "--results", 3)
    into = {"merge": [1, "--results", "copy"], "export": ["copy", "--update", "--results", 1]}
    assert cli(way, *into[way]).exit_code == 0
    assert_same_tables("copy", "3")
    assert rtc_bench.load("copy").about == rtc_bench.load("3").about


def test_trainings_that_part_ways_after_their_best_step_are_both_kept(cli, monkeypatch):
    command = ["run", "--dataset", "cmc", "--model", "xgboost", "--max-rows", 300, "--splits", 1]
    command += ["--steps", 30, "--keep-logits"]
    cli(*command, "--results", "a")
    step, rounds = XGBoost.step, count(1)
    monkeypatch.setattr(XGBoost, "step", lambda model: next(rounds) < 30 and step(model))
    cli(*command, "--results", "b")
    a, b = (pd.read_parquet(f"{folder}/curves.parquet") for folder in "ab")
    assert set(a["training"]) == set(b["training"])
    for n_copied in 1, 0:
        assert f"Runs copied from b: {n_copied}." in cli("merge", "b", "--results", "a").stderr
    merged = pd.read_parquet("a/curves.parquet")
    curves = [rows["val_logloss"].tolist() for _, rows in merged.groupby("training", sort=False)]
    assert curves == [a["val_logloss"].tolist(), b["val_logloss"].tolist()]
    assert cli("replay", "--criterion", "logloss", "--results", "a").exit_code == 0


def test_an_export_needs_an_empty_folder_or_update(cli):
    cli(*TREES, "--splits", 1)
    Path("notes").write_text("mine")
    assert cli("export", "copy").exit_code == 0
    for folder, cause in (("copy", "not an empty folder"), ("notes", "notes is a file")):
        result = cli("export", folder)
        assert (result.exit_code, cause in result.stderr) == (2, True)


def test_an_unfinished_export_is_finished_and_extended_without_training_anything_twice(cli):
    command = [*TREES, "--configs", 3, *with_example(), "--keep-logits"]
    cli(*command, "--shard", "1/2", "--results", "first")
    cli("export", RESULTS, "--results", "first")
    n_done = json.loads(cli("status", "--json").stdout)["done"]
    assert 0 < n_done < 10
    larger = [*command, "--splits", 3]
    assert f"Training {15 - n_done} runs" in cli(*larger).stderr
    cli(*larger, "--results", "unbroken")
    assert_same_tables(RESULTS, "unbroken")
    assert cli("replay", "--criterion", "logloss").exit_code == 0


def test_an_export_without_some_curves_still_counts_their_runs_as_done(cli):
    cli(*TREES, "--results", "first")
    cli("export", RESULTS, "--curve-splits", 1, "--results", "first")
    assert "Training 1 run " in cli(*TREES, "--splits", 3).stderr
    assert [set(table["split"]) for table in tables()] == [{0, 1, 2}, {0, 2}]


def test_merging_keeps_different_protocols_apart_and_carries_failures(cli):
    cli(*TREES)
    cli(*SMALL, "--model", "mlp", "--steps", 3, "--time-limit", 0, "--results", "other")
    next(Path("other").glob("failures/*")).write_bytes(b"\xff")
    assert "is now tabular-quick-credit-g-2, as" in cli("merge", "other").stderr
    status = json.loads(cli("status", "--json").stdout)
    assert (status["done"], status["failed"], len(status["experiments"])) == (2, 2, 2)


def test_merging_keeps_apart_different_data_of_one_name(cli):
    table = pd.read_parquet(BUNDLED_FOLDER / "cmc.parquet")
    for seed, model in enumerate(["xgboost", "mlp"]):
        table.sample(200, random_state=seed).to_csv("s.csv", index=False)
        command = ["run", "--suite", "tabular", "--data", "s.csv", "--target", "target"]
        cli(*command, "--model", model, "--steps", 2, "--splits", 1, "--results", model)
    assert "has other data for s" in cli("merge", "xgboost", "mlp").stderr
    assert list(rtc_bench.load().about) == ["tabular-standard-s", "tabular-standard-s-2"]


def test_two_trainings_of_one_run_are_both_kept_and_the_targets_is_shown(cli, monkeypatch):
    command = [*TREES, "--configs", 2, "--splits", 1]
    cli(*command)
    before = rtc_bench.load()
    other_hardware(monkeypatch)
    cli(*command, "--results", "other")
    assert "3 runs trained differently" in cli("merge", "other").stderr
    pd.testing.assert_frame_equal(rtc_bench.load().scores, before.scores)
    pd.testing.assert_frame_equal(rtc_bench.load().curves, before.curves)
    assert len(tables()[0]) == 2 * len(before.scores)


def test_an_export_of_the_published_results_has_every_table_as_it_is(cli):
    assert cli("export", "copy", "--results", PUBLISHED).exit_code == 0
    names = [path.stem for path in PUBLISHED.glob("*.parquet")]
    assert {"winner_minima", "winner_sizes", "averaging", "candidates"} < set(names)
    assert_same_tables("copy", PUBLISHED, names)
    for name in ("scores", "candidates", "runs", "validation_size"):
        assert "talent-tuned" in set(pd.read_parquet(PUBLISHED / f"{name}.parquet")["experiment"])


def test_the_published_runs_are_not_trained_again_and_an_unrelated_one_leaves_them_alone(cli):
    shutil.copytree(PUBLISHED, RESULTS)
    for name in ("tabular-tuned", "vision-standard"):
        spec = PUBLISHED.parents[1] / f"experiments/{name}.yaml"
        result = cli("run", "--spec", spec, "--device", "cpu", "--dry-run")
        assert ("To train: 0 runs" in result.stdout, "stored experiment" in result.stderr) == (
            True,
            False,
        )
    cli(*TREES, "--experiment", "unrelated", "--splits", 1)
    for ours, published in zip(tables(), tables(PUBLISHED), strict=True):
        others = ours[ours["experiment"] != "unrelated"].reset_index(drop=True)
        pd.testing.assert_frame_equal(others[published.columns], published)


def test_timings_add_up_and_a_coarser_theory_does_not_hide_a_finer_one(cli):
    published = Store(PUBLISHED, print)
    timings = published.read(CALIBRATORS).only(["standard"])
    theory = published.read(THEORY_HEATMAP).only(["exact"])
    quick = replace(theory, rows=theory.rows.head(5).assign(preset="quick"))
    for folder, splits, cells in (("a", "split < 2", theory), ("b", "split > 0", quick)):
        Store(Path(folder), print).add([replace(timings, rows=timings.rows.query(splits)), cells])
    Store(Path("c"), print).add([replace(timings, rows=timings.rows.head(4).assign(data="other"))])
    assert cli("merge", "a", "b", "c").exit_code == 0
    merged = rtc_bench.load()
    counts = merged.calibrators["preset"].value_counts().to_dict()
    assert counts == {"standard": len(timings.rows), "standard-2": 4}
    pd.testing.assert_frame_equal(merged.theory_heatmap, theory.rows)
    assert len(tables(names=["theory_heatmap"])[0]) == len(theory.rows) + 5
