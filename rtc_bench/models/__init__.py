"""The built-in models: every `Model` subclass with a name in a file below here.

The tabular networks exist twice: as torch modules for a GPU, and with a written-out backward pass
for a CPU, where that is 1.6 to 2.6 times as fast (benchmarks/backward_pass.py). Tests hold the two
equal.
"""

import pkgutil
from functools import cache
from importlib import import_module

from rtc_bench.errors import unknown
from rtc_bench.models.base import Model


@cache
def registered() -> dict[str, type[Model]]:
    found = {}
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        for member in vars(import_module(module.name)).values():
            if isinstance(member, type) and issubclass(member, Model) and "name" in vars(member):
                found[member.name] = member
    return found


def of_suite(suite: str) -> dict[str, type[Model]]:
    return {name: model for name, model in registered().items() if model.suite == suite}


def find_model(name: str, suite: str) -> type[Model]:
    choices = of_suite(suite)
    if name not in choices:
        raise unknown(f"{suite} model", name, choices)
    return choices[name]
