"""However predictions are written, they give the same loss or a refusal that names the cause."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, log_softmax, softmax
from sklearn.metrics import log_loss

RNG = np.random.default_rng(0)
Z = 2 * RNG.normal(size=(600, 12))
Y = (Z + RNG.gumbel(size=Z.shape)).argmax(axis=1)
P = softmax(Z, axis=1)
MARGIN = 2 * RNG.normal(size=600)
BINARY = (RNG.random(600) < expit(MARGIN)).astype(int)
CHURN = np.array(["stayed", "churned"])[BINARY]
ANSWERS = np.array(["No", "Yes"])[BINARY]
WORDS = np.array([f"{letter}fish" for letter in "abcdefghijkl"])
AMOUNT = RNG.normal(size=600)
SST2 = Path(__file__).parents[3] / "shared/data/logits/sst2_gpt2_4shot.parquet"


def many(values=Z, labels=Y, name="z{}", start=0):
    names = [name.format(start + k) for k in range(values.shape[1])]
    return pd.DataFrame(values, columns=names).assign(y=labels)


def one(labels=BINARY, **columns):
    return pd.DataFrame(columns).assign(y=labels)


@pytest.fixture
def calibrate(cli):
    def run(frame, *flags):
        frame.to_csv("t.csv", index=False)
        return cli("calibrate", "t.csv", "--target", "y", "--json", "--calibrator", "ts", *flags)

    return run


def loss_of(result):
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["logloss"]


MANY = {
    "probabilities": many(P),
    "percentages": many(100 * P),
    "percent signs": many(pd.DataFrame(P).map("{:.8%}".format).to_numpy()),
    "labels with numbers": many(labels=[f"class{k}" for k in Y]),
    "columns sorted as text": many(labels=WORDS[Y]).sort_index(axis=1),
    "columns from 1, sorted as text": many(start=1).sort_index(axis=1),
    "ignored rows": pd.concat([many(), many(labels=-100)]),
    "one-hot": pd.get_dummies(many(), columns=["y"]),
    "one-hot lists": many(labels=list(map(str, np.eye(12)[Y]))),
    "lists": one(Y, logits=list(map(str, Z.tolist()))),
    "arrays as NumPy prints them": one(Y, logits=list(map(str, Z))),
    "lists with decimal commas": one(
        Y, logits=[str(row).replace(",", ";").replace(".", ",") for row in Z.tolist()]
    ),
    "lists of NumPy's floats": one(Y, logits=[str(list(row)) for row in Z]),
    "a last row of text": pd.concat([many().assign(file="a"), pd.DataFrame({"file": ["end"]})]),
}
BINARY_FILES = {
    "probability": (one(score=expit(MARGIN)), []),
    "percentage": (one(score=100 * expit(MARGIN)), []),
    "log-probability": (one(log_prob=np.log(expit(MARGIN))), []),
    "unnamed log-probability": (one(score=np.log(expit(MARGIN))), ["--probabilities"]),
    "of class 0": (one(prob_0=expit(-MARGIN)), []),
    "of no": (one(ANSWERS, probNo=expit(-MARGIN)), []),
    "of 0, which is no": (one(ANSWERS, p0=expit(-MARGIN)), []),
    "by name": (one(CHURN, p_churned=expit(MARGIN)), []),
    "by the longer name": (one(np.array(["spam", "not spam"])[BINARY], m_not_spam=MARGIN), []),
    "tensors of one number": (one(m=[f"tensor({m})" for m in MARGIN]), []),
    "beside tensors of labels": (one(m=MARGIN, pred=[f"tensor({y})" for y in BINARY]), []),
    "beside a kind of tree": (one(m=MARGIN, tree_species=WORDS[Y]), []),
    "beside JSON": (one(m=MARGIN, about='{"a": 1}'), []),
    "by flag": (one(CHURN, score=MARGIN), ["--positive", "Churned"]),
    "by a flag with decimals": (one(BINARY * 1.0, m=MARGIN), ["--positive", "1.0"]),
    "flag over name": (one(output_0=MARGIN), ["--positive", "1"]),
    "declared logits": (one(x0=-MARGIN / 2, x1=MARGIN / 2), ["--logits"]),
    "a feature left out": (one(x0=AMOUNT, x1=MARGIN), ["--drop", "x0"]),
    "numbered, by any name": (one(val_0=-MARGIN / 2, val_1=MARGIN / 2), []),
    "yes before no": (one(pos=MARGIN, neg=0), []),
    "names of other words": (one(stay=AMOUNT / 4 - MARGIN / 2, leave=AMOUNT / 4 + MARGIN / 2), []),
    "a marker among the labels": (pd.concat([one(ANSWERS, m=MARGIN), one("-", m=[3])]), []),
}
REFUSED = {
    "an unnamed score": (one(CHURN, score=MARGIN), "'churned' or 'stayed'. Add --positive"),
    "the wrong way": (one(score=-MARGIN), "--positive=0"),
    "the wrong way for its name": (one(CHURN, p_stayed=expit(MARGIN)), "--positive=churned"),
    "swapped columns": (one(z0=MARGIN, z1=-MARGIN), "predicts that class far better"),
    "a weak score against the sorted labels": (
        one(CHURN, prob_0=expit(-MARGIN / 20 - AMOUNT), prob_1=expit(MARGIN / 20 + AMOUNT)),
        "'prob_0' was taken for the class 'churned', but is higher",
    ),
    "one class": (one(np.where(BINARY, "1", ""), m=MARGIN), "all labelled rows are of the class"),
    "checkpoints by their trees": (many().assign(n_estimators=BINARY), "--step n_estimators"),
    "losses": (many(-log_softmax(Z, axis=1)), "predicts that class far better"),
    "words not in sorted order": (many(labels=np.roll(WORDS, 1)[Y]), "far better"),
    "two sorted orders": (many(labels=[f"class{k + 1}" for k in Y]), "paired in two ways"),
    "an amount": (one(amount=AMOUNT, output=MARGIN), "--drop"),
    "a label and its score": (
        one(pred_label=(MARGIN > 0) * 1, pred_score=MARGIN),
        "may not all be",
    ),
    "a weight as a third class": (
        one(Y % 3 + 1, z0=Z[:, 0], z1=Z[:, 1], weight=AMOUNT),
        "may not all be",
    ),
    "a large amount": (one(a=100 * AMOUNT, b=MARGIN), "--drop"),
    "an amount after the classes": (one(a=-MARGIN, b=MARGIN, amount=AMOUNT), "--drop"),
    "a column that says nothing": (one(a=AMOUNT, b=MARGIN), "may not all be"),
    "numbered features": (one(x0=AMOUNT, x1=AMOUNT**2, score=MARGIN), "may not all be"),
    "a feature beside a score": (one(x0=AMOUNT, x1=MARGIN), "may not all be"),
    "features from 1": (one(x1=AMOUNT, x2=MARGIN), "may not all be"),
    "a feature beside the classes": (one(x0=-MARGIN, x1=MARGIN, x2=AMOUNT), "may not all be"),
    "a numbered column that says nothing": (one(a0=AMOUNT, a1=MARGIN), "may not all be"),
    "a column that says little": (one(a=3 * AMOUNT - MARGIN, b=MARGIN), "may not all be"),
    "the top logit": (many(np.c_[Z, Z.max(axis=1)]), "may not all be"),
    "the label's logit": (many(np.c_[Z, Z[np.arange(600), Y]]), "may not all be"),
    "numbered models": (one(BINARY + 1, score_1=MARGIN + AMOUNT, score_2=MARGIN), "may not all be"),
    "a regression's probabilities": (one(prob=1.1 * expit(MARGIN) - 0.1), "unlike logits"),
    "unscored rows": (one(prob=np.where(Y < 4, -1, 100 * expit(MARGIN))), "unlike logits"),
    "no positive score": (one(score=np.log(expit(MARGIN))), "--probabilities or --logits"),
    "another base": (one(log10_odds=MARGIN / np.log(10)), "base 10, but logits are natural"),
    "odds": (one(odds=np.exp(MARGIN)), "--probabilities or --logits"),
    "the top probability": (one(p=expit(abs(MARGIN))), "--probabilities or --logits"),
    "two models": (one(model1=MARGIN + AMOUNT, model2=MARGIN), "--drop"),
    "two models' logits": (one(logit_xgb=MARGIN, logit_mlp=MARGIN + AMOUNT), "--drop"),
    "percentages, each alone": (
        many(100 * expit(Z), name="{}"),
        "do not sum to 1 or 100",
    ),
    "thousandths": (many((1000 * P).round(), name="{}"), "do not sum to 1 or 100"),
    "the top percentage": (one(confidence=100 * expit(abs(MARGIN))), "the confidence in it"),
    "small percentages, or shares": (one(prob_pct=expit(MARGIN)), "--percentages"),
    "a list of one number or two": (one(z=[f"[{int(m)},250]" for m in MARGIN]), "--decimal"),
    "a class without a column": (many(P[:, :5], Y % 5), "do not sum to 1"),
    "votes": (many(500 * P), "--probabilities or --logits"),
    "a logit named so that is none": (one(logit=expit(MARGIN)), "--probabilities or --logits"),
    "points": (one(score=1000 * expit(MARGIN)), "--probabilities or --logits"),
    "predicted labels": (one(pred=(MARGIN > 0) * 1), "--probabilities or --logits"),
    "a marker among probabilities": (one(score=[-1, *expit(MARGIN[1:])]), "-1 in row 2 is outside"),
    "a short list": (one(Y, z=["[1, 2]", *map(str, Z[1:].tolist())]), "row 2 is not a number"),
}


@pytest.mark.parametrize("case", MANY)
def test_many_classes(calibrate, case):
    assert loss_of(calibrate(MANY[case])) == pytest.approx(log_loss(Y, P), abs=1e-6)


def test_the_spaces_in_long_arrays_are_no_separator(calibrate):
    frame = one(Y, logits=list(map(str, np.hstack([Z, Z - 50, Z - 50]))))
    assert loss_of(calibrate(frame)) == pytest.approx(log_loss(Y, P), abs=1e-6)


@pytest.mark.parametrize("case", BINARY_FILES)
def test_two_classes(calibrate, case):
    frame, flags = BINARY_FILES[case]
    assert loss_of(calibrate(frame, *flags)) == pytest.approx(log_loss(BINARY, expit(MARGIN)))


@pytest.mark.parametrize("case", REFUSED)
def test_refusals_write_nothing(calibrate, case):
    frame, cause = REFUSED[case]
    result = calibrate(frame, "--output", "p.csv")
    assert (result.exit_code, Path("p.csv").exists()) == (2, False)
    assert cause in result.stderr


def test_the_rows_of_a_rare_class_are_all_heard(calibrate):
    scores = np.r_[np.arange(30_000) / 1000 - 15, -14.5, -14]
    assert "--positive=0" in calibrate(one(np.arange(30_002) >= 30_000, m=scores) * 1).stderr


def test_minus_infinity_is_a_probability_of_zero(calibrate):
    masked = np.where(Z < -2, -np.inf, Z)
    expected = loss_of(calibrate(many(softmax(masked, axis=1))))
    assert loss_of(calibrate(many(log_softmax(masked, axis=1)))) == pytest.approx(expected)


def test_arrays_of_one_column_and_one_hot_arrays(cli):
    np.savez("a.npz", logits=MARGIN[:, None], y=BINARY[:, None])
    np.savez("b.npz", logits=Z, y=np.eye(12)[Y])
    losses = [
        loss_of(cli("calibrate", name, "--target=y", "--json")) for name in ("a.npz", "b.npz")
    ]
    assert losses == pytest.approx([log_loss(BINARY, expit(MARGIN)), log_loss(Y, P)])


@pytest.mark.parametrize(
    "text", ["score\n0.5\n80\n", "score\r\n0.5\r\n80\r\n", '"score"\n.5\n80', ",score\n0,.5\n1,80"]
)
def test_a_file_of_one_column_is_read_as_the_calibrator_was_fitted(cli, calibrate, text):
    calibrate(one(CHURN, score=100 * expit(MARGIN)), "--positive=churned", "--save=c.json")
    Path("new.csv").write_bytes(text.encode())
    result = cli("calibrate", "new.csv", "--load=c.json", "--output=p.csv")
    assert result.exit_code == 0, result.stderr
    np.testing.assert_allclose(pd.read_csv("p.csv")["p_churned"], [0.005, 0.8], atol=0.03)


@pytest.mark.parametrize("fitted", ["{:.4f}", "{:.4f}%"])
@pytest.mark.parametrize("new", ["0.5\n80", "0.5%\n80%"])
def test_a_percent_sign_in_one_of_two_files_changes_nothing(cli, calibrate, fitted, new):
    calibrate(one(score=list(map(fitted.format, 100 * expit(MARGIN)))), "--save=c.json")
    Path("new.csv").write_text(f"score\n{new}")
    assert cli("calibrate", "new.csv", "--load=c.json", "--output=p.csv").exit_code == 0
    np.testing.assert_allclose(pd.read_csv("p.csv")["p_1"], [0.005, 0.8], atol=0.03)


def test_percentages_of_a_rare_event(cli, calibrate):
    small = one(risk=expit(MARGIN))
    loss = loss_of(calibrate(small, "--percentages", "--save=c.json"))
    assert loss == pytest.approx(log_loss(BINARY, small["risk"] / 100))
    assert (
        "fitted to percentages" in cli("calibrate", "t.csv", "--target=y", "--load=c.json").stderr
    )
    named = one(risk_pct=1.05 * expit(MARGIN))
    assert loss_of(calibrate(named)) == pytest.approx(log_loss(BINARY, named["risk_pct"] / 100))


def test_an_array_is_dropped_by_its_name(cli):
    np.savez("t.npz", logits=Z, probs=P, y=Y)
    result = cli("calibrate", "t.npz", "--target=y", "--drop=probs", "--json")
    assert loss_of(result) == pytest.approx(log_loss(Y, P))


def test_one_column_of_decimal_commas_needs_the_separator(cli, calibrate):
    calibrate(one(score=MARGIN), "--save=c.json")
    Path("new.csv").write_text("score\n-0,5\n2\n")
    command = ["calibrate", "new.csv", "--load=c.json", "--output=p.csv"]
    assert "--sep" in cli(*command).stderr
    assert cli(*command, "--sep=;").exit_code == 0
    np.testing.assert_allclose(pd.read_csv("p.csv")["p_1"], expit([-0.5, 2]), atol=0.03)


def test_a_gap_in_a_file_of_one_column_is_refused(cli, calibrate):
    calibrate(one(score=MARGIN), "--save=c.json")
    Path("new.csv").write_text("score\n-1.5\n\n2\n")
    assert "'' in row 3" in cli("calibrate", "new.csv", "--load=c.json", "--output=p.csv").stderr


# What cb3b39e saved, a new row, and the probabilities that it gave that row.
RELEASED = {
    "three classes": (
        {
            "format": "rtc-bench calibrator",
            "version": 1,
            "method": "ts",
            "n_classes": 3,
            "n_fitted": 50,
            "beta": 1.4651947793021394,
            "smoothing": True,
            "classes": ["0", "1", "2"],
            "columns": ["z_0", "z_1", "z_2"],
            "other_columns": ["y"],
            "probabilities": False,
        },
        {"z": [[1.0, -2.0, 0.5]]},
        [0.663199, 0.014634, 0.322167],
    ),
    "array of one column": (
        {
            "format": "rtc-bench calibrator",
            "version": 1,
            "method": "ts",
            "n_classes": 2,
            "n_fitted": 50,
            "beta": 0.6262632598912214,
            "smoothing": True,
            "classes": ["0", "1"],
            "columns": ["z_0"],
            "other_columns": ["y"],
            "probabilities": False,
        },
        {"z": [[0.5]]},
        [0.423873, 0.576127],
    ),
}


@pytest.mark.parametrize("case", RELEASED)
def test_calibrators_that_the_release_saved(cli, case):
    saved, arrays, expected = RELEASED[case]
    Path("c.json").write_text(json.dumps(saved))
    np.savez("t.npz", **arrays)
    result = cli("calibrate", "t.npz", "--load=c.json", "--output=p.csv")
    assert result.exit_code == 0, result.stderr
    np.testing.assert_allclose(pd.read_csv("p.csv").iloc[0], expected, atol=1e-6)


@pytest.mark.skipif(not SST2.exists(), reason="the real logits are not part of the project")
def test_a_hundred_rows_of_a_language_model_with_an_offset(cli):
    rows = pd.read_parquet(SST2).sample(frac=1, random_state=0)
    rows.assign(label=rows["label"].where(np.arange(len(rows)) < 100)).to_parquet("t.parquet")
    assert cli("calibrate", "t.parquet", "--target=label", "--output=p.csv").exit_code == 0
    held_out = log_loss(rows["label"][100:], pd.read_csv("p.csv")["p_1"][100:])
    assert held_out == pytest.approx(0.29, abs=0.02)
