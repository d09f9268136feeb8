import json
from pathlib import Path

import numpy as np
import pytest
from sweeps import (
    ALL_TABLES,
    RESULTS,
    SMALL,
    TREES,
    assert_same_tables,
    causes,
    finish,
    start,
    tables,
    wait_for,
    workers_of,
)
from toy import MODELS

pytestmark = pytest.mark.usefixtures("no_verdict")


def test_a_killed_vision_run_goes_on_from_its_checkpoint(cli, monkeypatch):
    command = ["run", "--suite", "vision", "--model", "narrow-wrn", "--splits", 1, "--keep-logits"]
    command += ["--max-rows", 100, "--steps", 15, "--checkpoint-every", 0, "--device", "cpu"]
    process = start(*command)
    wait_for(lambda: list(RESULTS.glob("checkpoints/*/3-3.npz")) or process.poll() is not None)
    (worker,) = workers_of(process)
    worker.suspend()
    process.kill()
    worker.kill()
    finish(process)
    cli(*command, "--results", "unbroken")

    steps, step = [], MODELS["narrow-wrn"].step
    monkeypatch.setattr(MODELS["narrow-wrn"], "step", lambda model: steps.append(step(model)))
    assert cli(*command).exit_code == 0
    assert 0 < len(steps) <= 13
    assert not list(RESULTS.glob("checkpoints/*.npz"))
    assert cli("replay", "--criterion", "ts-refinement").exit_code == 0
    assert_same_tables(RESULTS, "unbroken")


def test_a_run_past_its_time_limit_fails_and_is_retried_alone(cli):
    assert cli(*TREES, "--splits", 1, "--time-limit", 0).exit_code == 1
    assert "passed the time limit of 0 s at step 1 of 6" in causes(cli)["xgboost"]
    retry = [*TREES, "--splits", 3, "--retry-failed"]
    assert "To train: 1 run," in cli(*retry, "--dry-run").stdout
    assert "Training 1 run " in cli(*retry).stderr
    status = json.loads(cli("status", "--json").stdout)
    assert (status["done"], status["failed"], status["pending"]) == (1, 0, 2)
    cli(*TREES, "--splits", 1, "--results", "unbroken")
    assert_same_tables(RESULTS, "unbroken")


def test_a_damaged_checkpoint_is_named_and_its_run_starts_again(cli):
    cli(*TREES, "--splits", 1, "--time-limit", 0)
    (path,) = RESULTS.glob("checkpoints/*.npz")
    path.write_bytes(path.read_bytes()[:-40])
    result = cli(*TREES, "--splits", 1)
    assert (result.exit_code, f"{Path(path)} was damaged" in result.stderr) == (0, True)


def test_studies_survive_a_stop_at_every_step_and_agree_with_the_scores(cli):
    command = [*SMALL, "--splits", 1, "--max-rows", 700, "--steps", 9]
    cli(*command, "--results", "unbroken")
    assert [cli(*command, "--time-limit", 0).exit_code for _ in range(9)] == [1] * 8 + [0]
    assert_same_tables("results/latest", "unbroken")

    scores, _, sizes = tables(names=ALL_TABLES)
    whole = sizes[sizes["size"] == sizes["n_val"]]
    whole = whole.assign(
        calibration=np.where(whole["criterion"].str.contains("prior"), "ts-prior", "ts")
    )
    both = whole.merge(scores, on=["model", "criterion", "calibration", "step"])
    assert len(both) == 9
    assert both["logloss_x"].tolist() == pytest.approx(both["logloss_y"].tolist(), rel=1e-6)


def test_stored_logits_outlive_a_retraining_that_fails(cli):
    command = [*TREES, "--splits", 1, "--keep-logits"]
    cli(*command)
    kept = {path: path.read_bytes() for path in RESULTS.glob("logits/*/*")}
    result = cli(*command, "--calibrator", "isotonic", "--time-limit", 0)
    assert (result.exit_code, "`rtc-bench replay` would not" in result.stderr) == (1, True)
    assert {path: path.read_bytes() for path in RESULTS.glob("logits/*/*")} == kept != {}
    assert cli(*command, "--calibrator", "isotonic").exit_code == 0
    assert [path.name for path in sorted(RESULTS.glob("logits/*/*"))] == ["1-6.npz"]


def test_xgboost_with_sampled_rows_ends_like_an_unbroken_run(cli):
    command = [*TREES, "--splits", 1, "--steps", 4, "--set", "subsample=0.7"]
    cli(*command, "--results", "unbroken")
    assert [cli(*command, "--time-limit", 0).exit_code for _ in range(4)] == [1, 1, 1, 0]
    assert_same_tables(RESULTS, "unbroken")
