"""The tables that are known by name: those of datasets.yaml, or of a user's catalog file."""

import re
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from rtc_bench.data.catalog_file import Entry, read_entries
from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.data.families import family_of
from rtc_bench.data.sources.file import FileTable
from rtc_bench.data.sources.openml.source import OpenMLTable
from rtc_bench.data.sources.url import UrlTable
from rtc_bench.errors import InputError, unknown

CATALOG_FILE = Path(__file__).with_name("datasets.yaml")
COLLECTIONS = ("bundled", "quick", "talent", "large", "cc18", "tabarena")

CatalogSource = FileTable | UrlTable | OpenMLTable


def read_catalog(path: Path) -> list[CatalogSource]:
    """The tables of a user's catalog, in its order. The paper's filters exclude none of them."""
    return [_source(entry, path.absolute().parent, False) for entry in read_entries(path)]


@cache
def entries() -> tuple[Entry, ...]:
    return tuple(map(_with_family, read_entries(CATALOG_FILE)))


def _with_family(entry: Entry) -> Entry:
    """Several uploads of one table differ by the id at the end of their names."""
    name = entry.name.removesuffix(f"-{entry.openml_id}")
    return entry.model_copy(update={"family": family_of(name)})


def collection(name: str) -> list[CatalogSource]:
    if name.lower() not in COLLECTIONS:
        raise unknown("collection", name, COLLECTIONS)
    members = [entry for entry in entries() if name.lower() in entry.collections]
    return [_source(entry, CATALOG_FILE.parent, True) for entry in members]


def find(name: str, columns: ColumnChoices | None = None) -> CatalogSource:
    """A table by its name in the catalog, or as `openml:ID` whether or not the catalog has it."""
    columns = columns or ColumnChoices()
    entry = _numbered(name) if name.lower().startswith("openml:") else _named(name)
    if replace(columns, target=None) != ColumnChoices():
        raise InputError(f"Options other than --target apply to --data, not to {name}.")
    if columns.target in (None, entry.target):
        return _source(entry, CATALOG_FILE.parent, entry in entries())
    if entry.file:
        raise InputError(f"--target does not apply to {name}, which is bundled with its label.")
    return OpenMLTable(entry, False, chosen_target=columns.target)


def _source(entry: Entry, folder: Path, may_exclude: bool) -> CatalogSource:
    if entry.file:
        return FileTable(entry, may_exclude, folder / entry.file)
    return UrlTable(entry, may_exclude) if entry.url else OpenMLTable(entry, may_exclude)


def _numbered(name: str) -> Entry:
    digits = name.partition(":")[2]
    if not re.fullmatch("0*[1-9][0-9]{0,17}", digits):
        raise InputError(f"{name!r} needs a dataset's id, a whole number above 0, as in openml:31.")
    unlisted = Entry(name=f"openml:{int(digits)}", openml_id=int(digits))
    return next((one for one in entries() if one.openml_id == unlisted.openml_id), unlisted)


def _named(name: str) -> Entry:
    for entry in entries():
        if entry.name == name:
            return entry
    uploads = [entry.name for entry in entries() if entry.name == f"{name}-{entry.openml_id}"]
    if len(uploads) > 1:
        raise InputError(f"Several datasets are called {name!r}. Choose {' or '.join(uploads)}.")
    by_lower_case = {entry.name.lower(): entry.name for entry in entries()}
    close = get_close_matches(name.lower(), by_lower_case, n=1)
    hint = f" Did you mean {by_lower_case[close[0]]!r}?" if close else ""
    raise InputError(
        f"Unknown dataset {name!r}.{hint} "
        f"The bundled ones are {', '.join(entry.name for entry in collection('bundled'))}. "
        "`rtc-bench datasets --collection talent` (or cc18, tabarena) lists others, "
        "and openml:ID takes any from OpenML."
    )
