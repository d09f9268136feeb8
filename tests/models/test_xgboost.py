import numpy as np
import pandas as pd
import pytest
import toy
import xgboost
from scipy.special import expit, softmax
from sweeps import XGBoost

from rtc_bench.data.dataset import Problem
from rtc_bench.data.table import Features, code_table
from rtc_bench.models.base import Training


def start(problem, **changes):
    return XGBoost(problem, Training({**XGBoost.defaults, **changes}, 10, seed=0))


def test_round_r_is_the_first_r_trees_of_a_plain_training():
    problem = toy.table(categories=()).split(0).problem
    parameters = {"objective": "multi:softprob", "num_class": 3, "base_score": 0.5, "nthread": 1}
    booster = xgboost.train(
        parameters, xgboost.DMatrix(problem.train.numerical, problem.train_labels), 4
    )
    model = start(problem)
    for r in range(1, 5):
        model.step()
        expected = booster.inplace_predict(problem.val.numerical, iteration_range=(0, r))
        np.testing.assert_allclose(np.exp(model.logits("val")), expected, rtol=1e-5)


def test_predictions_reuse_the_matrices_that_the_booster_caches(monkeypatch):
    """A new matrix or a range of trees would make scoring every round quadratic."""
    calls, predict = [], xgboost.Booster.predict

    def spy(booster, matrix, **options):
        calls.append((matrix, options.get("iteration_range")))
        return predict(booster, matrix, **options)

    monkeypatch.setattr(xgboost.Booster, "predict", spy)
    model = start(toy.table().split(0).problem)
    for _ in range(5):
        model.step()
        model.logits("val"), model.logits("test")
    assert len(calls) == 10
    assert len({id(matrix) for matrix, _ in calls}) == 2
    assert {trees for _, trees in calls} == {None}


def test_categories_keep_their_meaning_and_unseen_ones_predict():
    frame = pd.DataFrame({"c": ["a", "b"] * 20 + ["b", "z"], "y": [0, 1] * 20 + [1, 0]})
    table = code_table("t", frame, "y")
    train, test = table.features.take(np.arange(40)), table.features.take(np.arange(40, 42))
    model = start(Problem(train, table.labels[:40], train, test, 2))
    model.step()
    (a, b, *_), (b_again, z) = model.logits("val"), model.logits("test")
    assert b.tolist() == b_again.tolist() != a.tolist()
    assert np.isfinite(z).all()


@pytest.mark.parametrize(
    ("labels", "expected"),
    [([0, 1, 2, 2], [1 / 3] * 3), ([0, 0, 0, 1], [expit(1), expit(-1)])],
)
def test_the_intercept_is_that_of_the_papers_version(labels, expected):
    rows = Features(np.zeros((4, 1), np.float32), np.zeros((4, 0), np.int32), ())
    model = start(Problem(rows, np.array(labels), rows, rows, len(expected)), eta=0.0)
    model.step()
    np.testing.assert_allclose(softmax(model.logits("val")[0]), expected, rtol=1e-6)


def test_it_knows_every_sampled_parameter(recwarn):
    start(toy.table().split(0).problem, **XGBoost.sample(np.random.default_rng(0))).step()
    assert [str(warning.message) for warning in recwarn] == []
