from pathlib import Path

import pytest
from sweeps import SMALL, TREES, tables, with_example

pytestmark = pytest.mark.usefixtures("no_verdict")

BROKEN = """
import threading
import rtc_bench
from plugins import Linear, Shrunk

class NoLogits(rtc_bench.Model):
    def __init__(self, problem, training): ...
    def step(self): ...
class NoArguments(Linear):
    def __init__(self): ...
class NoSample(Linear):
    search_steps = 5
class NotJson(Linear):
    defaults = {"activation": abs}
class Clashing(Linear):
    name = "mlp"
class ForImages(Linear):
    suite = "vision"
class Margins(Linear):
    def logits(self, part): return super().logits(part)[:, 1]
class ShortTest(Linear):
    def logits(self, part): return super().logits(part)[: -1 if part == "test" else None]
class Misspelt(Linear):
    def step(self): self.wieghts += 1
class LooseState(Linear):
    def state(self): return {}
class WarmingUp(Linear):
    def __init__(self, problem, training):
        super().__init__(problem, training)
        self.warm_up = 1 / (training.n_steps // 5)
class Locked:
    lock = threading.Lock()
    def __call__(self, logits, labels): return 0
class NeedsArguments:
    def __init__(self, size): ...
    def __call__(self, logits, labels): return 0
class OnlyFit:
    def fit(self, logits, labels): return self
class Forgetful(Shrunk):
    def fit(self, logits, labels): super().fit(logits, labels)
class GivesLogits(Shrunk):
    def predict_proba(self, logits): return logits
def by_row(logits, labels): return logits[:, 0]
"""


@pytest.fixture(autouse=True)
def files():
    with_example()
    Path("broken.py").write_text(BROKEN)
    Path("typo.py").write_text("def rule(:")


@pytest.mark.parametrize(
    ("flag", "name", "words"),
    [
        ("--model", "broken:NoLogits", "lacks logits(part) and state() and load_state(state)"),
        ("--model", "broken:NoArguments", "lacks __init__(problem, training)"),
        ("--model", "broken:NoSample", "lacks sample(rng)"),
        ("--model", "broken:NotJson", "must be plain JSON"),
        ("--model", "broken:by_row", "lacks step()"),
        ("--criterion", "plugins:Shrunk", "lacks __call__(logits, labels)"),
        ("--criterion", "broken:by_row", "must return one number"),
        ("--criterion", "broken:Locked", "cannot be sent to a worker"),
        ("--criterion", "broken:NeedsArguments", "without arguments"),
        ("--criterion", "typo:rule", "SyntaxError"),
        ("--criterion", "absent:rule", "No module named 'absent'"),
        ("--calibrator", "broken:OnlyFit", "lacks predict_proba(logits)"),
        ("--calibrator", "broken:Forgetful", "return self"),
        ("--calibrator", "broken:GivesLogits", "sum to 1"),
        ("--calibrator", "isotnic", "Did you mean 'isotonic'"),
    ],
)
def test_a_broken_plugin_is_named_before_anything_is_trained(cli, flag, name, words):
    result = cli(*TREES, flag, name)
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, name in line, words in line) == (2, True, True)
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Clashing", "Another model is named 'mlp'"),
        ("ForImages", "ForImages has suite = 'vision'"),
        ("Margins", "Margins.logits('val') must have the shape (48, 2)"),
        ("ShortTest", "ShortTest.logits('test') must have the shape (60, 2)"),
        ("Misspelt", "no attribute 'wieghts'"),
        ("LooseState", "LooseState.state() must return bytes"),
    ],
)
def test_a_model_that_does_not_fit_says_why_before_any_model_is_trained(cli, name, words):
    result = cli(*TREES, "--model", f"broken:{name}")
    assert (result.exit_code, words in result.stderr) == (2, True)
    assert not Path("results").exists()


def test_a_model_is_tried_with_its_whole_schedule_and_only_until_it_has_a_stored_run(cli):
    command = *SMALL, "--model", "broken:WarmingUp"
    first, second = cli(*command), cli(*command, "--splits", "2")
    assert (first.exit_code, second.exit_code) == (0, 0)
    assert ["Trying WarmingUp" in result.output for result in (first, second)] == [True, False]
    assert tables()[1].step.max() == 6


def test_a_file_anywhere_and_an_entry_point_are_found(cli, monkeypatch, tmp_path):
    Path("my rules").mkdir()
    Path("my rules/random.py").write_text("def spread(logits, labels): return -logits.std()")
    info = Path("site/mine-1.0.dist-info")
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[rtc_bench.criteria]\noffered = mine:rule\n")
    Path("site/mine.py").write_text("def rule(logits, labels): return -logits.std()")
    monkeypatch.syspath_prepend("site")
    names = ["my rules/random.py:spread", f"{tmp_path}/my rules/random.py:spread", "offered"]
    assert cli(*TREES, *(f"--criterion={name}" for name in names)).exit_code == 0
    assert tables()[0].set_index("criterion").loc[names, "step"].eq(6).all()
