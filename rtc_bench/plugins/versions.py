"""A plug-in's version: a hash of the user's files that it draws on, and of the object itself.

A module counts by its syntax tree, so comments and layout play no part. The object counts as well,
because no file says what a closure has captured or what a notebook has defined.
"""

import ast
import hashlib
import inspect
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import joblib.hashing

from rtc_bench.plugins.user_files import is_installed, syntax_tree, with_imported

# A plug-in's name in figures. It decides no result, so it is no part of the version.
SHORT_LABEL = "short_label"


def version_of(object_hash: str, files: Iterable[Path], module_name: str) -> str:
    """Files count by name and content, so a project keeps its versions when it is moved."""
    contents = sorted((file.name, _content_hash(file)) for file in with_imported(files))
    parts = object_hash, contents, _installed_sources(module_name)
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def code_hash(files: Iterable[Path], module_name: str) -> str:
    """Of the modules alone, which are the same whatever the plug-in's arguments."""
    return version_of("", (file for file in files if file.suffix == ".py"), module_name)


def _installed_sources(module_name: str) -> list[bytes]:
    """The package of a plug-in that is installed, which counts whole."""
    package = module_name.partition(".")[0]
    if not is_installed(package) or package in ("rtc_bench", *sys.stdlib_module_names):
        return []
    file = Path(inspect.getfile(sys.modules[package]))
    files = sorted(file.parent.rglob("*.py")) if file.stem == "__init__" else [file]
    return [one.read_bytes() for one in files]


def _content_hash(file: Path) -> str:
    if file.suffix == ".py":
        code = ast.unparse(_WithoutLabels().visit(syntax_tree(file)))
        return hashlib.sha256(code.encode()).hexdigest()
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


class _WithoutLabels(ast.NodeTransformer):
    def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> ast.stmt | None:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        names = {ast.unparse(target).rpartition(".")[2] for target in targets}
        return None if names == {SHORT_LABEL} else node

    visit_AnnAssign = visit_Assign


class ObjectHasher(joblib.hashing.NumpyHasher):
    """`joblib.hash`, but the user's functions and classes count by content rather than by name."""

    dispatch_table = cloudpickle.Pickler.dispatch_table

    def __init__(self) -> None:
        super().__init__()
        # Of the user's modules that `hash` has met.
        self.module_names: set[str] = set()
        self.files: set[Path] = set()

    def reducer_override(self, value: Any) -> Any:
        parts = None if value is list else self._parts(value)
        return NotImplemented if parts is None else (list, (), None, iter(parts))

    def _parts(self, value: Any) -> list[Any] | None:
        """What stands for a value whose own pickle says too little, or differs by process."""
        if isinstance(value, FunctionType):
            return self._function_parts(value)
        if isinstance(value, CodeType):
            return [value.co_code, value.co_names, value.co_consts]
        if isinstance(value, ModuleType):
            return _members(value) if self._is_users(vars(value)) else [value.__name__]
        if isinstance(value, type):
            return self._class_parts(value)
        if type(value) is frozenset:
            return sorted(value, key=repr)
        if type(value) is dict:  # joblib would sort it.
            return list(value.items())
        if hasattr(type(value), "detach") and hasattr(value, "numpy"):  # Its pickle has an address.
            return [str(value.dtype), value.detach().cpu().to_dense().double().numpy()]
        if type(value).__module__.startswith("numba.") and hasattr(value, "py_func"):
            return [value.py_func]
        return None

    def _class_parts(self, owner: type) -> list[Any]:
        module = sys.modules.get(owner.__module__)
        if not self._is_users(vars(module) if module else {"__name__": owner.__module__}):
            return [owner.__module__, owner.__qualname__]
        parts = [owner.__qualname__, owner.__bases__, *_members(owner)]
        with suppress(TypeError, ValueError):  # Where settings classes show their fields.
            parts += [one.default for one in inspect.signature(owner).parameters.values()]
        return parts

    def _function_parts(self, function: FunctionType) -> list[Any]:
        code, scope = function.__code__, function.__globals__
        is_users = self._is_users(scope)
        if not is_users and "<" not in code.co_qualname:
            return [function.__module__, function.__qualname__]
        named = [scope[name] for name in _names(code) if is_users and name in scope]
        defaults = function.__defaults__, function.__kwdefaults__
        return [code, defaults, function.__closure__, named, *_members(function)]

    def _is_users(self, scope: dict[str, Any]) -> bool:
        """Whether a module's globals are the user's. If so, the module is noted."""
        name = scope.get("__name__") or "__main__"
        if is_installed(name):
            return False
        self.module_names.add(name)
        # A script also says what to run, and another dataset there is no change to its plug-in.
        if name != "__main__" and scope.get("__file__"):
            self.files.add(Path(scope["__file__"]))
        return True


def _members(owner: Any) -> list[tuple[str, Any]]:
    """Without what Python and libraries add, such as line numbers and caches."""
    return [
        (name, member)
        for name, member in vars(owner).items()
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_", SHORT_LABEL))
    ]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
