"""`make reproduce`, with a stand-in for the command."""

import subprocess
from pathlib import Path

import pytest

MAKEFILE = Path(__file__).parents[1] / "Makefile"
PARTS = ["run", "run", "calibrators", "theory", "plot", "report", "replay", "plot"]


@pytest.mark.parametrize(("status", "reached"), [(0, PARTS), (1, PARTS), (2, PARTS[:3])])
def test_failed_runs_fail_it_at_the_end_and_bad_input_at_once(status, reached):
    Path("command").write_text(f'echo "$1" >> log; test "$1" != calibrators || exit {status}')
    make = ["make", "-f", MAKEFILE, "-o", "install", "reproduce", "RTC=sh command", "PRESET=quick"]
    assert bool(subprocess.run(make, capture_output=True).returncode) == bool(status)
    assert Path("log").read_text().split() == reached


def test_the_standard_preset_adds_the_tuned_study_and_compares():
    Path("command").write_text('echo "$@" >> log')
    make = ["make", "-f", MAKEFILE, "-o", "install", "reproduce", "RTC=sh command"]
    subprocess.run([*make, "PRESET=standard"], capture_output=True, check=True)
    commands = Path("log").read_text().splitlines()
    specs = {command.split()[2] for command in commands if "--spec" in command}
    assert "experiments/tabular-tuned.yaml" in specs
    assert all((MAKEFILE.parent / spec).is_file() for spec in specs)
    assert commands[-3] == "compare results/published --results results/standard"
