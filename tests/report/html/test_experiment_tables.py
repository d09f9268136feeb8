import pytest
from drawing import tables_in
from frames import NEW, PAPER, PLUG_INS, REFINED, full_scores, results_of

from rtc_bench.analysis.names import procedure_label
from rtc_bench.analysis.procedures import BASELINE, Procedure
from rtc_bench.report.html.page import render

pytestmark = pytest.mark.usefixtures("no_pictures")

AT_BOUND = "Runs in which β hit a bound"
EVERY = "Every procedure against Logloss+TS"


def test_the_runs_whose_temperature_hit_a_bound_are_listed():
    scores = full_scores([BASELINE, REFINED, Procedure("error")])
    assert AT_BOUND not in tables_in(render(results_of(scores)))
    hit = scores.eval("dataset == 'b' and model == 'mlp' and split == 1 and criterion == 'error'")
    tables = tables_in(render(results_of(scores.assign(beta_at_bound=hit))))
    assert tables[AT_BOUND] == [["b", "MLP", "default", "1", "Accuracy"]]


def test_every_new_procedure_is_in_a_table_and_the_papers_numbers_stay():
    old, new = (full_scores(p, "abcde", ["mlp"]) for p in (PAPER, [*PAPER, *NEW, *PLUG_INS]))
    before, after = (
        tables_in(render(results_of(old))),
        tables_in(render(results_of(new, "split == 0"))),
    )
    # All but the rank.
    assert {(*row[:-1],) for row in before[EVERY]} < {(*row[:-1],) for row in after[EVERY]}
    shown = {*PAPER, *NEW, *PLUG_INS} - {BASELINE}
    assert {row[2] for row in after[EVERY]} == set(map(procedure_label, shown))
    assert "TS-Ref.+TS with a prior on fewer validation rows" in after
