import pytest
import toy

from rtc_bench.errors import InputError
from rtc_bench.experiment.config import Config
from rtc_bench.experiment.definition import define
from rtc_bench.experiment.executors import executor_for, resources
from rtc_bench.experiment.executors import local as workers
from rtc_bench.experiment.executors.base import training_order
from rtc_bench.experiment.inspections import InspectedData
from rtc_bench.experiment.runs import runs_on
from rtc_bench.experiment.train import Failure, WorkerOptions

GPUS = ["cuda:0", "cuda:1"]


def planned(suite="tabular", **request):
    experiment = define(Config(suite=suite, **request))[0]
    shapes = [toy.table(n_rows).shape for n_rows in (100, 3000)]
    return [
        run for s in shapes for run in runs_on(experiment, InspectedData(None, None, str(s), s))
    ]


def test_networks_share_the_gpus_while_xgboost_takes_the_cores(cli, monkeypatch):
    def executor(jobs, gpus=GPUS):
        monkeypatch.setattr(resources, "visible_gpus", lambda device: gpus)
        return workers.LocalExecutor("auto", jobs)

    runs = planned(splits=3)
    assert executor(11).worker_devices(runs) == GPUS * 4 + ["cpu"] * 3
    assert executor(11).worker_devices(planned("vision")) == GPUS
    assert executor(3, []).worker_devices(runs) == ["cpu"] * 3

    monkeypatch.setattr(workers, "attempt", lambda run, device, options: {"device": device})
    for jobs in (11, 2):
        done = list(executor(jobs).execute(runs, WorkerOptions(None), print))
        assert sorted(run.key for run, _ in done) == sorted(run.key for run in runs)
        assert {(run.model.uses_gpu, outcome["device"]) for run, outcome in done} == {
            (False, "cpu"),
            *((True, gpu) for gpu in GPUS),
        }


def test_a_sweep_goes_split_by_split_and_starts_each_with_its_long_runs():
    order = [(run.split, -run.seconds()) for run in training_order(planned())]
    assert order == sorted(order)


def test_runs_per_gpu_overrides_the_suites_and_is_capped_by_jobs(monkeypatch):
    monkeypatch.setattr(resources, "visible_gpus", lambda device: GPUS)

    def devices(suite, **request):
        return executor_for(Config(**request)).worker_devices(planned(suite))

    assert devices("tabular", jobs=3, runs_per_gpu=1) == [*GPUS, "cpu"]
    assert devices("vision", jobs=9, runs_per_gpu=2) == GPUS * 2
    assert devices("vision", jobs=3, runs_per_gpu=2) == [*GPUS, "cuda:0"]
    with pytest.raises(InputError, match="start that many Dask workers"):
        executor_for(Config(runs_per_gpu=2, scheduler="tcp://127.0.0.1:1"))


def test_only_a_sweep_with_networks_says_why_a_gpu_is_unused(monkeypatch):
    monkeypatch.setattr(resources, "why_unused", lambda: "It is too old.")
    for model, n_notes in (("mlp", 1), ("xgboost", 0)):
        said = []
        workers.LocalExecutor("auto", 1).execute(planned(models=model), None, said.append)
        assert said.count("It is too old.") == n_notes


@pytest.mark.parametrize("n_splits", [1, 5])
@pytest.mark.parametrize("held_by_a_stranger", [False, True])
def test_a_card_in_exclusive_mode_gets_one_worker(cli, monkeypatch, n_splits, held_by_a_stranger):
    holders = {"cuda:0": "stranger"} if held_by_a_stranger else {}
    busy = Failure("RuntimeError: CUDA error: CUDA-capable device(s) is/are busy or unavailable")

    class Exclusive(workers.Worker):
        def submit(self, task, run, device, options):
            admitted = holders.setdefault(device, self) is self
            return super().submit(lambda: device if admitted else busy)

    monkeypatch.setattr(workers, "Worker", Exclusive)
    monkeypatch.setattr(resources, "visible_gpus", lambda device: ["cuda:0"])
    runs, said = planned(models="mlp", splits=n_splits), []
    done = list(workers.LocalExecutor("auto", 4).execute(runs, WorkerOptions(None), said.append))
    assert sorted(run.key for run, _ in done) == sorted(run.key for run in runs)
    assert {outcome for _, outcome in done} == {busy if held_by_a_stranger else "cuda:0"}
    assert sum("--runs-per-gpu 1" in line for line in said) == 1
