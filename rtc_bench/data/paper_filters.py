"""Which rows and which datasets the paper keeps."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rtc_bench.data.dataset import ExcludedError, sample_rows
from rtc_bench.data.table import Table, code_table, is_numerical
from rtc_bench.errors import InputError

MIN_ROWS = 1_000
MAX_ROWS = 100_000
MAX_CLASSES = 100


def code_filtered(
    name: str, frame: pd.DataFrame, target: str, max_rows: int | None, *, may_exclude: bool
) -> Table:
    """Code the complete rows. Whether the paper keeps a dataset does not depend on `max_rows`."""
    complete = _complete_rows(frame, target)
    notes = []
    if not complete.all():
        n_dropped = np.count_nonzero(~complete)
        notes.append(
            f"Dropped {n_dropped:,} of {len(frame):,} rows that lack a number or the label."
        )
        frame = frame[complete]
    if reason := _reason_to_exclude(frame[target]):
        if may_exclude:
            raise ExcludedError(" ".join([f"{name} is left out: it has {reason}.", *notes]))
        notes.append(f"It has {reason}.")
    try:
        table = code_table(name, frame, target, max_rows)
    except InputError as error:  # The dropped rows may be the cause.
        raise InputError(" ".join([str(error), *notes])) from None
    return replace(table, notes=(*notes, *table.notes))


def _complete_rows(frame: pd.DataFrame, target: str) -> np.ndarray:
    complete = (frame[target].notna() & ~frame[target].isin(["", "?"])).to_numpy(copy=True)
    for name, column in frame.items():
        if name != target and is_numerical(column):
            with np.errstate(over="ignore"):  # Too large for float32 is as unusable as missing.
                complete &= np.isfinite(column.to_numpy(np.float32))
    return complete


def _reason_to_exclude(labels: pd.Series) -> str | None:
    if len(labels) < MIN_ROWS:
        return f"{len(labels):,} usable rows, and the paper takes no fewer than {MIN_ROWS:,}"
    n_classes = labels.iloc[sample_rows(len(labels), MAX_ROWS)].nunique()
    if n_classes > MAX_CLASSES:
        return f"{n_classes:,} classes, and the paper takes no more than {MAX_CLASSES}"
    return None
