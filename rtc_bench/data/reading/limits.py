"""How large a file may be. Readers check as early as their format allows."""

from rtc_bench.errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 200_000_000
MAX_TEXT_BYTES = 4 * 10**9


def check_size(n_rows: int, n_columns: int) -> None:
    for count, limit, unit in (
        (n_columns, MAX_COLUMNS, "columns"),
        (n_rows, MAX_ROWS, "rows"),
        (n_rows * n_columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"it has more than the limit of {limit:,} {unit}. Save a part of it.")


def check_text_size(n_bytes: int) -> None:
    if n_bytes > MAX_TEXT_BYTES:
        raise InputError(
            f"it holds more than the limit of {MAX_TEXT_BYTES / 1e9:g} GB of text. "
            "Save it as Parquet, or save a part of it."
        )
