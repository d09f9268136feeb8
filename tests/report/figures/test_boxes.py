from drawing import figure_of, figures_of
from frames import PAPER, REFINED, full_scores, results_of

from rtc_bench.analysis.procedures import BASELINE, Procedure


def test_the_legend_clears_a_dot_at_the_bottom_of_the_axis():
    scores = full_scores(PAPER, n_splits=1)
    scores.loc[scores.eval("dataset == 'a' and criterion != 'logloss'"), "logloss"] = 0.0
    results = results_of(scores, changes="word " * 99)
    figure = figure_of(results, "criteria-logloss-default-all", laid_out=True)
    (axes,) = figure.axes
    lowest_dot, radius = axes.transData.transform((0, -100))[1], 2 * figure.dpi / 72
    assert axes.get_legend().get_window_extent().y1 < lowest_dot - radius


def test_boxes_clip_before_their_quantiles_and_the_scatter_does_not():
    scores = full_scores([BASELINE, REFINED], models=["mlp"], n_splits=1, logloss=[1.0, 1, 1, 9])
    figures = figures_of(results_of(scores), "boxplot-default-all", "validation-size-default")
    lines = figures["boxplot-default-all"].axes[0].lines
    assert {float(y) for line in lines for y in line.get_ydata()} == {0, 10, 25, 50, 75, 90}
    (dots,) = figures["validation-size-default"].axes[0].collections
    assert dots.get_offsets().tolist() == [[3200, 0], [3200, 800]]
    assert list(dots.get_array()) == [2, 10]


def test_many_long_names_stay_apart_and_inside_the_figure(no_boxes):
    models = [f"{'folder/' * 20}nets.py:Net{index}" for index in range(10)]
    procedures = [BASELINE, *(Procedure(f"{'rules.' * 30}:Rule{index}") for index in range(9))]
    # The title of a figure ends with its setting.
    scores = full_scores(procedures, "a", models, n_splits=1, setting="W" * 200)
    figure = figure_of(results_of(scores), f"criteria-logloss-{'W' * 200}-all", laid_out=True)
    names = [text for axes in figure.axes for text in axes.get_legend().get_texts()]
    ticks = figure.axes[-1].get_xticklabels()
    assert len({text.get_text() for text in [*names, *ticks]}) == 20
    for text in [*names, *ticks, *figure.texts]:
        assert all(figure.bbox.contains(*corner) for corner in text.get_window_extent().corners())
