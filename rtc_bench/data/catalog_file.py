"""The format of a catalog file. Any slip is an error that names the line, the entry and the key."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from rtc_bench.errors import InputError

# The collection of the tables that are trained, but that the paper's own filter would drop.
BELOW_FILTER = "below-paper-filter"

_Count = Annotated[int, Field(strict=True, gt=0)]
_Name = Annotated[str, Field(pattern=r"\S")]
# libyaml, where PyYAML was built with it, is ten times as quick.
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Entry(BaseModel):
    """One table of a catalog. docs/datasets.md describes the keys."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: _Name
    openml_id: _Count | None = None
    file: _Name | None = None
    url: Annotated[str, Field(pattern=r"^https?://[\w.:@%-]+(/.*)?$")] | None = None
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")] | None = None
    target: str | None = None
    # OpenML names no default target, so a dry run counts no runs for it.
    unlabelled: bool = False
    rows: _Count | None = None
    features: _Count | None = None
    classes: _Count | None = None
    collections: tuple[_Name, ...] = ()
    family: _Name | None = None
    credit: str | None = None
    licence: str | None = None
    note: str | None = None
    source: str | None = None


def read_entries(path: Path) -> tuple[Entry, ...]:
    entries: list[Entry] = []
    lines: dict[str, int] = {}
    for node, fields in _parse(path):
        name = fields.get("name") if isinstance(fields, dict) else None
        line = node.start_mark.line + 1
        where = f"{path}, line {line}" + (f", entry {name!r}" if name else "")
        if not isinstance(fields, dict):
            raise InputError(f"{where}: an entry is made of keys and their values.")
        keys = [key.value for key, _ in node.value]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise InputError(f"{where}: the key {repeated[0]!r} is given twice.")
        try:
            entry = Entry.model_validate(fields)
        except ValidationError as error:
            raise InputError(f"{where}: {'; '.join(map(_explain, error.errors()))}.") from None
        if entry.name in lines:
            raise InputError(f"{where}: its 'name' is also that of line {lines[entry.name]}.")
        if problem := _inconsistency(entry, path.parent):
            raise InputError(f"{where}: {problem}.")
        lines[entry.name] = line
        entries.append(entry)
    return tuple(entries)


def _parse(path: Path) -> list[tuple[yaml.Node, Any]]:
    """Each entry's node, which knows its line and its repeated keys, and its value."""
    try:
        content = path.read_bytes()
        # Loaded apart, since loading writes the keys of a `<<` merge into the nodes.
        root, values = yaml.compose(content, _Loader), yaml.load(content, _Loader)
    except OSError as error:
        raise InputError(f"The catalog {path} cannot be read: {error.strerror}.") from None
    except (yaml.YAMLError, ValueError) as error:
        problem = " ".join(str(error).replace('in "<byte string>",', "at").split())
        raise InputError(f"{path} is not valid YAML: {problem}") from None
    if not isinstance(root, yaml.SequenceNode) or not values:
        raise InputError(f"{path} must be a list of entries, each starting with `- name:`.")
    return list(zip(root.value, values, strict=True))


def _inconsistency(entry: Entry, folder: Path) -> str | None:
    if [entry.openml_id, entry.file, entry.url].count(None) != 2:
        return "it needs exactly one of the keys 'openml_id', 'file' and 'url'"
    if entry.openml_id:
        return "the key 'sha256' is for a 'file' or a 'url'" if entry.sha256 else None
    if entry.target is None:
        return "the key 'target' is missing"
    if entry.url and not entry.sha256:
        return "the key 'sha256' is missing, which a 'url' needs"
    if entry.file and not (folder / entry.file).is_file():
        return f"its file {entry.file!r} is missing: put it at {(folder / entry.file).resolve()}"
    return None


def _explain(problem: Mapping[str, Any]) -> str:
    key = str(problem["loc"][0])
    if problem["type"] == "missing":
        return f"the key {key!r} is missing"
    if problem["type"] == "extra_forbidden":
        close = get_close_matches(key, Entry.model_fields, n=1)
        return f"unknown key {key!r}" + (f" (did you mean {close[0]!r}?)" if close else "")
    remedies = {"string_type": "put text in quotes", "tuple_type": "write a list, as in [a, b]"}
    remedy = remedies.get(problem["type"], problem["msg"])
    return f"the key {key!r} cannot hold {problem['input']!r} ({remedy})"
