import pickle
from pathlib import Path

import numpy as np
import pytest
from adapters import (
    RELEASED,
    WEIGHTS,
    recompute,
    released,
    run_example,
    served,
    table,
    with_categories,
)
from scipy.special import softmax
from sklearn.metrics import log_loss

import rtc_bench
from rtc_bench.errors import InputError

catboost = pytest.importorskip("catboost")
CatBoostStopper = rtc_bench.CatBoostStopper
WORDS = np.array(["high", "low", "medium"])


def untrained(iterations, **changes):
    parameters = {"learning_rate": 1.0, "depth": 4, "border_count": 16, "thread_count": 1}
    return catboost.CatBoostClassifier(iterations, verbose=False, **parameters | changes)


@pytest.mark.parametrize(
    ("n_classes", "changes", "weights"),
    [
        (2, {"class_weights": [1, 9], "boost_from_average": True}, None),
        (3, {"metric_period": 5, "use_best_model": False}, None),
        (3, {"class_weights": [1, 9, 2], "best_model_min_trees": 11}, WEIGHTS),
        (2, {"model_shrink_rate": 0.05, "boost_from_average": True}, None),
        (3, {"model_shrink_rate": 0.05, "use_best_model": False}, WEIGHTS),
        (2, {"grow_policy": "Depthwise"}, None),
        (
            3,
            {"grow_policy": "Lossguide", "use_best_model": False},
            None,
        ),
    ],
)
def test_it_returns_the_calibrated_model_that_retraining_would_choose(n_classes, changes, weights):
    x, y, x_val, y_val = table(n_classes)
    val = catboost.Pool(x_val, WORDS[y_val], weight=weights)
    models = [
        untrained(count, **changes | {"use_best_model": False}).fit(x, WORDS[y], eval_set=val)
        for count in range(1, 16)
    ]
    steps = [model.predict(x_val, "RawFormulaVal") for model in models]
    history, expected = recompute(steps, y_val, weights)
    stopper = CatBoostStopper()
    model = stopper.train(untrained(15, **changes), x, WORDS[y], eval_set=val)
    assert stopper.history == pytest.approx(history, abs=1e-5)
    assert stopper.best_round == np.argmin(history) + 1 < 15
    assert model.tree_count_ == stopper.best_round or "grow_policy" in changes
    assert stopper.predict_proba(x_val) == pytest.approx(expected, abs=1e-4)
    assert model.get_params() == untrained(15, **changes).get_params()

    best = pickle.loads(pickle.dumps(models[np.argmin(history)]))
    rtc_bench.fold(
        best, rtc_bench.fit_calibrator(steps[np.argmin(history)], y_val, "auto", weights)
    )
    for fitted in model, best:
        assert fitted.predict_proba(x_val) == pytest.approx(expected, abs=1e-4)
        assert CatBoostStopper.calibrated_proba(fitted, x_val) == pytest.approx(expected, abs=1e-4)


def test_saved_and_pickled_models_are_served_without_this_package():
    cases = []
    for n_classes, weights in (2, None), (3, WEIGHTS):
        x, y, x_val, y_val = with_categories(n_classes)
        x, y = x[:200], y[:200]  # As many as are held out, so that only their order tells.
        val = catboost.Pool(x_val, WORDS[y_val], ["region"], weight=weights)
        options = {"cat_features": ["region"], "class_weights": [1, 9, 1][:n_classes]}
        stopper, held = CatBoostStopper(3), CatBoostStopper(3, fold=False)
        model, raw = (
            s.train(untrained(99, **options), x, WORDS[y], eval_set=val) for s in (stopper, held)
        )
        assert len(stopper.history) == model.tree_count_ + 3 < 99
        (best,), expected = recompute([raw.predict(x_val, "RawFormulaVal")], y_val, weights)
        assert min(stopper.history) == pytest.approx(best, abs=1e-5)
        assert held.predict_proba(x_val) == pytest.approx(expected, abs=1e-4)
        model.save_model(f"{n_classes}.cbm")
        Path(f"{n_classes}.pickle").write_bytes(pickle.dumps(model))
        cases.append((n_classes, x_val, expected))
    code = """
        import catboost
        found = []
        for n_classes, rows, _ in cases:
            loaded = catboost.CatBoostClassifier().load_model(f"{n_classes}.cbm")
            unpickled = pickle.load(open(f"{n_classes}.pickle", "rb"))
            found.append([model.predict_proba(rows) for model in (loaded, unpickled)])
    """
    for (*_, expected), both in zip(cases, served(code, cases=cases), strict=True):
        assert np.array(both) == pytest.approx(np.array([expected] * 2), abs=1e-4)
    shap_values = model.get_feature_importance(val, type="ShapValues")
    assert softmax(shap_values.sum(axis=2), axis=1) == pytest.approx(expected, abs=1e-4)


def test_a_model_that_is_not_the_scored_one_is_refused():
    class Meddling(catboost.CatBoostClassifier):
        def fit(self, *rows, **options):
            super().fit(*rows, **options).set_scale_and_bias(2.0, [0.0])
            return self

    x, y, x_val, y_val = table()
    with pytest.raises(InputError, match="does not give the logits that were scored"):
        CatBoostStopper().train(
            Meddling(iterations=3, verbose=False), x, y, eval_set=(x_val, y_val)
        )


def test_the_automatic_learning_rate_is_that_of_catboosts_own_stopping():
    x, y, x_val, y_val = table()
    model = catboost.CatBoostClassifier(depth=1, verbose=False, thread_count=1)
    ours = CatBoostStopper(1).train(model, x, y, eval_set=(x_val, y_val))
    theirs = model.fit(x, y, eval_set=(x_val, y_val), early_stopping_rounds=1)
    assert ours.learning_rate_ == theirs.learning_rate_


@pytest.mark.parametrize("classes", [[-1, 1], [9, 10, 200]])
def test_many_rows_on_two_threads_are_scored_whole(classes):
    x, y, x_val, y_val = table(len(classes))
    x_val, y_val, classes = np.tile(x_val, (150, 1)), np.tile(y_val, 150), np.array(classes)
    stopper, val = CatBoostStopper(None, "logloss", "none"), (x_val, classes[y_val])
    model = stopper.train(untrained(2, thread_count=2), x, classes[y], eval_set=val)
    expected = log_loss(val[1], model.predict_proba(x_val))
    assert (min(stopper.history), stopper.calibrator.n_fitted) == (pytest.approx(expected), 30_000)


def test_continued_training_counts_the_earlier_rounds():
    (x, y, x_val, y_val), stopper = table(), CatBoostStopper()
    start = stopper.train(untrained(2), x, y, eval_set=(x_val, y_val))
    model = stopper.train(untrained(6), x, y, eval_set=(x_val, y_val), init_model=start)
    assert model.tree_count_ == start.tree_count_ + 1 + np.argmin(stopper.history)
    unstopped = untrained(stopper.best_step).fit(x, y, init_model=start)
    expected = recompute([unstopped.predict(x_val, "RawFormulaVal")], y_val)[1]
    assert stopper.best_round == model.tree_count_
    assert model.predict_proba(x_val) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("obstacle", ["MultiClassOneVsAll", "baseline"])
def test_what_cannot_be_folded_goes_on_with_a_held_calibrator(obstacle):
    x, y, x_val, y_val = table(3)
    train, val = (
        catboost.Pool(rows, labels, baseline=rows[:, :3] if obstacle == "baseline" else None)
        for rows, labels in [(x, y), (x_val, y_val)]
    )
    model = untrained(5, loss_function="MultiClass" if obstacle == "baseline" else obstacle)
    with pytest.raises(InputError, match=f"{obstacle}.*fold=False"):
        CatBoostStopper().train(model, train, eval_set=val)
    model = CatBoostStopper(fold=False).train(model, train, eval_set=val)
    expected = recompute([model.predict(val, "RawFormulaVal")], y_val)[1]
    assert CatBoostStopper.calibrated_proba(model, val) == pytest.approx(expected, abs=1e-4)


def test_refinement_classifier_trains_it():
    x, y, x_val, y_val = table(3)
    model = rtc_bench.RefinementClassifier(untrained(8), cv=[(np.arange(300), np.arange(300, 500))])
    model.fit(np.vstack([x, x_val]), WORDS[np.append(y, y_val)])
    steps = untrained(8).fit(x, y).staged_predict(x_val, "RawFormulaVal")
    expected = recompute(steps, y_val)[1]
    for fitted in model, model.estimator_:
        assert fitted.predict_proba(x_val) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "weighting",
    [{"class_weights": {"low": 20}}, {"class_weights": [20, 1], "class_names": ["low", "high"]}],
)
def test_refinement_classifier_takes_its_categories_and_named_classes(weighting):
    x, y, *_ = with_categories(2)
    trees = untrained(3, cat_features=["region"], **weighting)
    model = rtc_bench.RefinementClassifier(trees, calibrator="none").fit(x, WORDS[y])
    assert (model.predict(x) == "low").mean() > 0.7


def test_what_the_last_release_saved_predicts_the_same():
    model = catboost.CatBoostClassifier().load_model(RELEASED / "catboost.cbm")
    rows, expected = released("catboost")
    assert CatBoostStopper.calibrated_proba(model, rows) == expected


def test_misuse_names_its_cause():
    x, y, x_val, y_val = table()
    with pytest.raises(InputError, match="a pair"):
        CatBoostStopper().train(untrained(2), x, y, eval_set=[(x_val, y_val)] * 2)
    with pytest.raises(InputError, match="early_stopping_rounds would end"):
        CatBoostStopper(9).train(
            untrained(2), x, y, eval_set=(x_val, y_val), early_stopping_rounds=2
        )
    unweighted = CatBoostStopper(criterion=lambda logits, labels: 0)
    with pytest.raises(InputError, match="must take `sample_weight`"):
        unweighted.train(untrained(2), x, y, eval_set=catboost.Pool(x_val, y_val, weight=WEIGHTS))
    with pytest.raises(InputError, match="holds no calibrator"):
        CatBoostStopper.calibrator_of(untrained(2).fit(x, y))


def test_the_example():
    names = run_example("catboost")
    assert log_loss(names["y_test"], names["probabilities"]) < 0.7


@pytest.mark.parametrize("declared", [{"classes_count": 4}, {"class_names": [0, 1, 2, 3]}])
@pytest.mark.parametrize("as_pools", [False, True])
def test_a_declared_class_may_be_absent_from_the_training_rows(declared, as_pools):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(900, 3))
    y = np.array([0, 2, 3])[(2 * x + rng.gumbel(size=x.shape)).argmax(axis=1)]
    plain = CatBoostStopper().train(
        untrained(12), x[:500], y[:500], eval_set=(x[500:800], y[500:800])
    )
    y[800:] = 1
    train, val, stopper = (x[:500], y[:500]), (x[500:], y[500:]), CatBoostStopper()
    if as_pools:
        train, val = [catboost.Pool(*train)], catboost.Pool(*val)
    model = stopper.train(untrained(12, **declared), *train, eval_set=val)
    expected = np.insert(plain.predict_proba(x), 1, 0, axis=1)
    np.testing.assert_allclose(model.predict_proba(x), expected, atol=1e-6)
    np.testing.assert_allclose(stopper.predict_proba(x), expected, atol=1e-6)
