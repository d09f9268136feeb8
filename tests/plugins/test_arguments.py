from pathlib import Path

import pytest
from sweeps import SMALL, TREES, tables, with_example

pytestmark = pytest.mark.usefixtures("no_verdict")

RULES = """
import numpy as np

class At:
    short_label = "At"
    def __init__(self, step=1, note=""):
        self.step, self.seen = step, 0
    def __call__(self, logits, labels):
        self.seen += 1
        return abs(self.seen - self.step)

def spread(logits, labels, sign=1):
    return sign * logits.std()

def at(step):
    return At(step)

class Constant:
    def __init__(self, shares):
        self.shares = shares
    def fit(self, logits, labels):
        return self
    def predict_proba(self, logits):
        return np.tile(self.shares, (len(logits), 1))
"""


@pytest.fixture(autouse=True)
def files():
    with_example()
    Path("rules (old)").mkdir()
    for folder in (".", "rules (old)"):
        Path(folder, "mine.py").write_text(RULES)


def test_arguments_reach_the_plugin_and_are_part_of_its_name(cli):
    steps = {
        "mine.py:At(step=2)": 2,
        "mine.py:At(step=5)": 5,
        "rules (old)/mine.py:At(3, note='a:b(c)')": 3,
        "mine:at(4)": 4,
        "mine:spread(sign=1)": 1,
        "mine:spread(sign=-1)": 6,
    }
    calibrator = "mine:Constant([0.5, 0.5])"
    command = *TREES, "--splits", 1, "--calibrator", calibrator
    command += tuple(f"--criterion={name}" for name in steps)
    assert cli(*command).exit_code == 0
    rows = tables()[0].query("calibration == @calibrator").set_index("criterion").loc[list(steps)]
    assert rows["step"].to_dict() == steps
    assert rows["logloss"].tolist() == pytest.approx([0.693147] * len(steps))
    assert "Nothing to train" in cli(*command).stderr
    printed = cli("summary").stdout
    assert ("At(step=2)" in printed, "At(step=5)" in printed) == (True, True)


def test_a_models_arguments_are_its_defaults(cli):
    command = *SMALL, "--splits", 1, "--model", "plugins:Linear"
    cli(*command, "--model", "plugins:Linear(learning_rate=0.01)")
    cli(*command, "--set", "learning_rate=0.01", "--results", "set")
    plain, slow = (rows["logloss"].tolist() for _, rows in tables()[0].groupby("model"))
    assert set(tables()[0]["model"]) == {"linear", "linear(learning_rate=0.01)"}
    assert plain != slow == tables("set")[0]["logloss"].tolist()


@pytest.mark.parametrize(
    ("flag", "name", "words"),
    [
        ("--criterion", "mine:At(step=open('made', 'w'))", "must be literals"),
        ("--criterion", "mine:At(note=mean)", "must be literals"),
        ("--criterion", "mine:At(step=1", "must be literals"),
        ("--criterion", "mine:At(1)(2)", "must be literals"),
        ("--criterion", "mine:At(step=1, step=2)", "each given once"),
        ("--criterion", "mine:At(stpe=1)", "unexpected keyword argument 'stpe'"),
        ("--criterion", "mine:spread(sgn=1)", "unexpected keyword argument 'sgn'"),
        ("--criterion", "logloss(k=1)", "a built-in criterion takes no arguments"),
        ("--model", "xgboost(max_depth=2)", "Use --set"),
        ("--model", "plugins:Linear(0.1)", "given by name"),
        ("--model", "plugins:Linear(learning_rte=1)", "Did you mean 'learning_rate'"),
    ],
)
def test_bad_arguments_are_named_and_never_run(cli, flag, name, words):
    result = cli(*TREES, flag, name)
    assert (result.exit_code, words in result.stderr) == (2, True)
    assert not Path("made").exists()
