"""A text file as UTF-8, whatever its compression and encoding."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
from pyarrow import csv

from rtc_bench.data.reading.text import quoted
from rtc_bench.errors import InputError

MAX_BYTES = 4 * 10**9
_PART_BYTES = 2**16
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "big5hkscs"]
# An encoding fits with this share of the best score. On a few words, a wrong one is often ahead.
_FITTING_SCORE = 0.2
# Numbers and English would drown out the other words. Cutting pairs of bytes suits UTF-16 too.
_ASCII_RUN = re.compile(rb"([\t-~]{2})(?:[\t-~]{2})+([\t-~]{2})")


def _only_member(file: Any) -> Any:
    archive = zipfile.ZipFile(file)
    names = [name for name in archive.namelist() if not re.search("^__MACOSX|/$", name)]
    if len(names) != 1:
        raise InputError(f"it is an archive of {len(names)} files, not a table. Unpack it.")
    return archive.open(names[0])


_PACKED: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh.1AY&SY": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"PK\x03\x04": _only_member,
}


def read_bytes(path: Path) -> bytes:
    """The file's content, unpacked if it is compressed."""
    with path.open("rb") as file:
        start, content = file.peek(10), io.BytesIO()
        unpack = next((one for magic, one in _PACKED.items() if re.match(magic, start)), None)
        if not unpack and path.stat().st_size <= MAX_BYTES:
            return path.read_bytes()
        stream = unpack(file) if unpack else file
        while content.write(stream.read(2**20)):
            if content.tell() > MAX_BYTES:
                raise InputError("it holds more than the limit of 4 GB of text. Use Parquet.")
    return content.getvalue()


def _parts(content: bytes) -> Iterator[bytes]:
    return (content[at : at + _PART_BYTES] for at in range(0, len(content), _PART_BYTES))


def find_encoding(content: bytes) -> str:
    """Unicode or Windows-1252. A table has too few words to be sure of any other code page."""
    import chardet

    part = next((one for one in _parts(content) if not one.isascii()), content[:_PART_BYTES])
    found = chardet.detect_all(
        _ASCII_RUN.sub(rb"\1\2", part),
        ignore_threshold=True,
        include_encodings=_ENCODINGS + _OTHER_SCRIPTS,
        compat_names=False,
    )
    if not (best := found[0]["encoding"]):
        raise InputError("it looks like binary data. If it is a table in text, add --encoding.")
    least = _FITTING_SCORE * found[0]["confidence"]
    fitting = (one["encoding"] for one in found if one["confidence"] >= least)
    if not (encoding := next((one for one in fitting if one in _ENCODINGS), None)):
        words = re.split(r"[,;\t\r\n]", part.decode(best, "replace"))
        raise InputError(
            f"its encoding is in doubt. If it has {quoted(min(words, key=str.isascii))}, add "
            f"--encoding {best}. Otherwise name another, such as cp1252 for Western European text."
        )
    return encoding


def to_utf8(content: bytes, encoding: str) -> bytes:
    try:
        "a".encode(encoding)  # Also fails for codecs that are not of text, such as hex.
        parts = codecs.iterdecode(_parts(content), encoding)
        if codecs.lookup(encoding).name.startswith("utf-8"):
            deque(parts, maxlen=0)  # Checks the text without a copy of it.
        else:
            content = b"".join(part.encode() for part in parts)
    except LookupError as error:
        raise InputError(f"--encoding {encoding!r} is unknown. Try utf-8 or cp1252.") from error
    except UnicodeError as error:
        raise InputError(
            f"its text is not all valid {encoding.lower()}. Name its encoding with --encoding, "
            "or if it mixes several, save it again as UTF-8."
        ) from error
    return content.removeprefix(codecs.BOM_UTF8)


def lines_of(content: bytes) -> TextIO:
    """The text, with a line feed for every kind of line end."""
    return io.TextIOWrapper(io.BytesIO(content), "utf-8")


def count_lines(content: bytes) -> int:
    # NumPy counts quicker than `bytes.count`.
    n_feeds = sum(int(np.count_nonzero(np.frombuffer(one, "u1") == 10)) for one in _parts(content))
    return (n_feeds or content.count(b"\r")) + (content[-1:] not in b"\r\n")


def read_with_arrow(
    content: bytes, n_above: int, types: list[pa.DataType], null: str, **dialect: Any
) -> pa.Table | None:
    """The rows below the first `n_above` lines, or None if Arrow cannot parse them."""
    schema = {str(index): kind for index, kind in enumerate(types)}
    # Blocks that fit in the processor's cache are quickest, as long as they hold enough rows.
    block_size = max(2**21, 2**11 * len(types))
    read = csv.ReadOptions(
        use_threads=False, block_size=block_size, skip_rows=n_above, column_names=list(schema)
    )
    convert = csv.ConvertOptions(
        column_types=schema, null_values=[null], strings_can_be_null=True, check_utf8=False
    )
    try:
        return csv.read_csv(pa.BufferReader(content), read, csv.ParseOptions(**dialect), convert)
    except pa.ArrowInvalid:
        return None
