"""How single columns are understood."""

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


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["−1.5", "(2.5)", "3.5-", "+4", "- 5"], [-1.5, -2.5, -3.5, 4, -5]),
        (["$1,200.50", "-$3", "($4.25)"], [1200.5, -3, -4.25]),
        (["1.200,50 €", "3 €"], [1200.5, 3]),
        (["12.5%", "7 %"], [0.125, 0.07]),
        (["1,23,456.5", "１２"], [123456.5, 12]),  # noqa: RUF001
        (["1,234", "12", "1,234,567"], [1234, 12, 1234567]),
        (["1,234", "12"], [1234, 12]),
        (["1.234", "12"], [1.234, 12]),
        (["1.234", "12", "1.234.567"], [1234, 12, 1234567]),
        (["1,234", "0,5", "1,5e3"], [1.234, 0.5, 1500]),
        (["1.5", "2,5"], [1.5, 2.5]),
        (["1", "NA", "n/a", "?", "", "-", "#DIV/0!", "inf", "1e300", "9"], [1, *[NAN] * 8, 9]),
    ],
)
def test_numbers(load_column, cells, values):
    np.testing.assert_array_equal(first_values(load_column(cells), len(cells)), np.float32(values))


@pytest.mark.parametrize(("other", "value"), [("0,5", 1234), ("0.5", 1.234)])
def test_other_columns_settle_the_decimal_mark(load_column, other, value):
    assert first_values(load_column(["1.234", "12"], ";", other), 1) == np.float32(value)


def test_a_mark_that_nothing_settles_is_refused_unless_it_only_scales(load_column):
    with pytest.raises(InputError, match=r"'x' is ambiguous: '1\.234' in row 3 may have decimals"):
        load_column(["12", "1.234"], ";")
    with pytest.raises(InputError, match="both decimal marks"):
        load_column(["1.5", "2,5", "1,234"])
    assert "as a decimal mark" in load_column(["1,234", "5,678"], ";").notes[0]


def test_a_typo_among_numbers_is_missing_and_named(load, frame):
    written = frame.astype({"age": object})
    written.loc[7, "age"] = "about 40"
    table = load(written)
    np.testing.assert_array_equal(
        table.features.numerical[:, 0], frame["age"].mask(frame.index == 7)
    )
    assert "'about 40' in row 9, which is no number" in table.notes[0]


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2", "3", "4+"] + ["1"] * 30,
        ["1.2.10", "1.3.11"],
        ["1 2", "3 4"],
        ["$1", "€1"],
        ["10-20", "20-30"],
        ["May", "June"],
    ],
)
def test_lookalikes_stay_categories(load_column, cells):
    table = load_column(cells)
    assert table.categorical_names == ("x",)
    assert table.features.n_categories == (len(set(cells)),)


def test_large_offsets_do_not_blur_small_differences(load_column):
    table = load_column([1_700_000_000, 1_700_000_001, 1_700_000_005])
    assert first_values(table, 3).tolist() == [0, 1, 5]


MOMENTS = [datetime(2024, 1, 31, 0, 5), datetime(1999, 2, 3, 12, 30), datetime(2020, 12, 1, 23, 59)]
DATE_FORMATS = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%d %b %Y"]
DATE_FORMATS += ["%d-%b-%y", "%B %d, %Y", "%a, %d %B %Y", "%Y年%m月%d日"]
TIME_FORMATS = ["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.%f", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M"]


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
    assert "'30/02/2024' in row 2, which is no date" in table.notes[0]


def test_ambiguous_dates_are_refused_with_a_way_out(load_column):
    cells = ["01/01/2024", "01/02/2024"]
    with pytest.raises(InputError, match="'01/02/2024' in row 3 may have the day or the month"):
        load_column(cells)
    assert load_column(cells, categorical=("x",)).categorical_names == ("x",)
    with pytest.raises(InputError, match="row 2 has the day first, but '01/31/2024' in row 3"):
        load_column(["31/01/2024", "01/31/2024"])


def test_identifiers_and_free_text_are_dropped_and_named(load, frame):
    extra = {
        "row": np.arange(60)[::-1] + 100,
        "customerId": np.arange(60) ** 2,
        "remark": [f"Called on day {day}" for day in range(60)],
    }
    table = load(frame.assign(**extra))
    assert table.fingerprint() == load(frame).fingerprint()
    assert [note.split("'")[1] for note in table.notes] == list(extra)
    assert "paid" in load(frame.assign(paid=extra["customerId"])).numerical_names


def test_overrides(load, frame):
    frame = frame.assign(row=range(60), code=["01", "1", "1.10", "1.1"] * 15, n=["1", "few"] * 30)
    table = load(frame, drop=("CITY",), categorical=("code",), numerical=("row", "n"))
    assert table.numerical_names == ("age", "income", "balance", "visits", "row", "n")
    assert table.categorical_names == ("member", "code")
    assert table.features.n_categories == (2, 4)
    assert [column.name for column in table.columns] == list(frame.columns)


def test_rare_values_are_pooled(load):
    values = [f"common {i}" for i in range(99)] * 5 + [f"rare {i}" for i in range(200)] * 2
    table = load(pd.DataFrame({"x": [*values, None], "churn": [0, 1] * 448}))
    assert table.features.n_categories == (100,)
    assert np.bincount(table.features.categorical[:, 0]).tolist() == [1, *[5] * 99, 400]
    assert "kept the 99 commonest of 299 values" in table.notes[0]


def test_many_wide_columns_share_a_budget(load):
    columns = {f"x{i}": [f"v{row % 90}" for row in range(400)] for i in range(50)}
    table = load(pd.DataFrame(columns).assign(churn=[0, 1] * 200))
    assert table.features.n_categories == (40,) * 50


def test_numeric_labels_sort_as_numbers_and_one_is_one_however_written(load):
    labels = ["10", "2", "2.0", "1.000000000000000000e+01", "-1", "NA"] * 5
    table = load(pd.DataFrame({"x": 0.5, "churn": labels}))
    assert table.class_names == ("-1", "2", "10")
    assert table.labels[:5].tolist() == [2, 1, 1, 2, 0]
    assert "Dropped 5 rows without a label, starting with row 7. 'NA' counted" in table.notes[0]


def test_na_can_be_declared_a_class(load):
    frame = pd.DataFrame({"x": 0.5, "churn": ["EU", "NA", "None"] * 10})
    assert load(frame).class_names == ("EU", "None")
    assert load(frame, categorical=("churn",)).class_names == ("EU", "NA", "None")


def test_repeated_names_are_told_apart(load, frame):
    table = load(frame.rename(columns={"income": "age"}))
    assert table.numerical_names[:2] == ("age", "age (column 2)")


def test_subsampling_is_said(load, frame):
    assert "sample of 30 of the 60 rows" in load(frame, max_rows=30).notes[0]
