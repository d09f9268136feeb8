"""Opening a results folder of any format."""

from collections.abc import Sequence
from pathlib import Path

from rtc_bench.errors import InputError
from rtc_bench.store import migration
from rtc_bench.store.folder import Say, Store
from rtc_bench.store.reading import read_results
from rtc_bench.store.results import Results

_PUBLISHED = Path("results/published")


def open_to_read(folder: Path, say: Say) -> Store:
    """Open a folder without writing to it. It may be read-only, or may not exist."""
    return migration.lifted_copy(folder, say) if migration.is_old(folder) else Store(folder, say)


def open_to_write(folder: Path, say: Say) -> Store:
    """Open a folder, converting it to today's format. Raises if a table is damaged."""
    if migration.is_old(folder):
        migration.lift_in_place(folder, say)
    store = Store(folder, say)
    store.check()
    return store


def open_results(
    folder: Path,
    names: Sequence[str],
    say: Say,
    *,
    scores_only: bool = False,
    held_back: bool = False,
) -> Results:
    """The named experiments, or else every table. Raises if the folder has no results."""
    store = open_to_read(folder, say)
    results = read_results(store, names, scores_only=scores_only, held_back=held_back)
    if not any(table.notes for table in results.tables.values()):
        published = f", or use the published ones with `--results {_PUBLISHED}`"
        raise InputError(
            f"There are no results in {folder}. Make some with `rtc-bench run --suite tabular`"
            f"{published if _PUBLISHED.exists() else ''}."
        )
    return results
