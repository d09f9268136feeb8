"""Long files are scored and written a block of rows at a time, which changes no result."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import rtc_bench


def plain_scores(probabilities, labels, weights):
    is_true = np.eye(probabilities.shape[1])[labels]
    # ECE looks only at the classes that occur, and at the second if those are two.
    present = np.unique(labels)
    shares = probabilities[:, present] / probabilities[:, present].sum(axis=1, keepdims=True)
    judged = np.full(len(labels), 1) if len(present) == 2 else shares.argmax(axis=1)
    forecast = shares[np.arange(len(labels)), judged]
    gaps = pd.Series(weights * (forecast - (present[judged] == labels)))
    losses = {
        "logloss": -np.log((probabilities * is_true).sum(axis=1)),
        "brier": np.square(probabilities - is_true).sum(axis=1),
        "error": probabilities.argmax(axis=1) != labels,
    }
    ece = gaps.groupby(np.minimum(forecast * 15 // 1, 14)).sum().abs().sum() / weights.sum()
    return {name: np.average(one, weights=weights) for name, one in losses.items()} | {"ece": ece}


@pytest.mark.parametrize(
    ("n_present", "method", "output"), [(2, "ts", "p.parquet"), (9, "affine", "p.csv")]
)
def test_scores_and_probabilities_are_those_of_the_whole(cli, n_present, method, output):
    rng = np.random.default_rng(0)
    logits, weights = 2 * rng.normal(size=(7000, 10)), rng.random(7000)
    labels = (logits + 2 * rng.gumbel(size=logits.shape))[:, :n_present].argmax(axis=1)
    np.savez("t.npz", z=logits, y=labels, w=weights)
    flags = ["--weight=w", f"--calibrator={method}", f"--output={output}", "--save=c.json"]
    answer = json.loads(cli("calibrate", "t.npz", "--target=y", "--json", *flags).stdout)

    expected = rtc_bench.load_calibrator("c.json").predict_proba(logits)
    written = pd.read_csv(output) if output == "p.csv" else pd.read_parquet(output)
    np.testing.assert_allclose(written, np.c_[labels, weights, expected], rtol=1e-9, atol=1e-15)
    for ours, whole in ((answer, softmax(logits, axis=1)), (answer["calibrated"], expected)):
        plain = plain_scores(whole, labels, weights)
        assert {name: ours[name] for name in plain} == pytest.approx(plain, abs=1e-5)
