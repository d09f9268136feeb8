from frames import NEW, PLUG_INS, evidence_of, full_scores, without

from rtc_bench.analysis.procedures import (
    BASELINE,
    PAPER,
    PAPER_CRITERIA,
    PRIOR,
    TOP_TEN,
    Procedure,
    rows_of,
)
from rtc_bench.report.figures import boxes, style
from rtc_bench.report.figures.experiment import CurveChoice, experiment_figures
from rtc_bench.report.figures.studies import study_figures


def test_plug_ins_are_drawn_and_one_that_runs_lack_shrinks_nothing(monkeypatch):
    drawn = []
    monkeypatch.setattr(
        boxes, "draw_boxes", lambda *given, **_: drawn.append(given) or style.panels(1, 3)[0]
    )
    scores = full_scores([*PAPER, *NEW, *PLUG_INS], models=["mine:Net"])
    scores = without(
        scores, [PLUG_INS[1], TOP_TEN[2], Procedure("logloss", "sms")], "dataset == 'b'"
    )
    evidence = evidence_of(scores, "split == 1")
    figures, shown = {}, {}
    for source in (experiment_figures(evidence, CurveChoice()), study_figures(evidence)):
        for stem, figures[stem] in source:
            if drawn:
                table, procedures, _ = drawn.pop()
                shown[stem] = {p: len(rows_of(table, [p])) for p in procedures}

    rules = [Procedure(name) for name in (*PAPER_CRITERIA, PRIOR.criterion)] + PLUG_INS[:1]
    assert shown["criteria-logloss-default-all"] == dict.fromkeys([PAPER[0], *rules], 2)
    assert shown["oracle-regret"] == dict.fromkeys(rules, 2)
    (apart,) = (n for stem, n in shown.items() if stem.startswith("criteria-logloss-default-all-"))
    assert (apart[PLUG_INS[1]], apart[BASELINE]) == (1, 1)
    assert list(shown["procedures-default"].values()) == [2, 2, 2, 2, 2, 1]
    calibrators = {
        p.calibration: n for p, n in shown["calibrators-default"].items() if p[0] == "logloss"
    }
    assert calibrators == {"ts": 2, "affine": 2, "svs": 2, "sms": 1, "mine:Platt": 2}
    assert "2 runs on b" in " ".join(figures["calibrators-default"].get_supxlabel().split())
    ticks = [tick.get_text() for tick in figures["stopping-times-all"].axes[0].get_xticklabels()]
    assert ticks[-3:] == ["TS-Ref.-Prior", "a/b.py:Rule", "bare:rule"]
    assert "split 1" in figures["training-curve-a"].get_suptitle()
    assert "with a prior" in figures["validation-subsamples-prior"].get_suptitle()


def test_each_image_dataset_has_a_named_panel_of_its_own_in_the_studies():
    evidence = evidence_of(full_scores(models=["resnet18"], suite="vision"), "split >= 0")
    figures = dict(study_figures(evidence))
    for stem, n_lines in (("patience", 2), ("validation-subsamples", 3)):
        panels = figures[stem].axes
        assert [axes.get_title() for axes in panels] == ["ResNet-18\na", "ResNet-18\nb"]
        # One more is the dashed line at 0.
        assert [len(axes.lines) for axes in panels] == [n_lines + 1] * 2
