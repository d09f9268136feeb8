import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sweeps import TREES, tables

from rtc_bench.plugins.finding import find_plugins

SOURCE = """
import functools
import importlib
import dataclasses
import numpy as np
import helpers
import pandas as pd
import pydantic
import rtc_bench
from scipy.special import softmax

SCALE, NAMES, TABLE = 2.0, {"a", "b", "c"}, np.arange(3)


@functools.cache
def shift():
    return 1


@dataclasses.dataclass
class Base:
    power: int = 2

    @property
    def offset(self):
        return 4


class Rule(Base):
    def __call__(self, logits, labels, extra=5):
        import late

        if extra < 0:
            from package import rare
        importlib.import_module("by_name").read()
        spread = [softmax(row).std() for row in logits][0] + len(NAMES) + TABLE[0] + late.VALUE
        return SCALE * helpers.size(logits) ** self.power + shift() + self.offset + extra + spread


class Reader(rtc_bench.Model):
    def __init__(self, problem, training): ...
    def step(self):
        np.loadtxt("rates.txt")
    def logits(self, part): ...
    def state(self): ...
    def load_state(self, state): ...


class Binary:
    def fit(self, logits, labels):
        (_, _) = logits.T
        with open("log.txt", "a") as log:
            print(pd.read_csv("rates.txt"), file=log)
        return self
    def predict_proba(self, logits): ...


def made(factor):
    return lambda logits, labels: factor


class Settings(pydantic.BaseModel):
    depth: int = 10


def tagged(logits, labels):
    return tagged.k + Settings().depth + getattr(helpers, "LIMIT") + SERIES["p"]


tagged.k, SERIES = 11, pd.Series({"p": 0})
closure, instance, partial = made(6), Rule(power=7), functools.partial(Rule(), extra=8)
"""
FILES = {
    "rules.py": SOURCE,
    "helpers.py": "def size(logits):\n    return logits.max()\nLIMIT = 12\n",
    "late.py": "from later import VALUE\n",
    "later.py": "VALUE = 9\n",
    "by_name.py": "def read():\n    return open('settings.json').read()\n",
    "settings.json": '{"window": 13}',
    "rates.txt": "0.25\n",
    "package/rare.py": "from . import rarer\n",
    "package/rarer.py": "VALUE = 14\n",
    "unrelated.py": "VALUE = 15\n",
}


def version_of(given, kind="criterion"):
    return find_plugins(kind, [given], {}, [Path()])[0].version


def version(name, old="", new=""):
    Path("package").mkdir(exist_ok=True)
    for file, text in FILES.items():
        Path(file).write_text(text.replace(old, new))
    kind = {"Reader": "model", "Binary": "calibrator"}.get(name, "criterion")
    return version_of(f"rules:{name}", kind)


@pytest.fixture(autouse=True)
def no_bytecode_cache(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("Rule", "** self.power", "* self.power"),
        ("Rule", "2.0", "3.0"),
        ("Rule", '"c"', '"d"'),
        ("Rule", "arange(3)", "arange(4)"),
        ("Rule", "return 1", "return 2"),
        ("Rule", "int = 2", "int = 3"),
        ("Rule", "return 4", "return 5"),
        ("Rule", "extra=5", "extra=6"),
        ("Rule", ".std()", ".var()"),
        ("Rule", "import softmax", "import expit as softmax"),
        ("Rule", "logits.max()", "logits.min()"),
        ("Rule", "VALUE = 9", "VALUE = 8"),
        ("Rule", "VALUE = 14", "VALUE = 24"),
        ("Rule", ".read()\n", ".read(5)\n"),
        ("Rule", '"window": 13', '"window": 23'),
        ("Reader", "0.25", "0.5"),
        ("Binary", "0.25", "0.5"),
        ("Rule", "scipy.special import softmax", "torch.nn.functional import softmax"),
        ("tagged", "int = 10", "int = 20"),
        ("tagged", "= 11", "= 21"),
        ("tagged", "LIMIT = 12", "LIMIT = 22"),
        ("tagged", '{"p": 0}', '{"q": 0}'),
        ("closure", "made(6)", "made(7)"),
        ("instance", "power=7", "power=8"),
        ("partial", "extra=8", "extra=9"),
    ],
)
def test_any_change_that_a_plugin_draws_on_changes_its_version(name, old, new):
    assert version(name) == version(name) != version(name, old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("VALUE = 15", "VALUE = 25"),
        ("0.25", "0.5"),
        ("class Rule", "\n# A comment.\nclass Rule"),
        ("VALUE = 9", "VALUE = (\n    9  # A comment.\n)"),
        ("class Rule(Base):", "class Rule(Base):\n    short_label = 'R'"),
        ("class Rule(Base):", "class Rule(Base):\n    short_label: str = 'R'"),
    ],
)
def test_comments_labels_and_unused_files_do_not(old, new):
    assert version("Rule") == version("Rule", old, new)


def test_a_version_is_the_same_in_another_process_and_folder(tmp_path):
    expected = [version("partial"), version("tagged")]
    shutil.copytree(tmp_path, "moved", ignore=shutil.ignore_patterns("moved"))
    code = "from pathlib import Path; from rtc_bench.plugins.finding import find_plugins\n"
    code += "names = ['rules:partial', 'rules:tagged']\n"
    code += "print(*(one.version for one in find_plugins('criterion', names, {}, [Path()])))"
    env = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=env, cwd="moved", text=True)
    assert printed.split() == expected


CELL = """
import numba, numpy as np, pydantic, torch
WEIGHTS, ORDER = torch.ones(2), {"a": 1, "b": 2}
class Settings(pydantic.BaseModel):
    depth: int = 3
@numba.njit
def compiled(x):
    return x + 4
class Rule:
    version = 5
    def __call__(self, logits, labels):
        return 0 if len(labels) else compiled(Settings().depth) + WEIGHTS.sum() + len(ORDER)
"""


def from_cell(text, name="Rule"):
    """As a notebook defines it: in `__main__`, with no file."""
    scope = {"__name__": "__main__"}
    exec(text, scope)
    return scope[name]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ones", "zeros"),
        ('"a": 1, "b": 2', '"b": 2, "a": 1'),
        ("= 3", "= 6"),
        ("+ 4", "+ 6"),
        ("= 5", "= 6"),
        (".sum()", ".max()"),
    ],
)
def test_a_notebooks_class_counts_with_all_that_it_names(old, new):
    again = f"# Run again.\nunrelated = 1\n{CELL}"
    first, same, other = (version_of(from_cell(t)) for t in (CELL, again, CELL.replace(old, new)))
    assert first == same != other


def test_closures_and_lambdas_of_one_line_differ_by_what_they_capture_and_do():
    def rules():
        captured = map(lambda k: lambda logits, labels: k, (1, 2))
        defaults = [lambda logits, labels, k=k: k for k in (1, 2)]
        return [*captured, *defaults, lambda z, y: z.max(), lambda z, y: z.min()]

    versions = [version_of(rule) for rule in rules()]
    assert len(set(versions)) == 6
    assert [version_of(rule) for rule in rules()] == versions


def test_a_module_counts_as_it_is_in_memory_too(monkeypatch):
    monkeypatch.syspath_prepend(".")
    Path("tuned.py").write_text("K = 1\ndef rule(logits, labels): return K")
    tuned = importlib.import_module("tuned")
    versions = [version_of(tuned.rule)]
    Path("tuned.py").write_text("K = 20\ndef rule(logits, labels): return K")
    versions.append(version_of(tuned.rule))
    versions.append(version_of(importlib.reload(tuned).rule))
    tuned.K = 3
    assert len({*versions, version_of(tuned.rule)}) == 4
    assert sys.modules.pop("tuned") is tuned


def test_an_installed_plugin_counts_with_its_whole_package(monkeypatch):
    package = Path("site-packages/installed_rules")
    package.mkdir(parents=True)
    monkeypatch.syspath_prepend(package.parent.resolve())
    (package / "__init__.py").write_text("def rule(logits, labels, k=0): return k")
    versions = []
    for text in ("K = 1", "K = 1", "K = 2"):
        (package / "helper.py").write_text(text)
        versions.append([version_of(f"installed_rules:{name}") for name in ("rule", "rule(k=1)")])
    assert versions[0] == versions[1]
    assert len({*versions[1], *versions[2]}) == 4


@pytest.mark.parametrize(
    ("file", "text"), [("best_step.py", "STEP = 4\nFIRST = 0"), ("offset.txt", "2")]
)
def test_an_edit_to_a_late_import_or_a_settings_file_is_trained_again(cli, no_verdict, file, text):
    Path("counting.py").write_text(
        "class Rule:\n"
        "    step = 0\n"
        "    def __call__(self, logits, labels):\n"
        "        from best_step import STEP\n"
        "        self.step += 1\n"
        "        return abs(self.step - STEP - int(open('offset.txt').read()))\n"
    )
    Path("best_step.py").write_text("STEP = 2")
    Path("offset.txt").write_text("0")
    command = *TREES, "--splits", 1, "--criterion", "counting:Rule"
    cli(*command)
    assert "Nothing to train" in cli(*command).stderr
    Path(file).write_text(text)
    assert "Training 1 run" in cli(*command).stderr
    assert 4 in set(tables()[0].query("criterion == 'counting:Rule'")["step"])


def test_a_late_import_that_was_edited_is_not_run_from_memory(monkeypatch):
    monkeypatch.syspath_prepend(".")
    rule = from_cell("def rule(logits, labels):\n import edited\n return edited.K", "rule")
    Path("edited.py").write_text("K = 1")
    before = version_of(rule), rule(None, None)
    Path("edited.py").write_text("K = 20")
    after = version_of(rule), rule(None, None)
    del sys.modules["edited"]
    assert (before[0] != after[0], before[1], after[1]) == (True, 1, 20)


@pytest.mark.parametrize("step", ["os.kill(os.getpid(), 9)", "time.sleep(600)"])
def test_a_model_that_crashes_or_hangs_when_tried_leaves_the_command_alive(set_limit, step):
    if "sleep" in step:
        set_limit("seconds to try a plug-in", 0.5)
    code = SOURCE[SOURCE.index("class Reader") : SOURCE.index("class Binary")]
    code = "import os, time, rtc_bench\n" + code.replace('np.loadtxt("rates.txt")', step)
    assert len(version_of(from_cell(code, "Reader"), "model")) == 12
