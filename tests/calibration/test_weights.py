import numpy as np
import plain
import pytest
from sklearn.model_selection import StratifiedKFold

import rtc_bench
from rtc_bench.calibration import metrics
from rtc_bench.calibration.calibrators import built_in
from rtc_bench.calibration.criteria import CRITERIA
from rtc_bench.calibration.predictions import Predictions


@pytest.fixture(params=[2, 5])
def rows(request):
    """Logits with ties, labels, and whole-number weights. Of five classes, one has no weight."""
    rng = np.random.default_rng(0)
    logits, labels = plain.noisy_logits(rng, 300, request.param)
    return logits.round(1), labels, rng.integers(4, size=300) * (labels != 3)


def test_whole_number_weights_equal_repeated_rows(rows):
    logits, labels, weights = rows
    repeated = logits.repeat(weights, axis=0), labels.repeat(weights)
    beta = rtc_bench.fit_temperature(*repeated)
    assert rtc_bench.fit_temperature(*rows) == pytest.approx(beta, 1e-5)
    for options in [(loss, way) for loss in ("logloss", "brier") for way in ("ts", "isotonic")]:
        parts = rtc_bench.decompose(logits, labels, *options, sample_weight=weights)
        assert vars(parts) == pytest.approx(vars(rtc_bench.decompose(*repeated, *options)))
    fitted = rtc_bench.fit_calibrator(logits[:50], labels[:50], "ts")
    expected = fitted.test_scores(Predictions(*repeated))
    assert fitted.test_scores(Predictions(*rows)) == pytest.approx(expected)
    probabilities = plain.calibrated(logits[:50], labels[:50], logits)
    scores = metrics.score_probabilities(probabilities, labels, weights)
    assert scores == pytest.approx(expected, abs=1e-4)
    shares = metrics.frequency_losses(labels, weights)
    assert shares == pytest.approx(metrics.frequency_losses(repeated[1]))
    for name in ("logloss", "brier", "error", "auroc"):
        criterion = CRITERIA[name]
        assert criterion(Predictions(*rows)) == pytest.approx(criterion(Predictions(*repeated)))


def test_smoothing_counts_the_rows_that_have_any_weight(rows):
    logits, labels, weights = rows
    scaled = plain.calibrated(logits.repeat(weights, 0), labels.repeat(weights), logits, False)
    losses = plain.row_losses(np.log(plain.smoothed(scaled, np.count_nonzero(weights))), labels)
    assert rtc_bench.ts_refinement(*rows) == pytest.approx(np.average(losses, weights=weights))


def test_cross_validation_weighs_the_fit_and_the_held_out_rows(rows):
    logits, labels, weights = rows[0], rows[1], rows[2] + 1
    losses = np.empty(len(labels))
    for fit, held in StratifiedKFold(5, shuffle=True, random_state=0).split(labels, labels):
        repeated = fit.repeat(weights[fit])
        scaled = plain.calibrated(logits[repeated], labels[repeated], logits[held], False)
        losses[held] = plain.row_losses(np.log(plain.smoothed(scaled, len(fit))), labels[held])
    value = CRITERIA["ts-refinement-cv5"](Predictions(logits, labels, weights))
    assert value == pytest.approx(np.average(losses, weights=weights))


def test_weights_of_zero_leave_rows_out_and_their_scale_is_immaterial(rows):
    logits, labels, weights = rows
    weighted = Predictions(logits, labels, 1e308 * (weights > 0))
    subset = Predictions(logits[weights > 0], labels[weights > 0])
    for criterion in CRITERIA.values():
        assert criterion(weighted) == pytest.approx(criterion(subset))
    for kind in built_in().values():
        ours, expected = (kind().fit_predictions(v).test_scores(v) for v in (weighted, subset))
        assert ours == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, -1], "row 1 is -1"),
        ([np.nan, 1], "row 0 is nan"),
        ([1, np.inf], "row 1 is inf"),
        ([0, 0], "all 0"),
        ([1], r"shape \(2,\)"),
    ],
)
def test_bad_weights_are_refused(weights, cause):
    with pytest.raises(ValueError, match=cause):
        rtc_bench.fit_temperature([2, -1], [0, 1], sample_weight=weights)
