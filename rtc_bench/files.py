"""Naming files safely, and writing them so that a crash never leaves a part."""

import hashlib
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

MAX_NAME_LENGTH = 80
TEMPORARY_FILES = ".rtc-*.tmp"


def safe_name(text: str) -> str:
    """`text` if it can name a file anywhere; else what is left of it, with a hash of the whole."""
    safe = re.sub(r"[^\w.+-]+", "_", text).encode()[: MAX_NAME_LENGTH - 9].decode(errors="ignore")
    return safe if safe == text else f"{safe}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that takes the name `path` once the block has ended without error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(TEMPORARY_FILES.replace("*", uuid.uuid4().hex))
    try:
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def copy_file(path: Path, destination: Path) -> None:
    with path.open("rb") as original, atomic_write(destination) as file:
        shutil.copyfileobj(original, file)
