import numpy as np
import plain
import pytest
from scipy.special import softmax

import rtc_bench

LOGITS, LABELS = plain.noisy_logits(np.random.default_rng(0), 100, 2)
FUNCTIONS = ["fit_temperature", "ts_refinement", "decompose", "fit_calibrator"]


@pytest.mark.filterwarnings("ignore::rtc_bench.TemperatureBoundWarning")
@pytest.mark.parametrize("name", FUNCTIONS)
def test_probabilities_are_refused_and_logits_are_not(name):
    function, probabilities = getattr(rtc_bench, name), softmax(LOGITS, axis=1)
    for form in (probabilities, probabilities.astype(np.float16), probabilities[:, 1:]):
        with pytest.raises(ValueError, match="probabilities, not logits"):
            function(form, LABELS)
    untrained = 0.2 + np.cos(np.arange(100)) / 10
    for form in (LOGITS, np.log(probabilities), probabilities - 1, untrained, np.eye(2)[LABELS]):
        function(form, LABELS)


def test_the_probabilities_of_a_rare_event_are_refused():
    rng = np.random.default_rng(0)
    probabilities = 0.3 * rng.random(2000) ** 4
    with pytest.raises(ValueError, match="probabilities, not logits"):
        rtc_bench.fit_calibrator(probabilities, rng.random(2000) < probabilities)


def test_margins_around_the_log_odds_of_two_in_three_are_not_taken_for_probabilities():
    rng = np.random.default_rng(0)
    chances = rng.uniform(0.4, 0.92, 2000)
    margins = 0.66 + (chances - 0.66) / 2
    assert rtc_bench.fit_calibrator(margins, rng.random(2000) < chances).beta > 1


def test_a_calibrator_refuses_a_batch_of_probabilities_but_no_single_row():
    calibrator, probabilities = rtc_bench.fit_calibrator(LOGITS, LABELS), softmax(LOGITS, axis=1)
    for form in probabilities, probabilities[:, 1]:
        with pytest.raises(ValueError, match="probabilities, not logits"):
            calibrator.predict_proba(form)
    assert calibrator.predict_proba([[0.3, 0.7]]).shape == (1, 2)


def test_isotonic_regression_interpolates_between_the_tiniest_probabilities():
    calibrator = rtc_bench.fit_calibrator([-730, -715, 5], [0, 1, 1], "isotonic")
    # e^−720 lies e^−5 of the way from e^−730 to e^−715, and smoothing adds an eighth.
    expected = 0.75 * np.exp(-5) + 1 / 8
    assert calibrator.predict_proba([-720])[0, 1] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("masked", range(3))
def test_masked_entries_are_refused(masked):
    arrays = [np.ma.array(part) for part in (LOGITS, LABELS, np.ones(100))]
    assert rtc_bench.ts_refinement(*arrays) == rtc_bench.ts_refinement(LOGITS, LABELS)
    arrays[masked][3] = np.ma.masked
    with pytest.raises(ValueError, match="masked entries"):
        rtc_bench.ts_refinement(*arrays)
