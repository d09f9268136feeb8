import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import plain
import pytest
import xgboost
from adapters import run_example, table
from plain import calibrated
from sklearn.base import clone
from sklearn.metrics import log_loss

from rtc_bench import TemperatureBoundWarning, XGBoostStopper
from rtc_bench.errors import InputError

N_ROUNDS = 15
BINARY = {"objective": "binary:logistic", "nthread": 1, "eta": 0.6, "max_depth": 4}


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
    x = table()[0]
    train, val = matrices()
    three_classes = XGBoostStopper(matrices(3)[1])
    for misuse, cause in [
        (lambda: XGBoostStopper(x), "DMatrix, but is a ndarray"),
        (lambda: XGBoostStopper(xgboost.DMatrix(x)), "no labels"),
        (lambda: XGBoostStopper(val, calibrator="platt"), "Unknown calibrator"),
        (lambda: XGBoostStopper(val).predict_proba(val), "no model yet"),
        (lambda: xgboost.cv(BINARY, train, 2, callbacks=[XGBoostStopper(val)]), "xgboost.cv"),
        (lambda: xgboost.train(BINARY, train, 2, callbacks=[three_classes]), r"0\.\.1"),
    ]:
        with pytest.raises(InputError, match=cause):
            misuse()


@pytest.mark.filterwarnings("ignore:.*loading a serialized model")
@pytest.mark.skipif(xgboost.__version__ < "3.2", reason="XGBoost 3.2 wrote the pickle")
def test_what_the_first_release_pickled_predicts_the_same():
    old = pickle.loads((Path(__file__).parents[1] / "pickles/0.1.0/xgboost.pickle").read_bytes())
    stopper, classifier, rows = old["stopper"], old["classifier"], xgboost.DMatrix(old["rows"])
    assert (stopper.best_round, stopper.beta) == (old["best_round"], old["beta"])
    assert stopper.predict_proba(rows) == pytest.approx(old["probabilities"])
    assert classifier.predict_proba(old["rows"]) == pytest.approx(old["of_classifier"])
    assert classifier.callbacks[0].predict_proba(rows) == pytest.approx(old["of_callback"])


@pytest.mark.skipif(not hasattr(xgboost.Booster, "get_categories"), reason="XGBoost keeps none")
@pytest.mark.parametrize("regions", [["east", "north", "south", "west"], [3, 10, 20, 45]])
def test_the_best_model_remembers_its_categories(regions):
    rng = np.random.default_rng(0)
    codes = rng.integers(4, size=600)
    y = (codes % 2) ^ (rng.random(600) < 0.03)

    def frame(rows):
        region = pd.Categorical(np.array(regions)[codes[rows]])
        return pd.DataFrame({"region": region, "noise": np.cos(np.arange(600))[rows]})

    stopper = XGBoostStopper(xgboost.DMatrix(frame(np.s_[400:]), y[400:], enable_categorical=True))
    model = xgboost.XGBClassifier(n_estimators=20, enable_categorical=True, callbacks=[stopper])
    model.fit(frame(np.s_[:400]), y[:400]).save_model("model.json")
    assert stopper.best_round < 20
    rows = xgboost.DMatrix(frame(codes > 0), enable_categorical=True)
    for probabilities in (
        model.predict_proba(frame(codes > 0)),
        stopper.predict_proba(rows),
        XGBoostStopper.calibrated_proba(xgboost.Booster(model_file="model.json"), rows),
    ):
        assert (probabilities.argmax(axis=1) == y[codes > 0]).mean() > 0.95


@pytest.mark.parametrize("changes", [{}, {"objective": "multi:softprob", "num_class": 3}])
def test_weights_criterion_and_calibrator_hold_through_a_saved_file(changes):
    parameters = BINARY | changes
    train, val = matrices(changes.get("num_class", 2))
    labels, weights = val.get_label().astype(int), np.arange(200) % 4 + 0.5
    val.set_weight(weights)
    stopper = XGBoostStopper(val, criterion="logloss", calibrator="affine")
    xgboost.train(parameters, train, 8, callbacks=[stopper]).save_model("model.ubj")
    whole = xgboost.train(parameters, train, 8)
    logits = [logits_of(whole[:count], val) for count in range(1, 9)]
    losses = [np.average(plain.row_losses(z, labels), weights=weights) for z in logits]
    assert stopper.history == pytest.approx(losses, abs=1e-6)
    loaded = xgboost.Booster(model_file="model.ubj")
    expected = plain.affine(logits[np.argmin(losses)], labels, weights)
    assert XGBoostStopper.calibrated_proba(loaded, val) == pytest.approx(expected, abs=1e-4)
    with pytest.raises(InputError, match="holds no calibrator"):
        XGBoostStopper.calibrator_of(whole)
    with pytest.raises(InputError, match="rounds"):
        XGBoostStopper.calibrator_of(xgboost.train(parameters, train, 1, xgb_model=loaded))


def test_the_offset_of_class_weights_is_reported_when_training_ends():
    train, val = matrices()
    parameters = BINARY | {"scale_pos_weight": 10, "max_depth": 1}
    with pytest.warns(UserWarning, match="calibrator='affine'"):
        xgboost.train(parameters, train, 10, callbacks=[XGBoostStopper(val)])


class Halves:
    def fit(self, logits, labels):
        return self

    def predict_proba(self, logits):
        return np.full((len(logits), 2), 0.5)


def test_a_calibrator_of_your_own_stays_with_the_stopper():
    train, val = matrices()
    start = xgboost.train(BINARY, train, 1, callbacks=[XGBoostStopper(val)])
    stopper = XGBoostStopper(val, calibrator=Halves)
    booster = xgboost.train(BINARY, train, 2, xgb_model=start, callbacks=[stopper])
    assert (pickle.loads(pickle.dumps(stopper)).predict_proba(val) == 0.5).all()
    with pytest.raises(InputError, match="of your own"):
        XGBoostStopper.calibrator_of(booster)


def test_the_example():
    names = run_example("xgboost")
    assert names["booster"].num_boosted_rounds() < 100
    assert log_loss(names["y_test"], names["probabilities"]) < 0.7
