"""The folders in tests/stores were written by the releases of their formats."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from sweeps import RESULTS, TREES, Killed, assert_same_tables, contents, kill_at, tables

import rtc_bench
from rtc_bench.store.tables import StoredTable

pytestmark = pytest.mark.usefixtures("no_verdict")

STORES = Path(__file__).parents[1] / "stores"
FOLDER_1, FOLDER_2, EXPORT_2 = (
    STORES / n for n in ("format-1", "format-2/folder", "format-2/export")
)
TABLES = ("scores", "curves", "validation_size", "averaging")
COMMAND = [*TREES, "--splits", 2, "--configs", 1, "--experiment", "trees"]


def assert_has_the_rows_of(folder, old):
    for new, rows in zip(tables(folder, TABLES), tables(old, TABLES), strict=True):
        columns = [column for column in rows if column != "steps"]
        assert len(rows[columns].merge(new[columns])) == len(rows) == len(new)


@pytest.mark.parametrize(
    ("old", "left_out", "flags"),
    [
        (FOLDER_1, [], ["--keep-logits"]),
        (FOLDER_1, ["[!sacv]*", "store.json", "checkpoints"], []),  # What its `export` copied.
        (FOLDER_2, [], ["--keep-logits", "--calibrator=isotonic"]),
        (FOLDER_2, ["runs"], []),
        (EXPORT_2, [], ["--calibrator=isotonic"]),
    ],
    ids=["1", "export 1", "2", "2 without its runs", "export 2"],
)
def test_an_old_folder_is_read_as_it_is_and_converted_whole_when_written_to(
    cli, old, left_out, flags
):
    shutil.copytree(old, RESULTS, ignore=shutil.ignore_patterns(*left_out))
    before, whole = contents(RESULTS), FOLDER_2 if old == EXPORT_2 else old
    assert rtc_bench.load().about["trees"]["done"] == 4
    assert cli("merge", RESULTS, "--results", "merged").exit_code == 0
    assert contents(RESULTS) == before
    for folder in (RESULTS, "merged"):
        # The keys are part of the format: if they changed, finished work would be trained again.
        assert "Nothing to train" in cli(*COMMAND, *flags, "--results", folder).stderr
        assert_has_the_rows_of(folder, whole)
    assert not {"runs", "experiments", "appended"} & {path.name for path in RESULTS.iterdir()}


def test_the_failures_and_logits_of_format_1_come_along(cli, unrendered):
    shutil.copytree(FOLDER_1, RESULTS)
    assert cli("replay", "--criterion", "ts-refinement-prior").exit_code == 0
    status = json.loads(cli("status", "--json").stdout)
    assert (status["done"], status["failed"], status["pending"]) == (5, 1, 0)
    assert len(tables()[0].query("criterion == 'ts-refinement-prior'")) == 4 * 2
    assert cli("plot", "--experiment", "images").exit_code == 0


def test_a_search_of_which_only_the_winners_are_stored_says_why_it_is_trained_again(cli):
    RESULTS.mkdir(parents=True)
    for name in TABLES:
        shutil.copy(FOLDER_1 / f"{name}.parquet", RESULTS)
    said = cli(*COMMAND, "--configs", 2).stderr
    assert "2 finished runs without scores of their own" in said
    assert "Training 4 runs" in said
    assert repr(rtc_bench.load(RESULTS, "trees")) == "Results(trees: 6 of 6 runs)"


def test_runs_of_a_replaced_plan_and_earlier_versions_of_a_rule_stay_stored(cli):
    shutil.copytree(STORES / "format-2/replaced", RESULTS)
    shown = tables()[0]
    said = cli(*TREES, "--splits=1", "--study=none", "--steps=4", "--experiment=again").stderr
    assert "Nothing to train" in said
    assert len(shown.merge(rtc_bench.load(RESULTS, "trees").scores)) == len(shown)
    assert rtc_bench.load(RESULTS, "trees").curves["val_plugins:MovingAverage"].notna().all()
    rule = tables()[0].query("criterion == 'plugins:MovingAverage'")
    assert rule["criterion_version"].nunique() == 2


def test_a_kill_at_any_moment_of_the_conversion_loses_nothing(cli):
    for moment in range(1, 100, 5):
        shutil.rmtree(RESULTS, ignore_errors=True)
        shutil.copytree(FOLDER_2, RESULTS)
        try:
            with kill_at(moment):
                cli("merge", "nowhere")
            break
        except Killed:
            cli("merge", "nowhere")
            assert_has_the_rows_of(RESULTS, FOLDER_2)
            assert len(list(RESULTS.glob("logits/*-*/*.npz"))) == 5
    assert moment > 20


def test_a_folder_that_is_converted_in_batches_is_the_same(cli, set_limit):
    cli("merge", FOLDER_2, "--results", "at once")
    set_limit("rows converted at once", 1)
    set_limit("converted rows written at once", 1)
    cli("merge", FOLDER_2)
    assert_same_tables(RESULTS, "at once", ["scores", "candidates", "runs"])


def test_the_old_files_stay_if_the_new_ones_lack_a_row(cli, monkeypatch):
    def lossy(schema, rows=None, notes=None):
        rows = pd.DataFrame() if rows is None else rows
        return StoredTable(schema, rows[1:] if schema.name == "curves" else rows, notes or {})

    shutil.copytree(EXPORT_2, RESULTS)
    monkeypatch.setattr("rtc_bench.store.tables.StoredTable", lossy)
    result = cli(*COMMAND)
    assert (result.exit_code, "could not be converted without loss" in result.stderr) == (2, True)
    assert contents(EXPORT_2).items() <= contents(RESULTS).items()


def test_an_export_that_lacks_appended_rows_does_not_pass_as_complete(cli):
    shutil.copytree(EXPORT_2, RESULTS)
    (RESULTS / "appended/0001").rename(RESULTS / "appended/0002")
    assert "0001 is missing, so this export is incomplete" in cli("summary").stderr
    (RESULTS / "appended/0002").rename(RESULTS / "appended/0001")
    (RESULTS / "appended/0001/scores.parquet").unlink()
    assert "2 of 4 runs missing" in cli("summary").stderr


@pytest.mark.parametrize("name", ["scores.parquet", "runs/b2/b2bb54f0e036a6ad4c5fc5c1.jsonl"])
def test_a_damaged_old_file_is_named_and_kept_and_its_rows_come_from_the_others(cli, name):
    shutil.copytree(FOLDER_2, RESULTS)
    shutil.copytree(FOLDER_2, "whole")
    (RESULTS / name).write_bytes(b"damage")
    said = cli(*COMMAND).stderr
    assert (f"{RESULTS / name} is damaged" in said, "Nothing to train" in said) == (True, True)
    assert b"damage" in contents(RESULTS).values()
    cli(*COMMAND, "--results", "whole")
    assert_same_tables(RESULTS, "whole")


def test_logits_come_along_without_the_runs_and_missing_curves_are_named(cli):
    shutil.copytree(FOLDER_2, RESULTS, ignore=shutil.ignore_patterns("runs"))
    assert cli("replay", "--criterion", "logloss").exit_code == 0
    shutil.copytree(EXPORT_2, "export", ignore=shutil.ignore_patterns("curves.*"))
    assert "curves.parquet is missing" in cli("status", "--results", "export").stderr
