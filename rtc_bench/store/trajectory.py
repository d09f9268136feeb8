"""A run's logits after every step, streamed to disk for `rtc-bench replay`.

Each file holds a range of steps, with labels and weights, and is named after that range. Files
are only ever added whole, so a resumed run or a second command can overlap them but not spoil them.
A published trajectory is one such file, with only some of the steps and with rounded logits.
"""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rtc_bench.npz import DamagedArraysError, load_arrays, save_arrays
from rtc_bench.store.rounding import RoundedLogits

CHUNK_BYTES = 32 * 2**20
_LABELS = ("val_labels", "test_labels")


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

    def save_thinned(
        self, numbers: Sequence[int], val: RoundedLogits, test: RoundedLogits, truth: Step
    ) -> None:
        """Store the steps of these numbers as the whole trajectory, with the labels of `truth`."""
        arrays = {name: one for name, one in truth.arrays().items() if "logits" not in name}
        for name in _LABELS:
            arrays[name] = arrays[name].astype(np.min_scalar_type(arrays[name].max()))
        arrays |= val.arrays("val") | test.arrays("test")
        save_arrays(self.folder / f"1-{numbers[-1]}.npz", numbers=np.array(numbers), **arrays)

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
        return max((held[-1] for _, _, held in self._chain()), default=0)

    def cut_files(self) -> list[Path]:
        """The files that end too early to be opened."""
        return [path for path in sorted(self.folder.glob("*.npz")) if not zipfile.is_zipfile(path)]

    def numbered(self) -> Iterator[tuple[int, Step]]:
        """Each step with its number, counted from 1. A thinned trajectory skips some."""
        for path, reached, held in self._chain():
            numbers, stacked = _load_steps(path, held)
            for number, val, test in zip(numbers, *stacked[:2], strict=True):
                if number > reached:
                    yield number, stacked._replace(val_logits=val, test_logits=test)

    def __iter__(self) -> Iterator[Step]:
        return (step for _, step in self.numbered())

    def _chain(self) -> Iterator[tuple[Path, int, range]]:
        """Files in order, each with the last step of those before it, and its own range."""
        ranges = {
            (int(match[1]), int(match[2])): path
            for path in self.folder.glob("*.npz")
            if (match := re.fullmatch(r"(\d+)-(\d+)", path.stem)) and zipfile.is_zipfile(path)
        }
        reached = 0
        for (first, last), path in sorted(ranges.items()):
            if first <= reached + 1 <= last:
                yield path, reached, range(first, last + 1)
                reached = last


def _load_steps(path: Path, held: range) -> tuple[Sequence[int], Step]:
    """The numbers of a file's steps, and a `Step` with the logits of all of them."""
    arrays = load_arrays(path, _LABELS, others=True)
    try:
        if "numbers" not in arrays:
            return held, Step(**arrays)
        logits = (RoundedLogits.from_arrays(arrays, rows).logits() for rows in ("val", "test"))
        labels = (arrays[name].astype(np.int64) for name in _LABELS)
        weights = arrays.get("val_weights"), arrays.get("test_weights")
        return arrays["numbers"].tolist(), Step._make([*logits, *labels, *weights])
    except (KeyError, TypeError) as error:
        raise DamagedArraysError(path, f"it does not hold steps: {error}") from None
