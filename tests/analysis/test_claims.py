import numpy as np
import pandas as pd
import pytest
from frames import NEW, PAPER, PLUG_INS, curves_of, evidence_of, full_scores, scores_of, seeds_of

from rtc_bench.analysis.claims import CLAIMS
from rtc_bench.analysis.evidence import Evidence


def mark_of(statement, scores, curves=None, study=None):
    (claim,) = (claim for claim in CLAIMS if claim.statement.startswith(statement))
    parts = (pd.DataFrame() if part is None else part for part in (curves, study))
    return claim.judge(Evidence(scores, *parts))["mark"].item()


@pytest.mark.parametrize(
    ("ratios", "expected"),
    [
        (np.linspace(0.9, 0.99, 8), "supported"),
        (np.linspace(1.01, 1.1, 8), "contradicted"),
        (np.linspace(0.95, 1.05, 8), "undecided"),
        (np.linspace(0.995, 1.005, 8), "negligible"),
        (np.linspace(0.5, 0.6, 4), "undecided"),
    ],
)
def test_every_comparison_of_procedures_can_come_out_each_way(ratios, expected):
    scores = scores_of(ratios)
    refined = scores["criterion"] == "ts-refinement"
    assert mark_of("Stopping on", scores) == mark_of("The paper's method", scores) == expected
    assert mark_of("Stopping on", seeds_of(ratios)) == expected
    assert mark_of("Accuracy", scores.replace({"criterion": {"logloss": "error"}})) == expected
    assert mark_of("The gain carries over to acc", scores.eval("error = logloss")) == expected
    assert mark_of("The gain carries over to AUROC", scores.eval("auroc = 1 - logloss")) == expected
    scaled = scores.assign(criterion="logloss", calibration=np.where(refined, "ts", "none"))
    assert mark_of("Temperature", scaled) == expected
    study = pd.concat([scores_of([1] * len(ratios)).assign(size=50), scores.assign(size=3200)])
    assert mark_of("The gain needs", scores, study=study) == expected


@pytest.mark.parametrize(
    ("refinement", "n_datasets", "expected"),
    [([3, 2, 1], 8, "supported"), ([2, 1, 3], 8, "contradicted"), ([3, 2, 1], 3, "undecided")],
)
def test_whether_the_minima_differ(refinement, n_datasets, expected):
    curves = curves_of(n_datasets, val_logloss=[5, 4, 6], val_refinement=refinement)
    assert mark_of("Loss and refinement", scores_of([1] * n_datasets), curves) == expected


def test_recording_more_procedures_moves_no_claim():
    old, new = (
        evidence_of(full_scores(procedures, "abcdefg"), "split == 0")
        for procedures in (PAPER, [*PAPER, *NEW, *PLUG_INS])
    )
    for claim in CLAIMS:
        pd.testing.assert_frame_equal(claim.judge(old), claim.judge(new))
