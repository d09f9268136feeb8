"""Lifting a folder of format 1 or 2 to today's. Nothing outside this package knows them."""

import json
import shutil
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

from rtc_bench.files import copy_file
from rtc_bench.store.folder import INDEX_FILE, Say, Store, lock, read_index
from rtc_bench.store.migration.converting import Conversion
from rtc_bench.store.migration.old_files import OLD_FILES, OldFolder
from rtc_bench.store.parquet import FORMAT_VERSION, DamagedTableError, open_parquet
from rtc_bench.store.tables import SCHEMAS, SCORES, STANDALONE

# Once this is in a folder, it holds the whole result, verified, and only has to be put in place.
_LIFTED = ".lifted"
# In it: the old path of each array by its new one, and the old files that could not be converted.
_REMAINING = "remaining.json"


def is_old(folder: Path) -> bool:
    """Whether it needs converting. A table's version counts before that of store.json."""
    version = read_index(folder).get("format_version")
    if (folder / _LIFTED).exists():
        return True
    if version == FORMAT_VERSION:
        return False
    for path in filter(Path.exists, (folder / schema.file for schema in (SCORES, *STANDALONE))):
        with suppress(DamagedTableError):
            return open_parquet(path)[1]["format_version"] < FORMAT_VERSION
    return any(any(folder.glob(pattern)) for pattern in OLD_FILES)


def lifted_copy(folder: Path, say: Say) -> Store:
    """The folder's results in today's format, with the tables in a temporary folder."""
    store = Store(folder, say)
    if (folder / _LIFTED).exists():
        store.tables_folder = folder / _LIFTED
    else:
        store.tables_folder = Path(tempfile.mkdtemp(prefix="rtc-bench-"))
        weakref.finalize(store, shutil.rmtree, store.tables_folder, ignore_errors=True)
        _lift(folder, store.tables_folder, say)
    store.moved = json.loads((store.tables_folder / _REMAINING).read_bytes())["moves"]
    return store


def lift_in_place(folder: Path, say: Say) -> None:
    """The old files go only once the new ones are verified. After a kill, it goes on from there."""
    lifted, scratch = folder / _LIFTED, folder / ".lifting"
    with lock(folder):
        if not is_old(folder):  # Another command was first.
            return
        say(f"Converting {folder} to results format {FORMAT_VERSION}.")
        shutil.rmtree(scratch, ignore_errors=True)
        if not lifted.exists():
            _lift(folder, scratch, say)
            scratch.rename(lifted)
        _put_in_place(lifted, folder)
        shutil.rmtree(lifted.rename(scratch))


def _lift(folder: Path, destination: Path, say: Say) -> None:
    old = OldFolder(folder, say)
    moves = Conversion(old, Store(destination, say)).write()
    moves |= {f"{name}.damaged": name for name in old.unread if name.endswith(".parquet")}
    remaining = {"moves": moves, "unread": sorted(old.unread)}
    (destination / _REMAINING).write_text(json.dumps(remaining))


def _put_in_place(lifted: Path, folder: Path) -> None:
    """Replace the old files by the converted ones. After a kill, every step can be repeated."""
    remaining = json.loads((lifted / _REMAINING).read_bytes())
    for new, old in remaining["moves"].items():
        if (folder / old).exists() and not (folder / new).exists():
            (folder / old).replace(folder / new)
    for path in [lifted / INDEX_FILE, *lifted.glob("*.parquet"), *lifted.glob("failures/*")]:
        copy_file(path, folder / path.relative_to(lifted))
    for schema in SCHEMAS:
        if not (lifted / schema.file).exists():  # It had no rows.
            (folder / schema.file).unlink(missing_ok=True)
    for pattern in OLD_FILES:
        for path in list(folder.glob(pattern)):
            if path.relative_to(folder).as_posix() not in remaining["unread"]:
                path.unlink()
        top = folder / pattern.partition("/")[0]
        for path in [*top.glob("*"), top]:
            if path.is_dir() and not any(path.iterdir()):
                path.rmdir()
