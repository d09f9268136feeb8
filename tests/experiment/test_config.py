import re
import shutil
from pathlib import Path

import pytest
from sweeps import OWN_PROCEDURES, RESULTS, TREES, assert_same_tables, tables, with_example
from toy import BUNDLED_FOLDER

pytestmark = pytest.mark.usefixtures("no_verdict")

SPEC = """
preset: quick
dataset: credit-g
model: [xgboost]
max-rows: 300
steps: 9
criterion: plugins:MovingAverage
set: {eta: 1e-1, xgboost.max_depth: 5}
"""


def test_a_spec_file_equals_its_flags_and_flags_override_it(cli):
    with_example()
    cli(*TREES, *OWN_PROCEDURES[:2], "--set", "eta=0.1", "--set", "max_depth=2", "--results", "a")
    Path("specs").mkdir()
    Path("plugins.py").rename("specs/plugins.py")
    Path("specs/s.yaml").write_text(f"{SPEC}results: ../b")
    assert cli("run", "--spec", "specs/s.yaml", "--steps", 6, "--set", "max_depth=2").exit_code == 0
    assert_same_tables("a", "b")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("max-row: 5", "Unknown key of s.yaml 'max-row'. Did you mean 'max-rows'?"),
        ("splits: many", "splits cannot be 'many' (with s.yaml)"),
        ("steps: 0", "steps cannot be 0"),
        ("model: mlp\nmodel: xgboost", "the key 'model' twice"),
        ("- splits", "must hold keys and their values"),
        ("splits: [1", "not valid YAML"),
        ("dataset: cmc\ndatasets: car", "'datasets' repeats 'dataset'"),
        ("splits: yes", "'splits' cannot be yes or no"),
        ("set: {1: 2}", "Unknown --set key '1'"),
        ("set: eta", "[MODEL.]KEY=VALUE"),
    ],
)
def test_a_slip_in_a_spec_file_is_named(cli, text, words):
    Path("s.yaml").write_text(text)
    result = cli("run", "--spec", "s.yaml")
    assert (result.exit_code, words in result.stderr) == (2, True)


def test_a_catalogs_table_is_coded_like_a_bundled_one(cli):
    Path("lists").mkdir()
    for name in ("credit-g", "cmc"):
        shutil.copy(BUNDLED_FOLDER / f"{name}.parquet", "lists")
    Path("lists/mine.yaml").write_text(
        "- {name: loans, file: credit-g.parquet, target: target, collections: [money]}\n"
        "- {name: survey, file: cmc.parquet, target: target}\n"
    )
    Path("lists/s.yaml").write_text("{catalog: mine.yaml, model: xgboost, max-rows: 300, steps: 6}")
    cli(*TREES)
    command = ["run", "--spec", "lists/s.yaml", "--splits", 2]
    assert "Nothing to train" in cli(*command, "--collection", "money").stderr
    assert "Training 2 runs" in cli(*command).stderr
    scores = tables()[0].query("experiment == 'tabular-standard-mine'")
    assert set(scores["dataset"]) == {"loans", "survey"}
    assert "survey" in cli("datasets", "--catalog", "lists/mine.yaml").stdout
    assert "Did you mean 'loans'" in cli(*command, "--dataset", "laons").stderr


def test_a_later_split_alone_is_that_split_of_the_whole_experiment(cli):
    cli(*TREES, "--first-split", 1, "--splits", 1)
    assert set(tables()[0]["split"]) == {1}
    assert "Training 1 run " in cli(*TREES).stderr
    cli(*TREES, "--results", "whole")
    assert_same_tables(RESULTS, "whole")


def test_help_lists_every_key_of_a_spec_file_in_a_group(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    Path("s.yaml").write_text("zzz: 1")
    keys = cli("run", "--spec", "s.yaml").stderr.partition("Choose from: ")[2].strip(".\n")
    general, _, grouped = cli("run", "--help").stdout.partition("Which data")
    assert re.findall(r"│ --([\w-]+)", grouped) == keys.split(", ")
    assert re.findall(r"│ --([\w-]+)", general) == ["spec", "debug", "help"]
