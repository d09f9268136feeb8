"""The replay set that comes with a clone, and what the manual says of it."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml
from sweeps import contents

import rtc_bench

ROOT = Path(__file__).parents[2]
PUBLISHED = ROOT / "results/published"
CATALOG = yaml.safe_load((ROOT / "experiments/talent-copies/catalog.yaml").read_bytes())
WITHOUT_TRAINING_LIBRARIES = """
import runpy, sys
sys.modules["torch"] = sys.modules["xgboost"] = None
runpy.run_module("rtc_bench", run_name="__main__")
"""


def members(collection):
    return {entry["name"] for entry in CATALOG if collection in entry.get("collections", ())}


def test_it_has_three_whole_trainings_on_each_table_of_its_design_and_is_small():
    scores = pd.read_parquet(PUBLISHED / "scores.parquet").query("experiment == 'talent-replay'")
    runs = scores.drop_duplicates("training")
    assert (set(runs["dataset"]), len(runs)) == (members("replay"), 3 * 129)
    assert set(zip(runs["model"], runs["n_steps"], runs["split"], strict=True)) == {
        ("xgboost", 100, 1),
        ("mlp", 256, 1),
        ("realmlp", 256, 1),
    }
    assert {path.name for path in PUBLISHED.glob("logits/*")} == set(runs["training"])
    shown = set(rtc_bench.load(PUBLISHED, "talent-replay").scores["dataset"])
    assert (shown, len(shown)) == (members("replay") - members("held-back"), 86)
    for folder, limit in (PUBLISHED / "logits", 33e6), (PUBLISHED, 55e6):
        assert sum(map(len, contents(folder).values())) <= limit


def test_without_torch_or_xgboost_it_repeats_the_readmes_result_and_the_published_scores():
    readme = (ROOT / "README.md").read_text("utf-8")
    rule, command, printed = re.search(
        r"```py\n(class .*?)```\s+```sh\nrtc-bench (.*?)\n```.*?```text\n(.*?)```", readme, re.S
    ).groups()
    shutil.copytree(ROOT / "examples", "examples")
    assert rule in Path("examples/my_rule.py").read_text("utf-8")
    arguments = [PUBLISHED if word == "results/published" else word for word in command.split()]
    program = [sys.executable, "-c", WITHOUT_TRAINING_LIBRARIES, *arguments]
    program += ["--criterion=ts-refinement", "--held-back"]
    done = subprocess.run(program, capture_output=True, check=True, encoding="utf-8")
    assert "the same in 387 of 387 runs" in done.stderr
    found = [line.split() for line in done.stdout.splitlines()]
    assert [line for line in printed.splitlines() if line.split() not in found] == []
