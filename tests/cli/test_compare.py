import json
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sweeps import RESULTS, SMALL, TREES, tables

pytestmark = pytest.mark.usefixtures("no_verdict")


def test_compare_finds_no_gap_between_equals_and_measures_one_between_others(cli):
    cli(*TREES)
    shutil.copytree(RESULTS, "same")
    assert "XGBoost default 2 100% 0.00% 0.00%" in " ".join(cli("compare", "same").stdout.split())
    cli(*TREES, "--steps", 2, "--results", "short")
    ours, theirs = (tables(folder)[0]["logloss"] for folder in (RESULTS, "short"))
    gaps = 100 * (ours / theirs - 1).abs()
    printed = " ".join(cli("compare", "short").stdout.split())
    assert "differ in their protocol" in printed
    assert f"{gaps.median():.2f}% {gaps.max():.2f}%" in printed
    cli(*TREES, "--experiment", "other", "--results", "apart")
    cli(*SMALL, "--model", "mlp", "--results", "apart")
    result = cli("compare", "apart")
    assert (result.exit_code, "no results in common" in result.stderr) == (2, True)


def test_compare_counts_the_runs_that_one_side_lacks_and_blames_no_equal_data(cli):
    cli(*TREES, "--experiment", "e", "--dataset", "car")
    cli(*TREES, "--experiment", "e", "--splits", 1, "--results", "fewer")
    printed = cli("compare", "fewer").stdout
    assert f"Not compared: 3 runs that only {RESULTS} has." in printed
    assert "differ" not in printed
    cli(*TREES, "--experiment", "e", "--max-rows", 200, "--results", "smaller")
    assert "differ in their data: credit-g." in cli("compare", "smaller").stdout


@pytest.mark.skipif(platform.machine() != "x86_64", reason="asks for an old x86 processor's BLAS")
def test_other_blas_kernels_are_recorded_and_named_by_compare_and_the_report(
    cli, other_provenance, no_pictures
):
    code = "import json, numpy; from rtc_bench.store.provenance import provenance;"
    code += "print(json.dumps(provenance('cpu')))"
    old_processor = {**os.environ, "OPENBLAS_CORETYPE": "Nehalem"}
    origin = json.loads(subprocess.check_output([sys.executable, "-c", code], env=old_processor))
    cli(*TREES)
    other_provenance(origin)
    cli(*TREES, "--results", "old")
    assert "against Nehalem." in cli("compare", "old").stdout
    report = Path(cli("report", "--results", "old").stdout.strip())
    assert "the Nehalem BLAS kernels" in report.read_text(encoding="utf-8")
