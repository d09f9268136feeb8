"""Logits that are written as a list in each cell, and labels that are written one-hot."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.text import (
    TEXT,
    ambiguity,
    cite,
    listed,
    matches,
    name_key,
    quoted,
    sample,
    share,
)
from rtc_bench.data.reading.typed_files import plain_columns
from rtc_bench.errors import InputError

# Parentheses around one number are a minus sign.
_LIST = r"(?s)(?:tensor\(-?\d+\.\d|(?:tensor|array)?(?:\(?\[|\{|\(.*,)).*"
# What Python, NumPy and torch print around and between the numbers of a list.
_WRAPPING = r"(?:^(tensor|array)|np\.float\d+|(dtype|device|grad_fn)=[^,)]*|[][(){};\s]|%s)+"


def split_lists(grid: Grid, kept: Collection[str]) -> None:
    """Give each position in a column of lists a column of its own, as Parquet's lists have."""
    for name in [one for one in grid.columns if one not in kept]:
        if (cells := grid.cells(name)).dtype != TEXT or share(sample(cells), _LIST) < 0.9:
            continue
        wrapping = _WRAPPING % (r",\s" if _has_decimal_commas(cells, grid.choices.decimal) else ",")
        text = pc.replace_substring_regex(grid.columns[name].cast(pa.string()), wrapping, " ")
        lists = pc.split_pattern(pc.utf8_trim_whitespace(text), " ")
        lengths = pc.list_value_length(lists).to_pandas()
        are_numbers = matches(pd.Series(text, dtype=TEXT), r"(?i)([-+\d.,e ]|inf|nan)+")
        # A list that is unlike the others leaves gaps. Lists of many lengths hold no logits.
        if (is_usual := are_numbers & (lengths == lengths.median())).mean() >= 0.9:
            del grid.columns[name]
            grid.add(plain_columns(name, pc.if_else(is_usual.to_numpy(), lists, None)))


def _has_decimal_commas(cells: pd.Series, decimal: str | None) -> bool:
    """They are in [0,25; 1,5] and not in [0,1,0], but [0,25] may be one number or two."""
    few = sample(cells)
    if decimal == "." or share(few, r"[^.]*\d,\d[^.]*") < 0.5:
        return False
    if share(few, r"\W*\d+,\d\d+\W*") < 0.5:
        return share(few, r"(?s).*\d,?[;\s]+[-+]?\d.*") > 0.5
    if not decimal:
        reason = f"{cite(few)} may be one number or two"
        raise ambiguity(few, reason, "Name the decimal mark: --decimal '.' or --decimal ','.")
    return True


def join_one_hot(grid: Grid, target: str) -> None:
    """Without a column `target`, make one of target_0, target_1, … or target_cat, target_dog, …."""
    part = re.compile(rf"(?i){re.escape(target)}(?:[-_.: \[]|(?=\d))(.+?)\]?")
    parts = {name: hit[1] for name in grid.columns if (hit := part.fullmatch(name))}
    if len(parts) < 2 or name_key(target) in map(name_key, grid.columns):
        return
    texts = [pd.Series(grid.columns.pop(name).cast(pa.string()), dtype=TEXT) for name in parts]
    is_set = np.column_stack([matches(text, r"1(?:\.0*)?|(?i:true)") for text in texts])
    is_other = np.column_stack([~matches(t.fillna("0"), r"0(?:\.0*)?|(?i:false)") for t in texts])
    is_odd = (is_set != is_other).any(axis=1) | (is_set.sum(axis=1) > 1)
    if len(odd := grid.rows[is_odd[grid.positions]]):
        raise InputError(
            f"--target {quoted(target)} is not a column, and {listed(list(parts))} are not one-hot "
            f"in row {odd[0]}. Give one label for each row."
        )
    labels = pa.array(np.array([*parts.values()])[is_set.argmax(axis=1)], mask=~is_set.any(axis=1))
    grid.add([(target, pa.chunked_array([labels]))])
