from frames import NEW, PAPER, PLUG_INS, REFINED, evidence_of, full_scores

from rtc_bench.analysis.procedures import (
    PAPER_CRITERIA,
    PRIOR,
    Procedure,
    other_calibrators,
    stopping_rules,
)
from rtc_bench.analysis.verdict import decide


def test_every_criterion_and_calibrator_has_one_place():
    crossed = [Procedure(name, "isotonic") for name in ("brier", "ts-refinement")]
    rare = [Procedure("brier", "rare"), Procedure("raw", "none")]
    scores = full_scores([*PLUG_INS, *rare, *crossed, *NEW, *PAPER], "a", n_splits=1)
    built_in = [Procedure(name) for name in (*PAPER_CRITERIA, PRIOR.criterion)]
    assert stopping_rules(scores) == [*built_in, *PLUG_INS[:2], rare[1]]
    assert set(decide(evidence_of(scores)).procedures) == {REFINED, *PLUG_INS, *rare, crossed[1]}
    assert set(other_calibrators(scores)) == {*NEW[-6:], *PLUG_INS[1:], rare[0], crossed[1]}
    assert decide(evidence_of(full_scores([*PAPER, *NEW], "a", ["mlp"]))).procedures == [REFINED]
