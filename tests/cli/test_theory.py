import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from drawing import caption_of, figure_of, figures_of
from scipy import stats
from sklearn.linear_model import LogisticRegression

import rtc_bench
from rtc_bench.store.results import Results
from rtc_bench.store.tables import THEORY_CURVES, StoredTable
from rtc_bench.theory import Problem, Spectrum, find_minima

HEATMAP, CURVES = Path("out/theory_heatmap.parquet"), Path("out/theory_curves.parquet")
PROBLEM = ("--ratio", 1, "--bayes-error", 0.1)


pytestmark = pytest.mark.usefixtures("tiny_theory")


def captions():
    return {name: caption_of(figure) for name, figure in figures_of(rtc_bench.load("out")).items()}


def stored_metadata(path):
    return json.loads(pq.read_schema(path).metadata[b"rtc_bench"])


def test_results_are_stored_and_plotted(cli):
    result = cli("theory", "--results", "out", "--smoothing")
    assert (result.exit_code, result.stdout.split()) == (0, [str(HEATMAP), str(CURVES)])

    # The published cell of Beta(5, 1), r = 1 and a Bayes error of 0.1.
    cells = pd.read_parquet(HEATMAP).query("alpha == 5 and beta == 1 and smoothing")
    cell = cells.iloc[0]
    values = cell[["c", "min_refinement", "min_logloss"]].tolist()
    assert values == pytest.approx([1.14702, 0.37564, 0.40944], abs=2e-5)
    positions = [cell[f"log10_lambda_{name}"] for name in ("calibration", "refinement", "logloss")]
    assert positions == pytest.approx([-1.33, 0.73, -1.17], abs=0.01)
    assert cell["gain_percent"] == pytest.approx(8.26, abs=0.01)
    last_gap = figure_of(rtc_bench.load("out"), "heatmaps-smoothed").axes[5].collections[0]
    assert last_gap.get_array().item() == pytest.approx(-2.06, abs=0.02)

    written = set(map(Path, cli("plot", "--results", "out", "--figures", "figures").stdout.split()))
    assert written == set(Path("figures/theory").iterdir())
    assert {path.name for path in written} == {
        f"{stem}-smoothed.{kind}" for stem in ("curves", "heatmaps") for kind in ("png", "pdf")
    }


def test_a_finer_preset_is_added_and_shown_for_its_own_variant(cli):
    cli("theory", "--results", "out")
    cli("theory", "--results", "out", "--smoothing")
    before = [pd.read_parquet(path) for path in (HEATMAP, CURVES)]
    again = cli("theory", "--results", "out", "--preset", "paper")

    assert "out has other presets too" in again.stderr
    for path, table in zip((HEATMAP, CURVES), before, strict=True):
        pd.testing.assert_frame_equal(pd.read_parquet(path)[: len(table)], table)
        exact, smoothed = (rows.filter(like="refinement") for _, rows in table.groupby("smoothing"))
        assert exact.shape == smoothed.shape
        assert not np.array_equal(exact, smoothed)
        assert "scipy" in stored_metadata(path)["variants"]["exact"]["provenance"][0]["libraries"]
    for name, caption in (drawn := captions()).items():
        assert ("paper preset, exact" if "exact" in name else "quick preset, prob") in caption
    assert len(drawn) == 4


def test_the_band_is_the_confidence_interval_of_the_mean():
    values = [0.5, 0.62, 0.55, 0.71]
    rows = pd.DataFrame({"source": ["limit", *["fit"] * 5], "logloss": [0.6, *values, np.nan]})
    others = ["log10_lambda", "calibration", "refinement", "alpha", "beta", "ratio", "bayes_error"]
    rows = rows.assign(
        **dict.fromkeys(others, 0.0), seed=0, n_rows=9, converged=True, smoothing=False
    )
    table = StoredTable(THEORY_CURVES, rows, {"exact": {"preset": "quick"}})
    axes = figure_of(Results({THEORY_CURVES: table}), "curves-exact").axes[0]
    assert [line.get_ydata().item() for line in axes.lines] == pytest.approx([np.mean(values), 0.6])
    heights = axes.collections[0].get_paths()[0].vertices[:, 1]
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    assert (heights.min(), heights.max()) == pytest.approx(interval)


@pytest.mark.usefixtures("unsolvable_below_a_hundredth")
def test_points_that_do_not_converge_are_reported_and_left_empty(cli):
    result = cli("theory", "--results", "out")
    assert result.exit_code == 1
    assert "3 of 3 rows" in result.stderr
    cells, limit = pd.read_parquet(HEATMAP), pd.read_parquet(CURVES).query("source == 'limit'")
    assert not cells["converged"].any()
    assert cells.filter(regex="min_|gain|lambda").isna().all(axis=None)
    assert limit["converged"].equals(limit["log10_lambda"] > -2)
    assert limit["logloss"].notna().equals(limit["converged"])
    assert all("not converged" in caption for caption in captions().values())

    single = cli("theory", *PROBLEM)
    assert (single.exit_code, single.stdout) == (1, "")
    assert "did not converge at log10 λ = -2" in single.stderr


def test_real_fits_that_do_not_converge_are_left_empty(cli, monkeypatch):
    fit = LogisticRegression.fit
    monkeypatch.setattr(
        LogisticRegression, "fit", lambda m, *rows: fit(m.set_params(max_iter=1), *rows)
    )
    assert cli("theory", "--results", "out").exit_code == 1
    fits = pd.read_parquet(CURVES).query("source == 'fit'")
    assert not fits["converged"].any()
    assert fits["logloss"].isna().all()


def test_damaged_or_newer_results_are_not_overwritten(cli):
    HEATMAP.parent.mkdir()
    HEATMAP.write_bytes(b"not Parquet")
    damaged = cli("theory", "--results", "out")
    assert (damaged.exit_code, HEATMAP.read_bytes()) == (2, b"not Parquet")
    assert "delete it" in damaged.stderr

    pd.DataFrame({"smoothing": [False]}).to_parquet(HEATMAP)
    table = pq.read_table(HEATMAP).replace_schema_metadata({"rtc_bench": '{"format_version": 99}'})
    pq.write_table(table, HEATMAP)
    assert "Upgrade rtc-bench" in cli("theory", "--results", "out").stderr


def test_one_problem_is_printed_and_not_stored(cli):
    result = cli("theory", *PROBLEM, "--alpha", 5, "--smoothing")
    rows = {line.split()[0]: line.split() for line in result.stdout.splitlines() if line}
    positions = [rows[name][2] for name in ("calibration", "refinement", "logloss")]
    assert positions == ["-1.33", "0.73", "-1.17"]
    assert float(rows["Gain"][-1].removesuffix("%")) == pytest.approx(8.26, abs=0.015)
    assert not Path("results").exists()


@pytest.mark.parametrize("name", ["column.txt", "row.csv", "vector.npy"])
def test_own_eigenvalues(cli, name):
    Path("column.txt").write_text("0.1\r\n1\r\n2e0\r\n\r\n")
    Path("row.csv").write_text("0.1, 1,2")
    np.save("vector.npy", [0.1, 1, 2])
    result = cli("theory", *PROBLEM, "--eigenvalues", name, "--loss", "brier", "--json")
    expected = find_minima(Problem(1, 0.1, Spectrum.from_eigenvalues([0.1, 1, 2])), loss="brier")
    answer = json.loads(result.stdout)
    assert answer["gain_percent"] == expected.gain_percent
    assert answer["loss"]["log10_lambda"] == expected.loss.log10_lambda


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--ratio", 0, "--bayes-error", 0.1), "ratio of features to rows must be from"),
        (("--ratio", "nan", "--bayes-error", 0.1), "and is nan"),
        (("--ratio", 1, "--bayes-error", 0.5), "Bayes error must be from"),
        (("--ratio", 1, "--bayes-error", 0), "Bayes error must be from"),
        ((*PROBLEM, "--alpha", 0), "alpha must be from"),
        ((*PROBLEM, "--beta", "inf"), "beta must be from"),
        ((*PROBLEM, "--loss", "hinge"), "Unknown loss 'hinge'"),
        ((*PROBLEM, "--eigenvalues", "absent.txt"), "no file absent.txt"),
        ((*PROBLEM, "--eigenvalues", "any.txt", "--alpha", 2), "not both"),
        ((*PROBLEM, "--preset", "paper"), "drop --preset"),
        (("--ratio", 1), "needs both --ratio and --bayes-error"),
        (("--preset", "papr"), "Did you mean 'paper'"),
        (("--results", __file__), "needs a folder"),
    ],
)
def test_bad_flags_get_a_clear_error(cli, flags, message):
    result = cli("theory", *flags)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.txt", b"1\n0\n", "s.txt: Eigenvalue 2 must be from"),
        ("s.txt", b"sigma\n1\n", "'sigma'"),
        ("s.txt", b"", "at least one"),
        ("s.csv", b"1,2\n3,4\n", "one column or one row"),
        ("s.txt", b"\xff\xfe\x00", "neither text nor"),
        ("s.npy", b"", "neither text nor"),
    ],
)
def test_bad_eigenvalues_get_a_clear_error(cli, name, content, message):
    Path(name).write_bytes(content)
    result = cli("theory", *PROBLEM, "--eigenvalues", name)
    assert result.exit_code == 2
    assert message in result.stderr
