"""A saved calibrator, with the classes and columns of the file that it was fitted to."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pydantic import TypeAdapter

from rtc_bench.calibration.api import load_calibrator
from rtc_bench.calibration.calibrators.base import Calibrator
from rtc_bench.data.reading.categories import Categories
from rtc_bench.data.reading.text import listed, name_key, quoted
from rtc_bench.errors import InputError
from rtc_bench.files import atomic_write
from rtc_bench.user_logits.classes import Classes, in_order, match_classes
from rtc_bench.user_logits.scale import Scale


@dataclass(frozen=True)
class Layout:
    """What a file's columns hold. It is empty for a calibrator that was saved from Python."""

    classes: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    other_columns: tuple[str, ...] = ()
    scale: Scale | None = None

    def match(
        self, labels: Categories | None, columns: Sequence[str], positive: str | None
    ) -> Classes:
        """The classes of another file, which must be laid out alike."""
        if not self.columns:
            if labels is None and len(columns) > 1:
                return Classes(in_order(columns), in_order(columns), np.arange(0))
            binary = Categories(np.arange(0), ("0", "1"), np.arange(2))
            return match_classes(labels or binary, columns, positive)
        wanted = self.columns
        if len(wanted) == 1 and wanted[0] not in columns:  # Saved as x_0 from an (n, 1) array x.
            wanted = (wanted[0].removesuffix("_0"),)
        odd = [name for name in wanted if name not in columns]
        if odd := odd or sorted(set(columns) - {*wanted, *self.other_columns}):
            raise InputError(
                f"its columns of numbers, {listed(columns)}, differ in {listed(odd)} from the "
                f"calibrator's, {listed(self.columns)}. Rename them, or pass others to --drop."
            )
        if positive is not None and name_key(positive) != name_key(self.classes[-1]):
            raise InputError(
                f"the calibrator was fitted to a score of {quoted(self.classes[-1])}. Fit it again."
            )
        index = {key(name): i for key in (name_key, str) for i, name in enumerate(self.classes)}
        found = (
            {one: index.get(one, index.get(name_key(one))) for one in labels.names}
            if labels
            else {}
        )
        if unknown := [label for label in found if found[label] is None]:
            raise InputError(
                f"the labels {listed(unknown)} are not among the calibrator's classes, "
                f"{listed(self.classes)}. Correct them, or fit it again."
            )
        return Classes(wanted, self.classes, np.array([*found.values()], int))


def save(path: Path, calibrator: Calibrator, layout: Layout) -> None:
    with TemporaryDirectory() as folder, atomic_write(path) as file:
        calibrator.save(plain := Path(folder, "calibrator.json"))
        about = asdict(layout) | {"probabilities": layout.scale == "probabilities"}
        file.write(json.dumps(json.loads(plain.read_bytes()) | about).encode() + b"\n")


def load(path: Path) -> tuple[Calibrator, Layout]:
    if not path.is_file():
        raise InputError(f"--load {path} is not a file. --save writes one.")
    calibrator = load_calibrator(path)
    stored = json.loads(path.read_bytes())
    if "probabilities" in stored:
        stored.setdefault("scale", "probabilities" if stored["probabilities"] else "logits")
    try:
        return calibrator, TypeAdapter(Layout).validate_python(stored)
    except ValueError as error:
        raise InputError(f"{path} has damaged classes or columns. Save it again.") from error
