import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from sweeps import (
    RESULTS,
    TREES,
    assert_same_tables,
    run_files,
    tables,
    with_example,
)

import rtc_bench

pytestmark = pytest.mark.usefixtures("no_verdict")


@pytest.mark.parametrize("lost", ["nothing", "curves", "averaging"])
def test_tables_without_their_runs_survive_another_experiment(cli, lost):
    cli(*TREES, "--experiment", "old", "--results", "full")
    RESULTS.mkdir(parents=True)
    for path in Path("full").glob("*.parquet"):
        if path.stem != lost:
            shutil.copy(path, RESULTS)
    assert list(rtc_bench.load().about) == ["old"]
    cli(*TREES, "--experiment", "young", "--steps", 2)
    pd.testing.assert_frame_equal(tables()[0].query("experiment == 'old'"), tables("full")[0])


ROOT = Path(__file__).parents[2]
SEARCH = [*TREES, "--configs", 3]


@pytest.mark.parametrize("way", ["in place", "merged"])
def test_an_unfinished_export_is_finished_and_extended_without_training_anything_twice(cli, way):
    command = [*SEARCH, *with_example()]
    cli(*command, "--shard", "1/2", "--results", "first")
    n_done = len(run_files("first"))
    cli("export", RESULTS if way == "in place" else "export", "--results", "first")
    if way == "merged":
        assert cli("merge", "export").exit_code == 0
    assert json.loads(cli("status", "--json").stdout)["pending"] == 10 - n_done
    assert f"To train: {10 - n_done} runs" in cli(*command, "--dry-run").stdout
    larger = [*command, "--splits", 3, "--configs", 4]
    assert f"Training {18 - n_done} runs" in cli(*larger).stderr
    cli(*larger, "--results", "unbroken")
    assert_same_tables(RESULTS, "unbroken")


def test_an_export_without_some_curves_still_counts_their_runs_as_done(cli):
    cli(*TREES, "--results", "first")
    cli("export", RESULTS, "--curve-splits", 1, "--results", "first")
    assert "Training 1 run " in cli(*TREES, "--splits", 3).stderr
    assert [set(table["split"]) for table in tables()] == [{0, 1, 2}, {0, 2}]


def test_results_that_only_the_tables_hold_outlive_another_plan_of_their_name(cli):
    cli(*SEARCH, "--results", "full")
    shutil.copytree("full", RESULTS, ignore=shutil.ignore_patterns("runs", "experiments"))
    assert "Training 2 runs" in cli(*TREES, "--steps", 2).stderr
    assert "Nothing to train" in cli(*SEARCH).stderr
    assert_same_tables(RESULTS, "full")
    # Only the winners of those searches are known, so other searches are trained whole.
    assert "Training 4 runs" in cli(*TREES, "--configs", 2).stderr
    assert "Training 8 runs" in cli(*SEARCH, "--set", "eta=0.5").stderr


def test_an_export_does_not_count_another_experiments_run_that_lacks_a_study(cli):
    cli(*TREES, "--splits", 2, "--study", "none", "--experiment", "plain")
    fuller = [*TREES, "--splits", 2, "--study", "procedures", "--experiment", "fuller"]
    cli(*fuller, "--shard", "1/2")
    cli("export", "export")
    cli("merge", "export", "--experiment", "fuller", "--results", "clone")
    assert rtc_bench.load("clone").about["fuller"]["done"] == 1
    assert "Training 1 run " in cli(*fuller, "--results", "clone").stderr


def test_the_published_runs_are_not_trained_again_and_come_back_as_they_were(cli):
    names = ("tabular-standard", "tabular-tuned", "vision-standard")
    shutil.copytree(ROOT / "results/published", RESULTS)
    before = rtc_bench.load(RESULTS).only(names)
    for name in names:
        result = cli("run", "--spec", ROOT / f"experiments/{name}.yaml", "--device", "cpu")
        assert (result.exit_code, "Nothing to train" in result.stderr) == (0, True)
    after = rtc_bench.load(RESULTS).only(names)
    for schema, table in before.tables.items():
        own = table.rows.dropna(axis=1, how="all")  # Columns that only other experiments fill.
        # A training that both share also brings the other study's further procedures.
        same = own[list(schema.key)].merge(after.table(schema).rows, how="left")
        pd.testing.assert_frame_equal(same[own.columns], own)


def test_a_shared_runs_further_study_is_not_required_of_the_others(cli):
    cli(*TREES, "--experiment", "rich", "--splits", 1, "--results", "first")
    plain = ["--experiment", "plain", "--splits", 2, "--study", "none"]
    cli(*TREES, *plain, "--results", "first")
    cli("export", "export", "--results", "first")
    cli("merge", "export")
    for folder in ("export", RESULTS):
        status = json.loads(cli("status", "--json", "--results", folder).stdout)
        assert status["experiments"]["plain"]["done"] == 2
