"""The state of an unfinished run, from which it goes on after a kill."""

import json
import sys
from pathlib import Path

import numpy as np

from rtc_bench.experiment.recorder import Recorder
from rtc_bench.models.base import Model
from rtc_bench.npz import DamagedArraysError, load_arrays, save_arrays


def checkpoint_path(folder: Path, key: str) -> Path:
    return folder / "checkpoints" / f"{key}.npz"


class Checkpoint:
    """`setup` holds what must not differ between the saving and the resuming command."""

    def __init__(self, folder: Path, key: str, setup: list[str]) -> None:
        self._path = checkpoint_path(folder, key)
        self._setup = json.dumps(setup)

    def save(self, model: Model, recorder: Recorder) -> None:
        model_state = np.frombuffer(model.state(), np.uint8)
        save_arrays(self._path, setup=self._setup, model=model_state, **recorder.state())

    def restore(self, model: Model, recorder: Recorder) -> None:
        """Leaves both at their start if there is nothing usable to go on from."""
        try:
            arrays = load_arrays(self._path, ("setup", "model", "recorder"), others=True)
        except FileNotFoundError:
            return
        except DamagedArraysError:
            print(f"{self._path} was damaged, so its run starts again.", file=sys.stderr)
            return
        if arrays["setup"] == self._setup:
            model.load_state(arrays["model"].tobytes())
            recorder.load_state(arrays)
