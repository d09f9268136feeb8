import subprocess
import sys

import pytest
from sweeps import (
    SMALL,
    TREES,
    assert_same_tables,
    causes,
    tables,
)

from rtc_bench.worker_process import Worker

pytestmark = pytest.mark.usefixtures("no_verdict")


def test_one_worker_and_two_give_the_same_tables(cli, use_worker):
    command = [*SMALL, "--configs", 1]
    cli(*command, "--jobs", 1, "--results", 1)
    use_worker(Worker)
    assert cli(*command, "--jobs", 2, "--results", 2).exit_code == 0
    assert_same_tables("1", "2")


def test_runs_that_go_wrong_are_recorded_and_the_others_go_on(
    cli, faulty_models, use_worker, monkeypatch
):
    use_worker(Worker)
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    names = ["suicidal", "greedy", "diverging", "thread-counting", "xgboost", "unlucky"]
    result = cli(*SMALL, "--splits", 1, "--jobs", 2, *(f"--model={name}" for name in names))
    assert result.exit_code == 1
    assert "Failed: suicidal on credit-g, split 0" in result.stderr
    assert set(tables()[0]["model"]) == {"xgboost", "unlucky"}
    unbroken, killed_once = (rows for _, rows in tables()[0].groupby("model", sort=False))
    assert killed_once["logloss"].tolist() == unbroken["logloss"].tolist()
    found = causes(cli)
    assert "MemoryError" in found.pop("greedy")
    assert found == {
        "suicidal": "its worker died twice; is memory short?",
        "diverging": "FloatingPointError: training diverged to NaN at step 4",
        "thread-counting": "RuntimeError: threads: [1]",
    }
    assert "worker died twice" in cli("status").stdout


def test_a_hanging_step_is_killed(cli, faulty_models, use_worker, set_limit):
    use_worker(Worker)
    set_limit("seconds until a step has hung", 0)
    assert cli(*SMALL, "--splits", 1, "--model", "hanging", "--time-limit", 1).exit_code == 1
    assert "hung" in causes(cli)["hanging"]


# The signal comes just when the main thread has taken a lock that it shares with the pool's thread.
INTERRUPTED_IN_A_LOCK = """
import runpy, signal, sys, threading

enter, entered = threading.Condition.__enter__, []

def enter_and_signal(condition):
    enter(condition)
    if sys._getframe(2).f_code.co_name == "submit" and sys._getframe(1).f_code.co_name == "put":
        entered.append(condition)
        if len(entered) == 2:
            signal.raise_signal(signal.SIGTERM)

threading.Condition.__enter__ = enter_and_signal
runpy.run_module("rtc_bench", run_name="__main__")
"""


def test_an_interrupt_inside_the_pools_own_code_ends_the_command():
    command = [sys.executable, "-c", INTERRUPTED_IN_A_LOCK, *TREES, "--jobs=1"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (ended.returncode, "Interrupted" in ended.stderr) == (130, True)
