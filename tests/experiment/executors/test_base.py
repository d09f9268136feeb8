import json
import re

import pytest
from stand_ins import InlineWorker
from sweeps import SMALL, dry_sweep, planned_runs
from toy import MODELS

from rtc_bench.errors import InputError

pytestmark = pytest.mark.usefixtures("no_verdict")

GPUS = ["cuda:0", "cuda:1"]
ON_ANY_DEVICE = [*SMALL, "--device", "auto"]
BUSY = "CUDA error: CUDA-capable device(s) is/are busy or unavailable"


@pytest.fixture
def untrained(monkeypatch):
    """Each run fails at once, with what `cause` makes of its device."""

    def fail_with(cause=str):
        def fail(model, problem, training):
            raise RuntimeError(cause(training.device))

        for name in ("xgboost", "mlp", "realmlp"):
            monkeypatch.setattr(MODELS[name], "__init__", fail)

    return fail_with


def failures(cli):
    listed = json.loads(cli("status", "--json").stdout)["failures"]
    return [(one["model"], one["cause"].removeprefix("RuntimeError: ")) for one in listed]


def devices(suite="tabular", **settings):
    sweep = dry_sweep(
        suite=suite,
        datasets=["cmc"] if suite == "tabular" else [],
        splits=4,
        max_rows=99,
        **settings,
    )
    return sweep.executor.worker_devices(sweep.plan()[0].plan.runs)


def test_networks_share_the_gpus_while_xgboost_takes_the_cores(machine):
    machine([(9, 0)] * 2)
    assert devices(jobs=11) == GPUS * 4 + ["cpu"] * 3
    assert devices("vision", jobs=11) == GPUS
    machine([])
    assert devices(jobs=3) == ["cpu"] * 3


@pytest.mark.parametrize("jobs", [11, 2])
def test_each_run_is_trained_on_its_kind_of_device(cli, machine, untrained, jobs):
    machine([(9, 0)] * 2)
    untrained()
    cli(*ON_ANY_DEVICE, "--splits", 3, "--jobs", jobs)
    found = failures(cli)
    assert len(found) == 9
    assert {(model == "xgboost", device) for model, device in found} == {
        (True, "cpu"),
        *((False, gpu) for gpu in GPUS),
    }


def test_a_sweep_goes_split_by_split_and_starts_each_with_its_long_runs(cli, untrained):
    untrained()
    said = cli("run", "--dataset=cmc", "--dataset=car", "--splits=2", "--jobs=1").stderr
    runs = {str(run.planned): run for run in planned_runs(datasets=["cmc", "car"], splits=2)}
    started = map(runs.get, re.findall("Failed: (.*?):", said))
    order = [(run.split, -run.seconds()) for run in started]
    assert (len(order), order) == (12, sorted(order))


def test_runs_per_gpu_overrides_the_suites_and_is_capped_by_jobs(machine):
    machine([(9, 0)] * 2)
    assert devices(jobs=3, runs_per_gpu=1) == [*GPUS, "cpu"]
    assert devices("vision", jobs=9, runs_per_gpu=2) == GPUS * 2
    assert devices("vision", jobs=3, runs_per_gpu=2) == [*GPUS, "cuda:0"]
    with pytest.raises(InputError, match="start that many Dask workers"):
        dry_sweep(runs_per_gpu=2, scheduler="tcp://127.0.0.1:1")


def test_only_a_sweep_with_networks_says_why_a_gpu_is_unused(cli, machine, untrained):
    machine([(7, 0)])
    untrained()
    for model, n_notes in (("mlp", 1), ("xgboost", 0)):
        assert cli(*ON_ANY_DEVICE, "--model", model).stderr.count("no kernels") == n_notes


@pytest.mark.parametrize("n_runs", [2, 10])
@pytest.mark.parametrize("held_by_a_stranger", [False, True])
def test_a_card_in_exclusive_mode_gets_one_worker(
    cli, machine, untrained, n_runs, held_by_a_stranger
):
    holders = {"cuda:0": "stranger"} if held_by_a_stranger else {}

    def admit_one(device):
        is_admitted = holders.setdefault(device, InlineWorker.working) is InlineWorker.working
        return device if is_admitted else BUSY

    machine([(9, 0)])
    untrained(admit_one)
    said = cli(*ON_ANY_DEVICE, "--model", "mlp", "--splits", n_runs, "--jobs", 4).stderr
    assert failures(cli) == [("mlp", BUSY if held_by_a_stranger else "cuda:0")] * n_runs
    assert said.count("--runs-per-gpu 1") == 1
