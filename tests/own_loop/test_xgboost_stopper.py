import pickle

import numpy as np
import pytest
import xgboost
from plain import calibrated
from sklearn.base import clone
from sklearn.datasets import make_classification

from rtc_bench import TemperatureBoundWarning, XGBoostStopper
from rtc_bench.errors import InputError

N_ROUNDS = 15
BINARY = {"objective": "binary:logistic", "nthread": 1, "eta": 0.6, "max_depth": 4}


def table(n_classes=2):
    x, y = make_classification(
        500, n_informative=5, n_classes=n_classes, flip_y=0.2, random_state=0
    )
    return x[:300], y[:300], x[300:], y[300:]


def matrices(n_classes=2):
    x, y, x_val, y_val = table(n_classes)
    return xgboost.DMatrix(x, y, nthread=1), xgboost.DMatrix(x_val, y_val, nthread=1)


def logits_of(booster, matrix):
    margins = booster.predict(matrix, output_margin=True)
    return margins if margins.ndim == 2 else np.column_stack([0 * margins, margins])


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"objective": "multi:softprob", "num_class": 3},
        {"objective": "multi:softmax", "num_class": 3, "num_parallel_tree": 2},
        {"booster": "dart", "rate_drop": 0.2, "eta": 1.0},
    ],
)
def test_it_returns_the_model_that_retraining_for_each_round_count_would_choose(changes):
    parameters = BINARY | changes
    train, val = matrices(changes.get("num_class", 2))
    labels = val.get_label().astype(int)
    models = [xgboost.train(parameters, train, count) for count in range(1, N_ROUNDS + 1)]
    logits = [logits_of(model, val) for model in models]
    losses = [-np.log(calibrated(z, labels, z)[np.arange(200), labels]).mean() for z in logits]
    best = int(np.argmin(losses))
    assert best < N_ROUNDS - 1

    stopper = XGBoostStopper(val)
    booster = xgboost.train(parameters, train, N_ROUNDS, callbacks=[stopper])
    assert stopper.history == pytest.approx(losses, abs=1e-6)
    assert all(value != round(value, 6) for value in stopper.history)
    assert stopper.best_round == booster.num_boosted_rounds() == best + 1
    assert logits_of(booster, val) == pytest.approx(logits[best], abs=1e-6)
    expected = calibrated(logits[best], labels, logits_of(models[best], train))
    assert stopper.predict_proba(train) == pytest.approx(expected, abs=1e-5)


def test_patience_ends_training_and_a_second_training_starts_afresh():
    train, val = matrices()
    stopper = XGBoostStopper(val, patience=3)
    for _ in range(2):
        xgboost.train(BINARY, train, 100, callbacks=[stopper])
        assert len(stopper.history) == stopper.best_round + 3 < 100


def test_continued_training_counts_the_earlier_rounds():
    train, val = matrices()
    stopper = XGBoostStopper(val)
    start = xgboost.train(BINARY, train, 4)
    booster = xgboost.train(BINARY, train, 6, xgb_model=start, callbacks=[stopper])
    assert booster.num_boosted_rounds() == stopper.best_round == 5 + np.argmin(stopper.history)


def test_every_round_predicts_in_the_way_that_xgboost_caches(monkeypatch):
    train, val = matrices()
    calls, predict = [], xgboost.Booster.predict

    def spy(booster, data, **options):
        calls.append((data is val, "iteration_range" in options))
        return predict(booster, data, **options)

    monkeypatch.setattr(xgboost.Booster, "predict", spy)
    xgboost.train(BINARY, train, 5, callbacks=[XGBoostStopper(val)])
    assert calls == [(True, False)] * 5


def test_a_best_first_round_is_one_tree_and_the_bound_is_reported_once():
    x = np.arange(40.0)[:, None]
    separable = xgboost.DMatrix(x, x[:, 0] >= 20)
    with pytest.warns(TemperatureBoundWarning, match="upper bound") as caught:
        booster = xgboost.train(BINARY, separable, 5, callbacks=[XGBoostStopper(separable)])
    assert len(caught) == 1
    assert booster.num_boosted_rounds() == 1


def test_a_classifier_with_the_stopper_can_be_cloned_and_pickled():
    x, y, x_val, y_val = table()
    val = xgboost.DMatrix(x_val, y_val)
    unfitted = xgboost.XGBClassifier(n_jobs=1, callbacks=[XGBoostStopper(val, patience=3)])
    model = clone(unfitted).fit(x, y)
    (stopper,) = model.callbacks
    assert model.get_booster().num_boosted_rounds() == stopper.best_round < 90
    assert unfitted.callbacks[0].history == []

    loaded = pickle.loads(pickle.dumps(model))
    logits = logits_of(model.get_booster(), val)
    expected = calibrated(logits, y_val, logits)
    assert loaded.callbacks[0].predict_proba(val) == pytest.approx(expected, abs=1e-5)
    with pytest.raises(InputError, match="pickled"):
        loaded.fit(x, y)


def test_misuse_names_its_cause():
    x, y, _, _ = table()
    train, val = matrices()
    three_classes = XGBoostStopper(matrices(3)[1])
    for misuse, cause in [
        (lambda: XGBoostStopper(x), "DMatrix, but is a ndarray"),
        (lambda: XGBoostStopper(xgboost.DMatrix(x)), "no labels"),
        (lambda: XGBoostStopper(xgboost.DMatrix(x, y, weight=y + 1)), "weights"),
        (lambda: XGBoostStopper(val).predict_proba(val), "no model yet"),
        (lambda: xgboost.cv(BINARY, train, 2, callbacks=[XGBoostStopper(val)]), "xgboost.cv"),
        (lambda: xgboost.train(BINARY, train, 2, callbacks=[three_classes]), r"0\.\.1"),
    ]:
        with pytest.raises(InputError, match=cause):
            misuse()
