"""From MODULE:NAME to the object. The module is installed, or is a file of the user's."""

import importlib
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from rtc_bench.errors import InputError
from rtc_bench.plugins.user_files import is_installed, is_library_file

# The text of each file of the user's that has been run, by its module's name.
_sources: dict[str, bytes | None] = {}


def import_object(reference: str, folders: Sequence[Path]) -> Any:
    """The user's files are looked for in `folders`."""
    module_name, _, name = reference.rpartition(":")
    try:
        module = _import(module_name, folders)
    except Exception as error:
        raise InputError(f"Cannot import {module_name}, for {reference}: {error!r}") from error
    if not hasattr(module, name):
        raise InputError(f"{module_name} has no class or function named {name!r}.")
    return getattr(module, name)


def _import(name: str, folders: Sequence[Path]) -> ModuleType:
    is_path = name.endswith(".py") or len(Path(name).parts) > 1
    relative = f"{name.removesuffix('.py') if is_path else name.replace('.', '/')}.py"
    files = [file.resolve() for folder in folders if (file := folder / relative).is_file()]
    # So that the file can import its neighbours.
    wanted = [*(folder.resolve() for folder in folders), *(file.parent for file in files[:1])]
    sys.path += [str(folder) for folder in wanted if str(folder) not in sys.path]
    importlib.invalidate_caches()
    dotted = relative.removesuffix(".py").replace("/", ".").strip(".")
    if files and not _is_taken(dotted):
        return _run_file(files[0], dotted)
    return (
        _run_file(files[0], f"_own_{dotted}")
        if files and is_path
        else importlib.import_module(dotted)
    )


def _is_taken(name: str) -> bool:
    """Whether an installed module has the name, and so comes first."""
    with suppress(ImportError, ValueError):
        spec = find_spec(name)
        return bool(spec and (not spec.has_location or is_library_file(str(spec.origin))))
    return False


def _run_file(path: Path, name: str) -> ModuleType:
    """Import a user's file, and do so again if it or a file that it imports has been edited."""
    known = sys.modules.get(name)
    is_same_file = known and name in _sources and known.__file__ == str(path)
    if known and is_same_file and all(_source(one) == text for one, text in _sources.items()):
        return known
    while _sources:
        sys.modules.pop(_sources.popitem()[0], None)
    spec, before = spec_from_file_location(name, path), set(sys.modules) - {name}
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    # Not from cached bytecode, which would hide an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    new = {one: _source(one) for one in set(sys.modules) - before if not is_installed(one)}
    _sources.update({one: text for one, text in new.items() if text is not None})
    return module


def _source(module_name: str) -> bytes | None:
    file = vars(sys.modules.get(module_name, sys)).get("__file__")
    return (
        Path(file).read_bytes() if file and file.endswith(".py") and Path(file).is_file() else None
    )
