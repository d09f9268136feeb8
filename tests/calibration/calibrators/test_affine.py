import numpy as np
import plain
import pytest
from sklearn.linear_model import LogisticRegression

from rtc_bench.calibration.calibrators import built_in

Affine = built_in()["affine"]


def test_check_values():
    predicted = Affine().fit(*plain.waves()).predict_proba([[1, 0, 0], [0, 2, 1]])
    expected = [[0.6132, 0.2028, 0.1840], [0.2101, 0.5423, 0.2476]]
    np.testing.assert_allclose(predicted, expected, atol=6e-5)


def test_two_classes_give_platt_scaling():
    logits, labels = plain.noisy_logits(np.random.default_rng(0), 500, 2)
    margins = logits[:, 1] - logits[:, 0].astype(float) + 3
    platt = LogisticRegression(C=1e12, tol=1e-10).fit(margins[:, None], labels)
    expected = plain.smoothed(platt.predict_proba(margins[:, None]), 500)
    np.testing.assert_allclose(Affine().fit(margins, labels).predict_proba(margins), expected, 1e-4)


@pytest.mark.parametrize("kind", plain.KINDS)
def test_its_loss_is_that_of_a_plain_fit(kind):
    rng = np.random.default_rng(0)
    for logits, labels in plain.awkward_cases(kind, 4, classes=(2, 3, 6)):
        weights = rng.exponential(size=len(labels))
        predicted = Affine().fit(logits, labels, weights).predict_proba(logits)
        # The scale of the logits makes no difference, and the plain fit needs a moderate one.
        centred = plain.centred(logits)
        scale = np.median(np.ptp(centred, axis=1)) or 1
        expected = plain.affine(centred / scale, labels, weights)
        ours, theirs = (
            weights @ plain.row_losses(np.log(p), labels) for p in (predicted, expected)
        )
        assert ours == pytest.approx(theirs, rel=1e-4)
