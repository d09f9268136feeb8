"""--time puts the rows in their true order, or refuses."""

import numpy as np
import pandas as pd
import pytest

from rtc_bench.errors import InputError

DAYS = pd.Series(pd.date_range("2019-06-01", "2022-05-31", freq="5D")).sample(
    frac=1, random_state=0
)
MONTHS = DAYS.dt.to_period("M").dt.start_time


def assert_ordered(load, written, truth, parquet=False, **choices):
    frame = pd.DataFrame({"when": written, "x": 0.5, "churn": np.arange(len(truth)) % 2})
    table = load(frame.to_parquet() if parquet else frame, time="when", **choices)
    np.testing.assert_array_equal(table.design.times, np.unique(truth, return_inverse=True)[1])


@pytest.mark.parametrize(
    "pattern",
    ["%d%m%Y", "%m%d%Y", "%Y%m%d", "%d/%m/%y", "%d.%m.%y", "%d%b%Y", "%Y%m%d%H%M", "%d%m%Y%H"],
)
def test_days(load, pattern):
    assert_ordered(load, DAYS.dt.strftime(pattern), DAYS)


@pytest.mark.parametrize(
    "pattern",
    ["%m.%Y", "%m/%Y", "%m-%Y", "%m%Y", "%Y%m", "%Y.%m", "%Y/%m", "%b %Y", "01/%m/%Y", "%d-%b-%y"],
)
def test_months(load, pattern):
    assert_ordered(load, MONTHS.dt.strftime(pattern), MONTHS)


@pytest.mark.parametrize("pattern", ["{y}Q{q}", "Q{q} {y}", "{y}-W{w:02}", "{w}.{y}", "KW {w}/{y}"])
def test_quarters_and_weeks(load, pattern):
    periods = [{"y": day.year, "q": day.quarter, "w": day.day_of_year // 7 + 1} for day in DAYS]
    truth = [100 * one["y"] + one["q" if "{q" in pattern else "w"] for one in periods]
    assert_ordered(load, [pattern.format(**one) for one in periods], truth)


@pytest.mark.parametrize("parquet", [False, True])
@pytest.mark.parametrize(
    ("truth", "pattern", "kind"),
    [(DAYS, "%d%m%Y", int), (DAYS, "%d%m%Y", float), (MONTHS, "%m.%Y", float)],
)
def test_dates_that_were_stored_as_numbers(load, truth, pattern, kind, parquet):
    assert_ordered(load, truth.dt.strftime(pattern).astype(kind), truth, parquet)


@pytest.mark.parametrize(
    "numbers",
    [np.arange(200), np.arange(41_000, 41_300), np.arange(200) / 4 + 1990, np.arange(500) / 100],
)
def test_numbers(load, numbers):
    assert_ordered(load, numbers, numbers)


@pytest.mark.parametrize(
    ("truth", "pattern"),
    [
        *(
            (DAYS, one)
            for one in (
                "%d%m%y",
                "%m%d%y",
                "%y%m%d",
                "%y/%m/%d",
                "%y.%m.%d",
                "%d%m%y%H%M",
                "%m%d%y%H%M%S",
                "%Y%d%m",
                "%j%Y",
                "%y-%b-%d",
            )
        ),
        *((MONTHS, one) for one in ("%m.%y", "%m%y", "%m/%y", "%b-%y", "%y-%m-%d")),
    ],
)
def test_an_order_in_doubt_needs_the_flag(load, truth, pattern):
    written = truth.dt.strftime(pattern)
    with pytest.raises(InputError, match=r"(?=.*in row \d+).*--date-format"):
        assert_ordered(load, written, truth)
    assert_ordered(load, written, truth, date_format=pattern)


def test_the_other_flag_says_that_they_are_numbers(load):
    written = [f"{day.year}.{day.month}" for day in MONTHS]
    with pytest.raises(InputError, match=r"number or a date.*--numerical when"):
        assert_ordered(load, written, MONTHS)
    assert_ordered(load, written, MONTHS, date_format="%Y.%m")
    assert_ordered(load, written, np.float64(written), numerical=("when",))


@pytest.mark.parametrize(("pattern", "typo"), [("%d%m%Y", "31022021"), ("%m.%Y", "2021")])
def test_one_typo_does_not_turn_dates_into_numbers(load, pattern, typo):
    with pytest.raises(InputError, match=f"'{typo}' in row 2"):
        assert_ordered(load, [typo, *DAYS.dt.strftime(pattern)[1:]], DAYS)
