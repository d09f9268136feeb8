"""A text file's compression, encoding and length."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa
from pyarrow import csv

from rtc_bench.data.reading import limits
from rtc_bench.errors import InputError

_CHUNK = 2**20
_BLOCK_BYTES = 2**23
# UTF-32's mark begins with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
}
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb2312", "euc_kr", "cp950"]
# Almost any bytes are valid in these extensions, so it is their cores that are detected.
_EXTENSIONS = {"gb2312": "gb18030", "euc_kr": "cp949"}


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """Every kind of line end reads as a line feed."""
        with open_bytes(self.path) as file:
            yield io.TextIOWrapper(file, "utf-8-sig" if self.encoding == "utf-8" else self.encoding)

    def count_lines(self, n_columns: int, n_above: int = 0) -> int:
        """The lines below the first `n_above`. Stops as soon as they pass a limit."""
        n_lines, size, last = -n_above, 0, "\n"
        with self.open() as file:
            while chunk := file.read(_CHUNK):
                n_lines, size, last = n_lines + chunk.count("\n"), size + len(chunk), chunk[-1]
                limits.check_size(n_lines, n_columns)
                limits.check_text_size(size)
        return n_lines + (last != "\n")

    def read_csv(
        self, n_above: int, names: list[str], parse: csv.ParseOptions, convert: csv.ConvertOptions
    ) -> pa.Table:
        read = csv.ReadOptions(
            use_threads=False,
            block_size=_BLOCK_BYTES,
            skip_rows=n_above,
            column_names=names,
            encoding=self.encoding,
        )
        with open_bytes(self.path) as stream:
            return csv.read_csv(stream, read, parse, convert)


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """Decompress by content, whatever the file is called."""
    with path.open("rb") as file:
        start = file.read(10)
        file.seek(0)
        if start.startswith(b"\x1f\x8b"):
            yield gzip.open(file)  # noqa: SIM115 (closing `file` is all that it needs)
        elif start.startswith(b"BZh") and start.endswith(b"1AY&SY"):
            yield bz2.open(file)  # noqa: SIM115
        elif start.startswith(b"\xfd7zXZ"):
            yield lzma.open(file)  # noqa: SIM115
        elif start.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(file)
            names = [name for name in archive.namelist() if not re.search("^__MACOSX|/$", name)]
            if len(names) != 1:
                raise InputError(f"it is an archive of {len(names)} files, not a table. Unpack it.")
            yield archive.open(names[0])
        else:
            yield file


def unicode_file(path: Path) -> TextFile:
    """The file as UTF-8, unless its first bytes show UTF-16 or UTF-32."""
    with open_bytes(path) as file:
        start = file.read(4096)
    for marks, encoding in _BYTE_ORDER_MARKS.items():
        if start.startswith(marks):
            return TextFile(path, encoding)
    for encoding, high, low in (("utf-16-le", 1, 0), ("utf-16-be", 0, 1)):
        if start[high::2].count(0) > len(start) / 4 and start[low::2].count(0) < len(start) / 100:
            return TextFile(path, encoding)
    if len(re.findall(rb"[\x00-\x08\x0e-\x19]", start)) > len(start) / 20:
        raise not_a_table("binary data")
    return TextFile(path, "utf-8")


def legacy_file(path: Path, notes: list[str]) -> TextFile:
    """The file in the encoding that best explains its bytes, given that it is not UTF-8."""
    with open_bytes(path) as file:
        lines = (line for line in iter(lambda: file.readline(_CHUNK), b"") if not line.isascii())
        evidence = b"".join(line[:1000] for line in islice(lines, 200))
    as_utf8 = evidence.decode(errors="replace")
    if len(re.findall("[^\0-\x7f\ufffd]", as_utf8)) > 3 * as_utf8.count("\ufffd"):
        raise InputError("it is UTF-8 text with parts in another encoding. Save it again as UTF-8.")
    # Detectors confuse the Latin code pages, where accents stand alone among ASCII letters.
    encoding = "latin-1" if re.search(b"[\x81\x8d\x8f\x90\x9d]", evidence) else "cp1252"
    runs = re.findall(b"[\x80-\xff]+", evidence)
    if sum(map(len, runs)) > 2 * len(runs):
        from charset_normalizer import from_bytes

        best = from_bytes(evidence, cp_isolation=_OTHER_SCRIPTS).best()
        encoding = _EXTENSIONS.get(best.encoding, best.encoding) if best else encoding
    notes.append(f"The text is not UTF-8, and was read as {encoding}.")
    return TextFile(path, encoding)


def not_a_table(kind: str) -> InputError:
    return InputError(
        f"it is not a table: it looks like {kind}. Give a CSV, TSV, Parquet, ARFF or Excel file."
    )
