import numpy as np
from frames import NEW, PLUG_INS, REFINED, full_scores, without

from rtc_bench.analysis.distance import distances
from rtc_bench.analysis.procedures import BASELINE


def test_a_choice_counts_once_and_only_shared_procedures_are_compared():
    ours = full_scores([BASELINE, REFINED, *NEW[-6:-3], *PLUG_INS[:1]], models=["mlp"], step=1)
    theirs = without(ours, PLUG_INS, "split >= 0")
    theirs = theirs.assign(step=np.where(theirs["criterion"] == "logloss", 1, 2))
    (row,) = distances(ours, theirs).itertuples()
    assert (row.same_choice, row.largest_gap, row.our_change) == (0.5, 0, row.their_change)
