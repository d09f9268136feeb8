from itertools import combinations

import numpy as np
from drawing import figures_of
from frames import full_scores, results_of
from matplotlib.colors import to_rgb

from rtc_bench.analysis.procedures import BASELINE

# Machado, Oliveira and Fernandes (2009), on linear RGB.
SIGHT = {
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
}


def least_distance(colours, matrix):
    seen = ((np.array(list(map(to_rgb, colours))) ** 2.2) @ np.transpose(matrix)).clip(0) ** (
        1 / 2.2
    )
    return min(np.linalg.norm(a - b) for a, b in combinations(seen, 2))


def test_colours_that_share_a_figure_stay_apart_for_colour_blind_readers():
    scores = full_scores([BASELINE], "a", ["mlp", "realmlp", "xgboost"], 1, suite="vision")
    figures = figures_of(results_of(scores, "split == 0"), "boxplot", "training-curve-a")
    models = [one.get_facecolor() for one in figures["boxplot"].axes[0].get_legend().get_patches()]
    parts = [line.get_color() for line in figures["training-curve-a"].axes[0].lines]
    assert (len(models), len(parts)) == (3, 3)
    for matrix in SIGHT.values():
        assert min(least_distance(models, matrix), least_distance(parts, matrix)) > 0.3
    confused = [(0.33, 0.66, 0.41), (0.77, 0.31, 0.32)]  # A green and a red.
    assert least_distance(confused, SIGHT["deuteranopia"]) < 0.3
