from csv import QUOTE_NONNUMERIC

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
