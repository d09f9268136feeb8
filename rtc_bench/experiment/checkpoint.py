"""The state of an unfinished run, from which it goes on after a kill."""

import json
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

from rtc_bench.experiment.recorder import Recorder
from rtc_bench.experiment.runs import Run
from rtc_bench.models.base import Model
from rtc_bench.npz import DamagedArraysError, load_arrays, save_arrays
from rtc_bench.store.parquet import FORMAT_VERSION
from rtc_bench.store.trajectory import Trajectory


def staged_logits(folder: Path, key: str) -> Trajectory:
    """Where a run's logits are until the sweep has stored it."""
    return Trajectory(folder / "checkpoints" / key)


def discard_checkpoint(folder: Path, key: str) -> None:
    (folder / "checkpoints" / f"{key}.npz").unlink(missing_ok=True)
    staged = staged_logits(folder, key)
    staged.clear()
    with suppress(OSError):  # It does not exist, or another command is writing to it.
        staged.folder.rmdir()


class Checkpoint:
    """Saves and restores a run's model and recorder, and its logits if they are needed.

    A user's criterion may have any state, which it gets back by seeing the logits again.
    """

    def __init__(self, folder: Path, run: Run, device: str) -> None:
        self._path = folder / "checkpoints" / f"{run.key}.npz"
        self._own_criteria = [name for name, one in run.recording.criteria.items() if one.version]
        # What must not differ on resuming. Random generators are not alike on a CPU and on CUDA.
        recorded = run.recording.procedures, run.recording.studies, run.keep_logits
        self._setup = json.dumps([FORMAT_VERSION, device.partition(":")[0], *recorded])
        needs_logits = run.keep_logits or self._own_criteria
        self.trajectory = staged_logits(folder, run.key) if needs_logits else None

    def save(self, model: Model, recorder: Recorder) -> None:
        if self.trajectory:
            self.trajectory.flush()
        model_state = np.frombuffer(model.state(), np.uint8)
        save_arrays(self._path, setup=self._setup, model=model_state, **recorder.state())

    def restore(self, model: Model, recorder: Recorder) -> None:
        """Load the saved state into both, or leave them at their start if none is usable."""
        try:
            arrays = load_arrays(self._path, ("setup", "model", "recorder"), others=True)
            n_steps = json.loads(str(arrays["recorder"]))["n_steps"]
            # Every file is read once before any of it reaches a criterion.
            n_seen = (
                sum(1 for _ in islice(self.trajectory, n_steps)) if self.trajectory else n_steps
            )
            usable = arrays["setup"] == self._setup and n_seen == n_steps
        except FileNotFoundError:
            usable = False
        except DamagedArraysError as error:
            print(f"{error.path} was damaged, so its run starts again.", file=sys.stderr)
            usable = False
        if not usable:
            if self.trajectory:
                self.trajectory.clear()  # Another training's steps must not be joined to these.
            return
        model.load_state(arrays["model"].tobytes())
        recorder.load_state(arrays)
        for step in islice(self.trajectory or (), n_steps if self._own_criteria else 0):
            for name in self._own_criteria:
                recorder.criteria[name](recorder.val_predictions(step.val_logits))
