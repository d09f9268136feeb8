"""Trying a plug-in on simulated data, to see which of the user's files it uses."""

import importlib
import os
import sys
from concurrent.futures import BrokenExecutor
from pathlib import Path

from rtc_bench.plugins.contracts import try_out
from rtc_bench.plugins.pickling import load_copy
from rtc_bench.plugins.user_files import files_used_by
from rtc_bench.worker_process import Worker

TRIAL_SECONDS = 120.0

# A model may crash or hang, which must not take the command or a notebook with it.
_worker = Worker(idle_seconds=30)


def files_used(kind: str, pickled: bytes) -> set[Path]:
    """None are found for a model that crashes or hangs. Its runs report that."""
    if kind != "model":
        return _watch(kind, pickled)
    try:
        return _worker.call(TRIAL_SECONDS, _watch_model, pickled, Path.cwd(), sys.path)
    except (BrokenExecutor, TimeoutError):
        return set()


def _watch(kind: str, pickled: bytes) -> set[Path]:
    return files_used_by(lambda: try_out(kind, load_copy(pickled)))


def _watch_model(pickled: bytes, folder: Path, search_path: list[str]) -> set[Path]:
    """On the worker, which may have been started for an earlier call in another folder."""
    os.chdir(folder)
    sys.path[:] = search_path
    importlib.invalidate_caches()
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # The cards are for the runs.
    return _watch("model", pickled)
