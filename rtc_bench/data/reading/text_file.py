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

from rtc_bench.errors import InputError

MAX_BYTES = 4 * 10**9
_PART_BYTES = 2**16
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_ENCODINGS += ["latin-1", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gbk", "cp949", "big5"]
# A lone é or € fits many encodings, so the commonest of them starts ahead.
_HEAD_STARTS = {"cp1252": 0.04, "iso8859-1": 0.02}
# Numbers and plain words, which would drown the few letters that tell encodings apart.
_FAR_FROM_ACCENTS = re.compile(rb"(?<=[\x01-\x7f]{3})[\x01-\x7f]+(?=[\x01-\x7f]{3}|\Z)")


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


def guess_encoding(content: bytes) -> str | None:
    """chardet's guess, from the first part that is not ASCII. None for binary data."""
    import chardet

    part = next((one for one in _parts(content) if not one.isascii()), content[:_PART_BYTES])
    guesses = chardet.detect_all(
        _FAR_FROM_ACCENTS.sub(b" ", part),
        ignore_threshold=True,
        include_encodings=_ENCODINGS,
        compat_names=False,
    )
    best = max(guesses, key=lambda g: g["confidence"] + _HEAD_STARTS.get(g["encoding"] or "", 0))
    return best["encoding"]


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
