import toy

from rtc_bench.experiment.config import Config
from rtc_bench.experiment.definition import define
from rtc_bench.experiment.inspections import InspectedData
from rtc_bench.experiment.runs import runs_on


def test_the_quick_preset_is_a_real_experiment():
    (experiment,) = define(Config())
    data = [InspectedData.of(source, experiment.max_rows) for source in experiment.sources]
    runs = [run for one in data for run in runs_on(experiment, one)]
    assert len(data) >= 8
    assert sum(one.shape.n_rows >= 10_000 for one in data) >= 4
    assert {run.model.name for run in runs} == {"xgboost", "mlp", "realmlp"}
    assert (experiment.n_splits, min(run.n_steps for run in runs)) == (2, 64)


def test_the_paper_preset_is_the_papers_protocol():
    (experiment,) = define(Config(preset="paper"))
    assert (len(experiment.sources), experiment.max_rows) == (169, 100_000)
    runs = list(runs_on(experiment, InspectedData(None, None, "", toy.table().shape)))
    assert len({run.key for run in runs}) == 5 * 3 * 31
    steps = {(run.model.name, run.config_number > 0): run.n_steps for run in runs}
    assert (steps.pop(("xgboost", False)), steps.pop(("xgboost", True))) == (100, 1000)
    assert set(steps.values()) == {256}
