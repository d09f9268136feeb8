"""Real classifiers' logits, against the figures that `luferrer/expected_cost` publishes for them.

A figure is the logloss out of fold, divided by the entropy of the class shares.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.model_selection import StratifiedKFold

from rtc_bench import fit_calibrator

FOLDER = Path(__file__).parents[3] / "shared/data/logits"
if not FOLDER.is_dir():
    pytest.skip("needs the published logits", allow_module_level=True)

PUBLISHED = pd.read_csv(FOLDER / "published.csv", index_col="name")
ROUNDING = 0.0005


@pytest.mark.parametrize(
    ("method", "column"), [("ts", "nce_temperature"), ("affine", "nce_affine")]
)
@pytest.mark.parametrize("name", PUBLISHED.index)
def test_the_published_loss_is_reproduced(name, method, column):
    frame = pd.read_parquet(FOLDER / f"{name}.parquet")
    labels, logits = frame.pop("label").to_numpy(), frame.to_numpy()
    smoothed, plain = np.empty(len(labels)), np.empty(len(labels))
    for fitted, held in StratifiedKFold(5, shuffle=True, random_state=0).split(logits, labels):
        calibrator = fit_calibrator(logits[fitted], labels[fitted], method)
        smoothed[held] = calibrator.predict_proba(logits[held])[range(len(held)), labels[held]]
        # The published figures have no Laplace smoothing, so the uniform row is taken out again.
        plain[held] = ((len(fitted) + 1) * smoothed[held] - 1 / logits.shape[1]) / len(fitted)

    def normalised_loss(probabilities):
        return -np.log(probabilities).mean() / entropy(np.bincount(labels))

    assert normalised_loss(plain) == pytest.approx(PUBLISHED.loc[name, column], abs=ROUNDING)
    assert normalised_loss(smoothed) == pytest.approx(PUBLISHED.loc[name, column], abs=2 * ROUNDING)
