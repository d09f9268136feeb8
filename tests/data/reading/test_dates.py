from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rtc_bench.errors import InputError

NAN = float("nan")


def first_values(table, count):
    assert table.numerical_names[0] == "x"
    return table.features.numerical[:count, 0]


MOMENTS = [datetime(2024, 1, 31, 0, 5), datetime(1999, 2, 3, 12, 30), datetime(2020, 12, 1, 23, 59)]
DATE_FORMATS = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%d %b %Y"]
DATE_FORMATS += ["%d-%b-%y", "%B %d, %Y", "%a, %d %B %Y", "%Y年%m月%d日"]
DATE_FORMATS += ["%d%b%Y", "%d%b%y", "%d%m%Y", "%m%d%Y", "%m.%Y", "%m/%Y", "%d%b%Y:%H:%M:%S"]
TIME_FORMATS = ["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.%f", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M"]
TIME_FORMATS += ["%Y%m%dT%H%M%S", "%Y_%m_%d", "%a %b %d %H:%M:%S %Y", "%Y년 %m월 %d일"]
TIME_FORMATS += [
    "%Y%m%d%H",
    "%Y%m%d%H%M%S",
    "%d%m%Y%H",
    "%m%d%Y%H%M",
    "%d%m%Y%H%M%S",
    "%d%m%Y %H:%M",
]


def serials(moments):
    return np.float32([(moment - datetime(1899, 12, 30)) / timedelta(days=1) for moment in moments])


@pytest.mark.parametrize("pattern", DATE_FORMATS + TIME_FORMATS)
def test_dates_become_spreadsheet_days(load_column, pattern):
    cells = [moment.strftime(pattern) for moment in MOMENTS]
    expected = serials(datetime.strptime(cell, pattern) for cell in cells)
    np.testing.assert_array_equal(first_values(load_column([*cells, "NA"]), 4), [*expected, NAN])


def test_zones_months_and_times_of_day(load_column):
    cells = ["2024-01-31T05:35:00+05:30", "1999-02-03 09:00-0330", "2020-12-01 23:59 UTC"]
    np.testing.assert_array_equal(first_values(load_column(cells), 3), serials(MOMENTS))
    months = serials([datetime(2024, 2, 1), datetime(2020, 3, 1)])
    np.testing.assert_array_equal(first_values(load_column(["2024-02", "Mar 2020"]), 2), months)
    assert first_values(load_column(["6:00", "12:00:00", "6:00 PM"]), 3).tolist() == [
        0.25,
        0.5,
        0.75,
    ]


def test_stored_dates_equal_written_ones(load):
    frame = pd.DataFrame({"x": [*MOMENTS, None] * 4, "churn": [0, 1] * 8})
    frame.to_excel("t.xlsx", index=False)
    zoned = frame.assign(x=frame["x"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
    tables = [load(content) for content in (frame, frame.to_parquet(), zoned.to_parquet())]
    assert {table.fingerprint() for table in tables} == {load(Path("t.xlsx")).fingerprint()}


def test_a_date_that_does_not_exist_is_missing(load_column):
    table = load_column(["30/02/2024", *["31/01/2024", "01/01/2020"] * 10])
    assert np.isnan(first_values(table, 2)).tolist() == [True, False]
    assert "no usable date, such as '30/02/2024' in row 2" in table.notes[0]


def test_ambiguous_dates_are_refused_with_a_way_out(load_column):
    cells = ["01/01/2024", "01/02/2024"]
    with pytest.raises(InputError, match=r"'01/02/2024' in row 3 may have the day.*--date-format"):
        load_column(cells)
    assert load_column(cells, categorical=("x",)).categorical_names == ("x",)
    with pytest.raises(InputError, match="'31/01/2024' in row 2 has another order"):
        load_column(["31/01/2024", "01/31/2024"])


@pytest.mark.parametrize(
    "pattern", ["%d.%m.%Y %H.%M", "%Y-%m-%d_%H-%M", "%d%m%Y %H", "%d%m%y", "%m%d%y%H"]
)
def test_dates_in_doubt_are_neither_identifiers_nor_numbers(load, frame, pattern):
    frame = frame.assign(x=pd.date_range("2020-01-01", periods=60, freq="50D"))
    written = frame.assign(x=frame["x"].dt.strftime(pattern))
    with pytest.raises(InputError, match=r"in row 2 may be .*a date.*--date-format"):
        load(written)
    assert load(written, date_format=pattern).fingerprint() == load(frame).fingerprint()


def test_dates_in_digits_that_a_gap_turned_into_floats(load):
    frame = pd.DataFrame({"x": [*MOMENTS, None] * 4, "churn": [0, 1] * 8})
    floats = frame.assign(x=frame["x"].dt.strftime("%d%m%Y%H%M").astype(float))
    found = {load(one).fingerprint() for one in (frame, floats, floats.to_parquet())}
    assert len(found) == 1


def test_every_month_by_its_name(load_column):
    days = [datetime(2000 + month, month, 1) for month in range(1, 13)]
    table = load_column([f"{day:%B} 1st, {day:%Y}" for day in days])
    np.testing.assert_array_equal(first_values(table, 12), serials(days))


def test_dates_in_another_language_are_not_dropped_as_identifiers(load, frame):
    with pytest.raises(InputError, match="in row 2 may be a date"):
        load(frame.assign(x=[f"{n % 28 + 1}. März {1950 + n}" for n in range(60)]))


def test_a_duration_may_pass_24_hours(load_column):
    assert first_values(load_column(["12:00", "36:00:00"]), 2).tolist() == [0.5, 1.5]


@pytest.mark.parametrize(
    ("cells", "date_format", "pattern"),
    [
        (["01/02/2024", "03/04/2024"], "%d/%m/%Y", "%d/%m/%Y"),
        (["01/02/2024", "03/04/2024"], "%m/%d/%Y", "%m/%d/%Y"),
        (["01.02.2024", "03.04.2024"], "%m.%d.%Y", "%m.%d.%Y"),
        (["24/02/01", "20/04/03"], "%y/%m/%d", "%y/%m/%d"),
        (["20240201", "20200403"], "%Y%m%d", "%Y%m%d"),
        # A column that the format does not fit still takes its order of day and month.
        (["1-2-24 10:30", "3-4-20 11:00"], "%m/%d/%Y", "%m-%d-%y %H:%M"),
        (["2024-02-01", "2020-04-03"], "%d/%m/%Y", "%Y-%m-%d"),
    ],
)
def test_the_flag_settles_how_dates_are_written(load_column, cells, date_format, pattern):
    table = load_column(cells, date_format=date_format)
    expected = serials(datetime.strptime(cell, pattern) for cell in cells)
    offset = min(expected) if "smallest" in table.columns[0].details else 0
    np.testing.assert_array_equal(first_values(table, 2), expected - offset)
    assert table.columns[1].read_as == "numerical"


@pytest.mark.parametrize("years", [(1940, 1965), (1925, 2004), (1998, 2024), (2024, 2054)])
def test_years_of_two_digits_stay_in_one_run(load_column, years):
    days = [datetime(year, 3, 26) for year in range(years[0], years[1] + 1)]
    table = load_column([f"3/26/{day:%y}" for day in days])
    np.testing.assert_array_equal(first_values(table, len(days)), serials(days))


def test_a_placeholder_of_1970_moves_no_other_year(load_column):
    days = [datetime(year, 3, 26) for year in (1970, 2020, 2024)]
    table = load_column([f"3/26/{day:%y}" for day in days])
    np.testing.assert_array_equal(first_values(table, 3), serials(days))


def test_a_first_field_that_can_only_be_a_year(load_column):
    days = [datetime(1979, 4, 12), datetime(1987, 1, 3)]
    table = load_column(["79. 4. 12.", "87. 1. 3."])
    np.testing.assert_array_equal(first_values(table, 2), serials(days))


def test_months_of_a_quarter_century_are_not_days_of_one_year(load_column):
    months = pd.date_range("2001-01-01", "2026-12-01", freq="MS")
    with pytest.raises(InputError, match="the year first"):
        load_column([*months.strftime("%y/%m/%d")])


def test_years_that_fit_either_end_or_century_are_refused(load_column):
    with pytest.raises(InputError, match="'24/01/15' in row 2 may have the day or the year"):
        load_column(["24/01/15", "23/11/30"])
    with pytest.raises(InputError, match="either century"):
        load_column([f"3/26/{year:02}" for year in range(100)])
