import errno
import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from sweeps import TREES

from rtc_bench.cli.app import app


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run --suite audio", "tabular, vision"),
        ("run --suite tabular --preset slow", "quick, standard, paper"),
        ("run --suite tabular --model resnet18", "mlp, realmlp, xgboost. For your own"),
        ("run --suite tabular --dataset adlut", "adult"),
        ("run --suite tabular --device tpu", "auto, cpu, cuda"),
        ("run --suite tabular --experiment ../up", "cannot name a file"),
        ("run --suite tabular --data absent.csv", "absent.csv does not exist"),
        ("run --suite tabular --target y", "need --data"),
        ("run --suite tabular --max-rows 5", "5 usable rows"),
        ("run --suite tabular --precision float32", "--suite vision"),
        ("run --suite vision --precision int4", "float32, bfloat16"),
        ("run --suite vision --recipe linear", "step, cosine"),
        ("run --suite vision --configs 2", "no search space"),
        ("run --suite vision --dataset adult", "cifar10, cifar100, svhn"),
        ("run --shard 0/2", "with I from 1 to N"),
        ("run --study curves", "validation-size, procedures, none"),
        ("run --spec absent.yaml", "absent.yaml cannot be read"),
        ("replay", "--criterion or --calibrator"),
        ("plot", "rtc-bench run --suite tabular"),
        ("replay --criterion logloss", "--keep-logits"),
        ("merge nowhere", "nowhere has no experiments"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(cli, arguments, words):
    result = cli(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert words in line
    assert not Path("results").exists()


@pytest.mark.parametrize("arguments", [["--debug", "plot"], ["plot", "--debug"]])
def test_debug_shows_the_traceback(cli, arguments):
    assert "Traceback" in cli(*arguments).stderr


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [("--help", "numpy numba"), ("summary", "numba"), ("plot --experiment none", "")],
)
def test_light_commands_load_no_heavy_library(cli, command, unwanted):
    cli(*TREES, "--splits", 1)
    code = (
        "import atexit, sys; from rtc_bench.cli.app import app;"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); app()"
    )
    done = subprocess.run([sys.executable, "-c", code, *command.split()], capture_output=True)
    heavy = f"torch torchvision xgboost dask distributed {unwanted}"
    assert set(done.stderr.decode().split()) & {"rtc_bench", *heavy.split()} == {"rtc_bench"}


@pytest.mark.parametrize("command", ["", *typer.main.get_command(app).commands])
def test_help_shows_no_python_types(cli, command):
    shown = cli(*command.split(), "--help").stdout
    assert "--debug" in shown
    assert re.findall(r"<\w+[>\[]|\.\.\.}", shown) == []


@pytest.fixture(params=[errno.EROFS, errno.EACCES], ids=errno.errorcode.get)
def read_only(request, monkeypatch):
    """A results folder that refuses every change, even to root."""
    folder = Path(shutil.copytree(Path(__file__).parents[1] / "stores/format-1", "kept")).resolve()

    def guard(owner, name, writes):
        original = getattr(owner, name)

        def guarded(path, *arguments, **options):
            inside = not isinstance(path, int) and Path(path).absolute().is_relative_to(folder)
            if inside and writes(path, *arguments):
                raise OSError(request.param, os.strerror(request.param), str(path))
            return original(path, *arguments, **options)

        monkeypatch.setattr(owner, name, guarded)

    guard(os, "open", lambda path, flags, *_: flags & (os.O_WRONLY | os.O_RDWR))
    guard(os, "mkdir", lambda path, *_: not Path(path).exists())
    guard(io, "open", lambda path, mode="r", *_: "r" not in mode)
    return folder


@pytest.mark.parametrize("command", ["theory", "replay --criterion logloss", "export kept/a/b"])
def test_a_folder_that_cannot_be_written_is_named_with_a_remedy(cli, read_only, command):
    result = cli(*command.split(), "--results", "kept")
    assert result.exit_code == 2
    assert f"Error: {read_only} cannot be written" in result.stderr
    assert "rtc-bench merge" in result.stderr
    assert "Errno" not in result.stderr


@pytest.mark.parametrize("read_only", [errno.EROFS], indirect=True)
@pytest.mark.parametrize("command", ["status", "export copy"])
def test_a_read_only_folder_can_be_read_and_merged_elsewhere(cli, read_only, command):
    assert cli(*command.split(), "--results", "kept").exit_code == 0
    assert "Runs copied from kept: 5" in cli("merge", "kept").stderr
