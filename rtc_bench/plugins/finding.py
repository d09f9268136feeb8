"""Finding a plug-in by a built-in name, an entry point, MODULE:NAME or the object itself."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Literal

from rtc_bench.errors import InputError, unknown
from rtc_bench.plugins import contracts
from rtc_bench.plugins.arguments import split_arguments, with_arguments
from rtc_bench.plugins.importing import import_object
from rtc_bench.plugins.plugin import Plugin
from rtc_bench.plugins.trying import files_used

Kind = Literal["model", "criterion", "calibrator"]

_ENTRY_POINTS = {"model": "models", "criterion": "criteria", "calibrator": "calibrators"}


def find_plugins(
    kind: Kind, given: Sequence[Any], built_in: Mapping[str, Any], folders: Sequence[Path]
) -> list[Plugin]:
    """Each one once. Raises if one lacks a part, or if two would share a name in the tables."""
    found: dict[str, Plugin] = {}
    for plugin in (_find(kind, one, built_in, folders) for one in given):
        is_taken = plugin.name in built_in or re.search(r"-top\d+(-weights)?$", plugin.name)
        same_name = found.setdefault(plugin.name, plugin)
        if same_name.version != plugin.version or (plugin.version and is_taken):
            raise InputError(
                f"Another {kind} is named {plugin.name!r} too. Give yours a `name` of its own."
            )
    return list(found.values())


def _find(kind: Kind, given: Any, built_in: Mapping[str, Any], folders: Sequence[Path]) -> Plugin:
    target, arguments = given, ""
    if isinstance(given, str):
        reference, arguments = split_arguments(given)
        if reference in built_in and arguments:
            remedy = " Use --set." if kind == "model" else ""
            raise InputError(f"{given}: a built-in {kind} takes no arguments.{remedy}")
        target = built_in.get(reference) or _load(kind, reference, built_in, folders)
    for name, known in built_in.items():
        if target is known and not arguments and (kind == "model" or given in (name, known)):
            return Plugin(name, known, built_in=True)
    # A model's name is in its runs' keys, so it does not depend on how the model was given.
    name = given if isinstance(given, str) and kind != "model" else _own_name(target) + arguments
    home = getattr(target.func if isinstance(target, partial) else target, "__module__", None)
    if arguments:
        target = with_arguments(given, target, arguments)
    contracts.check_parts(kind, given if isinstance(given, str) else name, target)
    return Plugin(name, target, files_used=partial(files_used, kind), home=home or "")


def _load(kind: Kind, name: str, built_in: Mapping[str, Any], folders: Sequence[Path]) -> Any:
    if ":" in name:
        return import_object(name, folders)
    offered = entry_points(group=f"rtc_bench.{_ENTRY_POINTS[kind]}")
    if name not in offered.names:
        error = unknown(kind, name, [*built_in, *sorted(offered.names)])
        raise InputError(f"{error} For your own, give MODULE:NAME.")
    try:
        return offered[name].load()
    except Exception as error:
        raise InputError(f"Cannot import {offered[name].value}, for {name}: {error!r}") from error


def _own_name(target: Any) -> str:
    """Not a `name` that a class inherits, which is its parent's."""
    is_class = isinstance(target, type)
    name = vars(target).get("name") if is_class else getattr(target, "name", None)
    return name if isinstance(name, str) else getattr(target, "__name__", type(target).__name__)
