"""A real Dask cluster on loopback, whose workers share no folder with the command."""

import os
import platform
import resource
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import forkserver
from pathlib import Path

import pandas as pd
import pytest
from sweeps import (
    RESULTS,
    TREES,
    assert_same_tables,
    stored_trainings,
    tables,
    wait_for,
    with_example,
)

pytestmark = pytest.mark.usefixtures("no_verdict")

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")


LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 60}
SCHEDULER = {"allowed_failures": 1, "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(autouse=True)
def keep_restarting_workers():
    """Dask closes a worker for good that it finds between restarts, 15 s after an earlier death."""
    with dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}):
        yield


@pytest.fixture
def forked_workers(monkeypatch):
    """Each worker is forked from a process that has the libraries, whose import takes seconds."""
    monkeypatch.setenv("MALLOC_TRIM_THRESHOLD_", "65536")  # As Dask starts its own.
    libraries = ["distributed", "xgboost", "rtc_bench.experiment.sweep"]
    forkserver.set_forkserver_preload(libraries)
    forkserver.ensure_running()
    with dask.config.set({"distributed.worker.multiprocessing-method": "forkserver"}):
        yield


@pytest.fixture
def cluster(tmp_path, faulty_models, forked_workers):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "setup.py").write_text(f"import os\nos.chdir({str(elsewhere)!r})\n")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        scheduler_kwargs=SCHEDULER,
        env={"RTC_BENCH_CACHE": str(elsewhere)},
        preload=[str(elsewhere / "setup.py")],
        **LOOPBACK,
    ) as started:
        yield started


def page_faults(cluster):
    """The fewest that a worker has when it makes and frees 20 large arrays."""

    def count():
        b"x" * 2**24
        before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        for _ in range(20):
            b"x" * 2**24
        return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

    with distributed.Client(cluster, set_as_default=False) as client:
        return min(client.run(count).values())


def test_a_sweep_outlives_a_killed_worker_and_a_run_that_kills_every_one(cli, cluster):
    command = [*TREES, "--steps", 40, "--splits", 10, "--keep-logits"]
    victim = next(iter(cluster.workers.values())).pid
    faults_before = page_faults(cluster)

    def kill_one():
        wait_for(stored_trainings)
        os.kill(victim, signal.SIGKILL)

    killer = threading.Thread(target=kill_one)
    killer.start()
    assert cli(*command, "--scheduler", cluster.scheduler_address).exit_code == 0
    killer.join()
    assert not Path("elsewhere/results").exists()
    if platform.libc_ver()[0] == "glibc":  # Dask has it give freed arrays back, which is slow.
        assert page_faults(cluster) < faults_before / 10
    assert cli("replay", "--criterion", "logloss").exit_code == 0
    cli(*command, "--results", "local")
    assert_same_tables(RESULTS, "local")

    own = [*TREES, "--splits", 1, *with_example()]
    assert cli(*own, "--scheduler", cluster.scheduler_address, "--results", "own").exit_code == 0
    cli(*own, "--results", "own-local")
    assert_same_tables("own", "own-local")

    cluster.scale(1)  # So that the healthy runs wait behind the one that kills their worker.
    command = [*TREES, "--steps", 40, "--splits", 1, "--model", "suicidal", "--results", "poisoned"]
    command += ["--model", "patient"]
    result = cli(*command, "--scheduler", cluster.scheduler_address)
    assert result.exit_code == 1
    assert "Failed: suicidal on credit-g, split 0: it killed every worker" in result.stderr
    assert result.stderr.count("Failed:") == 1
    survivors = tables("poisoned")[0].query("model == 'xgboost'").reset_index(drop=True)
    pd.testing.assert_frame_equal(survivors, tables("local")[0].query("split == 0"))


@pytest.fixture
def threads(set_limit):
    """A cluster of one worker in this process, which starts at once."""
    set_limit("seconds between worker counts", 0.05)
    options = {"processes": False, "protocol": "tcp", "scheduler_kwargs": SCHEDULER}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options, **LOOPBACK) as one:
        yield one


def test_a_sweep_says_that_its_last_worker_has_left_and_goes_on_with_the_next(
    cli, threads, monkeypatch
):
    said = []
    monkeypatch.setattr("rtc_bench.progress.Console.say", lambda _, line: said.append(line))
    notice = "The cluster has no workers. Waiting for them."

    def replace_the_worker():
        wait_for(stored_trainings)
        threads.scale(0)
        wait_for(lambda: notice in said)
        threads.scale(1)

    with ThreadPoolExecutor() as pool:
        replaced = pool.submit(replace_the_worker)
        result = cli(
            *TREES, "--steps", 40, "--splits", 10, "--scheduler", threads.scheduler_address
        )
        replaced.result()
    assert result.exit_code == 0
    assert said.count(notice) == 1
    assert len(stored_trainings()) == 10


def test_an_absent_scheduler_is_bad_input(cli, set_limit):
    set_limit("seconds to reach a scheduler", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = cli(*TREES, "--scheduler", f"tcp://127.0.0.1:{unused.getsockname()[1]}")
    assert result.exit_code == 2
    assert "No Dask scheduler answers" in result.stderr
