import compileall
import gc
import os
import sys
from functools import cache, lru_cache
from pathlib import Path

# On arrays this small, threads only wait for each other, and badly so on a busy machine.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import pytest
import typer
from typer.testing import CliRunner

import rtc_bench
from rtc_bench.cli.app import app
from rtc_bench.data import catalog

pytest_plugins = ["stand_ins"]


def pytest_sessionstart():
    # With PYTHONDONTWRITEBYTECODE, each process that a test starts would compile the package again.
    compileall.compile_dir(Path(rtc_bench.__file__).parent, quiet=2)


def pytest_collection_finish():
    # Otherwise each full collection goes through the millions of objects that the libraries hold.
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def less_overhead():
    """The commands are built once, bundled tables are cached, and writes do not wait."""
    kind = type(catalog.find("cmc"))
    load, load_once = kind.load, lru_cache(maxsize=16)(kind.load)

    def load_bundled_once(source, max_rows):
        return (load_once if "bundled" in source.collections else load)(source, max_rows)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typer.main, "get_group", cache(typer.main.get_group))
        patch.setattr(kind, "load", load_bundled_once)
        patch.setattr(os, "fsync", lambda descriptor: None)  # No test cuts the power.
        yield


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test touches the user's results or downloads, or can reach the real OpenML."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())  # Plug-ins add their folders.
    monkeypatch.setenv("RTC_BENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("RTC_BENCH_OPENML_SERVER", "unset://tests-start-their-own-server")


@pytest.fixture
def cli(use_worker):
    """`cli("run", "--suite", "tabular")` gives `.exit_code`, `.stdout` and `.stderr`."""
    from stand_ins import InlineWorker

    use_worker(InlineWorker)

    def invoke(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return invoke
