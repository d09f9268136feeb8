"""The README's ways of installing, in a new environment. They need pip's package index."""

import json
import os
import re
import subprocess
import sys
import tomllib
import venv
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import plain
import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
LOGITS, LABELS = plain.noisy_logits(np.random.default_rng(0), 200, 3)

CORE = """
import pydoc, numpy, rtc_bench
from rtc_bench import *
from rtc_bench.calibration.calibrators import built_in

logits, labels = numpy.load("rows.npz").values()
for name in built_in():
    stopper = Stopper(calibrator=name)
    stopper.update(logits, labels)
    stopper.calibrator.save("saved.json")
    numpy.save(name, load_calibrator("saved.json").predict_proba(logits))
assert "Stopper" in pydoc.render_doc(rtc_bench)
"""
ADAPTERS = """
import lightgbm, numpy, xgboost, rtc_bench

x, y = numpy.load("rows.npz").values()
train, val = xgboost.DMatrix(x[:100], y[:100]), xgboost.DMatrix(x[100:], y[100:])
stopper = rtc_bench.XGBoostStopper(val)
parameters = {"objective": "multi:softprob", "num_class": 3}
model = xgboost.train(parameters, train, callbacks=[stopper])
plain = xgboost.train(parameters, train, stopper.best_round)
numpy.savez("xgboost", plain.predict(val), model.predict(val))

train, val = lightgbm.Dataset(x[:100], y[:100]), lightgbm.Dataset(x[100:], y[100:])
stopper, parameters = rtc_bench.LightGBMStopper(), {"objective": "multiclass", "num_class": 3}
model = lightgbm.train(parameters, train, 10, [val], callbacks=[stopper])
plain = lightgbm.train(parameters, train, stopper.best_round)
numpy.savez("lightgbm", plain.predict(x[100:]), model.predict(x[100:]))
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a shell command in the slim environment."""
    folder = tmp_path_factory.mktemp("slim")
    venv.create(folder, with_pip=True, symlinks=True)
    env = os.environ | {"PATH": f"{folder}/bin:{os.environ['PATH']}", "PYTHONPATH": ""}

    def run(command, status=0, **options):
        done = subprocess.run(
            command, shell=True, env=env, text=True, capture_output=True, **options
        )
        assert done.returncode == status, done.stderr
        return done

    (command,) = re.findall(r"^pip .*slim.*", (ROOT / "README.md").read_text("utf-8"), re.M)
    run(command, cwd=ROOT)
    return run


def test_it_installs_nothing_else_and_so_replaces_no_xgboost(run):
    names = {package["name"] for package in json.loads(run("pip list --format json").stdout)}
    assert names - {"pip", "setuptools"} == {"rtc-bench-slim", "numpy", "numba", "llvmlite"}


def test_the_stopper_and_every_calibrator_work(run):
    np.savez("rows.npz", LOGITS, LABELS)
    run("python -", input=CORE)
    assert np.load("ts.npy") == pytest.approx(plain.calibrated(LOGITS, LABELS, LOGITS), abs=1e-5)
    losses = [plain.logloss(np.log(np.load(path)), LABELS) for path in Path().glob("*.npy")]
    assert len(losses) >= 8
    assert max(losses) < 0.9  # Guessing loses 1.10.


def test_adapters_work_beside_a_users_own_libraries(run):
    pytest.importorskip("lightgbm")
    np.savez("rows.npz", LOGITS, LABELS)
    for name in "xgboost", "lightgbm", "scipy", "narwhals":  # The two, and what they import.
        Path(name).symlink_to(Path(find_spec(name).origin).parent)
    run("OMP_NUM_THREADS=1 python -", input=ADAPTERS)
    for name in "xgboost", "lightgbm":
        own, calibrated = np.load(f"{name}.npz").values()
        expected = plain.auto(np.log(own), LABELS[100:], np.log(own))
        assert calibrated == pytest.approx(expected, abs=1e-4)


def test_what_lacks_a_package_names_it(run):
    message = run("rtc-bench run --suite tabular", status=2).stderr
    assert message.startswith("Error: this command needs the package typer")
    error = run("python -c 'from rtc_bench import CatBoostStopper'", status=1).stderr
    assert "No module named 'catboost'" in error


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="It installs from a git URL")
@pytest.mark.parametrize("folder", ["", "slim"])
def test_a_wheel_from_a_git_url_works_outside_the_checkout(folder):
    """Its dependencies come from this environment, to spare a download of gigabytes."""
    url, pip = f"git+{ROOT.as_uri()}#subdirectory={folder}", [sys.executable, "-m", "pip", "-q"]
    subprocess.run([*pip, "wheel", "--no-deps", url.removesuffix("#subdirectory=")], check=True)
    subprocess.run(
        [*pip, "install", "--no-deps", "--target", "site", *Path().glob("*.whl")], check=True
    )
    code = "import rtc_bench.__main__ as command; print(command.__file__); command.main()"
    arguments = [sys.executable, "-c", code, "datasets", "--collection", "bundled"]
    printed = subprocess.check_output(arguments, env=os.environ | {"PYTHONPATH": "site"}, text=True)
    assert printed.startswith(str(Path("site").resolve()))
    assert "spambase" in printed
    assert Path("site/rtc_bench/data/bundled/spambase.parquet").exists()


def test_the_two_projects_agree_and_neither_overwrites_a_users_xgboost():
    whole, slim = (
        tomllib.loads((ROOT / folder / "pyproject.toml").read_text("utf-8"))["project"]
        for folder in ("", "slim")
    )
    assert set(slim["dependencies"]) < set(whole["dependencies"])
    assert slim["requires-python"] == whole["requires-python"]
    names = {Requirement(line).name for line in whole["dependencies"]}
    assert names & {"xgboost", "xgboost-cpu"} == {"xgboost"}


@pytest.mark.parametrize("order", ["torch, xgboost", "xgboost, torch"])
def test_torch_and_xgboost_import_side_by_side(order):
    """Their Linux wheels each bring an NCCL, and the one that is installed last stays."""
    subprocess.run([sys.executable, "-c", f"import {order}"], check=True)
