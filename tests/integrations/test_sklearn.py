import math
import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from plain import auto_refinement, calibrated
from sklearn.datasets import make_classification
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from rtc_bench import RefinementScorer
from rtc_bench.errors import InputError

X, Y = make_classification(240, n_informative=5, n_classes=3, flip_y=0.1, random_state=0)


def slow_score(logits, labels):
    return -auto_refinement(logits, labels)


def test_the_papers_criterion_is_there_by_name():
    model = LogisticRegression().fit(X, Y)
    logits = model.decision_function(X)
    expected = -log_loss(Y, calibrated(logits, Y, logits))
    assert RefinementScorer("ts-refinement")(model, X, Y) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    "labels",
    [
        Y,
        np.array([7, -3, 100])[Y],
        np.array([2.0, 1.0, 5.0])[Y],
        np.array(["z", "é", "a"])[Y].tolist(),
        pd.Series(pd.Categorical.from_codes(Y, ["z", "b", "a"]), index=np.arange(240)[::-1]),
    ],
)
def test_a_search_gets_the_same_scores_for_any_type_of_label(labels):
    folds = list(StratifiedKFold(2).split(X, Y))
    pipeline = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10))
    grid = {"logisticregression__C": [1e-3, 1.0]}
    search = GridSearchCV(pipeline, grid, scoring=RefinementScorer(), cv=folds).fit(X, labels)
    for index, choice in enumerate(search.cv_results_["params"]):
        for fold, (train, held) in enumerate(folds):
            logits = (
                pipeline.set_params(**choice).fit(X[train], Y[train]).decision_function(X[held])
            )
            score = search.cv_results_[f"split{fold}_test_score"][index]
            assert score == pytest.approx(slow_score(logits, Y[held]), abs=1e-5)
    assert pickle.loads(pickle.dumps(search)).score(X, labels) == search.score(X, labels)


def test_a_decision_function_is_read_as_a_margin_for_boolean_labels():
    model = RidgeClassifier().fit(X, Y == 1)
    logits = np.column_stack([np.zeros(len(X)), model.decision_function(X)])
    expected = slow_score(logits, (Y == 1).astype(int))
    assert RefinementScorer()(model, X, Y == 1) == pytest.approx(expected, abs=1e-5)


def test_a_class_absent_from_the_held_out_rows_keeps_its_column():
    model, held = LogisticRegression().fit(X, Y), Y != 1
    expected = slow_score(model.decision_function(X[held]), Y[held])
    assert RefinementScorer()(model, X[held], Y[held]) == pytest.approx(expected, abs=1e-5)


def test_a_class_absent_from_training_gets_the_smoothed_probability():
    seen = Y != 1
    model = LogisticRegression().fit(X[seen], Y[seen])
    logits = model.predict_log_proba(X[seen])
    expected = seen.mean() * slow_score(logits, Y[seen] // 2) - (~seen).mean() * math.log(3 * 241)
    assert RefinementScorer()(model, X, Y) == pytest.approx(expected, abs=1e-5)


def test_a_model_of_one_class_is_scored():
    model = DecisionTreeClassifier().fit(X[:5], ["a"] * 5)
    score = RefinementScorer()(model, X[:2], ["a", "b"])
    assert score == pytest.approx(math.log(1 / 6) / 2)


@pytest.mark.parametrize(
    ("model", "fitted_to", "labels", "cause"),
    [
        (LinearRegression, Y, Y, "neither predict_proba nor decision_function"),
        (DecisionTreeClassifier, np.column_stack([Y, Y]), Y, "several targets"),
        (RidgeClassifier, Y, Y[1:], r"shape \(240,\)"),
        (RidgeClassifier, Y, Y.astype(str), "among the estimator's classes"),
        (RidgeClassifier, Y, [0, math.nan, *Y[2:]], "row 1 is nan"),
    ],
)
def test_misuse_names_its_cause(model, fitted_to, labels, cause):
    with pytest.raises(InputError, match=cause):
        RefinementScorer()(model().fit(X, fitted_to), X, labels)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: model,
        lambda model: make_pipeline(StandardScaler(), model),
        lambda model: GridSearchCV(make_pipeline(model), {"svc__C": [1.0]}, cv=2),
    ],
)
def test_one_against_one_scores_are_read_by_class(wrap):
    pairs, classes = (wrap(SVC(decision_function_shape=s)).fit(X, Y) for s in ("ovo", "ovr"))
    before = pairs.decision_function(X)
    expected = slow_score(classes.decision_function(X), Y)
    assert RefinementScorer()(pairs, X, Y) == pytest.approx(expected, abs=1e-5)
    assert (pairs.decision_function(X) == before).all()


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("several", [False, True])
def test_a_search_passes_its_weights(routing, several):
    weights, (train, held) = np.arange(240) % 4, np.split(np.arange(240), [120])
    model, ours, theirs = (
        LogisticRegression(),
        RefinementScorer(),
        sklearn.metrics.get_scorer("accuracy"),
    )
    with sklearn.config_context(enable_metadata_routing=routing):
        if routing:
            model.set_fit_request(sample_weight=True)
            ours.set_score_request(sample_weight=True), theirs.set_score_request(sample_weight=True)
        scoring = {"score": ours, "accuracy": theirs} if several else ours
        search = GridSearchCV(model, {"C": [1.0]}, scoring=scoring, refit=False, cv=[(train, held)])
        search.fit(X, Y, sample_weight=weights)
    logits = model.fit(X[train], Y[train], weights[train]).decision_function(X[held])
    expected = -auto_refinement(logits, Y[held], weights[held])
    assert search.cv_results_["mean_test_score"] == pytest.approx([expected], abs=1e-5)


def test_weights_only_on_unknown_classes_leave_the_smoothed_probability():
    model = LogisticRegression().fit(X[Y < 2], Y[Y < 2])
    score = RefinementScorer()(model, X, Y, sample_weight=Y == 2)
    assert score == pytest.approx(-math.log(3 * ((Y == 2).sum() + 1)))
