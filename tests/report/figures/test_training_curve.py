import pytest
from drawing import figure_of
from frames import full_scores, results_of

from rtc_bench.analysis.procedures import BASELINE


def test_the_curve_is_split_by_the_unsmoothed_refinement():
    results = results_of(full_scores([BASELINE], "a", ["resnet18"], suite="vision"), "split >= 0")
    figure = figure_of(results, "training-curve-a", curves=[["a"], 1])
    loss, refinement, calibration = (line.get_ydata() for line in figure.axes[0].lines)
    curve = results.curves.query("split == 1")
    assert loss.tolist() == curve["val_logloss"].tolist()
    assert refinement.tolist() == curve["val_refinement"].tolist()
    assert calibration == pytest.approx(loss - refinement)
