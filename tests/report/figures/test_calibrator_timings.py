import pandas as pd
import pytest
from drawing import figures_of

from rtc_bench.analysis.timings import summarise_timings
from rtc_bench.store.results import Results
from rtc_bench.store.tables import CALIBRATORS, StoredTable


def drawn_from(rows, planned):
    table = StoredTable(
        CALIBRATORS, rows.assign(preset="standard"), {"standard": {"planned": planned}}
    )
    return figures_of(Results({CALIBRATORS: table})).values()


def rows_of(sizes=(500, 2000, 4000), methods=("none", "ts", "bisection", "guo", "ts-ls")):
    """Dataset d has d + 1 splits. Method m loses d + m/10 there, and takes (d + 1)·m ms."""
    return pd.DataFrame(
        {
            "dataset": f"table-{d}",
            "split": split,
            "method": method,
            "n_val": n_val,
            "seconds": (d + 1) * m / 1000,
            "logloss": d + m / 10,
            "brier": 0.1,
            "normalised_logloss": m / 5,
            "normalised_brier": m / 4,
            "failed": method == "guo" and d == 1,
            "beta_at_bound": d == 0,
        }
        for d, n_val in enumerate(sizes)
        for split in range(d + 1)
        for m, method in enumerate(methods)
    )


@pytest.mark.parametrize(
    ("sizes", "rate"),
    [
        ((500, 2000, 10_000), 3 / 10),
        ((500, 2000, 4000), (2 * 2 / 2 + 3 * 3 / 4) / 5),
        ((500, 500, 500), (1 + 2 * 2 + 3 * 3) / 6 / 0.5),
    ],
)
def test_datasets_weigh_alike_and_only_the_largest_are_timed(sizes, rate):
    ours = summarise_timings(rows_of(sizes)).loc["ts"]
    assert [ours["logloss"], ours["ms_per_1000_rows"]] == pytest.approx([1.1, rate])


def test_a_method_that_a_split_lacks_is_left_out():
    assert list(summarise_timings(rows_of()[:-1]).index) == ["none", "ts", "bisection", "guo"]


def test_points_lines_and_captions_show_the_rows():
    first, second = drawn_from(rows_of(), planned=9)
    drawn = {line.get_label(): line for line in first.axes[0].lines}
    assert drawn["Guo et al.* (2.5)"].get_xydata()[0] == pytest.approx([2.55, 1.3])
    assert drawn["No calibration"].get_ydata() == pytest.approx([1.0, 1.0])
    assert drawn["Bisection's loss"].get_ydata() == pytest.approx([1.2, 1.2])
    assert not any("LS" in label for label in drawn)
    smoothed = [line for axes in second.axes for line in axes.lines if "LS" in line.get_label()]
    assert [line.get_ydata()[0] for line in smoothed] == pytest.approx([0.8, 1.0])
    for figure in (first, second):
        caption = " ".join(figure.get_supxlabel().split())
        for words in (
            "(standard): 3 datasets",
            "Unfinished: 6 of 9",
            "2 datasets (2,000 to 4,000 rows)",
            "a bound on 1 validation set",
            "Guo et al.* gave NaN in 2 fits",
        ):
            assert words in caption


def test_a_method_without_a_label_is_drawn_under_its_name():
    rows = rows_of(methods=("none", "ts", "bisection", "mine:Platt"))
    figure, _ = drawn_from(rows, planned=6)
    assert "mine:Platt (2.5)" in [line.get_label() for line in figure.axes[0].lines]
