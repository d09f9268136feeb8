import numpy as np
import pytest
from sweeps import TREES, tables
from trajectories import SPLIT, calibrated_loss, judged, logits_at, plain_values

pytestmark = pytest.mark.usefixtures("cli")


def test_each_nested_subsample_chooses_its_step_and_temperature_alone(set_limit):
    set_limit("unscored steps of subsamples", 3)
    trajectory = np.random.default_rng(0).uniform([2, 0.9, -0.4], [2.1, 0.95, 0.4], (20, 3))
    sizes = judged(trajectory).studies["validation_size"]
    assert sizes["step"].nunique() > 2
    rng, all_logits = np.random.default_rng(SPLIT.seed), list(map(logits_at, trajectory))
    orders = [rng.permutation(128) for _ in range(10)]
    assert sizes.groupby("size")["repeat"].nunique().to_dict() == {50: 10, 100: 10, 128: 1}
    for (size, repeat), found in sizes.set_index("criterion").groupby(["size", "repeat"]):
        rows = orders[repeat][:size]
        for name, values in plain_values(all_logits, rows).items():
            assert found.loc[name, "step"] == np.argmin(values) + 1
            expected = calibrated_loss(*all_logits[np.argmin(values)], rows, prior="prior" in name)
            assert found.loc[name, "logloss"] == pytest.approx(expected, rel=1e-5)


def test_a_validation_set_below_the_smallest_size_is_only_taken_whole(cli):
    cli(*TREES, "--splits", 1)
    (sizes,) = tables(names=["validation_size"])
    assert set(zip(sizes["size"], sizes["repeat"], strict=True)) == {(48, 0)}
