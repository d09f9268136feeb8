"""That benchmarks/gpu_check.py can fail. Its `--rehearse` runs the whole of it on the CPU."""

import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pandas as pd
import psutil
import pytest
from toy import MODELS


@pytest.fixture(autouse=True)
def benchmarks_on_path(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    monkeypatch.setenv("PYTHONPATH", "")  # So that the check's change to it is undone.


@pytest.fixture
def parts():
    return import_module("gpu_check_parts")


def exit_status(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["gpu_check.py", *arguments])
    with pytest.raises(SystemExit) as stopped:
        import_module("gpu_check").main()
    return stopped.value.code


def test_it_refuses_to_run_without_a_gpu(monkeypatch, capsys):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert exit_status(monkeypatch) == 2
    assert "needs a GPU" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("result", "then", "seconds", "status", "shown"),
    [
        ("passed", "exit", 60, 0, "| a | passed | b |"),
        ("FAILED", "exit", 60, 1, "| a | FAILED | b |"),
        ("passed", "exit 3", 60, 1, "| a | passed | b |\n| sharing | FAILED | its error is above"),
        ("passed", "sleep 60", 0.2, 1, "| sharing | FAILED |"),
    ],
)
def test_a_part_that_fails_crashes_or_hangs_fails_the_check(
    monkeypatch, capfd, result, then, seconds, status, shown
):
    python = Path("python").resolve()
    python.write_text(f"""#!/bin/sh\necho '["a", "{result}", "b"]' > "$3"; {then}""")
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    assert (
        exit_status(monkeypatch, "--rehearse", "--only=sharing", f"--seconds={seconds}") == status
    )
    assert shown in capfd.readouterr().out


@pytest.mark.parametrize(("rate", "result"), [(1, "passed"), (1.2, "FAILED")])
def test_a_device_that_trains_differently_is_found(parts, monkeypatch, rate, result):
    class Faulty(MODELS["mlp"]):
        def __init__(self, problem, training):
            settings = training.hyperparameters
            if training.device == "other":
                settings = {**settings, "learning_rate": rate * settings["learning_rate"]}
            super().__init__(problem, replace(training, hyperparameters=settings, device="cpu"))

    monkeypatch.setattr(parts, "registered", lambda: {"mlp": Faulty})
    assert [row.result for row in parts.agreement(parts.Setup(Path(), "other", ""))] == [result]


@pytest.mark.parametrize(
    ("saved", "loss", "result"),
    [([5, 6], 0.5, "passed"), ([5, 1, 6], 0.5, "FAILED"), ([5, 6], 0.5 + 1e-12, "FAILED")],
)
def test_a_run_that_starts_again_or_ends_elsewhere_is_found(
    parts, monkeypatch, saved, loss, result
):
    def start(setup, flags, results):
        results.mkdir(exist_ok=True)
        table = pd.DataFrame({"logloss": [0.5 if "unbroken" in results.name else loss]})
        for name in ("scores", "curves"):
            table.to_parquet(results / f"{name}.parquet")
        return psutil.Popen(["true"])

    monkeypatch.setattr(parts, "start_run", start)
    monkeypatch.setattr(parts, "saved_epochs", lambda command, results: iter(saved))
    assert {row.result for row in parts.resuming(parts.Setup(Path(), "cpu", ""))} == {result}
