from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

from rtc_bench.theory import Problem, Spectrum, limit_curve
from rtc_bench.theory.presets import HEATMAP_SHAPES, PRESETS

ROOT = Path(__file__).parents[2]
REFERENCE = ROOT.parent / "shared/reference/theory_heatmap.csv"


@pytest.fixture
def benchmark_module(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return import_module


@pytest.fixture
def published():
    if not REFERENCE.exists():
        pytest.skip("the published cells are not here")
    return pd.read_csv(REFERENCE)


def test_a_tiny_penalty_on_separable_data_agrees_with_brute_force(benchmark_module):
    dense = benchmark_module("theory_dense").dense_loglosses(5, 1, 0.001, 10, [-7], n_nodes=600)
    curve = limit_curve(Problem(10, 0.001, Spectrum.beta(5, 1)), [-7], smoothing=True)
    assert curve["loss"].tolist() == pytest.approx(dense, abs=1e-5)


def test_the_paper_preset_has_the_published_grid(published):
    paper = PRESETS["paper"]
    assert paper.n_cells == len(published)
    assert set(paper.bayes_errors) == set(published["bayes_error"])
    assert set(paper.log10_ratios) == set(published["log10_ratio"])
    assert set(HEATMAP_SHAPES) == set(zip(published["alpha"], published["beta"], strict=True))


def test_a_sample_of_published_cells_agrees(benchmark_module, published, capsys):
    assert benchmark_module("theory_reference").compare(published[::46])
    report = capsys.readouterr().out
    assert "min_refinement: 17 of 17" in report
    assert "gain_percent: 17 of 17" in report


def test_the_benchmark_explains_a_cell_only_if_our_minimum_is_right(
    benchmark_module, published, monkeypatch
):
    reference = benchmark_module("theory_reference")
    monkeypatch.setattr(reference, "_COARSE_NODES", 300)
    monkeypatch.setattr(reference, "_FINE_NODES", 1500)
    ((_, theirs),) = published.query(
        "alpha == 5 and bayes_error < 0.01 and log10_ratio == 0.2"
    ).iterrows()
    ours = reference.our_cell(theirs)
    assert reference.second_opinion(theirs, ours)["explained"]
    ours["min_logloss"] -= 1e-4
    assert not reference.second_opinion(theirs, ours)["explained"]
