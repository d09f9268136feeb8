"""`export` and `compare`."""

import os
import platform
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from sweeps import RESULTS, SMALL, TREES, assert_same_tables, finish, start, tables

from rtc_bench.calibrators.table import Measurements, read_measurements, write_measurements
from rtc_bench.theory.tables import HEATMAP, read_variants, write_variants

PUBLISHED = Path(__file__).parents[2] / "results/published"
TABLES = sorted(path.name for path in PUBLISHED.glob("*.parquet"))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_an_export_has_the_tables_alone_and_replaces_nothing(cli):
    cli(*TREES)
    assert cli("export", "copy").exit_code == 0
    assert {path.suffix for path in Path("copy").iterdir()} == {".parquet"}
    assert_same_tables("copy", RESULTS)
    cli(*TREES, "--steps", 2)
    result = cli("export", "copy")
    assert (result.exit_code, "not an empty folder" in result.stderr) == (2, True)
    assert tables("copy")[0]["n_steps"].eq(6).all()


def test_an_update_replaces_experiments_of_the_same_name_and_keeps_the_others(cli):
    for name in ("kept", "replaced"):
        cli(*TREES, "--experiment", name, "--results", "first")
    cli(*TREES, "--experiment", "replaced", "--steps", 2)
    for results in ("first", RESULTS):
        assert cli("export", "copy", "--update", "--results", results).exit_code == 0
    n_steps = tables("copy")[0].groupby("experiment")["n_steps"].max()
    assert n_steps.to_dict() == {"kept": 6, "replaced": 2}
    cli(*TREES, "--experiment", "kept", "--time-limit", 0, "--results", "unfinished")
    result = cli("export", "copy", "--update", "--results", "unfinished")
    assert (result.exit_code, "has more of it" in result.stderr) == (2, True)
    result = cli("export", "first", "--update")
    assert (result.exit_code, "more than tables" in result.stderr) == (2, True)


def test_compare_finds_no_gap_between_equals_and_measures_one_between_others(cli):
    cli(*TREES)
    shutil.copytree(RESULTS, "same")
    assert "XGBoost default 2 100% 0.00% 0.00%" in " ".join(cli("compare", "same").stdout.split())
    cli(*TREES, "--steps", 2, "--results", "short")
    ours, theirs = (tables(folder)[0]["logloss"] for folder in (RESULTS, "short"))
    gaps = 100 * (ours / theirs - 1).abs()
    printed = " ".join(cli("compare", "short").stdout.split())
    assert "differ in their protocol" in printed
    assert f"{gaps.median():.2f}% {gaps.max():.2f}%" in printed
    cli(*TREES, "--experiment", "other", "--results", "apart")
    cli(*SMALL, "--model", "mlp", "--results", "apart")
    result = cli("compare", "apart")
    assert (result.exit_code, "no results in common" in result.stderr) == (2, True)


def assert_update_is_refused(cli, cause):
    shutil.copytree(PUBLISHED, "export")
    result = cli("export", "export", "--update")
    assert (result.exit_code, cause in result.stderr) == (2, True)
    assert contents("export") == contents(PUBLISHED)


@pytest.mark.parametrize("table", TABLES)
def test_a_damaged_table_replaces_nothing(cli, table):
    shutil.copytree(PUBLISHED, RESULTS)
    (RESULTS / table).write_bytes((PUBLISHED / table).read_bytes()[:5000])
    assert_update_is_refused(cli, f"{table} is damaged")


@pytest.mark.parametrize("name", ["scores", "curves", "validation_size", "averaging"])
def test_a_missing_table_empties_nothing(cli, name):
    shutil.copytree(PUBLISHED, RESULTS)
    (RESULTS / f"{name}.parquet").unlink()
    assert_update_is_refused(cli, f"{name}.parquet")


def test_unfinished_calibrators_do_not_replace_finished_ones(cli):
    whole = read_measurements(PUBLISHED)
    write_measurements(RESULTS, Measurements(whole.rows.query("split == 0"), whole.about))
    assert_update_is_refused(cli, "standard preset is unfinished")


def test_an_update_keeps_the_other_theory_variant_and_calibrator_preset(cli):
    shutil.copytree(PUBLISHED, "export")
    standard, theory = read_measurements(PUBLISHED), read_variants(PUBLISHED / HEATMAP)
    quick = standard.rows.head(3).assign(preset="quick")
    write_measurements(RESULTS, Measurements(quick, {"quick": standard.about["standard"]}))
    exact = replace(theory["exact"], rows=theory["exact"].rows.head(2))
    write_variants(RESULTS / HEATMAP, {"exact": exact})

    compared = cli("compare", "export").stderr
    assert "The smoothed theory is only in export." in compared
    assert f"The calibrators' quick preset is only in {RESULTS}." in compared
    assert cli("export", "export", "--update").exit_code == 0
    presets = pd.read_parquet("export/calibrators.parquet")["preset"].value_counts()
    assert presets.to_dict() == {"quick": 3, "standard": len(standard.rows)}
    variants = pd.read_parquet(f"export/{HEATMAP}")["smoothing"].value_counts()
    assert variants.to_dict() == {False: 2, True: len(theory["smoothed"].rows)}


def test_an_export_onto_a_file_names_it(cli):
    cli(*TREES)
    Path("notes").write_text("mine")
    result = cli("export", "notes", "--update")
    assert (result.exit_code, "notes is a file" in result.stderr) == (2, True)


def test_compare_counts_the_runs_that_one_side_lacks_and_blames_no_equal_data(cli):
    cli(*TREES, "--experiment", "e", "--dataset", "car")
    cli(*TREES, "--experiment", "e", "--splits", 1, "--results", "fewer")
    printed = cli("compare", "fewer").stdout
    assert f"Not compared: 3 runs that only {RESULTS} has." in printed
    assert "differ" not in printed
    cli(*TREES, "--experiment", "e", "--max-rows", 200, "--results", "smaller")
    assert "differ in their data: credit-g." in cli("compare", "smaller").stdout


@pytest.mark.skipif(platform.machine() != "x86_64", reason="asks for an old x86 processor's BLAS")
def test_other_blas_kernels_are_recorded_and_named_by_compare_and_the_report(cli):
    command = [*TREES, "--splits", 1, "--jobs", 1]
    old_processor = {**os.environ, "OPENBLAS_CORETYPE": "Nehalem"}
    assert finish(start(*command, "--results", "old", env=old_processor))[0] == 0
    cli(*command)
    assert "against Nehalem." in cli("compare", "old").stdout
    report = Path(cli("report", "--results", "old").stdout.strip())
    assert "the Nehalem BLAS kernels" in report.read_text(encoding="utf-8")
