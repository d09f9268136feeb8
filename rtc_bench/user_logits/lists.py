"""Logits that are written as a list in each cell, and labels that are written one-hot."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtc_bench.data.reading.grid import Grid, check_size
from rtc_bench.data.reading.text import (
    TEXT,
    arrow,
    cite,
    filled,
    listed,
    matches,
    name_key,
    quoted,
    spread,
)
from rtc_bench.errors import InputError

# What Python, NumPy and torch print around and between the numbers of a list.
_WRAPPING = r"^(tensor|array)|np\.float\d+|(dtype|device|grad_fn)=[^,)]*|[][(){},;\s]"
_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity|nan))"
_NUMBERS = f"{_NUMBER}(?: {_NUMBER})*"


def split_lists(grid: Grid, kept: Collection[str]) -> None:
    """Give each position in a column of lists a column of its own, as Parquet's lists have."""
    for name, column in list(grid.columns.items()):
        is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
        if name in kept or not is_text or not (length := _list_length(grid.cells(name))):
            continue
        text = filled(grid.cells(name))
        numbers = _numbers_of(text)
        valid = matches(numbers, _NUMBERS) & (numbers.str.count(" ") == length - 1)
        if not valid.all():
            raise InputError(
                f"column {quoted(name)}: {cite(text[~valid])} is no list of {length} numbers. "
                "Correct it, or pass the column to --drop."
            )
        check_size(len(text), length)
        flat = pc.list_flatten(pc.split_pattern(arrow(numbers), " ")).cast(pa.float64())
        frame = pd.DataFrame(flat.to_numpy().reshape(-1, length), text.index)
        del grid.columns[name]
        for index, values in frame.items():
            grid.add(f"{name}_{index}" if length > 1 else name, values)


def _list_length(cells: pd.Series) -> int:
    """How many numbers nearly all cells list, or 0. Lists of many lengths are no logits."""
    few = filled(spread(cells))
    # Parentheses around one number are a minus sign.
    if not len(few) or not matches(few, r"(?s)(?:tensor|array)?(?:\(?\[|\{|\(.*,).*").all():
        return 0
    numbers = _numbers_of(few)
    lengths = np.where(matches(numbers, _NUMBERS), numbers.str.count(" ") + 1, 0)
    counts = np.bincount(lengths)
    return int(counts.argmax()) if counts.max() >= 0.9 * len(few) else 0


def _numbers_of(text: pd.Series) -> pd.Series:
    return text.str.replace(f"(?:{_WRAPPING})+", " ", regex=True).str.strip()


def join_one_hot(grid: Grid, target: str) -> None:
    """Without a column `target`, make one of target_0, target_1, … or target_cat, target_dog, …."""
    part = re.compile(rf"(?i){re.escape(target)}(?:[-_.: \[]|(?=\d))(.+?)\]?")
    parts = {name: hit[1] for name in grid.columns if (hit := part.fullmatch(name))}
    if len(parts) < 2 or name_key(target) in map(name_key, grid.columns):
        return
    texts = [grid.cells(name).astype(TEXT).fillna("0") for name in parts]
    is_set = np.column_stack([matches(text, r"1(?:\.0*)?|(?i:true)") for text in texts])
    is_clear = np.column_stack([matches(text, r"0(?:\.0*)?|(?i:false)") for text in texts])
    if len(odd := grid.rows[~(is_set | is_clear).all(axis=1) | (is_set.sum(axis=1) > 1)]):
        raise InputError(
            f"--target {quoted(target)} is not a column, and {listed(list(parts))} are not one-hot "
            f"in row {odd[0]}. Give one label for each row."
        )
    labels = pd.Series(np.array([*parts.values()])[is_set.argmax(axis=1)], grid.rows, TEXT)
    for name in parts:
        del grid.columns[name]
    grid.add(target, labels[is_set.any(axis=1)])
