"""--group, --time and --weight, from the file to the scores."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.metrics import log_loss, roc_auc_score
from sweeps import RESULTS, with_example

import rtc_bench
from rtc_bench.data.checks import find_warnings
from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.data.sources.paths import open_tables
from rtc_bench.errors import InputError
from rtc_bench.models import find_model
from rtc_bench.models.base import Training
from rtc_bench.store.trajectory import Trajectory

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"row": np.arange(600) + 0.5, "x": RNG.normal(size=600)}).assign(
    customer=[f"C{number}" for number in RNG.integers(100, size=600)],
    day=pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(90, size=600), "D"),
    y=lambda frame: (frame["x"] + RNG.logistic(size=600) > 0).astype(int),
    w=lambda frame: RNG.integers(1, 4, 600) * (1 + 3 * frame["y"]),
)
ALL = {"group": "customer", "time": "day", "weight": "w"}


def load(frame=FRAME, max_rows=None, **choices):
    frame.to_csv("t.csv", index=False, date_format="%d/%m/%Y")
    return open_tables(Path("t.csv"), ColumnChoices("y", **choices))[0].load(max_rows)


@pytest.mark.parametrize("max_rows", [None, 400])
def test_the_columns_split_and_weigh_the_rows_but_are_no_features(max_rows):
    frame = FRAME.assign(w=FRAME["w"].mask(FRAME.index < 10, 0))
    table = load(frame, max_rows, splits=2, **ALL)
    assert table.numerical_names + table.categorical_names == ("row", "x")
    assert table.left_out[0] == "10 rows of weight 0"
    assert "roll forward" in " ".join(table.notes)
    split = table.split(1)
    parts = split.problem.train, split.problem.val, split.problem.test
    train, val, test = rows = [frame.iloc[part.numerical[:, 0].astype(int)] for part in parts]
    assert train["day"].max() < val["day"].min() <= val["day"].max() < test["day"].min()
    assert sum(one["customer"].nunique() for one in rows) == pd.concat(rows)["customer"].nunique()
    weights = split.problem.train_weights, split.val_weights, split.test_weights
    for one, found in zip(rows, weights, strict=True):
        np.testing.assert_allclose(found, one["w"] / one["w"].mean())


def test_each_role_is_in_the_fingerprint_and_splits_only_with_time():
    frame = FRAME[["x", "y"]].assign(k=np.arange(600) % 50 + 1)
    choices = [{"drop": ("k",)}, {"group": "k"}, {"weight": "k"}, {"time": "k"}]
    found = [load(frame, **one).fingerprint() for one in [*choices, {"time": "k", "splits": 2}]]
    assert len(set(found)) == 5
    assert found[0] == load(FRAME[["x", "y"]]).fingerprint()
    assert found[1] == load(frame, group="k", splits=9).fingerprint()


def test_warnings_are_of_the_splits_that_are_made():
    thrice = pd.concat([FRAME] * 3)
    assert find_warnings(load(thrice, group="customer", weight="w")) == ()
    late = FRAME.assign(y=FRAME["y"].mask(FRAME["day"] > "2024-03-25", 2))
    warnings = find_warnings(load(late, time="day", drop=("customer",)))
    assert "without a training row in some splits: '2'" in warnings[-1]


@pytest.mark.parametrize(
    ("role", "values", "said"),
    [
        *(("weight", [1] * 599 + [bad], "0 or more .* row 601") for bad in (-1, "", "inf", "x")),
        ("weight", 0, "is 0 in every row"),
        ("weight", FRAME["day"], "a finite number"),
        ("time", [*range(599), ""], "a date or a number .* row 601"),
        ("time", "spring", "a date or a number .* 'spring'"),
        ("time", [1, 2, 3, 4] * 150, "4 different times are too few for 3 splits"),
        ("group", ["a"] * 599 + [""], "needs a group .* row 601"),
        ("group", ["a", "b"] * 300, "2 different groups are too few"),
    ],
)
def test_unfit_columns_are_refused(role, values, said):
    with pytest.raises(InputError, match=said):
        load(FRAME.assign(k=values), splits=3, **{role: "k"})


def test_a_column_has_one_role():
    with pytest.raises(InputError, match="both --target and --weight"):
        load(weight="y")


@pytest.mark.parametrize(
    ("name", "autograd"), [("xgboost", False), ("mlp", False), ("realmlp", False), ("mlp", True)]
)
def test_models_learn_the_weighted_class_shares(name, autograd, monkeypatch):
    labels = np.arange(600) % 2
    problem = load(FRAME[["x"]].assign(y=labels, w=1 + 3 * labels), weight="w").split(0).problem
    kind = find_model(name, "tabular")
    if autograd:
        network = kind(problem, Training(kind.defaults, 1, 0)).network
        monkeypatch.setattr(type(network), "by_hand", lambda _: None)
    for weights, share in ((problem.train_weights, 0.8), (None, 0.5)):
        model = kind(replace(problem, train_weights=weights), Training(kind.defaults, 20, 0))
        predicted = []
        for _ in range(20):
            model.step()
            predicted.append(softmax(model.logits("test"), axis=1)[:, 1])
        assert np.mean(predicted[10:]) == pytest.approx(share, abs=0.1)


def weighted_loss(logits, labels, sample_weight):
    return log_loss(labels, softmax(np.float64(logits), axis=1), sample_weight=sample_weight)


def test_scores_studies_and_replay_are_weighted(cli):
    split = load(weight="w", group="customer").split(0)
    Path("spec.yaml").write_text(json.dumps({"data": "t.csv", "target": "y", "group": "customer"}))
    flags = ["--model=xgboost", "--splits=1", "--steps=5", "--keep-logits"]
    ran = cli("run", "--spec=spec.yaml", "--weight=w", *flags)
    assert "What to do" in ran.stdout
    results = rtc_bench.replay(criteria=[weighted_loss], calibrators=["isotonic"])
    scores = results.scores.set_index(["criterion", "calibration"])
    steps = list(Trajectory(next((RESULTS / "logits").iterdir())))
    val, test = (split.val_labels, split.val_weights), (split.test_labels, split.test_weights)

    def calibrated(val_logits, test_logits):
        beta = minimize_scalar(lambda b: weighted_loss(b * val_logits, *val), (0.5, 1)).x
        smoothed = len(val[0]) * softmax(np.float64(beta * test_logits), axis=1) + 0.5
        return weighted_loss(np.log(smoothed), *test)

    curve = [weighted_loss(step.val_logits, *val) for step in steps]
    assert list(results.curves["val_logloss"]) == pytest.approx(curve, rel=1e-5)
    best, row = steps[np.argmin(curve)], scores.loc["logloss", "ts"]
    area = roc_auc_score(test[0], best.test_logits[:, 1], sample_weight=test[1])
    assert [row["logloss"], row["auroc"]] == pytest.approx([calibrated(*best[:2]), area], rel=1e-3)
    assert scores.loc["weighted_loss", "ts"]["logloss"] == row["logloss"]
    mean = (np.mean([step[part] for step in steps], axis=0) for part in (0, 1))
    sizes, averages = results.studies["validation_size"], scores.loc["logloss-top10"]
    assert averages["logloss"].iloc[0] == pytest.approx(calibrated(*mean), rel=1e-3)
    whole = sizes.query("size == n_val and criterion == 'logloss'")
    assert whole["logloss"].item() == pytest.approx(row["logloss"])
    shares = np.bincount(split.problem.train_labels, split.problem.train_weights)
    chance = weighted_loss(np.tile(np.log(shares), (len(test[0]), 1)), *test)
    assert row["chance_logloss"] == pytest.approx(chance, abs=2e-3)
    totals = FRAME.groupby("customer")["w"].sum()
    assert row["n_effective"] == pytest.approx(totals.sum() ** 2 / (totals**2).sum())


@pytest.mark.parametrize(
    ("which", "said"), [(0, "uses_train_weights"), (2, "`sample_weight`"), (4, "`sample_weight`")]
)
def test_plugins_that_would_ignore_weights_are_refused_before_training(cli, which, said):
    load()
    plugin = with_example()[which : which + 2]
    ran = cli("run", "--data=t.csv", "--target=y", "--weight=w", *plugin)
    assert (ran.exit_code, said in ran.stderr, RESULTS.exists()) == (2, True, False)
