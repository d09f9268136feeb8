"""What every built-in calibrator must do."""

import json

import numpy as np
import plain
import pytest

from rtc_bench import fit_calibrator, load_calibrator
from rtc_bench.calibration import metrics
from rtc_bench.calibration.calibrators import built_in
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.errors import InputError

every_calibrator = pytest.mark.parametrize("kind", built_in().values(), ids=built_in())


@every_calibrator
@pytest.mark.parametrize("n_classes", [2, 5])
def test_test_scores_are_those_of_the_predicted_probabilities(kind, n_classes):
    rng = np.random.default_rng(0)
    calibrator = kind().fit(*plain.noisy_logits(rng, 300, n_classes))
    logits, labels = plain.noisy_logits(rng, 200, n_classes)
    probabilities = calibrator.predict_proba(logits)
    scores = calibrator.test_scores(Predictions(logits, labels))
    assert tuple(scores) == ("logloss", "brier", "error", "auroc", "ece", "smece")
    assert scores == pytest.approx(metrics.score_probabilities(probabilities, labels), rel=1e-5)
    assert scores["logloss"] == pytest.approx(plain.logloss(np.log(probabilities), labels))
    assert scores["brier"] == pytest.approx(plain.brier(probabilities, labels))


@every_calibrator
@pytest.mark.filterwarnings("error")
def test_awkward_logits_give_probabilities(kind):
    for awkward in plain.KINDS:
        for logits, labels in plain.awkward_cases(awkward, 8):
            calibrator = kind().fit(logits, labels)
            probabilities = calibrator.predict_proba(np.vstack([logits, -logits, 0 * logits]))
            assert probabilities.min() >= 0
            np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("name", ["affine", "sms"])
def test_too_many_classes_are_refused(name):
    kind = built_in()[name]
    with pytest.raises(ValueError, match=f"at most {kind.max_classes} classes"):
        kind().fit(np.zeros((2, kind.max_classes + 1)), [0, 1])


@pytest.mark.parametrize("name", built_in())
@pytest.mark.parametrize("n_classes", [2, 4])
def test_a_saved_calibrator_predicts_the_same_and_damage_is_refused(name, n_classes, tmp_path):
    logits, labels = plain.noisy_logits(np.random.default_rng(0), 100, n_classes)
    fitted, path = fit_calibrator(logits, labels, name), tmp_path / "c.json"
    fitted.save(path)
    assert (load_calibrator(path).predict_proba(-logits) == fitted.predict_proba(-logits)).all()
    saved = json.loads(path.read_text())
    for key in saved:
        without = {other: saved[other] for other in saved if other != key}
        wrong = [None, "x", [], [[[0.5]]], [1] * 7, {}, float("nan")]
        for damaged in [without, *({**saved, key: value} for value in wrong)]:
            path.write_text(json.dumps(damaged))
            with pytest.raises(InputError, match=r"c\.json"):
                load_calibrator(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"format": "rtc-bench calib', "damaged"),
        (b"\x80\x04\x95", "not a saved calibrator"),
        (b"[1]", "not a saved calibrator"),
        (b'{"format": "rtc-bench calibrator", "version": 2}', "version 2.*Upgrade"),
    ],
)
def test_other_files_are_refused(content, cause, tmp_path):
    (tmp_path / "c.json").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_calibrator(tmp_path / "c.json")


@every_calibrator
def test_it_predicts_only_once_fitted_and_for_as_many_classes(kind):
    with pytest.raises(InputError, match="not fitted"):
        kind().predict_proba([1.0])
    with pytest.raises(InputError, match="of 2 classes"):
        kind().fit([[1, 2, 3]], [0]).predict_proba([1.0])
