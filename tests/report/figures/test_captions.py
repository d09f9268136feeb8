from drawing import caption_of, figure_of, figures_of
from frames import REFINED, full_scores, pairs_of, results_of
from numpy import nan

from rtc_bench.analysis.procedures import BASELINE


def test_only_duplicates_of_the_datasets_shown_are_counted():
    scores = full_scores([BASELINE, REFINED], "abc", ["resnet18"], 1, suite="vision")
    results = results_of(scores, "split == 0", data={"a": "1", "b": "1", "c": "2"})
    figures = figures_of(results, "boxplot", "training-curve-c", curves=[["c"]])
    assert "2 datasets, not counting 1 duplicate. " in caption_of(figures["boxplot"])
    assert "preset, 1 dataset. " in caption_of(figures["training-curve-c"])


def boxplot_caption(losses):
    scores = pairs_of(losses).assign(brier=0.5, error=0.5)
    return caption_of(figure_of(results_of(scores), "boxplot-default-all"))


def test_the_runs_that_a_comparison_leaves_out_are_counted():
    losses = {"a": [(1, 0.5), (9, None), (nan, 7)], "b": [(1, None)]}
    assert "3 runs on a, b" in boxplot_caption(losses)


def test_the_rule_for_a_baseline_of_zero_is_stated():
    assert "baseline of 0" in boxplot_caption({"a": [(0, 0)], "b": [(0, 0.1)]})
