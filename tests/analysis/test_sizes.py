import numpy as np
import pandas as pd
import pytest
from frames import scores_of

from rtc_bench.analysis import sizes
from rtc_bench.analysis.procedures import PRIOR


def study_of(ratio_by_size):
    spread = np.linspace(0.999, 1.001, 8)
    parts = [scores_of(ratio * spread).assign(size=size) for size, ratio in ratio_by_size.items()]
    return pd.concat(parts, ignore_index=True)


def by_size_of(study, *procedure):
    return sizes.size_comparisons(sizes.size_scores(study, *procedure))


def test_a_size_is_safe_only_if_all_larger_ones_are_and_the_datasets_stay_the_same():
    study = study_of({50: 1.2, 100: 0.99, 200: 1.02, 400: 1.0, 800: 0.97})
    only_one_reaches = scores_of([0.97]).assign(size=1600)
    small = scores_of([9], dataset="small", n_rows=500).assign(size=50)
    by_size = by_size_of(pd.concat([study, only_one_reaches, small]))
    assert by_size["typical"].tolist() == pytest.approx([20, -1, 2, 0, -3, -3], abs=0.03)
    assert sizes.safe_sizes(by_size)["safe_from"].item() == 400
    assert sizes.safe_sizes(by_size[by_size["size"] <= 200])["safe_from"].item() == 0


@pytest.mark.parametrize(("ratio_with_all_rows", "safe_from"), [(0.99, 100), (1.02, 0)])
def test_no_size_is_safe_unless_the_whole_validation_sets_are(ratio_with_all_rows, safe_from):
    whole = scores_of([ratio_with_all_rows] * 8).assign(size=np.repeat(range(201, 209), 2))
    by_size = by_size_of(pd.concat([study_of({50: 1.2, 100: 0.99, 200: 0.99}), whole]))
    assert by_size["size"].tolist() == [50, 100, 200, sizes.WHOLE]
    assert sizes.safe_sizes(by_size)["safe_from"].item() == safe_from


def test_the_prior_is_judged_on_the_runs_that_have_it_and_moves_nothing_else():
    study = study_of({50: 1.2, 100: 0.99})
    prior = study.query("criterion == 'logloss' and dataset == 'd0'")
    both = pd.concat([study, prior.assign(criterion=PRIOR.criterion, logloss=0.45)])
    changes = sizes.size_changes(sizes.size_scores(both, PRIOR))
    assert changes["change"].tolist() == pytest.approx([-10, -10])
    pd.testing.assert_frame_equal(by_size_of(both), by_size_of(study))
    assert sizes.size_scores(study, PRIOR).empty
