import json
import math
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit, softmax
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import rtc_bench
from rtc_bench.report.figures.reliability import reliability_table

# The values that the paper's own code gives for these rows.
LOGITS = np.array(
    [(4, 0, 0), (3, 1, 0), (0, 2, 1), (0, 3, 0), (1, 0, 5), (2, 0, 1), (0, 1, 2), (1, 4, 0)], float
)
LABELS = np.array([0, 1, 1, 1, 2, 2, 2, 0])
EXPECTED = {"logloss": 0.95177, "brier": 0.58507, "error": 0.375, "ece": 0.22689}
EXPECTED |= {"beta": 0.52971, "ts_refinement": 0.83800}
ANIMALS = np.array(["owl", "cat", "dog"])


def table(columns=("a", "b", "c"), labels=LABELS, values=LOGITS):
    return pd.DataFrame(values, columns=columns).assign(y=labels)


@pytest.fixture
def calibrate(cli):
    """Run the command on a DataFrame, text or path; `.answer` is its JSON."""

    def run(content, *flags, status=0):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        if isinstance(content, str):
            Path("t.csv").write_bytes(content.encode())
            content = Path("t.csv")
        result = cli("calibrate", content, "--target", "y", "--json", *flags)
        assert result.exit_code == status, result.stderr
        result.answer = json.loads(result.stdout) if status == 0 else None
        return result

    return run


def assert_expected(answer):
    assert {key: answer[key] for key in EXPECTED} == pytest.approx(EXPECTED, abs=1e-5)


LAYOUTS = {
    "by position": table(),
    "by name": table(ANIMALS, ANIMALS[LABELS]),
    "by name within text": table([f"Logit[{a.upper()}]" for a in ANIMALS], ANIMALS[LABELS]),
    "numbered out of order": table(["z0", "z1", "z2"])[["z2", "y", "z0", "z1"]],
    "columns from 1": table(["z1", "z2", "z3"]),
    "labels from 1": table(labels=LABELS + 1),
    "both from 1": table(["z1", "z2", "z3"], LABELS + 1),
    "labels as floats": table(labels=LABELS * 1.0),
    "sorted text labels": table(labels=np.sort(ANIMALS)[LABELS]),
    "other columns": table(["z0", "z1", "z2"]).assign(weight=0.5, file="x.png", epoch=3),
    "pandas index": table().to_csv(),
    "european": "Logits\n\n" + table(values=LOGITS + 0.5).to_csv(sep=";", decimal=",", index=False),
    "savetxt": "# a b c y\n" + table().astype(float).to_csv(sep=" ", header=False, index=False),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_give_the_papers_values(calibrate, layout):
    assert_expected(calibrate(LAYOUTS[layout]).answer)


def test_formats_give_the_papers_values(calibrate):
    np.savez("t.npz", logits=LOGITS.astype(np.float16), y=LABELS, classes=ANIMALS)
    pd.DataFrame({"logits": list(LOGITS), "y": LABELS}).to_parquet("t.parquet")
    table().to_excel("t.xlsx", index=False)
    for name in ("t.npz", "t.parquet", "t.xlsx"):
        assert_expected(calibrate(Path(name)).answer)


def test_the_parts_add_up_and_refinement_is_the_least_loss(calibrate):
    result = calibrate(table(["z0", "z1", "z2"]))
    least = minimize_scalar(lambda beta: log_loss(LABELS, softmax(beta * LOGITS, axis=1)))
    assert result.answer["refinement"] == pytest.approx(least.fun, abs=1e-6)
    assert result.answer["calibration"] == pytest.approx(0.95177 - least.fun, abs=1e-5)
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("column", "positive", "negative"),
    [("m", 1, 0), ("m", 1, -1), ("m", True, False), ("m", "Yes", "no"), ("z_bad", "bad", "good")],
)
def test_binary_margin(calibrate, column, positive, negative):
    answer = calibrate(pd.DataFrame({column: 0.5, "y": [positive] * 3 + [negative]})).answer
    assert answer["beta"] == pytest.approx(2 * math.log(3))


def test_a_class_without_rows_still_counts(calibrate):
    result = calibrate(table(labels=[0, 0, 1, 0], values=[(2, 0, 0)] * 2 + [(0, 2, 0)] * 2))
    assert result.answer["beta"] == pytest.approx(0.89588, abs=1e-5)
    assert result.answer["ts_refinement"] == pytest.approx(0.75204, abs=1e-5)
    assert "No row has the class of 'c'" in result.stderr


def test_twelve_numbered_columns_are_not_taken_for_two(calibrate):
    values = np.random.default_rng(0).normal(size=(8, 12))
    answer = calibrate(table([f"z{k}" for k in range(12)], LABELS % 2, values)).answer
    assert len(answer["classes"]) == 12


def test_probabilities(calibrate):
    probabilities = table(values=softmax(LOGITS, axis=1))
    assert_expected(calibrate(probabilities, "--probabilities").answer)
    assert_expected(calibrate(probabilities).answer)
    assert "-3 in row 2 is outside [0, 1]" in (
        calibrate(table(values=LOGITS - 3), "--probabilities", status=2).stderr
    )
    apart = table(values=expit(LOGITS))
    assert "row 2 sum to 1.982" in calibrate(apart, "--probabilities", status=2).stderr
    assert "--probabilities or --logits" in calibrate(apart, status=2).stderr
    as_given = log_loss(LABELS, softmax(expit(LOGITS), axis=1))
    assert calibrate(apart, "--logits").answer["logloss"] == pytest.approx(as_given)


@pytest.mark.parametrize("text", ["a,b,y\n1,0,0\n1,0,0\n0,1,1\n0,1,0", "p,y\n0,0\n0,0\n1,1\n1,0"])
def test_probabilities_of_exactly_0_and_1(calibrate, text):
    answer = calibrate(text, "--probabilities").answer
    assert (answer["logloss"], answer["beta"]) == pytest.approx((17.26939, 0.015904), rel=1e-4)


@pytest.mark.parametrize(
    ("text", "log_beta", "bound"),
    [("a,b,y\n2,0,0\n0,2,1\n", 16, "upper"), ("a,b,y\n" + "0,1,0\n" * 3 + "0,1,1\n", -16, "lower")],
)
def test_a_bound_is_said(calibrate, text, log_beta, bound):
    result = calibrate(text)
    assert (result.answer["beta"], result.answer["at_bound"]) == (math.exp(log_beta), True)
    assert f"{bound} bound" in result.stderr


@pytest.fixture
def checkpoints():
    """Step 2 is calibrated but noisy; step 10 ranks better but is overconfident, as is its copy."""
    rng = np.random.default_rng(0)
    truth = 2 * rng.normal(size=(500, 3))
    labels = (truth + rng.gumbel(size=truth.shape)).argmax(axis=1)
    noisy = 0.6 * (truth + 1.2 * rng.normal(size=truth.shape))
    return {11: 5 * truth, 1: 0.01 * noisy, 10: 5 * truth, 2: noisy}, labels


def test_each_criterion_picks_its_step(calibrate, checkpoints):
    steps, labels = checkpoints
    rows = pd.concat(table(labels=labels, values=z).assign(Epoch=s) for s, z in steps.items())
    answer = calibrate(rows.sample(frac=1, random_state=0), "--step", "epoch").answer
    losses = {row["step"]: row["logloss"] for row in answer["steps"]}
    assert list(losses) == [1, 2, 10, 11]
    assert losses == pytest.approx({s: log_loss(labels, softmax(z, 1)) for s, z in steps.items()})

    answer = calibrate(rows, "--step", "epoch").answer
    assert (answer["picks"]["logloss"], answer["picks"]["ts-refinement"]) == (2, 10)
    assert (answer["step"], answer["logloss"]) == (10, pytest.approx(losses[10]))
    assert answer["step"] == answer["picks"]["auto-refinement"]
    assert "differ from those of step" in calibrate(rows[1:], "--step", "epoch", status=2).stderr
    assert "--step" in calibrate(rows, status=2).stderr

    np.savez("t.npz", logits=np.stack(list(steps.values())), y=labels, epoch=list(steps))
    assert calibrate(Path("t.npz"), "--step", "epoch").answer["picks"] == answer["picks"]
    assert "4 checkpoints. Add --step step" in calibrate(Path("t.npz"), status=2).stderr
    named = rows.rename(columns={"a": "z0", "b": "z1", "c": "z2"})
    assert "Add --step Epoch" in calibrate(named, status=2).stderr
    assert calibrate(named, "--drop", "epoch").answer["rows"] == 2000


def test_an_offset_does_not_decide_the_step_unless_the_papers_method_is_asked_for(
    calibrate, shifted
):
    noisy = shifted["m"] - 2 + np.random.default_rng(1).normal(0, 1, len(shifted))
    rows = pd.concat([shifted.assign(m=noisy, s=1), shifted.assign(s=2)])
    assert calibrate(rows, "--step", "s").answer["step"] == 2
    assert calibrate(rows, "--step", "s", "--calibrator", "ts").answer["step"] == 1


def test_steps_with_one_class_have_no_auroc(calibrate):
    calibrate("m,y\n1.5,1\n-2,0\n3,1\n1,0\n", "--save=c.json")
    rows = "s,m,y\nlast,1.5,1\nlast,-2,1\nbest,3,1\nbest,-1,1\n"
    result = calibrate(rows, "--step", "s", "--load=c.json")
    assert [(row["step"], row["auroc"]) for row in result.answer["steps"]] == [
        ("last", None),
        ("best", None),
    ]
    assert "auroc" not in result.answer["picks"]


@pytest.mark.parametrize(("name", "read"), [("p.csv", pd.read_csv), ("p.parquet", pd.read_parquet)])
def test_written_probabilities_cover_rows_without_a_label(calibrate, name, read):
    logits = np.vstack([LOGITS, [1, 2, 3]])
    rows = table(ANIMALS, [*ANIMALS[LABELS], None], logits).assign(file=list("abcdefghi"))
    assert_expected(calibrate(rows, "--output", name, "--calibrator", "ts").answer)
    written = read(name)
    assert list(written) == ["y", "file", "p_owl", "p_cat", "p_dog"]
    assert "".join(written["file"]) == "abcdefghi"
    smoothed = (8 * softmax(0.52971 * logits, axis=1) + 1 / 3) / 9
    np.testing.assert_allclose(written.iloc[:, 2:], smoothed, atol=1e-5)


def test_users_text_stays_text(calibrate):
    rows = pd.DataFrame({"m": [2, -1.5, 3, 1], "y": ["=1+1", "$\\frac$"] * 2, "@who": "-me"})
    calibrate(rows, "--output", "p.csv", "--diagram", "d.svg", "--positive", "=1+1")
    written = pd.read_csv("p.csv")
    assert (written["y"][0], written["'@who"][0]) == ("'=1+1", "'-me")
    calibrate(rows.assign(m=-rows["m"]).rename(columns={"m": "z $\\frac$"}), "--diagram", "d.svg")
    assert "Predicted probability of class $\\frac$" in Path("d.svg").read_text()


def test_reliability_table_against_scikit_learn_and_scipy():
    rng = np.random.default_rng(0)
    forecast = rng.uniform(0.2, 1, 500)
    labels = (rng.random(500) < forecast**2).astype(int)
    ours = reliability_table(np.column_stack([1 - forecast, forecast]), labels)
    observed, predicted = calibration_curve(labels, forecast, n_bins=15)
    np.testing.assert_allclose(ours[["observed", "forecast"]].T, [observed, predicted])
    for row in ours.itertuples():
        test = binomtest(round(row.observed * row.n_rows), row.n_rows)
        assert (row.low, row.high) == pytest.approx(test.proportion_ci(method="wilson"), abs=1e-6)


def test_the_multiclass_diagram_shows_the_gaps_that_ece_sums():
    bins = reliability_table(softmax(LOGITS, axis=1), LABELS)
    gaps = (bins["forecast"] - bins["observed"]).abs()
    assert gaps @ bins["n_rows"] / 8 == pytest.approx(EXPECTED["ece"], abs=1e-5)


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        ("a,b,y\n1,2,0\n1,,1\n", [], "column 'b': '' in row 3 is not a number"),
        ("a,b,y\n1,2,0\n1,inf,1\n", [], "'b': inf in row 3"),
        ("a,b,y\n1,2,0\n1,3,0\n1,oops,1\n", [], "'oops' in row 4"),
        ("z0,z1,y\n1,nan,0\n2,nan,1\n", [], "column 'z1': 'nan' in row 2"),
        (table(labels=[*LABELS[:-1], 7]), [], "4 labels ('0', '1', '2', '7'), which do not fit"),
        (table()[["a", "y"]], [], "a binary margin, but the target has 3 labels"),
        (table(["p_owl", "p_cat", "hound"], ANIMALS[LABELS]), [], "paired in two ways"),
        (table(["z0", "z1", "z2"]).assign(p0=0.2, p1=0.3, p2=0.5), [], "Leave one set out"),
        (pd.DataFrame({"n": [3, 5, 9] * 8, "m": 0.5, "y": [0, 1] * 12}), [], "may not all be"),
        (table(ANIMALS, ANIMALS[LABELS], LOGITS / 3).assign(epoch=3), [], "goes to --step"),
        ("a,y\nx,0\nz,1\n", [], "no column holds logits"),
        (table().assign(s=range(8)), ["--step", "s"], "step '0' has 1 labelled row"),
        (table().assign(s=[1] * 7 + [None]), ["--step", "s"], "in row 9 names no step"),
        (table(), ["--step", "epoch"], "--step 'epoch' is not a column"),
        (table(), ["--output", "t.csv"], "would overwrite"),
        (table(), ["--diagram", "d.bmp"], ".png, .pdf, .svg"),
        (table(), ["--calibrator", "platt"], "Unknown calibrator 'platt'"),
        (table()[:4], ["--calibrator", "all"], "takes 5 labelled rows"),
        (table(), ["--save", "c.txt"], "ends in .json"),
        (table(), ["--load", "absent.json"], "is not a file"),
        (table().assign(w=[1] * 7 + [-1]), ["--weight", "w"], "'w' has '-1' in row 9"),
        (table().assign(w=0), ["--weight", "w"], "is 0 in every row"),
        (table(), ["--weight", "y"], "'y' is given to two of"),
        (Path("absent.csv"), [], "absent.csv: it does not exist"),
    ],
)
def test_bad_input(calibrate, content, flags, cause):
    assert cause in calibrate(content, *flags, status=2).stderr


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"logits": LOGITS, "labels": LABELS}, "'logits' (8, 3), 'labels' (8,)"),
        ({"logits": LOGITS.T, "y": LABELS}, "no array has a row for each of the 8 labels"),
        ({"logits": LOGITS, "y": softmax(LOGITS, axis=1)}, "one label for each row"),
        ({"logits": LOGITS, "y": LABELS.astype(object)}, "Save numbers or strings"),
    ],
)
def test_bad_npz(calibrate, arrays, cause):
    np.savez("t.npz", **arrays)
    assert cause in calibrate(Path("t.npz"), status=2).stderr


def test_it_loads_neither_torch_nor_matplotlib():
    table().to_csv("t.csv", index=False)
    code = (
        "import sys; from rtc_bench.cli.app import app;"
        "app(['calibrate', 't.csv', '--target', 'y'], standalone_mode=False);"
        "print({'torch', 'matplotlib'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "Logloss 0.95177" in output
    assert output.endswith("set()\n")


@pytest.fixture
def shifted():
    """Margins whose classes were weighted in training, as with XGBoost's scale_pos_weight."""
    rng = np.random.default_rng(0)
    truth = rng.normal(-2.5, 1.5, 3000)
    return pd.DataFrame({"m": truth + 2, "y": 1 * (rng.random(3000) < expit(truth))})


def test_the_default_mends_an_offset_and_the_temperature_is_still_plain(calibrate, shifted):
    answer = calibrate(shifted, "--output", "p.csv", "--save", "c.json").answer
    written, saved = pd.read_csv("p.csv")["p_1"], rtc_bench.load_calibrator("c.json")
    margin = saved.beta * shifted["m"] + saved.intercept[1] - saved.intercept[0]
    np.testing.assert_allclose(written, expit(margin))
    assert written.mean() == pytest.approx(shifted["y"].mean(), abs=0.002)
    assert answer["calibrated"]["logloss"] == pytest.approx(log_loss(shifted["y"], written))
    plain = minimize_scalar(lambda beta: log_loss(shifted["y"], expit(beta * shifted["m"])))
    assert (answer["beta"], answer["refinement"]) == pytest.approx((plain.x, plain.fun), abs=1e-4)

    result = calibrate(shifted, "--calibrator", "affine", "--diagram", "d.svg")
    platt = LogisticRegression(C=1e9).fit(shifted[["m"]], shifted["y"])
    expected = log_loss(shifted["y"], platt.predict_proba(shifted[["m"]]))
    assert result.answer["calibrated"]["logloss"] == pytest.approx(expected, abs=1e-4)
    assert "After affine" in Path("d.svg").read_text()


def test_a_comparison_is_not_won_by_overfitting(calibrate, shifted):
    calibrated = shifted[:300].assign(m=shifted["m"] - 2)
    own = {name: calibrate(calibrated, "--calibrator", name).answer for name in ("ts", "isotonic")}
    assert own["isotonic"]["calibrated"]["logloss"] < own["ts"]["calibrated"]["logloss"]
    answer = calibrate(calibrated, "--calibrator", "isotonic", "--calibrator", "ts").answer
    assert (answer["calibrator"], answer["calibrated"]) == ("ts", own["ts"]["calibrated"])

    answer = calibrate(shifted, "--calibrator", "all", "--save", "c.json").answer
    assert set(answer["cross_validated"]) >= {"none", "ts", "affine", "isotonic", "svs", "sms"}
    assert answer["cross_validated"]["none"]["logloss"] == pytest.approx(answer["logloss"])
    assert rtc_bench.load_calibrator("c.json").name == answer["calibrator"]
    assert answer["calibrator"] in ("auto", "affine", "svs", "sms")


def test_whole_weights_count_as_repeated_rows(calibrate):
    counts = np.array([3, 1, 0, 2, 1, 1, 4, 1])
    weighted = calibrate(table().assign(w=counts), "--weight", "w").answer
    repeated = calibrate(table().loc[np.repeat(range(8), counts)]).answer
    for key in ("beta", "refinement", "logloss", "brier", "error", "ece"):
        assert weighted[key] == pytest.approx(repeated[key], abs=1e-5)


@pytest.mark.parametrize("method", ["ts", "isotonic", "sms"])
def test_a_saved_calibrator_applies_to_rows_without_labels(cli, calibrate, method):
    rows = table(ANIMALS, ANIMALS[LABELS])
    fitted = calibrate(rows, "--calibrator", method, "--save", "c.json").answer
    assert calibrate(rows, "--load", "c.json").answer == fitted

    rows[["dog", "owl", "cat"]][:3].to_csv("new.csv", index=False)
    assert cli("calibrate", "new.csv", "--load", "c.json", "--output", "p.csv").exit_code == 0
    expected = rtc_bench.fit_calibrator(LOGITS, LABELS, method).predict_proba(LOGITS[:3])
    np.testing.assert_allclose(pd.read_csv("p.csv")[["p_owl", "p_cat", "p_dog"]], expected)


def test_a_calibrator_from_python_takes_the_columns_in_order(cli):
    calibrator = rtc_bench.fit_calibrator(LOGITS, LABELS)
    calibrator.save("c.json")
    np.savez("new.npz", z=LOGITS)
    assert cli("calibrate", "new.npz", "--load", "c.json", "--output", "p.csv").exit_code == 0
    np.testing.assert_allclose(pd.read_csv("p.csv"), calibrator.predict_proba(LOGITS))
    np.savez("new.npz", z=LOGITS[:, :2])
    result = cli("calibrate", "new.npz", "--load", "c.json", "--output", "p.csv")
    assert "is for 3 classes, but new.npz has 2" in result.stderr
    assert "can only write --output" in cli("calibrate", "new.npz", "--load", "c.json").stderr


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (table(["a", "b", "d"]), [], "differ in 'c'"),
        (table().assign(d=0.5), [], "differ in 'd'"),
        (table(labels=LABELS + 1), [], "the labels '3' are not among"),
        (table(), ["--probabilities"], "fitted to logits, and not to probabilities"),
        (table(values=softmax(LOGITS, axis=1)), [], "was fitted to logits"),
        (table(), ["--calibrator", "ts"], "--load fits nothing"),
    ],
)
def test_a_saved_calibrator_refuses_another_layout(calibrate, content, flags, cause):
    calibrate(table(), "--save", "c.json")
    assert cause in calibrate(content, "--load", "c.json", *flags, status=2).stderr


@pytest.mark.parametrize("other", ["weight", "probability", "sample_weight", "age"])
def test_an_unrelated_column_is_not_taken_for_a_class(calibrate, shifted, other):
    rows = pd.DataFrame({other: 0.5, "logit": shifted["m"], "y": shifted["y"]})
    assert "--weight or --drop" in calibrate(rows, status=2).stderr
    assert calibrate(rows, "--drop", other).answer["beta"] == calibrate(shifted).answer["beta"]


def test_columns_that_are_paired_by_position_are_said(calibrate):
    assert "'a' is '0', 'b' is '1'" in calibrate(table()).stderr


@pytest.mark.parametrize(
    "names", [["NA", "EU", "AS"], ["null", "None", "nan"], ["1", "2", "NA"], ["0", "N/A", "-"]]
)
@pytest.mark.parametrize("prefix", ["", "z_"])
def test_a_word_that_names_a_column_is_a_class(calibrate, names, prefix):
    assert_expected(calibrate(table([prefix + n for n in names], np.array(names)[LABELS])).answer)


@pytest.mark.parametrize("names", [["NA", "cat", "dog"], ["-", "no", "yes"], ["a", "b", "null"]])
def test_a_free_column_does_not_make_a_class_of_na(calibrate, names):
    rows = table(["z0", "z1", "z2"], np.array(names)[LABELS])
    assert "may be a class or a missing label. Add --missing=" in calibrate(rows, status=2).stderr


def test_na_beside_other_regions_is_a_class_by_position(calibrate):
    assert_expected(calibrate(table(labels=np.array(["AS", "EU", "NA"])[LABELS])).answer)


def test_na_without_a_column_is_no_label(calibrate):
    rows = table(ANIMALS, [*ANIMALS[LABELS], "NA"], np.vstack([LOGITS, [1, 2, 3]]))
    assert_expected(calibrate(rows).answer)


def test_flags_say_how_the_file_is_written(calibrate):
    rows = table(labels=np.array(["ą", "ę", "ż"])[LABELS], values=LOGITS + 1.125)
    Path("t.txt").write_bytes(rows.to_csv(sep=":", decimal=",", index=False).encode("cp1250"))
    answer = calibrate(Path("t.txt"), "--sep", ":", "--decimal", ",", "--encoding", "cp1250").answer
    assert_expected(answer)
    assert answer["classes"] == ["ą", "ę", "ż"]


def test_memory_stays_within_three_times_the_logits(calibrate):
    rng = np.random.default_rng(0)
    logits, labels = rng.standard_normal((20_000, 100), np.float32), rng.integers(100, size=20_000)
    np.savez("small.npz", z=logits[:200, :3], y=labels[:200] % 3)
    calibrate(Path("small.npz"), "--output", "p.parquet")  # Imports and compiles.
    np.savez("t.npz", z=logits, y=labels)
    tracemalloc.start()
    try:
        calibrate(Path("t.npz"), "--output", "p.parquet")
        assert tracemalloc.get_traced_memory()[1] < 3 * logits.nbytes
    finally:
        tracemalloc.stop()
