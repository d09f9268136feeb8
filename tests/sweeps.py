"""Small sweeps, in this process or as a real command, and reading what they leave."""

import json
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pandas as pd
import psutil
import pytest

from rtc_bench.experiment.config import Config
from rtc_bench.experiment.sweep import Sweep
from rtc_bench.models import find_model
from rtc_bench.progress import Console
from rtc_bench.store.folder import Store
from rtc_bench.store.tables import RUNS

XGBoost = find_model("xgboost", "tabular")
RESULTS = Path("results/latest")
ALL_TABLES = ("scores", "curves", "validation_size")
SMALL = ["run", "--suite", "tabular", "--preset", "quick", "--dataset", "credit-g"]
SMALL += ["--max-rows", "300", "--steps", "6", "--device", "cpu"]
TREES = [*SMALL, "--model", "xgboost"]
OWN_PROCEDURES = ["--criterion", "plugins:MovingAverage", "--calibrator", "plugins:Shrunk"]


def with_example():
    """Copies the example's plug-ins to this folder, and gives the flags that name them."""
    shutil.copy(Path(__file__).parents[1] / "examples/plugins.py", ".")
    return ["--model", "plugins:Linear", *OWN_PROCEDURES]


def dry_sweep(**settings):
    return Sweep(Config.of(dry_run=True, **settings), Console())


def planned_runs(**settings):
    return dry_sweep(**settings).plan()[0].plan.runs


def tables(folder=RESULTS, names=("scores", "curves")):
    return [pd.read_parquet(Path(folder, f"{name}.parquet")) for name in names]


def assert_same_tables(one, other, names=ALL_TABLES):
    for left, right in zip(tables(one, names), tables(other, names), strict=True):
        assert len(left)
        pd.testing.assert_frame_equal(left, right, check_exact=True, check_like=True)


def stored_trainings(folder=RESULTS):
    """The trainings that are stored, in the tables or in pending files."""
    return set(Store(Path(folder), print).read(RUNS, ()).rows.get("training", ()))


def contents(folder):
    """The bytes of each file but the lock."""
    paths = filter(Path.is_file, Path(folder).rglob("[!.]*"))
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def other_hardware(monkeypatch):
    """From now on, XGBoost's runs have other trajectories under the same keys."""
    logits = XGBoost.logits
    monkeypatch.setattr(XGBoost, "logits", lambda model, part: 2 * logits(model, part))


class Killed(BaseException):
    pass


@contextmanager
def kill_at(moment):
    """Like SIGKILL, after that many changes to files: no later one is made, not even to tidy up."""
    changes = count()

    def unless_killed(change):
        def guarded(path, *arguments, **options):
            is_change = arguments or path.suffix not in (".tmp", ".lock")
            if is_change and next(changes) >= moment:
                raise Killed
            return change(path, *arguments, **options)

        return guarded

    with pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "rename", "unlink"):
            patch.setattr(Path, name, unless_killed(getattr(Path, name)))
        yield


def start(*arguments, own_workers=True, **options):
    # A shell's background job ignores SIGINT, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    program = ["-m", "rtc_bench"] if own_workers else [Path(__file__).with_name("stand_ins.py")]
    command = [sys.executable, *program, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, **{**pipes, **options})


def finish(process):
    """The exit status and stderr."""
    try:
        stderr = process.communicate(timeout=300)[1]
    finally:
        process.kill()
    return process.returncode, stderr


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def workers_of(process):
    children = psutil.Process(process.pid).children()
    return [child for child in children if "LokyProcess" in " ".join(child.cmdline())]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


# Long enough to be interrupted.
N_RUNS = 10
SWEEP = [*TREES, "--steps", 40, "--splits", N_RUNS, "--jobs", 1]


def under_way(**options):
    process = start(*SWEEP, **options)
    wait_for(lambda: len(stored_trainings()) >= 2 or process.poll() is not None)
    return process


def causes(cli):
    failures = json.loads(cli("status", "--json").stdout)["failures"]
    return {failure["model"]: failure["cause"] for failure in failures}
