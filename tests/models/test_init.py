from sweeps import SMALL

MODEL = """
import numpy as np
import rtc_bench

class Guess(rtc_bench.Model):
    name = "guess"
    def __init__(self, problem, training): self.problem = problem
    def step(self): ...
    def logits(self, part): return np.zeros((len(getattr(self.problem, part)), 2), np.float32)
    def state(self): return b""
    def load_state(self, state): ...
"""


def test_a_new_file_is_all_that_a_model_takes(cli, more_models):
    (more_models / "guess.py").write_text(MODEL)
    assert "guess" in cli(*SMALL, "--model", "guess").stdout
