import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rtc_bench
from rtc_bench.analysis.procedures import BASELINE, rows_of

FOLDER = Path(__file__).parents[2] / "experiments/talent-copies"
SPEC = "{experiment: talent-tuned, dataset: cmc, model: xgboost, splits: 1, configs: 3, steps: 30}"


def test_the_winner_of_a_search_is_trained_again_to_the_same_choice(cli):
    shutil.copy(FOLDER / "winners.py", ".")
    Path("tuned.yaml").write_text(SPEC)
    cli("run", "--spec", "tuned.yaml")
    cli("export", "export")
    subprocess.run([sys.executable, "winners.py", "export", "work"], check=True)
    assert cli("export", "export", "--update").exit_code == 0

    results = rtc_bench.load("export")
    scores = results.scores.query("setting == 'tuned'")
    (won,) = rows_of(scores, [BASELINE]).itertuples()
    evidence = runpy.run_path(FOLDER / "evidence.py")["tuned_evidence"](results)
    best = evidence.curves.sort_values("val_logloss").iloc[0]
    assert (best["step"], best["val_logloss"]) == (won.step, pytest.approx(won.val))
    whole = evidence.sizes.query("criterion == 'logloss' and size == n_val")
    assert whole["logloss"].item() == pytest.approx(won.logloss)
