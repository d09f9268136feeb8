"""What the tests of the adapters share: a table, a plain recomputation, and serving a model."""

import json
import pickle
import re
import runpy
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import plain
import pytest
from sklearn.datasets import make_classification

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests/pickles/0.2.0"
WEIGHTS = np.arange(200) % 4 + 0.5


def table(n_classes=2):
    """300 rows to train on and 200 to hold out, noisy enough to overfit within a few steps."""
    x, y = make_classification(
        500, n_informative=5, n_classes=n_classes, flip_y=0.2, random_state=0
    )
    return x[:300], y[:300], x[300:], y[300:]


def as_columns(margins):
    margins = np.asarray(margins).reshape(len(margins), -1)
    return margins if margins.shape[1] > 1 else np.column_stack([0 * margins, margins])


def recompute(steps, labels, weights=None, intercept=True):
    """The default criterion at each step, and the best step's calibrated probabilities."""
    steps = [as_columns(logits) for logits in steps]
    history = [plain.auto_refinement(logits, labels, weights, intercept) for logits in steps]
    best = steps[np.argmin(history)]
    return history, plain.auto(best, labels, best, weights, intercept)


def served(code, **names):
    """What `code` leaves in `found`, in a process that has these names and lacks rtc_bench."""
    Path("names.pickle").write_bytes(pickle.dumps(names))
    script = f"""
import pickle, sys
sys.modules["rtc_bench"] = None
globals().update(pickle.load(open("names.pickle", "rb")))
{textwrap.dedent(code)}
pickle.dump(found, open("found.pickle", "wb"))
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    return pickle.loads(Path("found.pickle").read_bytes())


def with_categories(n_classes):
    """`table`, as frames that have a column of words."""
    x, y, x_val, y_val = table(n_classes)

    def frame(rows, labels):
        codes = (labels + (rows[:, 0] > 0.5)) % 4
        words = pd.Categorical(np.array(["east", "north", "south", "west"])[codes])
        return pd.DataFrame({"a": rows[:, 1], "region": words, "b": rows[:, 2]})

    return frame(x, y), y, frame(x_val, y_val), y_val


def released(name):
    """Some rows, and the probabilities that release 0.2.0 gave them with a model in `RELEASED`."""
    expected = json.loads((RELEASED / "expected.json").read_text())
    return np.array(expected["rows"], np.float32), pytest.approx(np.array(expected[name]), abs=1e-6)


def run_example(library):
    """The example's names. It is short, and has every line that the manual quotes from it."""
    path = ROOT / f"examples/with_{library}.py"
    lines = [line.strip() for line in path.read_text("utf-8").splitlines()]
    assert len(lines) < 30
    manual = (ROOT / "docs/your-loop.md").read_text("utf-8")
    for quoted in re.findall(rf"{path.name}\):\n\n```py\n(.*?)```", manual, re.S):
        assert set(quoted.splitlines()) <= set(lines)
    return runpy.run_path(str(path))
