"""docs/your-loop.md runs as it is written, and what `import rtc_bench` loads."""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import plain
import pytest
from sklearn.metrics import log_loss

import rtc_bench
from rtc_bench.calibration.calibrators import built_in

PAGE = Path(__file__).parents[2] / "docs" / "your-loop.md"


def test_every_example_runs_and_its_stated_values_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, n_predictors, n_stated = {}, 0, 0
    for block in re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
        exec(compile(block, str(PAGE), "exec"), names)
        if "probabilities" in names:
            # Guessing among the three classes loses 1.10.
            probabilities = np.asarray(names.pop("probabilities"))
            assert log_loss(names["y_test"], probabilities) < 0.9
            n_predictors += 1
        for name, stated in re.findall(r"^(\w+) = .*  # ([\d.]+)$", block, re.MULTILINE):
            assert names[name] == pytest.approx(float(stated), abs=5e-4)
            n_stated += 1
    assert (n_predictors, n_stated) == (6, 3)
    assert names["search"].best_params_ == {"max_depth": 8}
    assert len(names["stopper"].history) < 500

    # The last recipe that calibrates a search also takes labels that are words.
    words = np.array(["low", "medium", "high"])
    names["search"].fit(names["X_train"], words[names["y_train"]])
    names["y_val"] = words[names["y_val"]]
    exec(re.search(r"```python\n(indices = .*?)```", PAGE.read_text("utf-8"), re.DOTALL)[1], names)
    assert log_loss(words[names["y_test"]], names["probabilities"]) < 0.9


@pytest.mark.parametrize("columns", [np.s_[:], 0, np.s_[:1]], ids=["three", "margin", "column"])
def test_the_numpy_example_predicts_like_the_saved_calibrator(columns, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    apply = runpy.run_path(str(PAGE.parents[1] / "examples/apply_saved.py"))["apply"]
    logits, labels = plain.noisy_logits(np.random.default_rng(0), 200, 3)
    logits = logits[:, columns] + 2
    labels = labels if logits.size > 200 else labels == 0
    for method in set(built_in()) - {"isotonic"}:
        calibrator = rtc_bench.fit_calibrator(logits, labels, method)
        calibrator.save("other.json")
        by_hand = apply(json.loads(Path("other.json").read_text()), logits)
        np.testing.assert_allclose(by_hand, calibrator.predict_proba(logits), 1e-5)


def test_the_library_loads_nothing_heavier_than_numba():
    script = """
import sys, rtc_bench
assert "numpy" not in sys.modules and set(rtc_bench.__all__) <= set(dir(rtc_bench))
rtc_bench.Stopper(), rtc_bench.RefinementScorer()
rtc_bench.fit_calibrator([-1.0, 2.0, 3.0], [0, 1, 0], "svs")
print(*{"torch", "xgboost", "sklearn", "pandas", "scipy.optimize"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
