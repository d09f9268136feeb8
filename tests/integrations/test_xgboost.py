import pickle
from copy import deepcopy
from pathlib import Path

import numpy as np
import plain
import pytest
import xgboost
from adapters import (
    RELEASED,
    WEIGHTS,
    as_columns,
    recompute,
    released,
    run_example,
    served,
    table,
    with_categories,
)
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rtc_bench
from rtc_bench import XGBoostStopper
from rtc_bench.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore:(?s).*(is deprecated|serialized model)")

N_ROUNDS = 12
BINARY = {"objective": "binary:logistic", "nthread": 1, "eta": 0.6, "max_depth": 4}
THREE = {"objective": "multi:softprob", "num_class": 3}
KINDS = {
    "binary": {"scale_pos_weight": 10},
    "three classes": THREE,
    "forests": THREE | {"objective": "multi:softmax", "num_parallel_tree": 2},
    "vector leaves": THREE | {"multi_strategy": "multi_output_tree", "eta": 1.0},
    "dart": {"booster": "dart", "rate_drop": 0.1, "eta": 1.0, "scale_pos_weight": 10},
    "linear": THREE | {"booster": "gblinear", "max_depth": None, "updater": "coord_descent"},
}


def matrices(n_classes=2, weights=None):
    """With three classes, the training rows' weights leave an offset."""
    x, y, x_val, y_val = table(n_classes)
    train = xgboost.DMatrix(x, y, weight=None if n_classes == 2 else 1 + 9 * (y == 1), nthread=1)
    return train, xgboost.DMatrix(x_val, y_val, weight=weights, nthread=1)


def logits_of(booster, matrix):
    return as_columns(booster.predict(matrix, output_margin=True))


def own_probabilities(booster, matrix):
    return softmax(logits_of(booster, matrix), axis=1)


@pytest.mark.parametrize("kind", KINDS)
def test_it_returns_the_calibrated_model_that_retraining_would_choose(kind):
    parameters, weights = BINARY | KINDS[kind], WEIGHTS if kind == "three classes" else None
    train, val = matrices(parameters.get("num_class", 2), weights)
    models = [xgboost.train(parameters, train, count) for count in range(1, N_ROUNDS + 1)]
    labels = val.get_label().astype(int)
    history, expected = recompute([logits_of(model, val) for model in models], labels, weights)

    stopper = XGBoostStopper(val)
    booster = xgboost.train(parameters, train, N_ROUNDS, callbacks=[stopper])
    assert stopper.history == pytest.approx(history, abs=1e-5)
    assert stopper.best_round == booster.num_boosted_rounds() == np.argmin(history) + 1
    assert stopper.best_round < N_ROUNDS or kind not in ("binary", "dart")
    for found in (
        own_probabilities(booster, val),
        stopper.predict_proba(val),
        stopper.calibrator.predict_proba(logits_of(booster, val)),
        XGBoostStopper.calibrated_proba(booster, val),
    ):
        assert found == pytest.approx(expected, abs=1e-4)
    with pytest.raises(InputError, match="already folded"):
        rtc_bench.fold(booster, stopper.folded)

    # A model that was trained without a stopper, and a calibrator that surely has an intercept.
    logits = logits_of(models[-1], val)
    calibrator = rtc_bench.fit_calibrator(logits + 9 * np.eye(logits.shape[1])[0], labels)
    found = own_probabilities(rtc_bench.fold(models[-1], calibrator), val)
    assert found == pytest.approx(calibrator.predict_proba(logits), abs=1e-5)


def test_saved_and_pickled_models_are_served_without_this_package():
    cases = []
    for n_classes, weights in (2, None), (3, WEIGHTS):
        x, y, x_val, y_val = with_categories(n_classes)
        val = xgboost.DMatrix(x_val, y_val, weight=weights, enable_categorical=True)
        options = {"n_estimators": 10, "learning_rate": 0.8, "enable_categorical": True}
        whole = xgboost.XGBClassifier(**options).fit(x, y, sample_weight=1 + 9 * (y == 1))
        steps = [
            whole.predict(x_val, output_margin=True, iteration_range=(0, n)) for n in range(1, 11)
        ]
        model = xgboost.XGBClassifier(**options, callbacks=[XGBoostStopper(val)])
        model.fit(x, y, sample_weight=1 + 9 * (y == 1)).save_model(f"{n_classes}.json")
        assert model.get_booster().num_boosted_rounds() < 10 or n_classes == 3
        Path(f"{n_classes}.pickle").write_bytes(pickle.dumps(model))
        rows, kept = x_val.copy(), (x_val["region"] != "east").to_numpy()
        if hasattr(xgboost.Booster, "get_categories"):  # New rows with other codes.
            rows["region"] = rows["region"].cat.remove_categories("east")
        cases.append((n_classes, rows[kept], recompute(steps, y_val, weights)[1][kept]))
    code = """
        import xgboost
        found = []
        for n_classes, rows, _ in cases:
            loaded = xgboost.XGBClassifier(enable_categorical=True)
            loaded.load_model(f"{n_classes}.json")
            unpickled = pickle.load(open(f"{n_classes}.pickle", "rb"))
            found.append([model.predict_proba(rows) for model in (loaded, unpickled)])
    """
    for (*_, expected), both in zip(cases, served(code, cases=cases), strict=True):
        assert np.array(both) == pytest.approx(np.array([expected] * 2), abs=1e-4)


def test_shap_values_add_up_to_the_calibrated_margins_and_the_parameters_stay():
    train, val = matrices()
    booster = xgboost.train(BINARY | KINDS["binary"], train, 5, callbacks=[XGBoostStopper(val)])
    contributions = booster.predict(val, pred_contribs=True)
    assert expit(contributions.sum(axis=1)) == pytest.approx(booster.predict(val), abs=1e-5)
    assert '"max_depth":"4"' in booster.save_config()


def test_patience_ends_training_and_a_second_training_starts_afresh():
    train, val = matrices()
    stopper = XGBoostStopper(val, patience=3)
    for _ in range(2):
        xgboost.train(BINARY, train, 100, callbacks=[stopper])
        assert len(stopper.history) == stopper.best_round + 3 < 100


def test_continued_training_counts_the_earlier_rounds_and_forgets_their_best():
    train, val = matrices()
    stopper, options = XGBoostStopper(val), {"evals": [(val, "val")], "verbose_eval": False}
    start = xgboost.train(BINARY, train, 4, early_stopping_rounds=9, **options)
    booster = xgboost.train(BINARY, train, 6, xgb_model=start, callbacks=[stopper])
    assert booster.num_boosted_rounds() == stopper.best_round == 5 + np.argmin(stopper.history)
    assert booster.attr("best_iteration") is None
    with pytest.raises(InputError, match="rounds"):
        XGBoostStopper.calibrator_of(xgboost.train(BINARY, train, 1, xgb_model=booster))
    with pytest.raises(InputError, match="holds no calibrator"):
        XGBoostStopper.calibrator_of(start)


def test_every_round_predicts_in_the_way_that_xgboost_caches(monkeypatch):
    train, val = matrices()
    calls, predict = [], xgboost.Booster.predict

    def spy(booster, data, **options):
        calls.append((data is val, "iteration_range" in options))
        return predict(booster, data, **options)

    monkeypatch.setattr(xgboost.Booster, "predict", spy)
    xgboost.train(BINARY, train, 5, callbacks=[XGBoostStopper(val)])
    assert calls[:5] == [(True, False)] * 5


def test_a_classifier_trains_after_cloning_and_pickling_but_is_saved_without_the_rows():
    x, y, x_val, y_val = with_categories(2)
    val = xgboost.DMatrix(x_val, y_val, weight=WEIGHTS, enable_categorical=True)
    callbacks = [XGBoostStopper(val, patience=3)]
    model = xgboost.XGBClassifier(enable_categorical=True, callbacks=callbacks).fit(x, y)
    sent = pickle.loads(pickle.dumps(clone(model)))
    assert sent.callbacks[0].history == []
    assert (sent.fit(x, y).predict_proba(x_val) == model.predict_proba(x_val)).all()

    saved = pickle.dumps(deepcopy(model))
    assert np.float32(x_val["a"][0]).tobytes() not in saved
    loaded = pickle.loads(saved)
    expected = model.predict_proba(x_val)
    assert loaded.callbacks[0].predict_proba(val) == pytest.approx(expected, abs=1e-6)
    with pytest.raises(InputError, match="pickled without"):
        loaded.fit(x, y)


def test_in_a_pipeline_refinement_classifier_takes_the_stoppers_place():
    x, y, x_val, y_val = table(3)
    trees = xgboost.XGBClassifier(n_estimators=8, learning_rate=0.8)
    stopped = clone(trees).set_params(callbacks=[XGBoostStopper(xgboost.DMatrix(x_val, y_val))])
    with pytest.raises(InputError, match="RefinementClassifier"):
        make_pipeline(StandardScaler(), stopped).fit(x, y)

    split, words = [(np.arange(300), np.arange(300, 500))], np.array(["a", "b", "c"])
    pipeline = make_pipeline(StandardScaler(), rtc_bench.RefinementClassifier(trees, cv=split))
    pipeline.fit(100 + np.vstack([x, x_val]), words[np.append(y, y_val)])
    expected = stopped.fit(x, y).predict_proba(x_val)
    scaled, inner = pipeline[0].transform(100 + x_val), pipeline[1].estimator_
    assert pipeline.predict_proba(100 + x_val) == pytest.approx(
        inner.predict_proba(scaled), abs=1e-6
    )
    assert np.abs(pipeline.predict_proba(100 + x_val) - expected).mean() < 0.01
    assert inner.callbacks is None


def test_a_custom_objective_gives_margins():
    def logistic(margins, data):
        return expit(margins) - data.get_label(), expit(margins) * expit(-margins)

    (train, val), parameters = matrices(), {"eta": 0.6, "base_score": 0.2}
    whole = xgboost.train(parameters, train, 5, obj=logistic)
    steps = [whole.predict(val, iteration_range=(0, count)) for count in range(1, 6)]
    booster = xgboost.train(parameters, train, 5, obj=logistic, callbacks=[XGBoostStopper(val)])
    expected = recompute(steps, table()[3])[1]
    assert expit(booster.predict(val)) == pytest.approx(expected[:, 1], abs=1e-4)

    calibrator = rtc_bench.fit_calibrator(steps[-1] + 5, table()[3])
    with pytest.raises(InputError, match="binary:logitraw"):
        rtc_bench.fold(whole, calibrator)
    whole.set_param("objective", "binary:logitraw")
    found = expit(rtc_bench.fold(whole, calibrator).predict(val))
    assert found == pytest.approx(calibrator.predict_proba(steps[-1])[:, 1], abs=1e-5)


def test_a_base_margin_cannot_be_folded_and_goes_on_with_a_held_calibrator():
    train, val = matrices()
    for rows in train, val:
        rows.set_base_margin(np.cos(np.arange(rows.num_row())))
    with pytest.raises(InputError, match=r"base_margin.*fold=False"):
        xgboost.train(BINARY, train, 5, callbacks=[XGBoostStopper(val)])
    booster = xgboost.train(BINARY, train, 5, callbacks=[XGBoostStopper(val, fold=False)])
    expected = recompute([logits_of(booster, val)], table()[3])[1]
    assert XGBoostStopper.calibrated_proba(booster, val) == pytest.approx(expected, abs=1e-4)
    with pytest.raises(InputError, match="base_margin"):
        rtc_bench.fold(booster, XGBoostStopper.calibrator_of(booster))


def test_a_calibrator_that_cannot_be_folded_is_held_through_a_saved_file():
    train, val = matrices(3, WEIGHTS)
    stopper = XGBoostStopper(val, criterion="logloss", calibrator="affine")
    xgboost.train(BINARY | THREE, train, 8, callbacks=[stopper]).save_model("model.ubj")
    loaded = xgboost.Booster(model_file="model.ubj")
    logits = logits_of(xgboost.train(BINARY | THREE, train, stopper.best_round), val)
    assert (logits_of(loaded, val) == logits).all()
    expected = plain.affine(logits, table(3)[3], WEIGHTS)
    assert XGBoostStopper.calibrated_proba(loaded, val) == pytest.approx(expected, abs=1e-4)


def test_a_held_calibrator_can_be_folded_later_and_is_then_not_applied_again():
    train, val = matrices()
    stopper = XGBoostStopper(val, fold=False)
    booster = xgboost.train(BINARY | KINDS["binary"], train, 5, callbacks=[stopper])
    expected = stopper.predict_proba(val)
    assert np.abs(own_probabilities(booster, val) - expected).max() > 0.1
    for _ in range(2):
        rtc_bench.fold(booster, XGBoostStopper.calibrator_of(booster))
        assert own_probabilities(booster, val) == pytest.approx(expected, abs=1e-6)
        assert stopper.predict_proba(val) == pytest.approx(expected, abs=1e-6)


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


def test_a_model_that_is_not_the_scored_one_is_refused():
    class Swap(xgboost.callback.TrainingCallback):
        def after_training(self, model):
            return xgboost.train(BINARY | {"eta": 0.5}, train, 5)

    train, val = matrices()
    with pytest.raises(InputError, match="does not give the logits that were scored"):
        xgboost.train(BINARY, train, 5, callbacks=[Swap(), XGBoostStopper(val)])


def test_misuse_names_its_cause():
    x, y, x_val, y_val = table()
    train, val = matrices()
    stopper, three_classes = XGBoostStopper(val), XGBoostStopper(matrices(3)[1])
    leftover = xgboost.XGBClassifier(early_stopping_rounds=2, callbacks=[stopper])
    for misuse, cause in [
        (lambda: XGBoostStopper(x), "DMatrix, but is a ndarray"),
        (lambda: XGBoostStopper(xgboost.DMatrix(x)), "no labels"),
        (lambda: XGBoostStopper(val, calibrator="platt"), "Unknown calibrator"),
        (lambda: XGBoostStopper(val).predict_proba(val), "no model yet"),
        (lambda: xgboost.cv(BINARY, train, 2, callbacks=[stopper]), "xgboost.cv"),
        (lambda: xgboost.train(BINARY, train, 2, callbacks=[three_classes]), r"0\.\.1"),
        (lambda: xgboost.train({}, train, 2, callbacks=[stopper]), "reg:squarederror gives no"),
        (lambda: leftover.fit(x, y, eval_set=[(x_val, y_val)]), "early_stopping_rounds"),
    ]:
        with pytest.raises(InputError, match=cause):
            misuse()


@pytest.mark.skipif(xgboost.__version__ < "3.2", reason="XGBoost 3.2 wrote the files")
def test_what_the_last_release_saved_predicts_the_same():
    rows, expected = released("xgboost")
    classifier = pickle.loads((RELEASED / "xgboost.pickle").read_bytes())
    booster = xgboost.Booster(model_file=RELEASED / "xgboost.ubj")
    assert XGBoostStopper.calibrated_proba(classifier, rows) == expected
    assert XGBoostStopper.calibrated_proba(booster, xgboost.DMatrix(rows)) == expected
    assert classifier.callbacks[0].predict_proba(xgboost.DMatrix(rows)) == expected


def test_the_example():
    names = run_example("xgboost")
    assert names["booster"].num_boosted_rounds() < 100
    assert log_loss(names["y_test"], names["probabilities"]) < 0.7
