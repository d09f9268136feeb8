"""Which code and files are the user's own, and which of them a plug-in draws on."""

import ast
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

import psutil

_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
# What these open is code or a cache, and depends on what the process did before.
_HOUSEKEEPERS = ("importlib._bootstrap", "linecache", "numba.", "rtc_bench.")
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/")

# While a plug-in is watched: the paths that it opens, and whether it only reads them.
_watches: list[dict[str, bool]] = []


@cache
def is_library_file(file: str) -> bool:
    """Whether the file is Python's, ours or an installed library's."""
    path = Path(file)
    roots = sysconfig.get_path("stdlib"), Path(__file__).parents[1]
    return bool(_LIBRARY_FOLDERS & {*path.parts}) or any(path.is_relative_to(r) for r in roots)


def is_installed(module_name: str) -> bool:
    """Whether the module is Python's, ours or a library's, rather than the user's."""
    if module_name.partition(".")[0] in ("rtc_bench", *sys.builtin_module_names):
        return True
    file = getattr(sys.modules.get(module_name), "__file__", None)
    return module_name != "__main__" and file is not None and is_library_file(file)


def files_used_by(action: Callable[[], object]) -> set[Path]:
    """The user's modules that `action` imports, and the files that it reads and does not write.

    As on a new worker, it finds none of the user's modules imported yet.
    """
    _start_auditing()
    hidden = {name: sys.modules.pop(name) for name in _user_modules()}
    _watches.append({})
    try:
        action()
    finally:
        opened, imported = _watches.pop(), _user_modules()
        for name, file in imported.items():
            fresh = sys.modules.pop(name)
            # A replay runs in this process, and must not run older code than its version names.
            if name in hidden and _edited_since_start(file):
                vars(hidden[name]).update(vars(fresh))
        sys.modules.update(hidden)
    read = [path for path, only_read in opened.items() if only_read]
    files = [Path(path) for path in read if not path.startswith(_SYSTEM_FOLDERS)]
    return {file for file in (*files, *imported.values()) if file.is_file()}


def with_imported(files: Iterable[Path]) -> set[Path]:
    """The files, and the user's modules that their import statements name, even if never run."""
    found: set[Path] = set()
    waiting = list(files)
    while waiting:
        if (file := waiting.pop().resolve()) not in found and file.is_file():
            found.add(file)
            if file.suffix == ".py":
                waiting += _possible_imports(file)
    return found


def syntax_tree(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes(), file)
    except SyntaxError:  # It cannot be run either, so nothing in it decides a result.
        return ast.Module([], [])


def _edited_since_start(file: Path) -> bool:
    return file.is_file() and file.stat().st_mtime > psutil.Process().create_time()


def _possible_imports(file: Path) -> Iterator[Path]:
    search_path = [Path(folder) for folder in sys.path if not is_library_file(folder)]
    for node in ast.walk(syntax_tree(file)):
        if isinstance(node, ast.Import):
            names, folders = [alias.name for alias in node.names], search_path
        elif isinstance(node, ast.ImportFrom):
            package = node.module or ""
            names = [package, *(f"{package}.{alias.name}" for alias in node.names)]
            folders = list(file.parents[node.level - 1 : node.level]) if node.level else search_path
        else:
            continue
        names = [name for name in names if name.partition(".")[0] != "rtc_bench"]
        for path in (folder.joinpath(*name.split(".")) for folder in folders for name in names):
            yield from (Path(f"{path}.py"), path / "__init__.py")


def _user_modules() -> dict[str, Path]:
    """The imported ones, each with its source file or, for a namespace package, its folder."""
    found = {}
    for name, module in list(sys.modules.items()):
        # Libraries keep lazy stand-ins here too, which must not be touched.
        if type(module) is ModuleType and module.__spec__ and name != "__main__":
            spec = module.__spec__
            places = [spec.origin] if spec.has_location else spec.submodule_search_locations
            place = next(iter(places or ()), None)
            if place and not is_library_file(place):
                found[name] = Path(place)
    return found


@cache
def _start_auditing() -> None:
    """Python cannot remove an audit hook, so there is one, which is idle between watches."""

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and _watches and _is_for_user(sys._getframe(1)):
            path, _, flags = arguments
            if not isinstance(path, int):
                path, opened = str(Path(os.fsdecode(path)).absolute()), _watches[-1]
                opened[path] = opened.get(path, True) and not flags & (os.O_WRONLY | os.O_RDWR)

    sys.addaudithook(note)


def _is_for_user(opener: FrameType) -> bool:
    """Whether the user's code asked for the file, by itself or through a library."""
    for frame, _ in traceback.walk_stack(opener):
        if str(frame.f_globals.get("__name__")).startswith(_HOUSEKEEPERS):
            return False
        file = frame.f_globals.get("__file__")
        if not (file and is_library_file(file)):
            return True
    return False
