"""Which datasets a command is about. `run`, `fetch` and `datasets` choose them alike."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rtc_bench.data.dataset import ColumnChoices, Source
from rtc_bench.errors import InputError
from rtc_bench.experiment.suites import Preset, Suite, find_suite


@dataclass(frozen=True)
class DataFlags:
    suite: str
    preset: str | None = None
    datasets: Sequence[str] = ()
    collections: Sequence[str] = ()
    paths: Sequence[Path] = ()
    columns: ColumnChoices = field(default_factory=ColumnChoices)


@dataclass(frozen=True)
class Selection:
    suite: Suite
    preset_name: str
    preset: Preset
    sources: Sequence[Source]
    # The user's words for data other than the preset's; empty for the preset's own.
    chosen: str


def select(flags: DataFlags) -> Selection:
    """Check every name. Reads no data and uses no network."""
    suite = find_suite(flags.suite)
    # Beside a file, the options about columns are the file's.
    of_named = ColumnChoices() if flags.paths else flags.columns
    named = [suite.find_dataset(name, of_named) for name in flags.datasets]
    words = {*(source.name for source in named), *flags.collections}
    sources = named + [source for name in flags.collections for source in suite.collection(name)]
    for path in flags.paths:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        found = suite.open_path(path.absolute(), flags.columns)
        words.add(found[0].name if len(found) == 1 else path.resolve().name)
        sources += found
    if flags.columns != ColumnChoices() and not (flags.datasets or flags.paths):
        raise InputError("--target and the other options about columns need --data or --dataset.")

    preset_name = flags.preset or ("standard" if sources else "quick")
    preset = suite.preset(preset_name)
    sources = list(dict.fromkeys(sources or suite.collection(preset.collection)))
    for name, count in Counter(source.name for source in sources).items():
        if count > 1:
            raise InputError(f"{count} different datasets are named {name!r}. Run them apart.")
    return Selection(suite, preset_name, preset, sources, "+".join(sorted(words)))
