"""Imports point downwards and form no circle, and tests use only public names.

Late imports and those for types count too. docs/contributing.md says what a public name is.
"""

import ast
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import rtc_bench

PACKAGE = Path(rtc_bench.__file__).parent
TESTS = Path(__file__).parent
ROOT = TESTS.parent
# From the bottom up. A layer may import from the layers before it.
LAYERS = [
    *("errors", "wording", "files", "npz", "progress", "worker_process"),
    *("calibration", "integrations", "data", "models", "plugins", "analysis", "store"),
    *("experiment", "theory", "report", "user_logits", "api", "cli", "__main__"),
]
# The files that may use inner names, and why. Not even these may use one with an underscore.
MAY_REACH_INSIDE = {
    "stand_ins.py": "holds every stand-in and lowered limit, so that no other test has to",
    "analysis/test_noise.py": "simulates hundreds of tables, which would take minutes as scores",
    "experiment/timing/test_methods.py": "holds each recipe's temperature to its original's",
    "models/test_by_hand.py": "holds single layers and the optimiser to torch's",
    "models/test_graphs.py": "follows CUDA streams without a GPU",
    "models/test_image_training.py": "gives plain augmentation and SGD the model's random draws",
    "theory/test_studies.py": "holds the limit to real fits on problems that no command draws",
}
OF_NAMED_TUPLES = {"_asdict", "_fields", "_make", "_replace"}


def module_name(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


MODULES = {module_name(path): path for path in PACKAGE.rglob("*.py")}


def layer(name):
    return LAYERS.index(name.split(".")[1])


@cache
def nodes(code):
    return list(ast.walk(ast.parse(code)))


def imported(code):
    """The full name of each thing that the code imports, and the name that it has there."""
    for node in nodes(code):
        if isinstance(node, ast.Import):
            yield from ((one.name, one.asname or one.name) for one in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"the import from {node.module} is relative"
            yield from ((f"{node.module}.{one.name}", one.asname or one.name) for one in node.names)


def imports():
    """By module. The package itself is left out: it only has the version and lazy names."""
    inner = MODULES.keys() - {"rtc_bench"}
    found = {module: imported(MODULES[module].read_bytes()) for module in inner}
    return {
        module: {name if name in MODULES else name.rpartition(".")[0] for name, _ in names} & inner
        for module, names in found.items()
    }


def test_no_import_points_upwards():
    pairs = [(module, one) for module, names in imports().items() for one in names]
    assert len(pairs) > 100
    assert [(module, one) for module, one in pairs if layer(one) > layer(module)] == []


def test_no_import_is_circular():
    assert len(list(TopologicalSorter(imports()).static_order())) > 100


def strings(code):
    constants = (node.value for node in nodes(code) if isinstance(node, ast.Constant))
    return [value for value in constants if isinstance(value, str)]


def named_in(text):
    """The dotted names in prose, in a patch's target or in code for another process."""
    yield from re.findall(r"\brtc_bench(?:\.\w+)+", text)
    for module, names in re.findall(r"from (rtc_bench[\w.]*) import (\w+(?:, \w+)*)", text):
        yield from (f"{module}.{name}" for name in names.split(", "))


def paths_in(code):
    """Each `a.b.c` in the code. `setattr(a.b, "c", ...)` and its like count as one too."""
    for node in nodes(code):
        if isinstance(node, ast.Attribute):
            yield ast.unparse(node)
        elif isinstance(node, ast.Call) and re.search("attr$|object$", ast.unparse(node.func)):
            owner, name, *_ = [*node.args, None, None]
            if isinstance(name, ast.Constant):
                yield f"{ast.unparse(owner)}.{name.value}"


def top_level(dotted):
    """The module's own name in it: `a.b.Class` for `a.b.Class.method`."""
    owner = dotted.rpartition(".")[0]
    return dotted if owner in MODULES or not owner else top_level(owner)


def names_used(code):
    """The names of the package's modules that the code imports, reads or patches."""
    full_names = {own: name for name, own in imported(code)}
    found = [*full_names.values(), *named_in("\n".join(strings(code)))]
    for path in paths_in(code):
        first, _, rest = path.partition(".")
        found.append(f"{full_names.get(first, first)}.{rest}")
    ours = (re.match(r"[\w.]+", name)[0] for name in found if name.startswith("rtc_bench."))
    return set(map(top_level, ours)) - MODULES.keys()


@cache
def public_names():
    """Those that a higher layer uses, and those that the user docs show."""
    # dir() leaves out an adapter whose library is not installed, so the file is read as well.
    exported = [own for _, own in imported(MODULES["rtc_bench"].read_bytes())]
    names = {f"rtc_bench.{name}" for name in (*exported, *dir(rtc_bench), "__all__")}
    for module, path in MODULES.items():
        if module != "rtc_bench":
            inner = (name for name in names_used(path.read_bytes()) if name.count(".") > 1)
            names.update(name for name in inner if layer(name) < layer(module))
    for page in {ROOT / "README.md", *ROOT.glob("docs/*.md")} - {ROOT / "docs/contributing.md"}:
        names.update(named_in(page.read_text("utf-8")))
    shown = re.findall(r"\w+", (ROOT / "docs/theory.md").read_text("utf-8"))
    return names | {f"rtc_bench.theory.{name}" for name in shown}


@cache
def private_names():
    """The names with a leading underscore in the package and in the scripts that are tested."""
    paths = [*MODULES.values(), *ROOT.glob("benchmarks/*.py"), *ROOT.glob("experiments/*/*.py")]
    text = "\n".join(path.read_text("utf-8") for path in paths)
    return set(re.findall(r"\b_[A-Za-z]\w*", text)) - OF_NAMED_TUPLES


def private_names_used(code):
    names = [*paths_in(code), *strings(code), *(name for name, _ in imported(code))]
    return {piece for name in names for piece in name.split(".")} & private_names()


def by_test_file(find):
    paths = set(TESTS.rglob("*.py")) - {Path(__file__)}
    found = {path.relative_to(TESTS).as_posix(): find(path.read_bytes()) for path in paths}
    return {file: sorted(names) for file, names in sorted(found.items()) if names}


def test_tests_use_only_public_names():
    found = by_test_file(lambda code: names_used(code) - public_names())
    assert {file: names for file, names in found.items() if file not in MAY_REACH_INSIDE} == {}
    assert MAY_REACH_INSIDE.keys() - found.keys() == set(), "these need no exception any more"


def test_no_test_uses_a_private_name():
    assert by_test_file(private_names_used) == {}


@pytest.mark.parametrize(
    "code",
    [
        "from rtc_bench.store.parquet import TableFile",
        "from rtc_bench.store import parquet as p; p.TableFile.add",
        "import rtc_bench.store.parquet; rtc_bench.store.parquet.TableFile()",
        "from rtc_bench import store; monkeypatch.setattr(store.parquet, 'TableFile', None)",
        "monkeypatch.setattr('rtc_bench.store.parquet.TableFile.add', None)",
        "run([python, '-c', 'from rtc_bench.store.parquet import FORMAT_VERSION, TableFile'])",
    ],
)
def test_each_way_to_an_inner_name_is_seen(code):
    assert names_used(code) - public_names() == {"rtc_bench.store.parquet.TableFile"}


@pytest.mark.parametrize("code", ["store._open", "getattr(store, '_open')", "vars(store)['_open']"])
def test_each_way_to_a_private_name_is_seen(code):
    assert private_names_used(code) == {"_open"}
