import pickle
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from adapters import RELEASED, WEIGHTS, recompute, released, run_example, table
from sklearn.ensemble import (
    AdaBoostClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
)
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from rtc_bench import RefinementClassifier, RefinementScorer
from rtc_bench.errors import InputError

SPLIT = [(np.arange(300), np.arange(300, 500))]
TREES = GradientBoostingClassifier(
    n_estimators=12, learning_rate=1.2, max_features=5, random_state=0
)


def whole_table(n_classes):
    x, y, x_val, y_val = table(n_classes)
    return np.vstack([x, x_val]), np.append(y, y_val)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [None, GaussianNB()])
def test_it_passes_the_checks_of_scikit_learn(estimator):
    results = check_estimator(RefinementClassifier(estimator, max_iter=2), on_fail=None)
    assert len(results) > 50
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.parametrize(("n_classes", "weights"), [(2, None), (3, WEIGHTS)])
def test_it_keeps_the_best_stage(n_classes, weights):
    x, y = whole_table(n_classes)
    given = None if weights is None else np.append(np.arange(300) % 3 + 1, weights)
    trees = deepcopy(TREES).fit(x[:300], y[:300], None if given is None else given[:300])
    history, expected = recompute(trees.staged_decision_function(x[300:]), y[300:], weights)
    words = np.array(["a", "b", "é"])[y]
    model = RefinementClassifier(TREES, cv=SPLIT).fit(x, words, given)
    assert model.history_ == pytest.approx(history, abs=1e-5)
    assert model.best_step_ == np.argmin(history) + 1 < 12
    loaded = pickle.loads(pickle.dumps(model))
    assert loaded.predict_proba(x[300:]) == pytest.approx(expected, abs=1e-4)
    assert (loaded.predict(x[300:]) == model.classes_[expected.argmax(axis=1)]).all()


@pytest.mark.parametrize(
    "estimator",
    [
        TREES,
        HistGradientBoostingClassifier(max_iter=15, learning_rate=0.9, early_stopping=False),
        AdaBoostClassifier(n_estimators=40, learning_rate=2, random_state=0),
    ],
)
def test_the_estimator_that_it_keeps_is_the_best_stage(estimator):
    x, y = whole_table(3)
    model = RefinementClassifier(estimator, cv=SPLIT).fit(x, y)
    stages = list(deepcopy(estimator).fit(x[:300], y[:300]).staged_predict_proba(x))
    assert model.best_step_ < len(stages)
    assert model.estimator_.predict_proba(x) == pytest.approx(stages[model.best_step_ - 1])


def test_the_estimators_own_early_stopping_gives_way_to_the_patience():
    trees = HistGradientBoostingClassifier(learning_rate=1, early_stopping=True, n_iter_no_change=1)
    model = RefinementClassifier(trees, patience=12, cv=SPLIT).fit(*whole_table(2))
    assert model.n_iter_ == model.best_step_ + 12


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_what_the_last_release_pickled_predicts_the_same():
    model, (rows, expected) = (
        pickle.loads((RELEASED / "sklearn.pickle").read_bytes()),
        released("sklearn"),
    )
    assert model.predict_proba(rows) == expected
    assert model.get_params()["calibrator"] == "ts"


def test_it_keeps_the_best_pass_of_partial_fit():
    (x, y), rng = whole_table(3), np.random.RandomState(0)
    linear = SGDClassifier(random_state=0)
    model = RefinementClassifier(linear, patience=3, cv=SPLIT, random_state=0).fit(x, y)
    assert model.n_iter_ == model.best_step_ + 3
    passes = (rng.permutation(300) for _ in range(model.n_iter_))
    steps = [linear.partial_fit(x[r], y[r], [0, 1, 2]).decision_function(x[300:]) for r in passes]
    history, expected = recompute(steps, y[300:])
    assert model.history_ == pytest.approx(history, abs=1e-5)
    assert model.predict_proba(x[300:]) == pytest.approx(expected, abs=1e-4)


def test_held_out_rows_are_stratified_and_a_lone_row_of_a_class_is_trained_on():
    y = np.repeat([5, 7, 9], [80, 20, 1])
    model = RefinementClassifier(GaussianNB(), max_iter=1, random_state=0)
    model.fit(np.cos(np.arange(101.0))[:, None] + y[:, None] / 4, y)
    assert model.estimator_.class_count_.tolist() == [64, 16, 1]
    assert model.calibrator_.n_fitted == 20


def test_groups_and_frames_with_categories_reach_the_splitter_and_the_estimator():
    x, y = whole_table(2)
    frame = pd.DataFrame({"word": pd.Categorical(np.where(y ^ (x[:, 0] > 2), "yes", "no"))})
    trees = HistGradientBoostingClassifier(max_iter=3)
    model = RefinementClassifier(trees, cv=GroupKFold(2)).fit(frame, y, groups=np.arange(500) < 99)
    assert (model.calibrator_.n_fitted, *model.feature_names_in_) == (401, "word")
    assert model.score(frame, y) > 0.8


def test_weights_pass_through_a_search_and_a_pipeline():
    (x, y), weights = whole_table(2), np.arange(500) % 3 / 2
    model = RefinementClassifier(GaussianNB(), max_iter=1, random_state=0)
    search = GridSearchCV(model, {"max_iter": [1]}, scoring=RefinementScorer(), cv=2)
    search.fit(x, y, sample_weight=weights)
    pipeline = make_pipeline(StandardScaler(), model)
    pipeline.fit(x, y, refinementclassifier__sample_weight=weights)
    without = deepcopy(model).fit(x[weights > 0], y[weights > 0], weights[weights > 0])
    for weighted in search, pipeline:
        assert weighted.predict_proba(x) == pytest.approx(without.predict_proba(x), abs=1e-4)


@pytest.mark.parametrize(
    ("parameters", "arguments", "cause"),
    [
        ({"estimator": LogisticRegression()}, {}, "neither staged_predict_proba nor partial_fit"),
        ({"validation_fraction": 1}, {}, "between 0 and 1"),
        ({"max_iter": 0}, {}, "max_iter"),
        ({}, {"groups": np.arange(500)}, "needs a splitter"),
        ({}, {"sample_weight": -np.ones(500)}, "not negative"),
    ],
)
def test_misuse_names_its_cause(parameters, arguments, cause):
    with pytest.raises(InputError, match=cause):
        RefinementClassifier(**parameters).fit(*whole_table(2), **arguments)


def test_the_example():
    names = run_example("sklearn")
    assert log_loss(names["y_test"], names["probabilities"]) < 0.8
