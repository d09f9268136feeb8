"""Opening a results folder, for the commands that only read it."""

from collections.abc import Sequence
from pathlib import Path

from rtc_bench.cli.console import say
from rtc_bench.report.labels import missing_note
from rtc_bench.store.opening import open_results
from rtc_bench.store.results import Results


def read_results(
    folder: Path, names: Sequence[str] = (), *, scores_only: bool = False, held_back: bool = False
) -> Results:
    """`rtc_bench.load`, saying which experiments are unfinished."""
    results = open_results(folder, names, say, scores_only=scores_only, held_back=held_back)
    for name, notes in results.about.items():
        if missing := missing_note(notes):
            say(f"{name}: {missing} `rtc-bench status` has the details.")
    return results
