from frames import NEW, PAPER, PAPER_CRITERIA, PLUG_INS, full_scores

from rtc_bench.analysis.procedures import (
    PRIOR,
    Procedure,
    added_by_user,
    other_calibrators,
    stopping_rules,
)


def test_every_criterion_and_calibrator_has_one_place():
    crossed = [Procedure(name, "isotonic") for name in ("brier", "ts-refinement")]
    rare = [Procedure("brier", "rare"), Procedure("raw", "none")]
    scores = full_scores([*PLUG_INS, *rare, *crossed, *NEW, *PAPER], "a", n_splits=1)
    built_in = [Procedure(name) for name in (*PAPER_CRITERIA, PRIOR.criterion)]
    assert stopping_rules(scores) == [*built_in, *PLUG_INS[:2], rare[1]]
    assert set(added_by_user(scores)) == {*PLUG_INS, *rare, crossed[1]}
    assert set(other_calibrators(scores)) == {*NEW[-6:], *PLUG_INS[1:], rare[0], crossed[1]}
    assert added_by_user(full_scores([*PAPER, *NEW], "a", ["mlp"])) == []


def test_an_average_is_no_stopping_rule_under_any_calibrator():
    scores = full_scores([Procedure("logloss"), Procedure("logloss-top10", "ts-prior")])
    assert stopping_rules(scores) == [Procedure("logloss")]
