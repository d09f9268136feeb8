""".npz files: written whole or not at all, checked as they are read, and never holding pickles."""

import tokenize
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from rtc_bench.errors import InputError
from rtc_bench.files import atomic_write

# Which of these a flipped byte raises depends on where in the file it is.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    tokenize.TokenError,
    SyntaxError,
    ValueError,
    EOFError,
    RuntimeError,
    OSError,
)


class DamagedArraysError(InputError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path} is damaged, or is not an .npz of plain arrays ({cause}).")
        self.path = path


def save_arrays(path: Path, **arrays: Any) -> None:
    with atomic_write(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_arrays(path: Path, needed: Collection[str], *, others: bool = False) -> dict[str, Any]:
    """The `needed` arrays, and the rest too if `others`."""
    with path.open("rb") as stream:
        try:
            with np.lib.npyio.NpzFile(stream) as file:
                names = list(file)
                arrays = {name: file[name] for name in names if others or name in needed}
        except _DAMAGE as error:
            raise DamagedArraysError(path, error) from error
    if not set(needed) <= set(names):
        raise DamagedArraysError(path, f"it needs {', '.join(needed)} but has {', '.join(names)}")
    return arrays
