import re
import textwrap

import numpy as np
import pandas as pd
import pytest
import torch
import xgboost
from frames import BASE, REFINED, WOBBLE, evidence_of, splits_of

import rtc_bench
from rtc_bench.analysis.procedures import AUTO, AUTO_CONTROL, BASELINE, TOP_TEN, UNCALIBRATED
from rtc_bench.report.advice import what_to_do

ONE_STEP = (AUTO, AUTO_CONTROL, REFINED, BASELINE)


def scores_with(gains, **labels):
    """Each procedure's loss is that of the usual early stopping, less its gain on each split."""
    losses = {procedure: BASE - gain for procedure, gain in gains.items()}
    return splits_of({UNCALIBRATED: BASE} | losses, **labels)


def advised(scores, **notes):
    return "\n".join(what_to_do(evidence_of(scores, **notes)))


@pytest.mark.parametrize(
    ("ahead", "words"),
    [
        ({AUTO_CONTROL: 0.053}, "Change to Auto-Ref.+Auto, which changes the loss by −10% ["),
        ({TOP_TEN[1]: 0.2}, "Change to Auto-Ref.+Auto"),
        ({TOP_TEN[2]: 0.1}, "Change to Refine, average weights"),
        ({("logloss", "svs"): 0.1}, 'criterion="logloss", calibrator="svs"'),
        ({("mine:Rule", "ts"): 0.1}, "Change to mine:Rule+TS"),
    ],
)
def test_a_clear_gain_gets_the_default_unless_another_is_clearly_ahead(ahead, words):
    gains = {one: gain + WOBBLE for one, gain in ({AUTO: 0.051} | ahead).items()}
    assert words in advised(scores_with(gains))


@pytest.mark.parametrize("gain", [0, 0.001 + WOBBLE, -0.1 + WOBBLE, 0.001 + WOBBLE / 1000])
def test_where_nothing_differs_there_is_no_code(gain):
    printed = advised(scores_with({AUTO: gain, TOP_TEN[1]: 0.01 + 9 * WOBBLE}))
    assert ("Nothing is worth changing" in printed, "rtc_bench" in printed) == (True, False)


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        (scores_with({AUTO: 0.02 + 8 * WOBBLE}), r"too early to tell.*\n.* use --splits \d\d"),
        (scores_with({AUTO: 0.002 + 20 * WOBBLE}), r"too early to tell.*\n.* use --splits 20"),
        (
            splits_of({UNCALIBRATED: [0.5] * 20, AUTO: [0.4, 0.58] * 10}),
            "More splits would not tell",
        ),
        (scores_with({AUTO: 0.1}).query("split == 0"), "1 split is too few .* --splits 20"),
        (scores_with({AUTO: 0.1 + WOBBLE}, n_effective=29.0), "Too few independent groups"),
        (scores_with({AUTO: 0.1}), "too early to tell"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_gain_that_cannot_be_told_from_noise_says_what_would_tell(scores, words):
    printed = advised(scores)
    assert re.search(words, printed)
    assert not re.search("rtc_bench|nan", printed)


def test_five_tables_are_too_few_to_pool_and_seven_are_enough():
    def on(n_tables):
        return advised(
            pd.concat(
                scores_with({AUTO: 0.05 + index / 100 + WOBBLE}, dataset=f"t{index}", model=model)
                for index in range(n_tables)
                for model in ("mlp", "realmlp", "xgboost")
            )
        )

    assert "5 tables are too few to tell what to change. It takes at least 7." in on(5)
    assert re.findall("splits of (t.)", on(5)) == [f"t{index}" for index in range(5)]
    assert on(7).count("on 7 tables") == 3


@pytest.mark.filterwarnings("error:Only the calibrator")
@pytest.mark.parametrize(
    ("model", "procedure"),
    [("mlp", one) for one in (*ONE_STEP, TOP_TEN[2])]
    + [("xgboost", one) for one in ONE_STEP]
    + [("mine:Net", BASELINE)],
)
def test_the_printed_code_runs_the_advised_procedure(model, procedure):
    printed = advised(scores_with({procedure: 0.1 + WOBBLE}, model=model), protocol={"weight": "w"})
    assert ("val_weights" in printed) == (model != "xgboost" or procedure == AUTO_CONTROL)
    lines = textwrap.dedent(printed.split("]:\n")[1]).splitlines()
    first, *rest = (line for line in lines if not line.startswith("#"))
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=90)
    rows = torch.tensor(rng.normal(size=(90, 3)) + np.eye(3)[labels]).float()
    matrix, network = xgboost.DMatrix(rows.numpy(), labels), torch.nn.Linear(3, 3)
    parameters = {"objective": "multi:softprob", "num_class": 3}
    own = {"rtc_bench": rtc_bench, "patience": 3, "val_labels": labels, "model": network}
    own |= {
        "x_val": rows,
        "x_test": rows,
        "test_logits": rows,
        "val_matrix": matrix,
        "test_matrix": matrix,
    }
    own |= {"val_logits": network(rows).detach(), "val_weights": rng.random(90)}
    if model == "xgboost":
        own["model"] = xgboost.train(parameters, matrix, 2)
        own["val_logits"] = own["model"].predict(matrix, output_margin=True)
    exec(first, own)
    if "callbacks" in own:
        own["booster"] = xgboost.train(parameters, matrix, 2, callbacks=own["callbacks"])
    exec("\n".join(rest), own)
    if procedure == AUTO_CONTROL:
        after = (
            own["model"].predict(matrix, output_margin=True)
            if model == "xgboost"
            else network(rows).detach()
        )
        assert not np.allclose(after, own["val_logits"])
    elif procedure == AUTO:
        assert own.get("callbacks", [own.get("stopper")])[0].folded.name == "auto"
    else:
        assert f'calibrator="{procedure.calibration}"' in first
        assert own["probabilities"].sum(axis=1) == pytest.approx(np.ones(90))
