"""published_cells.csv quotes 18 heat-map cells of Berta et al. (arXiv 2501.19195)."""

from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

from rtc_bench.theory import Problem, Spectrum, limit_curve

ROOT = Path(__file__).parents[2]


@pytest.fixture
def benchmark_module(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return import_module


@pytest.fixture
def published():
    return pd.read_csv(Path(__file__).with_name("published_cells.csv"))


def test_a_tiny_penalty_on_separable_data_agrees_with_brute_force(benchmark_module):
    dense = benchmark_module("theory_dense").dense_loglosses(5, 1, 0.001, 10, [-7], n_nodes=600)
    curve = limit_curve(Problem(10, 0.001, Spectrum.beta(5, 1)), [-7], smoothing=True)
    assert curve["loss"].tolist() == pytest.approx(dense, abs=1e-5)


def test_a_sample_of_published_cells_agrees(benchmark_module, published, capsys):
    assert benchmark_module("theory_reference").compare(published[:-1])
    report = capsys.readouterr().out
    assert "min_refinement: 17 of 17" in report
    assert "gain_percent: 17 of 17" in report


def test_the_benchmark_explains_a_cell_only_if_our_minimum_is_right(
    benchmark_module, published, monkeypatch
):
    reference = benchmark_module("theory_reference")
    monkeypatch.setattr(reference, "COARSE_NODES", 300)
    monkeypatch.setattr(reference, "FINE_NODES", 1500)
    theirs = published.iloc[-1]  # Its published logloss is not the minimum.
    ours = reference.our_cell(theirs)
    assert reference.second_opinion(theirs, ours)["explained"]
    ours["min_logloss"] -= 1e-4
    assert not reference.second_opinion(theirs, ours)["explained"]
