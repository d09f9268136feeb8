"""Datasets in TALENT's own layout: a folder with info.json and arrays N_*, C_* and y_*."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rtc_bench.data.dataset import ExcludedError, LocalSource, Source
from rtc_bench.data.families import family_of
from rtc_bench.data.paper_filters import code_filtered
from rtc_bench.data.sources.npy import read_npy
from rtc_bench.data.table import Table, is_numerical
from rtc_bench.errors import InputError

_PARTS = ("train", "val", "test")
_TASK_TYPES = ("binclass", "multiclass", "regression")
_WIDTH_KEYS = {"N": "n_num_features", "C": "n_cat_features"}


def find_talent_folders(path: Path) -> Sequence[Source]:
    """`path` is one dataset, or holds several."""
    if _is_dataset(path):
        return [TalentFolder(path.resolve(), may_exclude=False)]
    folders = sorted(filter(_is_dataset, path.resolve().iterdir()))
    if not folders:
        raise InputError(
            f"{path} is a folder, but neither it nor a folder directly in it is a TALENT dataset, "
            "with info.json and y_train.npy. For a table of your own, name its file."
        )
    return [TalentFolder(folder, may_exclude=True) for folder in folders]


def _is_dataset(path: Path) -> bool:
    return (path / "info.json").is_file() or (path / "y_train.npy").is_file()


@dataclass(frozen=True)
class TalentFolder(LocalSource):
    path: Path
    # A dataset that the user names alone is used even if the paper would leave it out.
    may_exclude: bool

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def family(self) -> str:
        return family_of(self.name)

    def files(self) -> Sequence[Path]:
        return list(self.path.iterdir())

    def load(self, max_rows: int | None) -> Table:
        info = self._info()
        if info["task_type"] == "regression":
            raise ExcludedError(f"{self.name} is left out: it is a regression task.")
        labels = [self._labels(part) for part in _PARTS]
        lengths = [len(part) for part in labels]
        numbers, categories = (self._features(kind, info, lengths) for kind in _WIDTH_KEYS)
        if not numbers.shape[1] + categories.shape[1]:
            raise InputError(f"{self.path} has neither N_train.npy nor C_train.npy.")
        frame = pd.DataFrame(
            {
                **{f"N{index}": column for index, column in enumerate(numbers.T)},
                **{f"C{index}": _categories(column) for index, column in enumerate(categories.T)},
                "y": pd.Series(np.concatenate(labels)).infer_objects(),
            }
        )
        return code_filtered(self.name, frame, "y", max_rows, may_exclude=self.may_exclude)

    def _info(self) -> dict[str, Any]:
        path = self.path / "info.json"
        try:
            info = json.loads(path.read_bytes().decode("utf-8-sig", errors="replace"))
        except FileNotFoundError:
            raise InputError(f"{path} is missing.") from None
        except ValueError as error:
            raise InputError(f"{path} is not valid JSON: {error}") from None
        if not isinstance(info, dict) or info.get("task_type") not in _TASK_TYPES:
            raise InputError(f"{path} needs a 'task_type', one of {', '.join(_TASK_TYPES)}.")
        return info

    def _labels(self, part: str) -> np.ndarray:
        path = self.path / f"y_{part}.npy"
        labels = read_npy(path)
        if labels.ndim == 0 or labels.shape[1:] not in ((), (1,)):
            raise InputError(f"{path} has the shape {labels.shape}, not one label a row.")
        return labels.ravel()

    def _features(self, kind: str, info: dict[str, Any], lengths: list[int]) -> np.ndarray:
        """The three parts of N or C, one below the other. The arrays outrank info.json."""
        paths = [self.path / f"{kind}_{part}.npy" for part in _PARTS]
        if info.get(_WIDTH_KEYS[kind]) in (None, 0, "0") and not any(map(Path.exists, paths)):
            return np.empty((sum(lengths), 0))
        arrays = [read_npy(path) for path in paths]
        for path, array, n_rows in zip(paths, arrays, lengths, strict=True):
            if array.ndim != 2 or len(array) != n_rows:
                raise InputError(
                    f"{path} has the shape {array.shape}, "
                    f"not a row of features for each of its {n_rows:,} labels."
                )
            if array.shape[1] != arrays[0].shape[1]:
                raise InputError(
                    f"{path} has {array.shape[1]} columns, "
                    f"but {paths[0].name} has {arrays[0].shape[1]}."
                )
        return np.concatenate(list(map(_numbers, paths, arrays)) if kind == "N" else arrays)


def _numbers(path: Path, array: np.ndarray) -> np.ndarray:
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{path} must hold numbers: {error}") from None


def _categories(values: np.ndarray) -> pd.Series:
    column = pd.Series(values).infer_objects()
    if not is_numerical(column):
        return column
    # Ranks of one width, so that sorting them as text keeps the numbers' order.
    ranks, found = pd.factorize(column, sort=True)
    return pd.Series(pd.Categorical.from_codes(ranks, [f"{i:09}" for i in range(len(found))]))
