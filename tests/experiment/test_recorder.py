from types import SimpleNamespace

import numpy as np
import plain
import pytest
import toy
from sweeps import RESULTS
from trajectories import (
    FRAME,
    SPLIT,
    calibrated_loss,
    judged,
    logits_at,
    plain_values,
    run_with,
    wandering,
)

from rtc_bench.analysis.procedures import PRIOR
from rtc_bench.calibration.calibrators import built_in

pytestmark = pytest.mark.usefixtures("cli")


def by_procedure(results):
    return results.scores.set_index(["criterion", "calibration"]).sort_index()


@pytest.mark.parametrize(("ties", "step"), [("first", 2), ("last", 4)])
@pytest.mark.parametrize("suite", ["tabular", "vision"])
def test_the_recorder_breaks_ties_and_calibrates_on_validation_rows(ties, step, suite):
    if suite == "vision":
        images = toy.images(n_train=300)
        toy.save_images("toy.npz", images)
        split, settings = images.split(0), {"data": "toy.npz", "model": "narrow-resnet"}
    else:
        FRAME.to_parquet("toy.parquet")
        split, settings = SPLIT, {"data": "toy.parquet", "target": "y"}
    rng, done = np.random.default_rng(0), []
    val, test = (
        (np.eye(3)[labels] + rng.standard_normal((len(labels), 3))).astype(np.float32)
        for labels in (split.val_labels, split.test_labels)
    )
    scales = [-1, 1, 9, 1, np.array([np.nan, 1, 1])]
    stand_in = SimpleNamespace(
        step=lambda _: done.append(1),
        logits=lambda _, part: scales[len(done) - 1] * val if part == "val" else len(done) * test,
        weights=lambda _: None,
        set_weights=None,
    )
    scores = by_procedure(
        run_with(stand_in, ties=ties, suite=suite, steps=5, studies="none", **settings)
    )
    calibrated = plain.calibrated(val, split.val_labels, step * test, suite == "tabular")
    for calibrator, logits in (("ts", np.log(calibrated)), ("none", step * test)):
        row = scores.loc["logloss", calibrator]
        assert (row["step"], row["logloss"]) == (
            step,
            pytest.approx(plain.logloss(logits, split.test_labels)),
        )


@pytest.mark.parametrize(("ties", "step"), [("first", 1), ("last", 3)])
def test_a_criterion_that_is_undefined_ties_at_every_step(ties, step):
    one_class = FRAME.copy()
    one_class.loc[toy.rows_of_split(len(FRAME), 0)[1], "y"] = 0
    row = by_procedure(judged(wandering(3, 0), one_class, ties=ties, studies="none")).loc[
        "auroc", "ts"
    ]
    assert (row["step"], np.isnan(row["val"])) == (step, True)


class Creeping:
    value = 0.123456789

    def __call__(self, logits, labels):
        self.value += 1e-11
        return self.value


def test_steps_are_compared_without_rounding():
    scores = by_procedure(judged(wandering(2, 0), ties="last", criteria=[Creeping], studies="none"))
    assert scores.loc[("Creeping", "ts"), ["step", "val"]].tolist() == [1, 0.123456789 + 1e-11]


@pytest.mark.parametrize("n_steps", [4, 40])
def test_the_averages_equal_those_of_the_whole_trajectory(n_steps):
    trajectory = wandering(n_steps, seed=1)
    scores, all_logits = (
        by_procedure(judged(trajectory, studies="procedures")),
        list(map(logits_at, trajectory)),
    )
    values = plain_values(all_logits)
    for criterion, calibrator in ((PRIOR.criterion, "ts-prior"), ("logloss", "ts")):
        steps = np.argsort(values[criterion])[:10]
        means = {"": [np.mean([all_logits[i][part] for i in steps], axis=0) for part in (0, 1)]}
        if criterion == PRIOR.criterion:
            means["-weights"] = logits_at(trajectory[steps].mean(axis=0))
        for suffix, logits in means.items():
            (row,) = scores.loc[f"{criterion}-top10{suffix}"].itertuples()
            assert (row.step, row.Index) == (steps[0] + 1, calibrator)
            expected = calibrated_loss(*logits, prior=criterion == PRIOR.criterion)
            assert row.logloss == pytest.approx(expected, rel=1e-5)


def test_each_calibrator_is_fitted_at_its_criterions_step():
    trajectory = np.array([[1, 0.9, 0], [2, 0.9, 0], [20, 1.9, 8], [0.2, 0.1, 0.07]])
    scores = by_procedure(judged(trajectory))
    steps = scores["step"].xs("ts", level="calibration")
    assert steps["logloss"] != steps["ts-refinement"]
    for criterion in ("logloss", "ts-refinement"):
        val, test = logits_at(trajectory[steps[criterion] - 1])
        for name in ("affine", "svs", "sms"):
            probabilities = built_in()[name]().fit(val, SPLIT.val_labels).predict_proba(test)
            expected = plain.logloss(np.log(probabilities), SPLIT.test_labels)
            assert scores.loc[(criterion, name), "logloss"] == pytest.approx(expected)


@pytest.mark.parametrize(
    "trajectory", [wandering(80, 3), np.linspace([0.1, 0.8, 0], [2, 0.8, 0], 80)]
)
def test_what_it_keeps_does_not_grow_with_the_steps(trajectory):
    with pytest.warns(UserWarning, match="1 run failed"):  # It leaves the state of its last step.
        judged(trajectory, steps=81, checkpoint_every=0, studies="procedures")
    (path,) = RESULTS.glob("checkpoints/*.npz")
    with np.load(path) as state:
        shapes = [array.shape for array in state.values()]
    assert 10 <= shapes.count((len(SPLIT.val_labels), 3)) <= 2 * 10 + 7


def test_a_calibrator_is_left_out_of_a_table_with_too_many_classes(monkeypatch):
    monkeypatch.setattr(built_in()["sms"], "max_classes", 2)
    assert {"svs", "sms"} & set(judged(wandering(2, 0)).scores["calibration"]) == {"svs"}
