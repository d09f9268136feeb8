import pytest
from sweeps import SMALL, assert_same_tables, stored_trainings

from rtc_bench.experiment.config import Config
from rtc_bench.experiment.definition import define
from rtc_bench.experiment.plan import Plan
from rtc_bench.experiment.shards import shard_keys

pytestmark = pytest.mark.usefixtures("no_verdict")

SWEEP = [*SMALL, "--model", "xgboost", "--model", "mlp", "--configs", 2]


def test_merged_shards_equal_the_unsharded_run(cli):
    cli(*SWEEP, "--results", "whole")
    for index in (1, 2, 3):
        assert cli(*SWEEP, "--shard", f"{index}/3", "--results", index).exit_code == 0
    assert (
        sum(len(stored_trainings(name)) for name in "123") == len(stored_trainings("whole")) == 12
    )
    assert "Nothing to train" in cli(*SWEEP, "--shard", "2/3", "--results", 2).stderr
    cli("export", "3-exported", "--results", 3)
    cli("merge", 1, 2, "3-exported", "--results", "merged")
    assert_same_tables("merged", "whole")


def test_shards_are_balanced_by_cost():
    (experiment,) = define(Config(preset="paper", splits=1, configs=3))
    runs = Plan.of(experiment, print, dry=True).runs_after_download()
    cost = {run.key: run.seconds() for run in runs}
    shares = [shard_keys(runs, index, 4) for index in range(1, 5)]
    assert sorted(key for share in shares for key in share) == sorted(cost)
    loads = [sum(map(cost.get, share)) for share in shares]
    assert max(loads) < 1.001 * min(loads)
