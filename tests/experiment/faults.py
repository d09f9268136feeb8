"""Models that go wrong. Workers import them from here."""

import os
import signal
import time
from pathlib import Path
from unittest import mock

import numpy as np
import threadpoolctl
import torch

from rtc_bench.models import find_model

XGBoost = find_model("xgboost", "tabular")


class Suicidal(XGBoost):
    name = "suicidal"

    @classmethod
    def step_seconds(cls, *_):
        return 1.0  # Long, so it starts first.

    def step(self):
        os.kill(os.getpid(), signal.SIGKILL)


class Unlucky(XGBoost):
    name = "unlucky"

    def step(self):
        if not (killed := Path("killed")).exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        super().step()


class Patient(XGBoost):
    name = "patient"


class Hanging(XGBoost):
    name = "hanging"

    def step(self):
        time.sleep(600)


class Greedy(XGBoost):
    name = "greedy"

    def step(self):
        np.empty(2**60, np.uint8)


class Diverging(XGBoost):
    name = "diverging"
    n_steps = 0

    def step(self):
        self.n_steps += 1
        super().step()

    def logits(self, part):
        return super().logits(part) * (np.nan if self.n_steps > 3 else 1)


class ThreadCounting(XGBoost):
    name = "thread-counting"

    def step(self):
        pools = {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
        with mock.patch("xgboost.Booster.update", autospec=True) as update:
            super().step()
        assert '"nthread":"1"' in update.call_args.args[0].save_config()
        raise RuntimeError(f"threads: {sorted(pools | {torch.get_num_threads()})}")
