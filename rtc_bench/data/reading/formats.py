"""From a path to its table. The format is told from the content, not from the file's name."""

import lzma
import re
import zipfile
import zlib
from itertools import islice
from pathlib import Path

from rtc_bench.data.reading.delimited import read_delimited
from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.header import HEAD_ROWS
from rtc_bench.data.reading.stray_rows import drop_stray_rows
from rtc_bench.data.reading.text_file import TextFile, legacy_file, not_a_table, unicode_file
from rtc_bench.data.reading.typed_files import read_npz, read_parquet
from rtc_bench.errors import InputError

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_OTHER_FILES = {
    b"%PDF": "a PDF document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\x93NUMPY": "one NumPy array, without labels",
    b"SQLite format": "a database",
}
_OTHER_TEXTS = {
    r'\s*(\{\s*"[^"\n]*"\s*:|\[\s*[{[])': "JSON",
    r"(?i)\s*<(\?xml|!doctype|html|table)": "HTML or XML",
    r"version https://git-lfs": "a Git LFS pointer to a file that is not downloaded",
}
_HEAD_CHARACTERS = 2**21


def read_grid(path: Path, target: str | None) -> tuple[Grid, str]:
    """The table without rows that are no data, and the target's name as the file spells it."""
    if not path.is_file():
        raise InputError("it is not a regular file." if path.exists() else "it does not exist.")
    try:
        grid = _read(path, target)
    except PermissionError:
        raise
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"it is damaged or cut short ({error}). Save it again.") from error
    except RuntimeError as error:  # What zipfile raises for a password or an unknown method.
        raise InputError(f"it cannot be unpacked ({error}). Unpack it first.") from error
    if target is None:
        raise InputError(f"name the column to predict with --target. {grid.describe_columns()}")
    target = grid.find(target, "--target")
    drop_stray_rows(grid, target)
    if not len(grid):
        raise InputError("it has a header but no rows.")
    return grid, target


def _read(path: Path, target: str | None) -> Grid:
    with path.open("rb") as file:
        start = file.read(16)
    members = []
    if start.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            members = archive.namelist()
    if start.startswith(b"PAR1\x15"):
        return read_parquet(path, target)
    if members and all(name.endswith(".npy") for name in members):
        return read_npz(path, target)
    if start.startswith(_OLD_EXCEL) or any(re.match("xl/|content.xml", name) for name in members):
        from rtc_bench.data.reading.workbook import read_workbook

        return read_workbook(path, target)
    for magic, kind in _OTHER_FILES.items():
        if start.startswith(magic):
            raise not_a_table(kind)
    return _read_any_encoding(path, target)


def _read_any_encoding(path: Path, target: str | None) -> Grid:
    file = unicode_file(path)
    notes: list[str] = []
    try:
        try:
            return _read_text(file, target)
        except UnicodeError:
            if file.encoding != "utf-8":
                raise
            file = legacy_file(path, notes)
            grid = _read_text(file, target)
    except UnicodeError as error:
        raise InputError(
            f"its text is not all valid {file.encoding}. Save it again as UTF-8."
        ) from error
    grid.notes[:0] = notes
    return grid


def _read_text(file: TextFile, target: str | None) -> Grid:
    with file.open() as stream:
        start = stream.read(_HEAD_CHARACTERS)
        start += stream.readline(_HEAD_CHARACTERS)
    if not start.strip():
        raise InputError("it is empty.")
    for pattern, kind in _OTHER_TEXTS.items():
        if re.match(pattern, start):
            raise not_a_table(kind)
    lines = (match[0] for match in re.finditer(r".*\n|.+", start))
    if re.match(r"(?i)(\s*%.*\n)*+\s*@relation\s", start):
        from rtc_bench.data.reading.arff_file import read_arff

        return read_arff(file, target)
    return read_delimited(file, list(islice(lines, 5 * HEAD_ROWS)), target)
