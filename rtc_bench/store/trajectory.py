"""A run's logits after every step, streamed to disk for `rtc-bench replay`.

Each file holds a range of steps, with labels and weights, and is named after that range. Files
are only ever added whole, so a resumed run or a second command can overlap them but not spoil them.
"""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rtc_bench.npz import load_arrays, save_arrays

CHUNK_BYTES = 32 * 2**20


class Step(NamedTuple):
    """The logits after one step of training, with the labels and weights that score them."""

    val_logits: np.ndarray
    test_logits: np.ndarray
    val_labels: np.ndarray
    test_labels: np.ndarray
    val_weights: np.ndarray | None = None
    test_weights: np.ndarray | None = None

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: array for name, array in self._asdict().items() if array is not None}

    @classmethod
    def load(cls, path: Path) -> "Step":
        return cls(**load_arrays(path, cls._fields[:4], others=True))


class Trajectory:
    """A folder with the `Step`s of one training."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._held: dict[int, Step] = {}

    def append(self, number: int, step: Step) -> None:
        self._held[number] = step
        if len(self._held) * (step.val_logits.nbytes + step.test_logits.nbytes) >= CHUNK_BYTES:
            self.flush()

    def flush(self) -> None:
        if not self._held:
            return
        val, test, *truth = zip(*self._held.values(), strict=True)
        stacked = Step(np.stack(val), np.stack(test), *(same[0] for same in truth))
        save_arrays(self.folder / f"{min(self._held)}-{max(self._held)}.npz", **stacked.arrays())
        self._held = {}

    def clear(self) -> None:
        for path in self.folder.glob("*.npz"):
            path.unlink(missing_ok=True)

    def take_over(self, other: "Trajectory", n_steps: int) -> None:
        """Move the files of another trajectory here, if it is whole and this one is not."""
        if self.n_stored() < n_steps == other.n_stored():
            self.folder.mkdir(parents=True, exist_ok=True)
            for path in other.folder.glob("*.npz"):
                with suppress(FileNotFoundError):  # Another command has moved it.
                    path.replace(self.folder / path.name)

    def n_stored(self) -> int:
        """How many steps there are from the first on, without a gap or a file cut short."""
        return max((last for _, _, last in self._chain()), default=0)

    def __iter__(self) -> Iterator[Step]:
        for path, n_seen, _ in self._chain():
            val, test, *_ = stacked = Step.load(path)
            for val_logits, test_logits in zip(val[n_seen:], test[n_seen:], strict=True):
                yield stacked._replace(val_logits=val_logits, test_logits=test_logits)

    def _chain(self) -> Iterator[tuple[Path, int, int]]:
        """Files in order, each with how many of its steps earlier files gave, and its last step."""
        ranges = {
            (int(match[1]), int(match[2])): path
            for path in self.folder.glob("*.npz")
            if (match := re.fullmatch(r"(\d+)-(\d+)", path.stem)) and zipfile.is_zipfile(path)
        }
        reached = 0
        for (first, last), path in sorted(ranges.items()):
            if first <= reached + 1 <= last:
                yield path, reached + 1 - first, last
                reached = last
