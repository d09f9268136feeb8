"""How far the sheets of a workbook reach, found without reading their cells."""

import re
import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

# The records in which the binary formats state a sheet's first and last row and column.
_XLS_RECORD = re.compile(rb"(?s)\x00\x02\x0e\x00..\0\0(..[\0\x01]\0)..(.[\0\x01])\0\0")
_XLSB_RECORD = re.compile(rb"(?s)\x94\x01\x10....(....)....(....)")


class Extent(NamedTuple):
    format: str
    n_rows: int
    n_columns: int
    n_bytes: int

    @property
    def is_mostly_empty(self) -> bool:
        """Whether the sheet spans far more cells than its size could hold."""
        return self.n_rows * self.n_columns > max(self.n_bytes, 5 * 10**5)


def is_xls(path: Path) -> bool:
    """By its first bytes. `is_zipfile` cannot tell, since Excel embeds its theme as an archive."""
    with path.open("rb") as file:
        return file.read(4) == b"\xd0\xcf\x11\xe0"


def sheet_extents(path: Path) -> Iterator[Extent]:
    if is_xls(path):
        for corner in _XLS_RECORD.findall(content := path.read_bytes()):
            n_rows, n_columns = struct.unpack("<IH", b"".join(corner))
            yield Extent("xls", n_rows, n_columns, len(content))
        return
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.filename == "content.xml":
                yield from map(_of_ods, archive.read(member).split(b"<table:table ")[1:])
            elif "worksheets/" in member.filename:
                with archive.open(member) as file:
                    yield from _of_excel(file, member.file_size)


def _of_excel(file: IO[bytes], n_bytes: int) -> Iterator[Extent]:
    start = file.read(4096)
    if record := _XLSB_RECORD.search(start):
        last_row, last_column = struct.unpack("<II", record[1] + record[2])
        yield Extent("xlsb", last_row + 1, last_column + 1, n_bytes)
    # Some writers do not state the extent. The last cell stands in.
    elif corner := re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', start) or re.match(
        rb'([A-Z]+)(\d+)"', (start + file.read()).rpartition(b'<c r="')[2]
    ):
        width = sum(26**i * (letter - 64) for i, letter in enumerate(corner[1][::-1]))
        yield Extent("xlsx", int(corner[2]), width, n_bytes)


def _of_ods(sheet: bytes) -> Extent:
    def n_until_last_value(xml: bytes, element: bytes, repeated: bytes) -> int:
        used = xml.rpartition(b"value-type")[0]
        return used.count(element) + sum(map(int, re.findall(repeated + rb'="(\d+)', used)))

    rows = sheet.split(b"<table:table-row")
    width = max(n_until_last_value(row, b"<table:table-cell", b"columns-repeated") for row in rows)
    height = n_until_last_value(sheet, b"<table:table-row", b"rows-repeated")
    return Extent("ods", height, width, len(sheet))
