import importlib
import os
from pathlib import Path

import pytest

from rtc_bench import models


@pytest.fixture
def faulty_models(monkeypatch):
    """The models of faults.py count as built in, and the workers that start can import them."""
    here = str(Path(__file__).parent)
    monkeypatch.syspath_prepend(here)
    monkeypatch.setenv("PYTHONPATH", here, prepend=os.pathsep)
    faults = importlib.import_module("faults").XGBoost.__subclasses__()
    tabular = models.of_suite("tabular") | {m.name: m for m in faults if m.__module__ == "faults"}
    monkeypatch.setattr(models, "of_suite", lambda suite: tabular)


@pytest.fixture
def machine(monkeypatch):
    """Makes torch report cards of these compute capabilities."""

    def pretend(
        cards, kernels=("sm_75", "sm_90"), starts=True, cuda="13.0", driver=None, apple=False
    ):
        monkeypatch.setattr("torch.cuda.is_available", lambda: starts and bool(cards))
        monkeypatch.setattr("torch.cuda.device_count", lambda: len(cards))
        monkeypatch.setattr("torch.cuda.get_arch_list", lambda: kernels)
        monkeypatch.setattr("torch.cuda.get_device_capability", lambda gpu: cards[int(gpu[5:])])
        monkeypatch.setattr("torch.cuda.get_device_name", lambda gpu: "Tesla")
        monkeypatch.setattr("torch.version.cuda", cuda)
        monkeypatch.setattr("torch.backends.mps.is_available", lambda: apple)
        monkeypatch.setattr("shutil.which", lambda program: driver)

    return pretend
