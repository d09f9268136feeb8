import json
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from sweeps import RESULTS, SMALL, TREES, assert_same_tables, run_files, tables

import rtc_bench
from rtc_bench.data.catalog import BUNDLED_FOLDER
from rtc_bench.models.tabular.xgboost import XGBoost
from rtc_bench.store.records import RunRecord
from rtc_bench.store.tables import (
    CALIBRATORS,
    CURVES,
    RUNS,
    SCORES,
    THEORY_CURVES,
    THEORY_HEATMAP,
    read_table,
    write_table,
)

pytestmark = pytest.mark.usefixtures("no_verdict")


def test_merged_folders_equal_one_that_ran_it_all(cli):
    cli(*TREES, "--results", "a", "--keep-logits")
    cli(*SMALL, "--model", "mlp", "--results", "b")
    cli(*TREES, "--model", "mlp", "--results", "both")
    for _ in range(2):
        assert cli("merge", "a", "b").exit_code == 0
    for merged, whole in zip(tables(), tables("both"), strict=True):
        merged, whole = (
            table.sort_values(["model", "split"], kind="stable", ignore_index=True)
            for table in (merged, whole)
        )
        pd.testing.assert_frame_equal(merged, whole)
    assert "Nothing to train" in cli(*TREES, "--keep-logits").stderr


def test_merging_keeps_different_protocols_apart_and_carries_failures(cli):
    cli(*TREES)
    cli(*SMALL, "--model", "mlp", "--steps", 3, "--time-limit", 0, "--results", "other")
    assert "it is now tabular-quick-credit-g-2" in cli("merge", "other").stderr
    status = json.loads(cli("status", "--json").stdout)
    assert (status["done"], status["failed"], len(status["experiments"])) == (2, 2, 2)


def test_merging_keeps_apart_different_data_of_one_name(cli):
    table = pd.read_parquet(BUNDLED_FOLDER / "cmc.parquet")
    for seed, model in enumerate(["xgboost", "mlp"]):
        table.sample(200, random_state=seed).to_csv("s.csv", index=False)
        command = ["run", "--suite", "tabular", "--data", "s.csv", "--target", "target"]
        cli(*command, "--model", model, "--steps", 2, "--splits", 1, "--results", model)
    assert "it is now tabular-standard-s-2" in cli("merge", "xgboost", "mlp").stderr


def test_merging_does_not_splice_two_trainings_of_one_run(cli, monkeypatch):
    cli(*TREES)
    shutil.copytree(RESULTS, "before")
    logits = XGBoost.logits
    monkeypatch.setattr(XGBoost, "logits", lambda model, part: 2 * logits(model, part))
    cli(*TREES, "--keep-logits", "--results", "other")
    assert "trained differently" in cli("merge", "other").stderr
    assert_same_tables(RESULTS, "before")
    assert not (RESULTS / "logits").exists()


@pytest.mark.parametrize("way", ["in place", "whole", "one by one", "from the runs", "twice"])
@pytest.mark.parametrize("fuller", ["a", "b"])
def test_experiments_with_two_trainings_of_one_run_keep_their_own(cli, monkeypatch, fuller, way):
    logits, commands = XGBoost.logits, {}
    for name, scale in (("a", 1), ("b", 2)):
        monkeypatch.setattr(XGBoost, "logits", lambda model, part, s=scale: s * logits(model, part))
        study = "procedures" if name == fuller else "none"
        commands[name] = [*TREES, "--experiment", name, "--study", study]
        cli(*commands[name], "--results", name)
        cli("export", "export", "--update", "--results", name)
    merges = {
        "whole": [["export"]],
        "one by one": [["export", "--experiment", name] for name in "ba"],
        "from the runs": [["a", "b"], ["b"]],
        "twice": [["export", "--results", "between"], ["between", "--experiment=b"], ["between"]],
    }
    if way == "in place":
        shutil.copytree("export", RESULTS)
    for arguments in merges.get(way, []):
        assert cli("merge", *arguments).exit_code == 0
    for command in commands.values():
        assert "Nothing to train" in cli(*command).stderr
    assert len(run_files()) == 4
    cli("export", "again")
    for schema in (SCORES, CURVES, RUNS):
        again, first = (read_table(Path(name), schema).rows for name in ("again", "export"))
        pd.testing.assert_frame_equal(again, first, check_like=True)
    for name in commands:
        cli("merge", "export", "--experiment", name, "--results", f"{name}-again")
        pd.testing.assert_frame_equal(tables(f"{name}-again")[0], tables(name)[0])


def test_two_records_of_one_training_keep_the_study_with_more_rows():
    short, long = (RunRecord({}, 10, 2, {}, studies={"averaging": [{}] * n}) for n in (1, 2))
    assert short.combined(long).studies == long.combined(short).studies == long.studies


def test_merging_takes_a_damaged_failure_as_it_is(cli):
    cli(*TREES, "--time-limit", 0, "--results", "other")
    next(Path("other").glob("failures/*")).write_bytes(b"\xff")
    assert cli("merge", "other").exit_code == 0
    assert json.loads(cli("status", "--json").stdout)["failed"] == 2


def test_merging_carries_the_theory_and_the_calibrators(cli):
    published = rtc_bench.load(Path(__file__).parents[2] / "results/published")
    calibrators = published.table(CALIBRATORS).only(["standard"])
    for folder, variant, splits in (("a", "exact", "split < 2"), ("b", "smoothed", "split > 0")):
        write_table(Path(folder), replace(calibrators, rows=calibrators.rows.query(splits)))
        for schema in (THEORY_CURVES, THEORY_HEATMAP):
            write_table(Path(folder), published.table(schema).only([variant]))
    assert cli("merge", "a", "b").exit_code == 0
    merged = rtc_bench.load(RESULTS)
    for table in (calibrators, published.table(THEORY_CURVES), published.table(THEORY_HEATMAP)):
        found = merged.table(table.schema)
        rows = (
            one.rows.sort_values([*table.schema.key], ignore_index=True) for one in (found, table)
        )
        pd.testing.assert_frame_equal(*rows)
        assert found.about == table.about
