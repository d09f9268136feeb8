"""A model, criterion or calibrator, with the name and version that identify its results."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from rtc_bench.errors import InputError
from rtc_bench.plugins.pickling import dump_by_value, load_copy
from rtc_bench.plugins.versions import SHORT_LABEL, ObjectHasher, code_hash, version_of


class Plugin:
    """A class or function under a name. A user's has a version, and a built-in one has none.

    For the version, `files_used` tries the pickled target, and `home` names its module.
    """

    def __init__(
        self,
        name: str,
        target: Any,
        *,
        built_in: bool = False,
        files_used: Callable[[bytes], set[Path]] = lambda _: set(),
        home: str = "",
    ) -> None:
        self.name, self.target = name, target
        self.version: str | None = None
        self.label = str(getattr(target, "__dict__", {}).get(SHORT_LABEL) or "")
        if built_in:
            return
        hasher = ObjectHasher()
        try:
            object_hash = hasher.hash(target)
            self._pickled = dump_by_value(target, hasher.module_names)
            used = files_used(self._pickled)
        except Exception as error:
            raise InputError(f"{name} cannot be sent to a worker: {error}") from error
        self.version = version_of(object_hash, hasher.files | used, home)
        self.code = code_hash(hasher.files, home)

    def copy(self) -> Any:
        """The target as the user gave it, without state from any earlier use."""
        return load_copy(self._pickled) if self.version else self.target

    @cached_property
    def target(self) -> Any:
        """The class or function. A worker unpickles it late, so that an error fails only a run."""
        return load_copy(self._pickled, importable=True)

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k != "target" or self.version is None}


def labels_of(**by_column: Iterable[Plugin]) -> dict[str, dict[str, str]]:
    """As an experiment's notes have them."""
    return {c: {p.name: p.label for p in plugins if p.label} for c, plugins in by_column.items()}
