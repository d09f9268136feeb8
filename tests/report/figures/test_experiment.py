from drawing import caption_of, dots_by_label, figures_of
from frames import NEW, PAPER, PAPER_CRITERIA, PLUG_INS, REFINED, full_scores, results_of, without

from rtc_bench.analysis.names import procedure_label
from rtc_bench.analysis.procedures import BASELINE, PRIOR, TOP_TEN, Procedure


def test_plug_ins_are_drawn_and_one_that_runs_lack_shrinks_nothing():
    scores = full_scores([*PAPER, *NEW, *PLUG_INS], models=["mine:Net"])
    scores = without(
        scores, [PLUG_INS[1], TOP_TEN[2], Procedure("logloss", "sms")], "dataset == 'b'"
    )
    figures = figures_of(results_of(scores, "split == 1"))

    rules = [Procedure(name) for name in (*PAPER_CRITERIA, PRIOR.criterion)] + PLUG_INS[:1]
    on_both = dict.fromkeys(map(procedure_label, rules), 2)
    assert dots_by_label(figures["criteria-logloss-default-all"]) == {"Logloss": 2, **on_both}
    assert dots_by_label(figures["oracle-regret"]) == on_both
    (apart,) = (
        dots_by_label(figure)
        for name, figure in figures.items()
        if name.startswith("criteria-logloss-default-all-")
    )
    assert (apart["bare:rule+Isotonic"], apart["Logloss+TS"]) == (1, 1)
    assert list(dots_by_label(figures["procedures-default"]).values()) == [2, 2, 2, 2, 2, 1]
    calibrators = {
        label.removeprefix("Logloss+"): count
        for label, count in dots_by_label(figures["calibrators-default"]).items()
        if label.startswith("Logloss+")
    }
    assert calibrators == {"TS": 2, "Affine": 2, "SVS": 2, "SMS": 1, "mine:Platt": 2}
    assert "2 runs on b" in caption_of(figures["calibrators-default"])
    ticks = [tick.get_text() for tick in figures["stopping-times-all"].axes[0].get_xticklabels()]
    assert ticks[-3:] == ["TS-Ref.-Prior", "a/b.py:Rule", "bare:rule (1 of 2 datasets)"]
    assert "split 1" in figures["training-curve-a"].get_suptitle()
    assert "with a prior" in figures["validation-subsamples-prior"].get_suptitle()


def test_each_image_dataset_has_a_named_panel_of_its_own_in_the_studies():
    scores = full_scores([BASELINE, REFINED], models=["resnet18"], suite="vision")
    figures = figures_of(results_of(scores, "split >= 0"), "patience", "validation-subsamples")
    for name, n_lines in (("patience", 2), ("validation-subsamples", 3)):
        panels = figures[name].axes
        assert [axes.get_title() for axes in panels] == ["ResNet-18\na", "ResNet-18\nb"]
        # One more is the dashed line at 0.
        assert [len(axes.lines) for axes in panels] == [n_lines + 1] * 2
