"""--time puts the rows in their true order, or refuses."""

import re
from itertools import product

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
    ["%d%m%Y", "%m%d%Y", "%Y%m%d", "%m/%d/%y", "%d.%m.%Y", "%d%b%Y", "%Y%m%d%H%M", "%d%m%Y%H"],
)
def test_days(load, pattern):
    assert_ordered(load, DAYS.dt.strftime(pattern), DAYS)


@pytest.mark.parametrize(
    "pattern",
    ["%m.%Y", "%m/%Y", "%m-%Y", "%m%Y", "%Y%m", "%Y.%m", "%Y/%m", "%b %Y", "01/%m/%Y", "01.%m.%Y"],
)
def test_months(load, pattern):
    assert_ordered(load, MONTHS.dt.strftime(pattern), MONTHS)


@pytest.mark.parametrize(
    "pattern", ["{y}Q{q}", "Q{q} {y}", "{q}Q{y}", "{y}-W{w:02}", "{w}.{y}", "KW {w}/{y}"]
)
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
    [
        *(np.arange(*ends) for ends in ((100,), (200,), (2485, 2515), (41_000, 41_300))),
        np.arange(1990, 2024).repeat(5),
        np.arange(200) / 4 + 1990,
        np.arange(500) / 100,
        np.arange(100, 5000, 10),
        np.arange(1_600_000_000, 1_700_000_000, 400_000),
        *(np.random.default_rng(0).uniform(1, 12, 300).round(digits) for digits in range(2, 7)),
    ],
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
                "%d/%m/%y",
                "%d.%m.%y",
                "%y/%m/%d",
                "%y.%m.%d",
                "%d%m%y%H%M",
                "%m%d%y%H%M%S",
                "%Y%d%m",
                "%j%Y",
                "%y-%b-%d",
            )
        ),
        *((MONTHS, one) for one in ("%m.%y", "%m%y", "%m/%y", "%b-%y", "%y-%m-%d", "%d-%b-%y")),
    ],
)
def test_an_order_in_doubt_needs_the_flag(load, truth, pattern):
    written = truth.dt.strftime(pattern)
    with pytest.raises(InputError, match=r"(?=.*in row \d+).*--date-format"):
        assert_ordered(load, written, truth)
    assert_ordered(load, written, truth, date_format=pattern)


YEAR_2021 = DAYS[DAYS.dt.year == 2021]
HALF_A_CENTURY = pd.Series(pd.date_range("1970-01-01", "2024-12-01", freq="5MS"))
SINCE_2001 = pd.Series(pd.date_range("2001-01-01", "2026-06-30", freq="50D"))
MONTHS_SINCE_2001 = pd.Series(pd.date_range("2001-01-01", "2027-06-01", freq="MS"))
ACROSS_2000 = pd.Series(pd.date_range("1994-01-01", "2005-12-01", freq="MS"))


@pytest.mark.parametrize(
    ("truth", "written", "pattern"),
    [
        (YEAR_2021, YEAR_2021.dt.strftime("%d.%m."), "%d.%m."),
        (YEAR_2021, [f"{day.day}.{day.month}" for day in YEAR_2021], "%d.%m"),
        (MONTHS, MONTHS.dt.strftime("%Y.%m").astype(float), "%Y.%m"),
        (MONTHS, MONTHS.dt.strftime("%m.%y"), "%m.%y"),
        (MONTHS, MONTHS.dt.strftime("%b-%y"), "%b-%y"),
        (YEAR_2021, [f"{day.month}.{day.day}" for day in YEAR_2021], "%m.%d"),
        (YEAR_2021, YEAR_2021.dt.strftime("%m/%d"), "%m/%d"),
        (MONTHS, MONTHS.dt.strftime("%m.%y").astype(float), "%m.%y"),
        (DAYS, DAYS.dt.strftime("%y-%m-%d"), "%y/%m/%d"),
        (SINCE_2001, SINCE_2001.dt.strftime("%y/%m/%d"), "%y/%m/%d"),
        (SINCE_2001, SINCE_2001.dt.strftime("%d/%m/%y"), "%d/%m/%Y"),
        (MONTHS_SINCE_2001, MONTHS_SINCE_2001.dt.strftime("%y/%m/%d"), "%y/%m/%d"),
        (DAYS, DAYS.dt.strftime("%d.%m%Y"), "%d.%m%Y"),
        (HALF_A_CENTURY, HALF_A_CENTURY.dt.strftime("%m%y"), "%m%y"),
        (ACROSS_2000, ACROSS_2000.dt.strftime("%y%m15"), "%y%m%d"),
        (ACROSS_2000, ACROSS_2000.dt.strftime("%y%m"), "%y%m"),
        (ACROSS_2000.dt.year, ACROSS_2000.dt.strftime("%y"), "%y"),
    ],
)
def test_the_refusal_offers_the_format_that_gives_the_true_order(load, truth, written, pattern):
    with pytest.raises(InputError, match=f"--date-format.*'{pattern}'"):
        assert_ordered(load, written, truth)
    assert_ordered(load, written, truth, date_format=pattern)


@pytest.mark.parametrize("form", ["{w:02}.{y}", "{w:02}{y}", "20{y}{m}{d}", "{d}{m}20{y}"])
def test_weeks_and_unpadded_days_are_not_sorted_as_numbers(load, form):
    written = [form.format(w=day.week, y=day.year % 100, m=day.month, d=day.day) for day in DAYS]
    with pytest.raises(InputError, match="number or a date"):
        assert_ordered(load, written, DAYS)


@pytest.mark.parametrize("order", ["dmY", "mdY", "Ymd", "dmy", "mdy", "ymd"])
@pytest.mark.parametrize("padding", ["", "-"])
def test_no_way_to_write_a_date_in_digits_and_points_gives_a_wrong_order(load, order, padding):
    refusals = []
    for days, marks in product((DAYS, DAYS[DAYS.dt.day <= 12]), product(("", "."), repeat=2)):
        if padding and "y" in order and not all(marks):
            continue  # Nobody could read 1121 back.
        first, second, third = (f"%{padding}{one}" for one in order)
        written = days.dt.strftime(first + marks[0] + second + marks[1] + third)
        try:
            assert_ordered(load, written, days)
        except InputError as error:
            refusals.append(str(error))
    assert [one for one in refusals if not re.search(r"in row \d+.*--date-format", one)] == []


@pytest.mark.parametrize("pattern", ["%H:%M:%S", "%I:%M %p"])
def test_times_of_day_are_ordered_only_within_one_day(load, pattern):
    moments = pd.Series(pd.date_range("2021-01-01 12:00", periods=100, freq="10min"))
    clock = moments.dt.strftime(pattern)
    with pytest.raises(InputError, match=f"several days.*'{pattern}'"):
        assert_ordered(load, clock, moments)
    assert_ordered(load, clock[:70], moments[:70])
    assert_ordered(load, clock[69::-1], moments[69::-1], date_format=pattern)


def test_a_year_may_start_with_week_zero(load):
    assert_ordered(load, DAYS.dt.strftime("%Y-%U"), DAYS.dt.strftime("%Y%U").astype(int))


def test_a_date_that_was_formatted_as_a_number(load):
    assert_ordered(load, DAYS.dt.strftime("%d%m%Y").astype(int).map("{:,}".format), DAYS)


def test_dates_that_a_spreadsheet_half_converted_are_refused(load):
    written = DAYS.dt.strftime("%Y-%d-%m").where(DAYS.dt.day <= 12, DAYS.dt.strftime("%d/%m/%Y"))
    with pytest.raises(InputError, match="day and month swapped"):
        assert_ordered(load, written, DAYS)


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
