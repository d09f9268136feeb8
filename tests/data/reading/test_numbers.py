from decimal import Decimal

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
        (["1 234,567", "12"], [1234.567, 12]),
        ([",5", "0,123"], [0.5, 0.123]),
        (["0,123", "1,123"], [0.123, 1.123]),
        (["12.5 kg", "3kg", "0"], [12.5, 3, 0]),
        (["1 year", "2.5 years"], [1, 2.5]),
        (["12,5 m²", "-3 m²"], [12.5, -3]),
        (["EUR 12", "EUR -1,200.50", "7"], [12, -1200.5, 7]),
        (["R$ 12", "R$ 1.200,50", "-R$ 3"], [12, 1200.5, -3]),
        (["R 12", "R 1 200,50", "-R 3"], [12, 1200.5, -3]),
        (["R12.50", "R1,200.00"], [12.5, 1200]),
        (["\u200e12.5", "\u202a$3\u202c"], [12.5, 3]),
        (["Rs. 1,00,000", "Rs.12"], [100_000, 12]),
        (["12 zł", "3,50 zł"], [12, 3.5]),
        (["Fr. 12.-", "Fr. 1'200.50"], [12, 1200.5]),
        ([" $ -   ", " $ 1,200.50 ", " $ (3.00)", "$-"], [0, 1200.5, -3, 0]),
        (["- €", "12,50 €"], [0, 12.5]),
        (["١٢", "٣٤٫٥", "۱۲", "१२"], [12, 34.5, 12, 12]),  # noqa: RUF001
        (["1.0D+03", "-2.5d-01"], [1000, -0.25]),
        (["-Inf", "$3"], [NAN, 3]),
        (["1", "NA", "n/a", "?", "", "-", "#DIV/0!", "inf", "1e300", "9"], [1, *[NAN] * 8, 9]),
    ],
)
def test_numbers(load_column, cells, values):
    np.testing.assert_array_equal(first_values(load_column(cells), len(cells)), np.float32(values))


@pytest.mark.parametrize(
    ("cells", "other", "value"),
    [(["1.234", "12"], "0,5", 1234), (["1.234", "5.678"], "0,5", 1234), (["1.234"], "0.5", 1.234)],
)
def test_other_columns_settle_the_decimal_mark(load_column, cells, other, value):
    assert first_values(load_column(cells, ";", other), 1) == np.float32(value)


@pytest.mark.parametrize(
    ("cells", "separator", "other", "said"),
    [
        (["979", "12.345"], ";", 7, r"'12\.345' in row 3 may have a decimal point or"),
        (["979", "12.345"], ";", 0.5, r"'12\.345' in row 3"),
        (["979", "12,345"], "\t", "0,5", "'12,345' in row 3"),
        (["1,234", "5,678"], "|", 7, "'1,234' in row 2"),
        (["1.5", "2,5", "1,234"], ",", 7, "'1,234' in row 4"),
    ],
)
def test_a_mark_that_nothing_settles_is_refused(load_column, cells, separator, other, said):
    with pytest.raises(InputError, match=f"'x' is ambiguous: .*{said}.*--decimal"):
        load_column(cells, separator, other)


@pytest.mark.parametrize(
    "spell",
    [
        lambda i: "unknown" if i % 5 == 0 else f"{i}.5",
        lambda i: "not asked" if i % 4 else str(i),
        lambda i: f"<{i}" if i % 5 == 0 else str(i),
        lambda i: f"{i} g" if i % 3 == 0 else f"{i} kg",
        lambda i: f"€{i}" if i % 3 == 0 else f"${i}",
        lambda i: str(i) if i % 3 == 0 else f"{i}k",
        lambda i: str(i) if i % 3 == 0 else f"{i}%",
        lambda i: "never" if i % 3 == 0 else f"{1900 + i}-01-31",
    ],
)
def test_amounts_among_other_text_are_refused_with_a_way_out(load_column, spell):
    cells = [spell(i) for i in range(2, 110)]
    with pytest.raises(InputError, match=r"but also .* in row \d+\. Add --numerical x"):
        load_column(cells)
    assert load_column(cells, numerical=("x",)).numerical_names[0] == "x"


def test_measurements_beside_a_detection_limit_are_refused(load_column):
    with pytest.raises(InputError, match=r"'<5' in row \d+\. Add --numerical x"):
        load_column([*(f"{i}.5" for i in range(5, 40)), *["<5"] * 10])


def test_amounts_in_an_unknown_currency_are_not_dropped_as_identifiers(load, frame):
    with pytest.raises(InputError, match=r"'K [\d.]+' in row 2 may be an amount.*--drop"):
        load(frame.assign(income=frame["income"].map("K {:.2f}".format)))


def test_the_flag_names_a_text_that_is_missing(load_column):
    table = load_column(["1.5", "unknown", "-999", "-999.0"], missing=("unknown", "-999"))
    np.testing.assert_array_equal(first_values(table, 4), [1.5, NAN, NAN, NAN])


@pytest.mark.parametrize("typo", ["1.2.3", "12,34,5", "1,234.5e3", "1..5"])
def test_a_malformed_number_is_missing(load_column, typo):
    table = load_column([typo, *(f"{i}.5" for i in range(1, 20))])
    np.testing.assert_array_equal(first_values(table, 2), [NAN, 1.5])


def test_a_typo_among_numbers_is_missing_and_named(load, frame):
    written = frame.astype({"age": object})
    written.loc[7, "age"] = "about 40"
    table = load(written)
    np.testing.assert_array_equal(
        table.features.numerical[:, 0], frame["age"].mask(frame.index == 7)
    )
    assert "'about 40' in row 9" in table.notes[0]
    assert table.left_out == ("1 cell of 'age' with no usable number",)


def test_stored_decimals_are_not_in_doubt(load):
    frame = pd.DataFrame({"x": [Decimal("1.234"), Decimal("5.678")] * 10, "churn": [0, 1] * 10})
    assert first_values(load(frame.to_parquet()), 1) == np.float32(1.234)


@pytest.mark.parametrize(
    ("cells", "decimal", "values"),
    [
        (["12", "1.234"], ".", [12, 1.234]),
        (["12", "1.234"], ",", [12, 1234]),
        (["1,234", "5,678"], ".", [1234, 5678]),
        (["1.5", "2,5", "1,234"], ",", [1.5, 2.5, 1.234]),
        (["1.5", "2,5", "1,234"], ".", [1.5, 2.5, 1234]),
    ],
)
def test_the_flag_settles_the_decimal_mark(load_column, cells, decimal, values):
    table = load_column(cells, ";", decimal=decimal)
    np.testing.assert_array_equal(first_values(table, len(cells)), np.float32(values))
    assert table.notes == ()
