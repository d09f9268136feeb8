"""No import points upwards, and none is circular. Late imports and those for types count too."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import rtc_bench

PACKAGE = Path(rtc_bench.__file__).parent
# From the bottom up. A part may import from the parts before it.
LAYERS = [
    *("errors", "wording", "files", "npz", "progress", "worker_process"),
    *("calibration", "integrations", "data", "models", "plugins", "analysis", "store"),
    *("experiment", "theory", "report", "user_logits", "api", "cli", "__main__"),
]


def module_name(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


def imports():
    """By module. The package itself is left out: it only has the version and lazy names."""
    paths = {module_name(path): path for path in PACKAGE.rglob("*.py")}
    del paths["rtc_bench"]
    found = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                found[name] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{name} has a relative import"
                members = {f"{node.module}.{alias.name}" for alias in node.names}
                found[name] |= {member if member in paths else node.module for member in members}
        found[name] &= paths.keys()
    return found


def test_no_import_points_upwards():
    def layer(module):
        return LAYERS.index(module.split(".")[1])

    pairs = [(module, one) for module, imported in imports().items() for one in imported]
    assert len(pairs) > 100
    assert [(module, one) for module, one in pairs if layer(one) > layer(module)] == []


def test_no_import_is_circular():
    assert len(list(TopologicalSorter(imports()).static_order())) > 100
