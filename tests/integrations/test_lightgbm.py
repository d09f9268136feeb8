import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import plain
import pytest
import sklearn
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
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rtc_bench
from rtc_bench.errors import InputError

lightgbm = pytest.importorskip("lightgbm")
LightGBMStopper = rtc_bench.LightGBMStopper
BINARY = {"objective": "binary", "learning_rate": 0.6, "num_threads": 1, "verbose": -1}


def logistic(margins, data):
    return expit(margins) - data.get_label(), expit(margins) * expit(-margins)


def train(parameters, n_rounds, stopper=None, weights=None, init_score=None, **more):
    """The training rows' weights leave an offset."""
    x, y, x_val, y_val = table(parameters.get("num_class", 2))
    scores = [None if init_score is None else init_score[: len(part)] for part in (y, y_val)]
    rows = lightgbm.Dataset(x, y, weight=1 + 9 * (y == 1), init_score=scores[0])
    val = lightgbm.Dataset(x_val, y_val, weight=weights, init_score=scores[1])
    more = {"valid_sets": [rows, val], "callbacks": [stopper] if stopper else []} | more
    return lightgbm.train(parameters, rows, n_rounds, **more)


def logits_of(booster, x):
    output = booster.predict(x)
    if "objective=" not in booster.model_to_string(1):
        return as_columns(output)
    return np.log(np.column_stack([1 - output, output]) if output.ndim == 1 else output)


THREE = {"objective": "multiclass", "num_class": 3}
KINDS = {
    "binary": {},
    "three classes": THREE,
    "custom": {"objective": logistic},
    "dart": {"boosting_type": "dart", "drop_rate": 0.3, "learning_rate": 1.0},
    "sigmoid": {"sigmoid": 2.0},
    "cross-entropy": {"objective": "cross_entropy"},
    "forest": THREE | {"boosting_type": "rf", "bagging_freq": 1, "bagging_fraction": 0.6},
    "linear trees": {"linear_tree": True, "linear_lambda": 1},
}


@pytest.mark.parametrize("kind", KINDS)
def test_it_returns_the_calibrated_model_that_retraining_would_choose(kind, capfd):
    parameters, weights = BINARY | KINDS[kind], WEIGHTS if kind == "three classes" else None
    _, _, x_val, y_val = table(parameters.get("num_class", 2))
    models = [train(parameters, count) for count in range(1, 13)]
    history, expected = recompute([logits_of(model, x_val) for model in models], y_val, weights)
    stopper = LightGBMStopper()
    booster = train(parameters, 12, stopper, weights)
    assert stopper.history == pytest.approx(history, abs=1e-5)
    assert stopper.best_round == booster.best_iteration == np.argmin(history) + 1
    assert stopper.predict_proba(x_val) == pytest.approx(expected, abs=1e-4)

    booster.save_model("first.txt")
    lightgbm.Booster(model_file="first.txt").save_model("second.txt")
    for model in booster, lightgbm.Booster(model_file="second.txt"):
        assert softmax(logits_of(model, x_val), axis=1) == pytest.approx(expected, abs=1e-4)
        assert LightGBMStopper.calibrated_proba(model, x_val) == pytest.approx(expected, abs=1e-4)
    assert "rtc_bench" not in "".join(capfd.readouterr())

    # A model that was trained without a stopper, and a calibrator that surely has an intercept.
    logits = logits_of(models[-1], x_val)
    calibrator = rtc_bench.fit_calibrator(logits + 9 * np.eye(logits.shape[1])[0], y_val)
    folded = logits_of(rtc_bench.fold(models[-1], calibrator), x_val)
    assert softmax(folded, axis=1) == pytest.approx(calibrator.predict_proba(logits), abs=1e-9)


# In LightGBM 4.7 its successor, `eval_y`, fails on labels that are words.
@pytest.mark.filterwarnings("ignore:.*'eval_set' is deprecated")
def test_saved_and_pickled_classifiers_are_served_without_this_package():
    cases, words = [], np.array(["high", "low", "medium"])
    options = {"learning_rate": 0.5, "class_weight": {"low": 9}, "n_jobs": 1, "verbose": -1}
    for n_classes, weights in (2, None), (3, WEIGHTS):
        x, y, x_val, y_val = with_categories(n_classes)
        stopper, model = LightGBMStopper(3), lightgbm.LGBMClassifier(**options)
        held_out = {"eval_set": [(x_val, words[y_val])], "eval_sample_weight": [weights]}
        model.fit(x, words[y], **held_out, callbacks=[stopper])
        assert len(stopper.history) == model.best_iteration_ + 3 < 100
        whole = lightgbm.LGBMClassifier(n_estimators=len(stopper.history), **options).fit(
            x, words[y]
        )
        steps = [whole.predict(x_val, True, num_iteration=n + 1) for n in range(whole.n_iter_)]
        model.booster_.save_model(f"{n_classes}.txt")
        Path(f"{n_classes}.pickle").write_bytes(pickle.dumps(model))
        kept = (x_val["region"] != "east").to_numpy()
        rows = x_val[kept].assign(region=lambda rows: rows["region"].cat.remove_unused_categories())
        cases.append((n_classes, rows, recompute(steps, y_val, weights)[1][kept]))
    code = """
        import lightgbm
        found = []
        for n_classes, rows, _ in cases:
            unpickled = pickle.load(open(f"{n_classes}.pickle", "rb"))
            loaded = lightgbm.Booster(model_file=f"{n_classes}.txt")
            found.append([unpickled.predict_proba(rows), loaded.predict(rows)])
    """
    for (n_classes, _, expected), found in zip(cases, served(code, cases=cases), strict=True):
        assert found[0] == pytest.approx(expected, abs=1e-4)
        assert found[1] == pytest.approx(expected[:, 1] if n_classes == 2 else expected, abs=1e-4)


def test_a_model_that_is_not_the_scored_one_is_refused():
    def meddle(env):
        if env.iteration == 4:
            env.model.set_leaf_output(0, 0, 3.0)

    with pytest.raises(InputError, match="does not give the logits that were scored"):
        train(BINARY | {"learning_rate": 2}, 5, callbacks=[meddle, LightGBMStopper()])


def test_a_pipeline_that_transforms_the_validation_rows_is_accepted():
    (x, y, x_val, y_val), stopper = table(), LightGBMStopper()
    with sklearn.config_context(enable_metadata_routing=True):
        trees = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1)
        trees.set_fit_request(eval_X=True, eval_y=True, callbacks=True)
        pipeline = make_pipeline(StandardScaler(), trees, transform_input=["eval_X"])
        pipeline.fit(100 + x, y, eval_X=100 + x_val, eval_y=y_val, callbacks=[stopper])
    assert log_loss(y_val, pipeline.predict_proba(100 + x_val)) <= min(stopper.history) < 0.65


def test_shap_values_add_up_to_the_calibrated_margins():
    booster, x_val = train(BINARY, 5, LightGBMStopper()), table()[2]
    contributions = booster.predict(x_val, pred_contrib=True)
    assert expit(contributions.sum(axis=1)) == pytest.approx(booster.predict(x_val))


def test_continued_training_counts_the_earlier_rounds_and_gets_a_new_calibrator():
    stopper, (_, _, x_val, y_val) = LightGBMStopper(), table()
    start = train(BINARY, 2, stopper)
    booster = train(BINARY, 6, stopper, init_model=start)
    best = start.current_iteration() + 1 + np.argmin(stopper.history)
    assert booster.current_iteration() == stopper.best_round == best
    unstopped = train(BINARY, stopper.best_step, init_model=start)
    expected = recompute([logits_of(unstopped, x_val)], y_val)[1]
    assert booster.predict(x_val) == pytest.approx(expected[:, 1], abs=1e-4)
    with pytest.raises(InputError, match="holds no calibrator"):
        LightGBMStopper.calibrator_of(unstopped)


def test_fold_takes_the_best_round_of_lightgbms_own_stopping():
    stopping, (_, _, x_val, y_val) = [lightgbm.early_stopping(3, verbose=False)], table()
    booster = train(BINARY, 50, callbacks=stopping, keep_training_booster=True)
    assert booster.best_iteration < booster.current_iteration()
    calibrator = rtc_bench.fit_calibrator(logits_of(booster, x_val), y_val)
    expected = calibrator.predict_proba(logits_of(booster, x_val))
    rtc_bench.fold(booster, calibrator)
    assert LightGBMStopper.calibrated_proba(booster, x_val) == pytest.approx(expected)


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_margins_that_its_probabilities_round_away_are_never_scored_too_kindly(rate):
    x, y = make_classification(4800, n_informative=6, weights=[0.997], flip_y=0.002, random_state=0)
    rows, val = lightgbm.Dataset(x[:3600], y[:3600]), lightgbm.Dataset(x[3600:], y[3600:])
    parameters = BINARY | {"is_unbalance": True, "learning_rate": rate}
    stopper = LightGBMStopper()
    booster = lightgbm.train(parameters, rows, 15, [val], callbacks=[stopper])
    assert np.abs(lightgbm.train(parameters, rows, 15).predict(x, raw_score=True)).max() > 100
    margins = as_columns(booster.predict(x[3600:], raw_score=True))
    assert plain.logloss(margins, y[3600:]) <= min(stopper.history) < 0.05


def test_refinement_classifier_weighs_the_classes_that_were_named():
    (x, y, *_), found = table(), []
    for labels, weights in (y, {0: 20}), (y + 1, {1: 20}), (np.array(["a", "b"])[y], {"a": 20}):
        trees = lightgbm.LGBMClassifier(n_estimators=3, class_weight=weights, verbose=-1)
        model = rtc_bench.RefinementClassifier(trees, calibrator="none", random_state=0)
        found.append(model.fit(x, labels).predict_proba(x)[:, 0].mean())
    assert found[0] == found[1] == found[2] > 0.8


def test_rounds_that_find_no_split_leave_the_class_shares():
    booster = train(BINARY | {"min_gain_to_split": 1e9}, 3, LightGBMStopper())
    assert booster.predict(table()[2]) == pytest.approx(table()[3].mean(), abs=0.005)


def test_a_first_round_without_a_split_may_be_followed_by_others():
    def forbid_then_allow(env):
        env.model.reset_parameter({"min_gain_to_split": 0 if env.iteration else 1e9})

    forbid_then_allow.before_iteration, stopper, (*_, x_val, y_val) = (
        True,
        LightGBMStopper(),
        table(),
    )
    booster = train(BINARY, 6, callbacks=[forbid_then_allow, stopper])
    assert stopper.best_round > 1
    assert log_loss(y_val, booster.predict(x_val)) <= min(stopper.history)


def test_the_training_rows_are_never_taken_for_held_out_ones():
    (x, y, x_val, y_val), histories = table(), []
    for held_out in (
        (x_val, y_val),
        ((x_val, x), (y_val, y)),
        ((x_val, x.copy()), (y_val, y.copy())),
    ):
        stopper, model = LightGBMStopper(), lightgbm.LGBMClassifier(n_estimators=5, verbose=-1)
        model.fit(x, y, eval_X=held_out[0], eval_y=held_out[1], callbacks=[stopper])
        histories.append(stopper.history)
    assert histories == [histories[0]] * 3


def test_training_on_a_finished_booster_raises_and_does_not_crash():
    code = """if True:
        import lightgbm, numpy, rtc_bench
        x = numpy.random.default_rng(0).normal(size=(200, 2))
        train, val = (lightgbm.Dataset(part, part[:, 0] > 0) for part in (x[:100], x[100:]))
        more = {"callbacks": [rtc_bench.LightGBMStopper()], "keep_training_booster": True}
        lightgbm.train({"objective": "binary"}, train, 3, [val], **more).update()
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, ", in update" in done.stderr) == (1, True)


def test_an_init_score_is_never_left_out_of_a_prediction():
    offsets, (_, _, x_val, y_val) = 2 + np.cos(np.arange(300)), table()
    with pytest.raises(InputError, match=r"init_score.*fold=False"):
        train(BINARY, 5, LightGBMStopper(), init_score=offsets)
    stopper = LightGBMStopper(fold=False)
    booster = train(BINARY, 5, stopper, init_score=offsets)
    margins = booster.predict(x_val, raw_score=True) + offsets[:200]
    found = LightGBMStopper.calibrator_of(booster).predict_proba(margins)
    assert found == pytest.approx(recompute([margins], y_val)[1], abs=1e-4)
    with pytest.raises(InputError, match="include an init_score"):
        stopper.predict_proba(x_val)


def test_one_against_all_cannot_be_folded_and_goes_on_with_a_held_calibrator():
    parameters, (_, _, x_val, y_val) = BINARY | THREE | {"objective": "ova"}, table(3)
    with pytest.raises(InputError, match=r"multiclassova.*fold=False"):
        train(parameters, 5, LightGBMStopper())
    booster = train(parameters, 5, LightGBMStopper(fold=False))
    expected = recompute([logits_of(booster, x_val)], y_val)[1]
    assert LightGBMStopper.calibrated_proba(booster, x_val) == pytest.approx(expected, abs=1e-4)


def test_refinement_classifier_trains_it():
    x, y, x_val, y_val = table(3)
    trees = lightgbm.LGBMClassifier(n_estimators=8, learning_rate=0.6, verbose=-1)
    model = rtc_bench.RefinementClassifier(trees, cv=[(np.arange(300), np.arange(300, 500))])
    model.fit(np.vstack([x, x_val]), 7 * np.append(y, y_val), np.append(np.ones(300), WEIGHTS))
    steps = [trees.fit(x, y).predict(x_val, True, num_iteration=n) for n in range(1, 9)]
    for fitted in model, model.estimator_:
        expected = recompute(steps, y_val, WEIGHTS)[1]
        assert fitted.predict_proba(x_val) == pytest.approx(expected, abs=1e-4)


def test_misuse_names_its_cause():
    stopper, rows = LightGBMStopper(), lightgbm.Dataset(*table()[:2])
    pipeline, (x, y, x_val, y_val) = (
        make_pipeline(StandardScaler(), lightgbm.LGBMClassifier()),
        table(),
    )
    held_out = {"eval_X": x_val, "eval_y": y_val, "callbacks": [stopper]}
    routed = {f"lgbmclassifier__{name}": value for name, value in held_out.items()}
    for misuse, cause in [
        (lambda: pipeline.fit(x, y, **routed), "Pipeline"),
        (lambda: train(BINARY, 2, stopper, valid_sets=None), "held-out rows"),
        (lambda: train(BINARY | {"objective": "l2"}, 2, stopper), "objective regression"),
        (lambda: train(BINARY | {"n_iter_no_change": 3}, 2, stopper), "early_stopping_round"),
        (lambda: train(BINARY, 2, callbacks=[stopper, lightgbm.early_stopping(1)]), "Remove it"),
        (lambda: lightgbm.cv(BINARY, rows, 2, callbacks=[stopper]), "in cv"),
        (lambda: stopper.predict_proba(table()[2]), "no model yet"),
    ]:
        with pytest.raises(InputError, match=cause):
            misuse()


def test_what_the_last_release_saved_predicts_the_same():
    booster, (rows, expected) = (
        lightgbm.Booster(model_file=RELEASED / "lightgbm.txt"),
        released("lightgbm"),
    )
    assert LightGBMStopper.calibrated_proba(booster, rows) == expected


def test_the_example():
    names = run_example("lightgbm")
    assert log_loss(names["y_test"], names["probabilities"]) < 0.7
