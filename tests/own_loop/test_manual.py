"""docs/your-loop.md runs as it is written, and what `import rtc_bench` loads."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.metrics import log_loss

PAGE = Path(__file__).parents[2] / "docs" / "your-loop.md"


def test_every_example_runs_and_its_stated_values_hold():
    names, n_predictors, n_stated = {}, 0, 0
    for block in re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
        exec(compile(block, str(PAGE), "exec"), names)
        if "probabilities" in names:
            # Guessing among the three classes loses 1.10.
            assert log_loss(names["y_test"], names.pop("probabilities")) < 0.9
            n_predictors += 1
        for name, stated in re.findall(r"^(\w+) = .*  # ([\d.]+)$", block, re.MULTILINE):
            assert names[name] == pytest.approx(float(stated), abs=5e-4)
            n_stated += 1
    assert (n_predictors, n_stated) == (3, 3)
    assert names["search"].best_params_ == {"max_depth": 8}
    assert names["booster"].num_boosted_rounds() < 100
    assert names["epoch"] < 499


def test_only_the_xgboost_stopper_loads_a_training_library():
    script = """
import sys, rtc_bench
assert "numpy" not in sys.modules and set(rtc_bench.__all__) <= set(dir(rtc_bench))
for name in set(rtc_bench.__all__) - {"XGBoostStopper"}:
    getattr(rtc_bench, name)
print(*{"torch", "xgboost", "sklearn"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
