"""From a path to its table. The format is told from the content, not from the file's name."""

import lzma
import re
import zipfile
import zlib
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError

from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.data.reading import text_file
from rtc_bench.data.reading.arff_file import read_arff
from rtc_bench.data.reading.delimited import read_delimited
from rtc_bench.data.reading.grid import Grid, check_size
from rtc_bench.data.reading.sheet_extents import is_xls
from rtc_bench.data.reading.stray_rows import drop_stray_rows
from rtc_bench.data.reading.typed_files import read_npz, read_parquet
from rtc_bench.data.reading.workbook import read_workbook
from rtc_bench.errors import InputError

_HEAD_CHARACTERS = 2**21
# zipfile raises a RuntimeError for a password, and a parser of XML a SyntaxError.
_DAMAGE = (
    *(OSError, EOFError, RuntimeError, SyntaxError, zlib.error, lzma.LZMAError),
    *(zipfile.BadZipFile, pa.ArrowInvalid, CalamineError),
)
_NO_TABLES = {
    b"%PDF": "a PDF document",
    b".NUMPY": "one NumPy array, without labels",
    rb'(\xef\xbb\xbf)?\s*(\{\s*"[^"\n]*"\s*:|\[\s*[{[])': "JSON",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "HTML or XML",
    b"version https://git-lfs": "a Git LFS pointer to a file that is not downloaded",
}


def read_grid(path: Path, choices: ColumnChoices) -> Grid:
    """The file's table, without the rows that are no data."""
    if not path.is_file():
        raise InputError("it is not a regular file." if path.exists() else "it does not exist.")
    if choices.decimal not in (None, ".", ","):
        raise InputError(f"--decimal must be '.' or ',', not {choices.decimal!r}.")
    grid = Grid(choices)
    try:
        _read(grid, path)
    except PermissionError:
        raise
    except _DAMAGE as error:
        raise InputError(f"it is damaged, locked or cut short ({error}). Save it again.") from error
    drop_stray_rows(grid)
    if not len(grid.rows):
        raise InputError("it has a header but no rows.")
    return grid


def _read(grid: Grid, path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(5)
        members = zipfile.ZipFile(file).namelist() if start[:4] == b"PK\x03\x04" else []
    if start == b"PAR1\x15":
        read_parquet(grid, path)
    elif members and all(name.endswith(".npy") for name in members):
        read_npz(grid, path)
    elif is_xls(path) or {*members} & {"[Content_Types].xml", "content.xml"}:
        read_workbook(grid, path)
    else:
        _read_text(grid, _decoded(grid, text_file.read_bytes(path)))


def _decoded(grid: Grid, content: bytes) -> bytes:
    if kind := next((kind for start, kind in _NO_TABLES.items() if re.match(start, content)), None):
        raise InputError(f"it looks like {kind}. Give a CSV, TSV, Parquet, ARFF or Excel file.")
    if not (encoding := grid.choices.encoding):
        if (encoding := text_file.find_encoding(content)) == "ascii":
            return content
        if encoding == "cp1252":
            grid.notes.append(f"The text was read as {encoding}. --encoding changes that.")
    return text_file.to_utf8(content, encoding)


def _read_text(grid: Grid, content: bytes) -> None:
    lines = text_file.lines_of(content)
    start = lines.read(_HEAD_CHARACTERS) + lines.readline(_HEAD_CHARACTERS)
    if not start.strip():
        raise InputError("it is empty.")
    if re.match(r"(?i)(\s*%.*\n)*+\s*@relation\s", start):
        n_columns = start.lower().count("@attribute")
        check_size(text_file.count_lines(content) - n_columns, n_columns)
        table = pa.Table.from_pandas(read_arff(content).convert_dtypes(), nthreads=1)
        grid.fill(table.column_names, table.columns, range(1, len(table) + 1))
    else:
        read_delimited(grid, content, start)
