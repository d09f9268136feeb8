"""A real Dask cluster on loopback, whose workers share no folder with the command."""

import os
import signal
import socket
import threading
from pathlib import Path

import pandas as pd
import pytest
from sweeps import RESULTS, TREES, assert_same_tables, run_files, tables, wait_for

from rtc_bench.experiment import cluster as cluster_module

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path, faulty_models):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "setup.py").write_text(f"import os\nos.chdir({str(elsewhere)!r})\n")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"allowed_failures": 1, "dashboard_address": "127.0.0.1:0"},
        env={"RTC_BENCH_CACHE": str(elsewhere)},
        preload=[str(elsewhere / "setup.py")],
        silence_logs=60,
    ) as started:
        yield started


def test_a_sweep_outlives_a_killed_worker_and_a_run_that_kills_every_one(cli, cluster):
    command = [*TREES, "--steps", 60, "--splits", 16, "--keep-logits"]
    victim = next(iter(cluster.workers.values())).pid

    def kill_one():
        wait_for(run_files)
        os.kill(victim, signal.SIGKILL)

    killer = threading.Thread(target=kill_one)
    killer.start()
    assert cli(*command, "--scheduler", cluster.scheduler_address).exit_code == 0
    killer.join()
    assert not Path("elsewhere/results").exists()
    assert cli("replay", "--criterion", "logloss").exit_code == 0
    cli(*command, "--results", "local")
    assert_same_tables(RESULTS, "local")

    cluster.scale(1)  # So that the healthy runs wait behind the one that kills their worker.
    command = [*TREES, "--steps", 60, "--splits", 1, "--model", "suicidal", "--results", "poisoned"]
    command += ["--model", "patient"]
    result = cli(*command, "--scheduler", cluster.scheduler_address)
    assert result.exit_code == 1
    assert "Failed: suicidal on credit-g, split 0: it killed every worker" in result.stderr
    assert result.stderr.count("Failed:") == 1
    survivors = tables("poisoned")[0].query("model == 'xgboost'")
    pd.testing.assert_frame_equal(survivors, tables("local")[0].query("split == 0"))


def test_an_absent_scheduler_is_bad_input(cli, monkeypatch):
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = cli(*TREES, "--scheduler", f"tcp://127.0.0.1:{unused.getsockname()[1]}")
    assert result.exit_code == 2
    assert "No Dask scheduler answers" in result.stderr
