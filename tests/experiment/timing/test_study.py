import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xgboost

from rtc_bench.data import catalog

TABLE = "results/latest/calibrators.parquet"


pytestmark = pytest.mark.usefixtures("two_small_tables")


def test_it_stores_prints_and_draws_every_method(cli):
    result = cli("calibrators")
    assert result.exit_code == 0
    rows = pd.read_parquet(TABLE)
    counts = rows["method"].value_counts()
    assert (set(counts), len(counts) + result.stderr.count("Leaving out")) == ({2}, 11)
    assert (rows["seconds"] > 0).all()
    ours = next(line for line in result.stdout.splitlines() if line.startswith("rtc-bench TS  "))
    assert f"{rows[rows['method'] == 'ts']['logloss'].mean():.4f}" in ours
    assert "(quick): 2 datasets" in result.stdout
    assert "2 datasets (24 rows)" in result.stdout

    metadata = json.loads(pq.read_schema(TABLE).metadata[b"rtc_bench"])
    assert metadata["format_version"] == 3
    assert metadata["presets"]["quick"]["provenance"][0]["libraries"]["pandas"] == pd.__version__

    drawn = list(map(Path, cli("plot", "--figures", "figures").stdout.split()))
    assert sorted(drawn) == sorted(Path("figures/calibrators-quick").iterdir())
    assert [path.read_bytes()[1:4] for path in drawn] == [b"PNG", b"PDF"] * 2


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt(), 130), (MemoryError(), 1)])
def test_finished_splits_are_kept_and_not_measured_again(cli, time_only, error, status):
    time_only("none", "ts", errors=[None, error])
    assert cli("calibrators").exit_code == status
    kept = pd.read_parquet(TABLE)
    assert set(kept["dataset"]) == {"magic"}

    assert cli("calibrators").exit_code == 0
    rows = pd.read_parquet(TABLE)
    assert list(rows["dataset"]) == ["magic", "magic", "cmc", "cmc"]
    pd.testing.assert_frame_equal(rows[:2], kept)


def test_a_new_method_is_added_to_its_preset_alone(cli, time_only):
    time_only("ts")
    cli("calibrators", "--preset", "standard")
    cli("calibrators")
    before = pd.read_parquet(TABLE)
    time_only("none", "ts")
    cli("calibrators")
    rows = pd.read_parquet(TABLE)
    assert list(rows["preset"]) == ["standard"] * 2 + ["quick"] * 4
    pd.testing.assert_frame_equal(rows[:4], before)


def test_bad_input_is_refused_and_overwrites_nothing(cli, tmp_path):
    (tmp_path / "calibrators.parquet").write_text("not a table")
    (tmp_path / "newer").mkdir()
    newer = pa.table({"a": [1]}, metadata={"rtc_bench": json.dumps({"format_version": 99})})
    pq.write_table(newer, "newer/calibrators.parquet")
    for arguments, cause in [
        (["--preset", "quik"], "Did you mean 'quick'"),
        (["--results", "calibrators.parquet"], "needs a folder"),
        (["--results", "."], "damaged"),
        (["--results", "newer"], "Upgrade"),
    ]:
        result = cli("calibrators", *arguments)
        assert (result.exit_code, cause in result.stderr) == (2, True)
    assert (tmp_path / "calibrators.parquet").read_text() == "not a table"


def test_it_takes_the_logits_of_run_and_run_takes_its_runs(cli, time_only, no_verdict):
    time_only("none")
    run = ["run", "--model", "xgboost"]
    assert "Training 2 runs" in cli(*run).stderr
    assert "Nothing to train" in cli("calibrators").stderr
    assert "Training 2 runs" in cli("calibrators", "--results", "other").stderr
    assert "Nothing to train" in cli(*run, "--results", "other").stderr


def test_logits_are_those_of_the_last_round_of_least_validation_error(cli, time_only):
    time_only("none")
    split = catalog.find("magic").load(150).split(0)
    problem = split.problem
    cli("calibrators")
    row = pd.read_parquet(TABLE).query("dataset == 'magic' and method == 'none'").iloc[0]
    step = row["step"]

    start = 1 / (1 + math.exp(2 - 4 * problem.train_labels.mean()))
    parameters = {"objective": "binary:logistic", "eval_metric": "error", "base_score": start}
    history = {}
    booster = xgboost.train(
        {**parameters, "nthread": 1},
        xgboost.DMatrix(problem.train.numerical, problem.train_labels),
        100,
        evals=[(xgboost.DMatrix(problem.val.numerical, split.val_labels), "val")],
        evals_result=history,
        verbose_eval=False,
    )
    assert step == 100 - np.argmin(history["val"]["error"][::-1])
    expected = booster[:step].predict(xgboost.DMatrix(problem.test.numerical))
    of_label = np.where(split.test_labels, expected, 1 - expected)
    assert row["logloss"] == pytest.approx(-np.log(of_label).mean(), rel=1e-5)
