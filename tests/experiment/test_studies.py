"""The recorder's studies, against plain versions that hold the whole trajectory."""

import numpy as np
import pandas as pd
import plain
import pytest
import toy
from sweeps import ALL_TABLES, SMALL, assert_same_tables, tables

from rtc_bench.calibration.criteria import CRITERIA
from rtc_bench.experiment.recorder import Recorder
from rtc_bench.experiment.studies.averaging import Averaging
from rtc_bench.experiment.studies.subsamples import Subsamples, subsamples

SPLIT = toy.table(n_rows=800).split(0)


class Linear:
    """Logits that are a fixed, non-linear function of three weights."""

    ties = "first"

    def __init__(self):
        self.current, rng = np.zeros(3), np.random.default_rng(0)
        self.parts = {
            part: (np.eye(3)[labels], *rng.standard_normal((2, len(labels), 3)))
            for part, labels in (("val", SPLIT.val_labels), ("test", SPLIT.test_labels))
        }

    def logits(self, part):
        signal, one, other = self.parts[part]
        a, b, c = self.current
        return (a * signal + b**2 * one + c * other).astype(np.float32)

    def weights(self):
        return self.current.copy()

    def set_weights(self, weights):
        self.current = weights


def record(trajectory, test_labels=SPLIT.test_labels):
    model, split = Linear(), type(SPLIT)(SPLIT.problem, SPLIT.val_labels, test_labels, 0)
    studies = {
        "sizes": Subsamples(len(split.val_labels), 0, "first"),
        "averaging": Averaging(model, split, smoothing=True),
    }
    criteria = {name: CRITERIA[name] for name in ("logloss", "ts-refinement")}
    options = {"smoothing": True, "ties": "first", "keep_curve": False, "studies": studies}
    recorder = Recorder(split.val_labels, test_labels, criteria, **options)
    for model.current in trajectory:
        recorder.observe(model.logits("val"), lambda: model.logits("test"))
    return [pd.DataFrame(study.rows()) for study in studies.values()]


def logits_at(weights):
    model = Linear()
    model.set_weights(weights)
    return model.logits("val"), model.logits("test")


def calibrated_loss(val, test, rows=slice(None), labels=SPLIT.test_labels):
    probabilities = plain.calibrated(val[rows], SPLIT.val_labels[rows], test)
    return -np.log(probabilities[np.arange(len(labels)), labels]).mean()


def plain_values(all_logits, rows=slice(None)):
    labels = SPLIT.val_labels[rows]
    return {
        "logloss": [plain.logloss(val[rows], labels) for val, _ in all_logits],
        "ts-refinement": [calibrated_loss(v, v[rows], rows, labels) for v, _ in all_logits],
    }


def wandering(n_steps, seed):
    return np.random.default_rng(seed).uniform([1, 0.8, -1], [1.7, 1.3, 1], (n_steps, 3))


def test_subsamples_double_nest_and_differ():
    drawn = subsamples(400, seed=0)
    assert sorted({size for size, _ in drawn}) == [50, 100, 200, 400]
    assert all(len(set(rows)) == size for (size, _), rows in drawn.items())
    assert set(drawn[50, 3]) < set(drawn[100, 3])
    assert set(drawn[50, 3]) != set(drawn[50, 4])
    assert list(subsamples(30, seed=0)) == [(30, 0)]


def test_a_subsample_chooses_its_step_and_temperature_alone(monkeypatch):
    monkeypatch.setattr("rtc_bench.experiment.studies.subsamples._MAX_WAITING_STEPS", 3)
    trajectory = np.random.default_rng(0).uniform([2, 0.9, -0.4], [2.1, 0.95, 0.4], (20, 3))
    sizes, all_logits = record(trajectory)[0], list(map(logits_at, trajectory))
    assert sizes["step"].nunique() > 2
    for (size, repeat), rows in subsamples(len(SPLIT.val_labels), 0).items():
        found = sizes[(sizes["size"] == size) & (sizes["repeat"] == repeat)].set_index("criterion")
        for name, values in plain_values(all_logits, rows).items():
            assert found.loc[name, "step"] == np.argmin(values) + 1
            expected = calibrated_loss(*all_logits[np.argmin(values)], rows)
            assert found.loc[name, "logloss"] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(("n_steps", "best"), [(30, 0), (30, 13), (30, 28), (30, 29), (3, 1)])
def test_averages_equal_those_of_the_whole_trajectory(n_steps, best):
    trajectory = wandering(n_steps, seed=best)
    trajectory[best] = 2, 0.8, 0
    found = record(trajectory)[1].set_index(["averaged", "chosen_by"])
    all_logits = list(map(logits_at, trajectory))
    chosen = {name: np.argsort(values)[:5] for name, values in plain_values(all_logits).items()}
    chosen["neighbours"] = np.argsort(np.abs(np.arange(n_steps) - best))[:5]
    assert chosen["ts-refinement"][0] == best
    for name, steps in chosen.items():
        averages = {
            "logits": [np.mean([all_logits[i][part] for i in steps], axis=0) for part in (0, 1)],
            "weights": logits_at(trajectory[steps].mean(axis=0)),
        }
        for averaged, logits in averages.items():
            row = found.loc[averaged, name]
            assert row["steps"] == sorted(steps + 1)
            assert row["logloss"] == pytest.approx(calibrated_loss(*logits), rel=1e-5)


@pytest.mark.parametrize(("limit", "kinds"), [(3, {"logits", "weights"}), (2, {"logits"})])
def test_too_many_weights_are_not_averaged(monkeypatch, limit, kinds):
    monkeypatch.setattr("rtc_bench.experiment.studies.averaging._MAX_WEIGHTS", limit)
    assert set(record(np.ones((6, 3)))[1]["averaged"]) == kinds


def test_test_labels_choose_nothing_in_a_study():
    trajectory = wandering(12, seed=0)
    shuffled = np.random.default_rng(0).permutation(SPLIT.test_labels)
    for true, false in zip(record(trajectory), record(trajectory, shuffled), strict=True):
        chosen = true.columns.intersection(["step", "steps", "beta", "beta_at_bound"])
        pd.testing.assert_frame_equal(true[chosen], false[chosen])
        assert (true["logloss"] < false["logloss"]).all()


def test_studies_survive_a_stop_at_every_step_and_agree_with_the_scores(cli):
    command = [*SMALL, "--splits", 1, "--max-rows", 700, "--steps", 9]
    cli(*command, "--results", "unbroken")
    assert [cli(*command, "--time-limit", 0).exit_code for _ in range(9)] == [1] * 8 + [0]
    assert_same_tables("results/latest", "unbroken")

    scores, _, sizes, averaging = tables(names=ALL_TABLES)
    whole = sizes[sizes["size"] == sizes["n_val"]]
    both = whole.merge(scores.query("calibration == 'ts'"), on=["model", "criterion", "step"])
    assert len(both) == 6
    assert both["logloss_x"].tolist() == both["logloss_y"].tolist()
    assert averaging.value_counts("model").to_dict() == {"mlp": 6, "realmlp": 6, "xgboost": 3}
