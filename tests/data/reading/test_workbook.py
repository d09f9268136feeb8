import tracemalloc
from pathlib import Path

import openpyxl
import pandas as pd
import pytest


@pytest.mark.parametrize("far", ["Z50000", "XFD50000", "XFD40"])
def test_a_far_cell_takes_no_memory(load, frame, far, monkeypatch):
    frame = frame.assign(day=pd.date_range("2020-01-01", periods=60, freq="50D"))
    with pd.ExcelWriter("t.xlsx") as book:
        frame.to_excel(book, sheet_name="Data", index=False, startrow=2)
        book.sheets["Data"][far] = " " if far == "XFD40" else "oops"
    # calamine's memory is not traced, and is that of every cell up to the far one.
    monkeypatch.delattr("rtc_bench.data.reading.workbook.CalamineWorkbook")
    expected = load(frame).fingerprint()
    tracemalloc.start()
    try:
        assert load(Path("t.xlsx")).fingerprint() == expected
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


def test_a_far_cell_in_a_sheet_that_states_no_extent(load, frame, monkeypatch):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [list(frame), *frame.to_numpy().tolist(), *[[]] * 9000, [*[None] * 500, "oops"]]:
        sheet.append(row)
    book.save("t.xlsx")
    monkeypatch.delattr("rtc_bench.data.reading.workbook.CalamineWorkbook")
    assert load(Path("t.xlsx")).fingerprint() == load(frame).fingerprint()


def test_another_sheet_of_the_same_table_is_said_to_be_left_out(load, frame):
    with pd.ExcelWriter("t.xlsx") as book:
        frame[:20].to_excel(book, sheet_name="2023", index=False)
        frame[20:].to_excel(book, sheet_name="2024", index=False)
    assert load(Path("t.xlsx")).left_out == ("the sheet '2023', which has the same columns",)
