import struct
import tracemalloc
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from rtc_bench.errors import InputError


def load_in_little_memory(load, path):
    tracemalloc.start()
    try:
        table = load(Path(path))
        assert tracemalloc.get_traced_memory()[1] < 10**7
        return table
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("far", ["ZZ5000", "XFD100"])
def test_a_far_cell_takes_no_memory(load, frame, far):
    frame = frame.assign(day=pd.date_range("2020-01-01", periods=60, freq="50D"))
    with pd.ExcelWriter("t.xlsx") as book:
        frame.to_excel(book, sheet_name="Data", index=False, startrow=2)
        book.sheets["Data"][far] = "oops"
    expected = load(frame).fingerprint()
    assert load_in_little_memory(load, "t.xlsx").fingerprint() == expected


def test_a_far_cell_in_a_sheet_that_states_no_extent(load, frame):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [list(frame), *frame.to_numpy().tolist(), *[[]] * 9000, [*[None] * 500, "oops"]]:
        sheet.append(row)
    book.save("t.xlsx")
    expected = load(frame).fingerprint()
    assert load_in_little_memory(load, "t.xlsx").fingerprint() == expected


def test_a_note_beside_the_table_and_a_hidden_sheet_are_no_data(load, frame):
    with pd.ExcelWriter("t.xlsx") as book:
        frame.to_excel(book, sheet_name="Data", index=False)
        book.sheets["Data"]["K2"], book.sheets["Data"]["L2"] = "Average", 12.5
        pd.concat([frame, frame]).to_excel(book, sheet_name="Old", index=False)
        book.sheets["Old"].sheet_state = "hidden"
    assert load(Path("t.xlsx"), drop=("column 11",)).fingerprint() == load(frame).fingerprint()
    assert load(Path("t.xlsx")).fingerprint() == load(frame).fingerprint()


def write_ods(far_cell, last=""):
    """Empty cells follow each row, and empty rows the table, as LibreOffice writes them."""

    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    def text(value):
        paragraph = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="string">{paragraph}</table:table-cell>'

    gap = '<table:table-cell table:number-columns-repeated="1000"/>'
    rows = [row(text(x), text(y), gap) for x, y in [("x", "churn"), *[(0.5, "a"), (2, "b")] * 9]]
    rows.append(row(last))
    rows.append(f'<table:table-row table:number-rows-repeated="9000">{gap}</table:table-row>')
    if far_cell:
        rows.append(row(gap, text("oops")))
    with zipfile.ZipFile("t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml", f'<table:table table:name="a">{"".join(rows)}</table:table>'
        )
    return Path("t.ods")


def test_a_far_cell_in_an_ods_file_is_refused_before_it_takes_memory(load):
    assert load(write_ods(far_cell=False)).shape.n_rows == 18
    with pytest.raises(InputError, match="reaches row 9,022 and column 1,002"):
        load(write_ods(far_cell=True))


@pytest.mark.parametrize("has_theme", [False, True])
def test_a_far_cell_in_an_xls_file_is_refused_before_it_takes_memory(load, has_theme):
    dimensions = struct.pack("<HHIIHHH", 0x200, 14, 0, 65_536, 0, 256, 0)
    Path("t.xls").write_bytes(b"\xd0\xcf\x11\xe0" + dimensions)
    if has_theme:
        with zipfile.ZipFile("t.xls", "a") as embedded:
            embedded.writestr("theme/theme/theme1.xml", "<theme/>")
    with pytest.raises(InputError, match="reaches row 65,536 and column 256"):
        load(Path("t.xls"))


def test_an_error_that_an_ods_file_stores_as_zero_is_refused(load):
    error = '<table:table-cell office:value-type="float" office:value="0"><text:p>#N/A</text:p>'
    with pytest.raises(InputError, match="stores '#N/A' as 0"):
        load(write_ods(far_cell=False, last=error + "</table:table-cell>"))


def test_another_sheet_of_the_same_table_is_said_to_be_left_out(load, frame):
    with pd.ExcelWriter("t.xlsx") as book:
        frame[:20].to_excel(book, sheet_name="2023", index=False)
        frame[20:].to_excel(book, sheet_name="2024", index=False)
    assert load(Path("t.xlsx")).left_out == ("the sheet '2023', which has the same columns",)


@pytest.mark.parametrize("corner", [{}, {"startrow": 2, "startcol": 3}])
def test_a_merged_cell_is_the_value_of_all_its_rows(load, frame, corner):
    indexed = frame.dropna().set_index(["churn", "city", "age"]).sort_index()
    indexed.to_excel("t.xlsx", **corner)
    assert openpyxl.load_workbook("t.xlsx").active.merged_cells.ranges
    assert load(Path("t.xlsx")).fingerprint() == load(indexed.reset_index()).fingerprint()


def test_merged_cells_beside_a_far_cell_are_not_left_empty(load, frame):
    frame.dropna().set_index(["churn", "city", "age"]).sort_index().to_excel("t.xlsx")
    book = openpyxl.load_workbook("t.xlsx")
    book.active["Z1048576"] = "x"
    book.save("t.xlsx")
    with pytest.raises(InputError, match=r"reaches row 1,048,576 .*merged cells"):
        load(Path("t.xlsx"))


def test_a_merged_total_and_tall_records_add_no_rows(load, frame):
    frame = frame[["churn", "age", "income"]]
    book = openpyxl.Workbook()
    book.active.append(list(frame))
    for top, row in zip(range(2, 122, 2), frame.to_numpy().tolist(), strict=True):
        book.active.append(row)
        book.active.append([])
        for column in "BC":
            book.active.merge_cells(f"{column}{top}:{column}{top + 1}")
    book.active.append(["Total", *frame[["age", "income"]].sum()])
    book.active.append([None, *frame[["age", "income"]].mean()])
    book.active.merge_cells("A122:A123")
    book.save("t.xlsx")
    assert load(Path("t.xlsx")).fingerprint() == load(frame).fingerprint()


def test_merged_cells_of_an_ods_file_are_refused(load):
    with zipfile.ZipFile("t.ods", "w") as archive:
        archive.writestr("content.xml", '<table:table-cell table:number-rows-spanned="30"/>' * 2)
    with pytest.raises(InputError, match=r"merged over several rows.*\.xlsx"):
        load(Path("t.ods"))


def with_dates_before_1900(n_old):
    born = pd.Series(pd.date_range("1950-01-31", periods=300, freq="31D"))
    born[:n_old] -= pd.DateOffset(years=100)
    frame = pd.DataFrame({"born": born, "x": born.index % 7, "churn": born.index % 2})
    frame.to_excel("t.xlsx", index=False)
    return frame


def test_a_few_dates_before_1900_are_missing_and_no_day_zero(load):
    frame = with_dates_before_1900(3)
    frame.loc[:2, "born"] = None
    assert load(Path("t.xlsx")).fingerprint() == load(frame).fingerprint()


@pytest.mark.parametrize(("n_old", "choices"), [(60, {}), (180, {}), (3, {"time": "born"})])
def test_dates_before_1900_that_would_matter_are_refused(load, n_old, choices):
    with_dates_before_1900(n_old)
    with pytest.raises(InputError, match="'00:00:00' in row 2"):
        load(Path("t.xlsx"), **choices)
