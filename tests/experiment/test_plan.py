import pytest
from sweeps import SMALL, assert_same_tables, dry_sweep, stored_trainings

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
    paper = {"preset": "paper", "splits": 1, "configs": 3}
    works = dry_sweep(**paper).plan()
    runs = works[0].plan.runs_after_download()
    cost = {run.key: run.seconds() for run in runs}
    shards = (dry_sweep(**paper, shard=f"{index}/4") for index in range(1, 5))
    shares = [[run.key for run in shard.to_train(works, runs)] for shard in shards]
    assert sorted(key for share in shares for key in share) == sorted(cost)
    loads = [sum(map(cost.get, share)) for share in shares]
    assert max(loads) < 1.001 * min(loads)
