from pathlib import Path

import pytest
from sweeps import TREES

from rtc_bench.data import catalog

pytestmark = pytest.mark.usefixtures("no_verdict")

LONG_NAME = next(one.name for one in catalog.collection("talent") if len(one.name) > 100)


def test_a_dry_run_lists_the_work_and_writes_nothing(cli):
    cli(*TREES)
    before = set(Path().rglob("*"))
    listed = " ".join(cli(*TREES, "--splits", 5, "--dry-run").stdout.split())
    assert "credit-g here 2 3" in listed
    assert "To train: 3 runs, with 2 already stored" in listed
    paper = cli("run", "--suite", "tabular", "--preset", "paper", "--dry-run")
    assert f"To download: 169 datasets. To train: {167 * 465:,} runs" in paper.stdout
    vision = cli("run", "--suite", "vision", "--preset", "paper", "--dry-run").stdout
    assert "To train: 60 runs" in vision
    assert "vision-paper-cosine: resnet18" in vision
    assert "To download: 1 dataset. To train: 1 run," in vision
    assert set(Path().rglob("*")) == before


def test_a_dry_run_fits_80_columns_and_keeps_long_names_whole(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    printed = cli(
        "run", "--dataset", LONG_NAME, "--dataset", "abalone", "--dataset", "openml:7", "--dry-run"
    ).stdout.partition("To download")[0]
    assert max(map(len, printed.splitlines()[1:])) <= 80
    assert LONG_NAME in "".join(line.split()[0] for line in printed.splitlines() if line.split())


def test_a_table_without_a_label_counts_only_once_it_is_given_one(cli):
    command = ["run", "--dataset", "openml:4551", "--dry-run"]
    printed = " ".join(cli(*command).stdout.split())
    assert "To train: 0 runs" in printed
    assert "no known label: WaveformDatabaseGenerator" in printed
    assert "To train: 15 runs" in cli(*command, "--target", "y").stdout


def test_a_machine_without_a_gpu_estimates_for_one(cli, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    command = ["run", "--suite", "vision", "--preset", "paper", "--dry-run", "--jobs", 8]
    result = cli(*command, "--device", "cuda", "--runs-per-gpu", 3)
    assert result.exit_code == 0
    assert "on 3 workers with 1 GPU" in result.stdout
    assert "The estimate is for one GPU" in result.stderr
    assert "on 8 workers with 0 GPUs" in cli(*command).stdout
