import os
import resource
import signal

import pytest
from sweeps import (
    N_RUNS,
    RESULTS,
    SMALL,
    SWEEP,
    assert_same_tables,
    causes,
    finish,
    is_gone,
    start,
    stored_trainings,
    tables,
    under_way,
    wait_for,
    workers_of,
)

pytestmark = pytest.mark.usefixtures("no_verdict")


@pytest.fixture
def unbroken(cli, no_verdict, tmp_path_factory):
    """The folder of the same sweep, which nothing has disturbed."""
    folder = tmp_path_factory.getbasetemp() / "unbroken"
    if not folder.exists():
        cli(*SWEEP, "--results", folder)
    return folder


def assert_the_same_command_finishes(cli, unbroken):
    kept = stored_trainings()
    assert 0 < len(kept) < N_RUNS
    assert f"Training {N_RUNS - len(kept)} run" in cli(*SWEEP).stderr
    assert kept < stored_trainings()
    assert_same_tables(RESULTS, unbroken)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_to_the_parent_loses_no_run_and_leaves_no_worker(cli, unbroken, name):
    process = under_way(start_new_session=True)
    (worker,) = workers_of(process)
    # A terminal sends Ctrl-C to the whole process group.
    (os.killpg if name == "SIGINT" else os.kill)(process.pid, getattr(signal, name))
    status, stderr = finish(process)
    wait_for(lambda: is_gone(worker))
    assert "Traceback" not in stderr
    if name == "SIGKILL":
        drawn = cli("summary")
        assert f"{N_RUNS - len(stored_trainings())} of {N_RUNS} runs missing" in drawn.stderr
        assert "TS-Ref.+TS" in drawn.stdout
    else:
        assert (status, tables()[0]["split"].nunique()) == (130, len(stored_trainings()))
    assert_the_same_command_finishes(cli, unbroken)


def test_a_full_disk_stops_the_sweep_and_loses_nothing(cli, unbroken):
    """A limit on file size makes writes fail half-way, as a full disk does."""
    process = under_way()
    (worker,) = workers_of(process)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1000, 1000))
    status, stderr = finish(process)
    assert status == 1
    assert "Free some space" in stderr
    assert is_gone(worker)
    assert not list(RESULTS.rglob("*.tmp"))
    assert_the_same_command_finishes(cli, unbroken)


def test_two_commands_can_write_to_one_folder(cli):
    commands = [[*SWEEP, "--experiment", name, "--keep-logits"] for name in ("a", "b")]
    for process in [start(*command, own_workers=False) for command in commands]:
        assert finish(process)[0] == 0
    for command in commands:
        cli(*command, "--results", "apart")
    assert_same_tables(RESULTS, "apart")
    assert cli("replay", "--criterion", "logloss").exit_code == 0


def test_a_full_disk_under_a_worker_stops_the_sweep(cli):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    cli(*SMALL, "--model", "mlp", "--results", "warm")  # Compiled kernels are files too.
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, before[1]))
    try:
        result = cli(*SMALL, "--model", "mlp", "--checkpoint-every", 0)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert (result.exit_code, "Free some space" in result.stderr) == (1, True)
    assert causes(cli) == {}
