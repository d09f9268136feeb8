import numpy as np
import pandas as pd
import pytest

from rtc_bench.errors import InputError


def first_values(table, count):
    assert table.numerical_names[0] == "x"
    return table.features.numerical[:count, 0]


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2", "3", "4+"] + ["1"] * 30,
        ["1.2.10", "1.3.11"],
        ["1 2", "3 4"],
        ["$1", "€1"],
        ["10-20", "20-30"],
        ["May", "June"],
        ["1st", "2nd", *(f"{i}th" for i in range(4, 30))],
        ["36 months", "60 months"],
        [*"23456789JQKA", "10"],
        [f"R{i}" for i in range(40)],
        [f"room {i}" for i in range(40)],
        [f"{i}-star" for i in range(20)],
        ["<1", *map(str, range(1, 21)), *[">20"] * 5],
    ],
)
def test_lookalikes_stay_categories(load_column, cells):
    table = load_column(cells)
    assert table.categorical_names == ("x",)
    assert table.features.n_categories == (len(set(cells)),)


def test_large_offsets_do_not_blur_small_differences(load_column):
    table = load_column([1_700_000_000, 1_700_000_001, 1_700_000_005])
    assert first_values(table, 3).tolist() == [0, 1, 5]


def test_identifiers_and_free_text_are_dropped_and_named(load, frame):
    extra = {
        "row": np.arange(60)[::-1] + 100,
        "customerId": np.arange(60) ** 2,
        "order id": pd.date_range("2020-01-01", periods=60, freq="50h").strftime("%Y%m%d%H"),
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


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        (lambda n: f"{n / 10}K" if n > 56 else str(n), "but also 3 cells such as '5.7K'"),
        (lambda n: f"{'$' if n % 20 else '€'}{n}.50", "but also 3 cells such as '€0.50'"),
        (lambda n: f"{n}.5 mg/100ml", "an amount or an identifier"),
        (lambda n: f"{n} days 01:48:37", "a duration or an identifier"),
        (lambda n: f"PT{24 + n}H48M37S", "a duration or an identifier"),  # As in an .ods file.
        (lambda n: f"{n}h 20m", "a duration or an identifier"),
        (lambda n: f"1:{n:02}.456", "a duration or an identifier"),
        (lambda n: f"{n}:30" if n > 9 else f"1:0{n}:21", "with hours or with minutes"),
        (lambda n: f"{n % 9}:30" if n else "1:01:40", "with hours or with minutes"),
        (lambda n: f"$ {n}.000" if n > 9 else f"$ {n}80", "decimal point or comma"),
        (lambda n: f"2022/05/26 9:{n:02}:22 PM GMT+1", "a date or an identifier"),
        (lambda n: f"May 26, 2022 at 9:{n:02} PM", "a date or an identifier"),
        (lambda n: f"2022-05-26-21.{n:02}.22", "a date or an identifier"),
        (lambda n: f"07-Jan-20 09.26.{n:02}.000000 AM", "a date or an identifier"),
    ],
)
def test_values_that_mean_something_are_not_lost(load, frame, form, cause):
    with pytest.raises(InputError, match=cause):
        load(frame.assign(x=list(map(form, range(len(frame))))))


@pytest.mark.parametrize("form", ["run-2024-01-01-12.{:02}.00", "img/2023-10-23T08:{:02}:06.jpg"])
def test_a_name_with_a_time_in_it_is_an_identifier(load, frame, form):
    table = load(frame.assign(x=list(map(form.format, range(len(frame))))))
    assert table.fingerprint() == load(frame).fingerprint()
