import tracemalloc
from unittest import mock

import numpy as np
import plain
import pytest

import rtc_bench
from rtc_bench.calibration.predictions import Predictions


@pytest.mark.filterwarnings("ignore::rtc_bench.TemperatureBoundWarning")
@pytest.mark.parametrize("kind", plain.KINDS)
def test_it_agrees_with_the_general_fit_or_leaves_the_rows_to_it(kind):
    n_answered, general = 0, Predictions.fit_beta
    for logits, labels in plain.awkward_cases(kind, 12, (2048, 2501), (3, 10, 32, 45)):
        with mock.patch.object(Predictions, "fit_beta", autospec=True, side_effect=general) as spy:
            beta = rtc_bench.fit_temperature(logits, labels)
        if not spy.called:
            assert beta == pytest.approx(Predictions(logits, labels).beta, rel=3e-6)
            n_answered += 1
    assert n_answered >= 6 or kind != "ordinary"


@pytest.mark.parametrize("n_classes", [3, 40])
@pytest.mark.parametrize("row", [0, 1, 2500])
def test_a_bad_value_is_found_in_or_out_of_the_sample(n_classes, row):
    logits, labels = plain.noisy_logits(np.random.default_rng(0), 2501, n_classes)
    for value in (np.nan, np.inf, -np.inf):
        for column in (labels[row], labels[row] - 1):
            spoiled = logits.copy()
            spoiled[row, column] = value
            with pytest.raises(ValueError, match=f"row {row} holds {value}"):
                rtc_bench.fit_temperature(spoiled, labels)
    for labels[row] in (-1, n_classes):
        with pytest.raises(ValueError, match=f"row {row} is {labels[row]}"):
            rtc_bench.fit_temperature(logits, labels)


def test_it_copies_only_a_sample_of_the_logits():
    logits, labels = plain.noisy_logits(np.random.default_rng(0), 20_000, 50)
    rtc_bench.fit_temperature(logits, labels)
    tracemalloc.start()
    rtc_bench.fit_temperature(logits, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0 < peak < logits.nbytes / 10
