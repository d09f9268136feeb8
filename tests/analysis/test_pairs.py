import numpy as np
import pandas as pd
import pytest
from frames import REFINED, pairs_of

from rtc_bench.analysis.pairs import paired_losses
from rtc_bench.analysis.procedures import BASELINE


@pytest.mark.parametrize("metric", ["logloss", "auroc"])
def test_splits_are_averaged_before_the_ratio(metric):
    scores = pairs_of({"a": [(0.1, 0.2), (0.3, 0.1)]})
    assert paired_losses(scores, [REFINED], metric)["change"].item() == pytest.approx(-25)
    by_split = paired_losses(scores, [REFINED], metric, by_split=True)["change"]
    assert by_split.tolist() == pytest.approx([100, -200 / 3])


def test_experiments_are_never_averaged_together():
    scores = pairs_of({"a": [(1, 2)]})
    with pytest.raises(ValueError, match="one experiment"):
        paired_losses(pd.concat([scores, scores.assign(experiment="other")]), [REFINED])


def test_each_procedure_is_compared_on_the_runs_that_it_shares_with_the_baseline():
    scores = pairs_of({"a": [(1, 0.5), (9, None), (np.nan, 7)], "b": [(1, None)]})
    table = paired_losses(scores, [BASELINE, REFINED])
    assert table[["change", "n_splits"]].to_numpy().tolist() == [[0, 2], [-50, 1], [0, 1]]


def test_a_zero_baseline_has_a_stated_rule():
    scores = pairs_of({"a": [(0, 0)], "b": [(0, 0.1)]})
    table = paired_losses(scores, [REFINED])
    assert table["change"].tolist() == [0, 100]
