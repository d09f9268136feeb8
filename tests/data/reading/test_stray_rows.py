import pandas as pd
import pytest

from rtc_bench.data.table import code_table
from rtc_bench.errors import InputError


@pytest.mark.parametrize("word", ["Total général", "Grand Total", "Gesamtergebnis", "Yhteensä", ""])
@pytest.mark.parametrize("label_is_word", [True, False])
def test_totals_in_any_language(load, frame, word, label_is_word):
    frame = frame.assign(churn=frame["churn"] if label_is_word else frame["member"].astype(int))
    totals = frame[["age", "income", "visits"]].sum().to_dict()
    totals |= {"churn": word} if label_is_word else {"city": word, "churn": frame["churn"].sum()}
    table = load(pd.concat([frame, pd.DataFrame([totals])]))
    assert table.fingerprint() == code_table("t", frame, "churn").fingerprint()
    assert len(table.left_out) == 1


@pytest.mark.parametrize("statistics", [["mean"], ["count"], ["mean", "std", "min", "max"]])
def test_statistics_below_the_table(load, frame, statistics):
    frame = frame[["city", "age"]].assign(churn=frame["member"].astype(int))
    rows = frame[["age", "churn"]].agg(statistics).round(2)
    table = load(pd.concat([frame, rows.assign(city=rows.index if len(rows) > 1 else "")]))
    assert table.fingerprint() == load(frame).fingerprint()


def test_last_rows_may_be_called_min_and_max(load, frame):
    frame = frame[["city", "churn"]].assign(city=[*frame["city"][:-2], "Min", "Max"])
    assert load(frame).shape.n_rows == len(frame)


def test_subtotals(load, frame):
    rows = [pd.DataFrame([{"age": 999, "churn": word}]) for word in ("Subtotal", "North total")]
    table = load(pd.concat([frame[:20], rows[0], frame[20:40], rows[1], frame[40:], rows[0]]))
    assert table.fingerprint() == load(frame).fingerprint()


def test_a_class_may_be_called_total_and_may_have_one_row(load, frame):
    frame["churn"] = [*["Partial", "Total"] * 29, "Total", "Rare"]
    table = load(frame)
    assert (table.class_names, table.left_out) == (("Partial", "Rare", "Total"), ())


def test_last_rows_that_are_mostly_empty_are_no_remarks(load, frame):
    last = pd.DataFrame([{"churn": "no"}, {"city": "This row has blanks"}, {"city": "Σ"}])
    table = load(pd.concat([frame, last]))
    assert (table.shape.n_rows, table.left_out) == (61, ("2 rows without a label",))


def test_totals_above_the_table(load, frame):
    totals = frame[["age", "income", "visits"]].sum().to_dict() | {"churn": "England"}
    table = load(pd.concat([pd.DataFrame([totals]), frame])[list(frame)])
    assert table.fingerprint() == load(frame).fingerprint()


def test_one_number_among_words_makes_no_row_of_units(load, frame):
    frame = frame[["city", "churn"]].copy()
    frame.loc[0, "churn"], frame.loc[30, "city"] = "rare", "0"
    assert load(frame).shape.n_rows == len(frame)


def test_a_row_of_missing_values_is_no_header(load, frame):
    last = pd.DataFrame([{"age": ".z", "income": ".z", "city": "Zürich", "churn": "rare"}])
    assert load(pd.concat([frame, last]), missing=(".z",)).shape.n_rows == len(frame) + 1


@pytest.mark.parametrize(
    ("position", "row"), [(0, ["Where do you live?", "Did you leave?"]), (60, ["Churn rate", 0.47])]
)
def test_a_second_header_or_a_footer_makes_no_class(load, frame, position, row):
    frame = frame[["city", "churn"]].fillna("Zürich")
    rows = pd.concat([frame[:position], pd.DataFrame([row], columns=list(frame)), frame[position:]])
    with pytest.raises(InputError, match=f"row {position + 2} shares .*--categorical churn"):
        load(rows)
    assert len(load(rows, categorical=("churn",)).class_names) == 3


def test_a_target_of_names_is_no_footer(load, frame):
    frame = frame[["city"]].fillna("Zürich").assign(churn=[f"name {n}" for n in range(60)])
    frame.loc[59, "city"] = "Rome"
    with pytest.raises(InputError, match="like an identifier"):
        load(frame)
