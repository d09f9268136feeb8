from csv import QUOTE_NONNUMERIC

import pandas as pd
import pytest

from rtc_bench.errors import InputError


def with_cells(cells, n_rows=500):
    """A header and rows, with the text column's cell replaced in some lines."""
    rows = (f"{n % 7},{cells.get(n, 'nail')},{n % 2}\n" for n in range(2, n_rows + 2))
    return "x,part,churn\n" + "".join(rows)


@pytest.mark.parametrize(("first", "last"), [(3, 4), (100, 300), (290, 490)])
@pytest.mark.parametrize("cells", [('"unclosed', '5 inch"'), ('"', '"')])
def test_quotes_that_would_swallow_rows_are_refused(load, first, last, cells):
    with pytest.raises(InputError, match=f"joins lines {first} to {last} into one row"):
        load(with_cells(dict(zip((first, last), cells, strict=True))))


def test_a_cell_may_hold_several_lines(load):
    table = load(with_cells({9: '"Main St, 5\nParis"', 300: '"a\n\nb"'}))
    assert (table.shape.n_rows, table.features.n_categories, table.notes) == (500, (3,), ())


@pytest.mark.parametrize("separator", [" ", "\t", ",", ";"])
def test_a_part_of_a_table_as_r_writes_it(load, frame, separator):
    part = frame.fillna("Rome").sample(40, random_state=0)
    text = part.set_axis(part.index.astype(str)).to_csv(
        sep=separator,
        index_label=False,
        quoting=QUOTE_NONNUMERIC,
        doublequote=False,
        escapechar="\\",
    )
    assert load(text).fingerprint() == load(part).fingerprint()


def test_a_quote_inside_a_cell_is_text(load):
    table = load(with_cells({9: '5 inch"', 300: '6 inch"'}))
    assert (table.shape.n_rows, table.notes) == (500, ())


@pytest.mark.parametrize(("written", "sep"), [(":", ":"), ("\t", "tab"), ("\t", r"\t"), ("§", "§")])
def test_the_flag_names_any_separator(load, frame, written, sep):
    text = frame.to_csv(index=False, sep=written)
    assert load(text, sep=sep).fingerprint() == load(frame).fingerprint()


def test_a_file_that_is_split_wrongly_names_the_flag(load, frame):
    with pytest.raises(InputError, match="--sep"):
        load(frame.to_csv(index=False, sep=":"))


def test_the_target_settles_the_separator(load):
    rows = "".join(f"{n % 9 + 1} {100 + n},50 €;{n % 2}\n" for n in range(30))
    assert load("price;churn\n" + rows).features.numerical[0, 0] == 1100.5


def test_two_separators_that_fit_alike_are_refused(load):
    text = "x;churn;z|churn|w\n" + "a;no;c|yes|e\nb;yes;d|no|f\n" * 10
    with pytest.raises(InputError, match=r"separator is in doubt.*--sep"):
        load(text)
    assert [column.name for column in load(text, sep="|").columns] == ["x;churn;z", "churn", "w"]


@pytest.mark.parametrize("header", ["x team churn", "x team churn "])
def test_spaces_at_the_ends_of_lines_hide_no_split_name(load, header):
    text = header + "\n" + "1 Oregon   a \n2 Georgia  b \n" * 10
    assert load(text).class_names == ("a", "b")
    with pytest.raises(InputError, match="row 22 has 5 fields"):
        load(text + "3 Ohio St  a \n")


def test_rows_may_be_named_by_their_times(load, frame):
    days = pd.date_range("2020-01-01", periods=len(frame), freq="50D")
    table = load(frame.set_axis(days).to_csv(index_label=False), drop=("column 1",))
    assert table.fingerprint() == load(frame).fingerprint()


def test_a_row_that_holds_the_name_of_the_target_is_no_header(load):
    text = ",churn,,other\n" + "a,1,2.5,7\n" * 20 + "churn,0,3.5,8\n" + "b,0,1.5,9\n" * 20
    with pytest.raises(InputError, match="no header"):
        load(text)
