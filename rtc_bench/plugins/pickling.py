"""Sending a user's code by value, since workers may not see the files or see them after an edit."""

import io
import pickle
import sys
from types import ModuleType
from typing import Any

import cloudpickle

from rtc_bench.plugins.user_files import is_installed


def dump_by_value(target: Any, module_names: set[str]) -> bytes:
    """Pickle `target` together with the code that it uses from those modules."""
    names = module_names & sys.modules.keys() - cloudpickle.list_registry_pickle_by_value()
    modules = [sys.modules[name] for name in names if not is_installed(name)]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(target)
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def load_copy(pickled: bytes, *, importable: bool = False) -> Any:
    """Unpickle a copy that shares no class, closure or global with any other.

    With `importable`, its classes are put in their modules, where `pickle` looks for them.
    """
    classes = []

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            found = super().find_class(module, name)

            def new_class(*arguments: Any) -> type:
                # Given its id, cloudpickle would overwrite the class that this process has.
                classes.append(found(*arguments[:4], None, *arguments[5:]))
                return classes[-1]

            return new_class if name == "_make_skeleton_class" else found

    copy = Unpickler(io.BytesIO(pickled)).load()
    for one in classes if importable else ():
        setattr(
            sys.modules.setdefault(one.__module__, ModuleType(one.__module__)), one.__name__, one
        )
    return copy
