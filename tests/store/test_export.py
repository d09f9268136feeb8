import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from sweeps import RESULTS, TREES, assert_same_tables, tables

from rtc_bench.store.tables import (
    CALIBRATORS,
    OF_RUNS,
    RUNS,
    STANDALONE,
    THEORY_HEATMAP,
    StoredTable,
    read_table,
    write_table,
)

pytestmark = pytest.mark.usefixtures("no_verdict")

PUBLISHED = Path(__file__).parents[2] / "results/published"


TABLES = sorted(schema.file for schema in (RUNS, *STANDALONE, *OF_RUNS))


def copy_published(folder):
    shutil.copytree(PUBLISHED, folder, ignore=shutil.ignore_patterns("appended"))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.parquet")}


def assert_update_is_refused(cli, cause):
    copy_published("export")
    result = cli("export", "export", "--update")
    assert (result.exit_code, cause in result.stderr) == (2, True)
    assert contents("export") == contents(PUBLISHED)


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


@pytest.mark.parametrize("table", TABLES)
def test_a_damaged_table_replaces_nothing(cli, table):
    copy_published(RESULTS)
    (RESULTS / table).write_bytes((PUBLISHED / table).read_bytes()[:5000])
    assert_update_is_refused(cli, f"{table} is damaged")


@pytest.mark.parametrize("name", ["scores", "curves", "validation_size", "averaging"])
def test_a_missing_table_empties_nothing(cli, name):
    copy_published(RESULTS)
    (RESULTS / f"{name}.parquet").unlink()
    assert_update_is_refused(cli, f"{name}.parquet")


def test_unfinished_calibrators_do_not_replace_finished_ones(cli):
    whole = read_table(PUBLISHED, CALIBRATORS)
    write_table(RESULTS, replace(whole, rows=whole.rows.query("split == 0")))
    assert_update_is_refused(cli, "standard preset is unfinished")


def test_an_update_keeps_the_other_theory_variant_and_calibrator_preset(cli):
    copy_published("export")
    before, theory = (read_table(Path("export"), kind) for kind in (CALIBRATORS, THEORY_HEATMAP))
    quick = before.rows.head(3).assign(preset="quick")
    write_table(RESULTS, StoredTable(CALIBRATORS, quick, {"quick": before.about["standard"]}))
    write_table(RESULTS, replace(theory.only(["exact"]), rows=theory.part("exact").head(2)))

    compared = cli("compare", "export").stderr
    assert "The smoothed theory is only in export." in compared
    assert f"The calibrators' quick preset is only in {RESULTS}." in compared
    assert cli("export", "export", "--update").exit_code == 0
    presets = pd.read_parquet("export/calibrators.parquet")["preset"].value_counts()
    assert presets.to_dict() == {"quick": 3, **before.rows["preset"].value_counts()}
    variants = pd.read_parquet(f"export/{THEORY_HEATMAP.file}")["smoothing"].value_counts()
    assert variants.to_dict() == {False: 2, True: len(theory.part("smoothed"))}


def test_an_export_onto_a_file_names_it(cli):
    cli(*TREES)
    Path("notes").write_text("mine")
    result = cli("export", "notes", "--update")
    assert (result.exit_code, "notes is a file" in result.stderr) == (2, True)


def test_appending_adds_only_new_rows_and_rewrites_no_file(cli):
    copy_published("export")
    command, before = [*TREES, "--configs", 2, "--experiment", "long"], {}
    for more in (["--splits", 1], ["--shard", "1/2"], [], []):
        cli(*command, *more)
        assert cli("export", "export", "--append").exit_code == 0
        files = {path: path.read_bytes() for path in Path("export").rglob("*.parquet")}
        assert before.items() <= files.items()
        before = files
    for name in ("scores", "curves", "validation_size", "averaging"):
        pieces = [pd.read_parquet(path) for path in Path().glob(f"export/*/*/{name}.parquet")]
        whole = pd.read_parquet(Path(RESULTS, f"{name}.parquet"))
        assert (len(pieces), sum(map(len, pieces))) == (3, len(whole))

    cli("merge", "export", "--results", "clone", "--experiment", "long")
    assert "Nothing to train" in cli(*command, "--results", "clone").stderr
    assert_same_tables("clone", RESULTS)
    cli(*command, "--splits", 1)
    assert "do not continue it" in cli("export", "export", "--append").stderr
    assert cli("export", "export", "--update", "--results", "clone").exit_code == 0
    assert not Path("export/appended").exists()
    assert len(tables("export")[0].query("experiment == 'long'")) == len(tables("clone")[0])


@pytest.mark.parametrize("flag", ["--update", "--append"])
def test_one_shard_does_not_take_the_place_of_another(cli, flag):
    for index in (1, 2):
        cli(*TREES, "--splits", 1, "--configs", 3, "--shard", f"{index}/2", "--results", index)
    cli("export", "export", "--results", 1)
    result = cli("export", "export", flag, "--results", 2)
    assert (result.exit_code, "rtc-bench merge export" in result.stderr) == (2, True)
    cli("merge", "export", "--results", 2)
    assert (
        cli(
            "export",
            "export",
            flag,
            "--curve-splits",
            0 if flag == "--append" else 1,
            "--results",
            2,
        ).exit_code
        == 0
    )
    assert (
        "Nothing to train"
        in cli(*TREES, "--splits", 1, "--configs", 3, "--results", "export").stderr
    )
