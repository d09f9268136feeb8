import numpy as np
import pytest

from rtc_bench.calibration.calibrators import new_calibrator
from rtc_bench.calibration.metrics import score
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.user_logits.assessment import assess


def draw(seed, n_rows, n_classes):
    rng = np.random.default_rng(seed)
    logits = 2 * rng.normal(size=(n_rows, n_classes)) - np.arange(n_classes) / 2
    return logits, (logits + rng.gumbel(size=logits.shape)).argmax(axis=1), rng.random(n_rows)


@pytest.mark.parametrize(("n_classes", "n_present"), [(2, 2), (3, 2), (5, 4), (3, 1)])
@pytest.mark.parametrize("method", ["ts", "svs"])
def test_scores_in_blocks_are_those_of_the_whole(monkeypatch, n_classes, n_present, method):
    monkeypatch.setattr("rtc_bench.user_logits.scale._BLOCK_CELLS", 50)
    logits, labels, weights = draw(0, 300, n_classes)
    val = Predictions(3 * logits, labels % n_present, weights)
    calibrator = new_calibrator(method).fit_predictions(val)
    fit = assess(val, calibrator)
    for ours, whole in ((fit.raw, score(val)), (fit.calibrated, calibrator.test_scores(val))):
        assert ours == pytest.approx({name: whole[name] for name in ours}, abs=1e-12)
