import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import plain
import pytest

from rtc_bench import Stopper, fit_calibrator

Z, Y = plain.waves()
SEPARABLE = np.repeat([[4.0, 0], [0, 4]], 10, axis=0), np.repeat([0, 1], 10)
SST2 = Path(__file__).parents[4] / "shared/data/logits/sst2_gpt2_4shot.parquet"


def criterion(logits, labels, weights=None):
    stopper = Stopper(criterion="auto-refinement")
    stopper.update(logits, labels, sample_weight=weights)
    return stopper.history[0]


@pytest.mark.parametrize(
    ("logits", "labels", "beta", "intercept", "value"),
    [
        (Z, Y, 0.68966, [0, 0, 0], 0.92190),
        (Z + np.array([3, 0, 0]), Y, 0.69127, [-1.0601, 0.5756, 0.4845], 0.99488),
        (Z / 100, Y, 67.738, [0.3155, -0.1125, -0.2031], 1.01054),
        (100 * Z, Y, 0.00717, [0.3268, -0.1062, -0.2205], 1.01668),
        (np.column_stack([Z, np.full(60, -1e9)]), Y, 0.68966, [0, 0, 0, 0], 0.92648),
        (*SEPARABLE, 1.11959, [0, 0], 0.03541),
    ],
)
def test_the_check_values(logits, labels, beta, intercept, value):
    fitted = fit_calibrator(logits, labels, "auto")
    assert fitted.beta == pytest.approx(beta, rel=1e-5, abs=5e-6)
    assert fitted.intercept == pytest.approx(intercept, abs=6e-5)
    assert criterion(logits, labels) == pytest.approx(value, abs=1e-5)


@pytest.mark.parametrize("kind", [kind for kind in plain.KINDS if kind != "huge"])
def test_it_matches_a_slow_version(kind):
    rng = np.random.default_rng(0)
    cases = plain.awkward_cases(kind, 6, sizes=(7, 45, 200), classes=(2, 3, 6))
    for case, (logits, labels) in enumerate(cases):
        offsets = rng.normal(size=logits.shape[1]) * np.ptp(logits, axis=1).min() * (case % 3)
        logits = (logits + offsets).astype(logits.dtype)
        weights = (np.arange(len(labels)) + 1) % 4.0 if case > 3 else None
        probabilities = fit_calibrator(logits, labels, "auto", weights).predict_proba(logits)
        assert probabilities == pytest.approx(plain.auto(logits, labels, logits, weights), abs=1e-4)
        expected = plain.auto_refinement(logits, labels, weights)
        assert criterion(logits, labels, weights) == pytest.approx(expected, abs=3e-5)


def test_of_two_minima_it_takes_the_lower():
    labels = np.arange(4000) % 4 > 0
    logits = np.tile([0, 0.001], (4000, 1))
    fitted = fit_calibrator(logits, labels, "auto", intercept=False)
    assert fitted.predict_proba(logits[:1])[0] == pytest.approx([0.25, 0.75], abs=1e-3)
    assert not fitted.intercept.any()


def test_many_classes_need_less_than_twice_the_logits_memory():
    logits, labels = plain.noisy_logits(np.random.default_rng(0), 40_000, 200)
    logits[:, :50] += 3
    fit_calibrator(logits[:9], labels[:9], "auto")  # Compiling takes memory too.
    tracemalloc.start()
    fitted = fit_calibrator(logits, labels, "auto")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * logits.nbytes
    assert fitted.intercept[50:].mean() - fitted.intercept[:50].mean() == pytest.approx(1.8, 0.02)


@pytest.mark.skipif(not SST2.exists(), reason="It reads logits that are not shipped")
def test_a_hundred_rows_mend_a_language_models_offset():
    table = pd.read_parquet(SST2).sample(frac=1, random_state=0)
    logits, labels = table[["z0", "z1"]].to_numpy(), table["label"].to_numpy()
    probabilities = fit_calibrator(logits[:100], labels[:100]).predict_proba(logits[100:])
    assert plain.logloss(np.log(probabilities), labels[100:]) < 0.33  # `ts` gives 0.65.


@pytest.mark.parametrize("n_classes", [2, 7])
@pytest.mark.parametrize("weighted", [False, True])
def test_two_rows_that_are_wrong_out_of_all_scale_do_not_undo_the_model(n_classes, weighted):
    rng = np.random.default_rng(0)
    logits = 6 * rng.normal(size=(3000, n_classes))
    labels = (logits / 2 + rng.gumbel(size=logits.shape)).argmax(axis=1)
    weights = rng.uniform(0.5, 1.5, 3000) if weighted else None
    wild = logits.copy()
    wild[[0, 1], labels[:2]] = -13_000
    betas, values = [], []
    for own in logits, wild:
        betas.append(fit_calibrator(own, labels, sample_weight=weights).beta)
        (stopper := Stopper()).update(own, labels, sample_weight=weights)
        values += stopper.history
    assert betas[1] == pytest.approx(betas[0], rel=0.01)
    lost = 2 if weights is None else weights[:2].sum() / weights.mean()
    assert values[1] - values[0] == pytest.approx(lost * np.log(1e30) / 3000, rel=0.05)


def test_many_such_rows_are_calibrated_and_not_given_up():
    rng = np.random.default_rng(0)
    margins, labels = rng.normal(size=1000), rng.integers(2, size=1000)
    margins[:200] *= 10_000
    probabilities = fit_calibrator(margins, labels).predict_proba(margins)
    assert -np.log(probabilities[range(1000), labels]).mean() < 0.7
