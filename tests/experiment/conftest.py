import importlib
import os
from pathlib import Path

import pytest

from rtc_bench import models


@pytest.fixture
def faulty_models(monkeypatch):
    """Registers the models of faults.py, in this process and for the workers that it starts."""
    here = str(Path(__file__).parent)
    monkeypatch.syspath_prepend(here)
    monkeypatch.setenv("PYTHONPATH", here, prepend=os.pathsep)
    for model in vars(importlib.import_module("faults")).values():
        if getattr(model, "__module__", "") == "faults":
            monkeypatch.setitem(models.registered(), model.name, model)
