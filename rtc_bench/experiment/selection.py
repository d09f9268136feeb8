"""Which datasets a `Config` is about. `run`, `fetch` and `datasets` choose them alike."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rtc_bench.data.dataset import ColumnChoices, Source
from rtc_bench.errors import InputError, unknown
from rtc_bench.experiment.config import Config
from rtc_bench.experiment.suites import Preset, Suite, find_suite


@dataclass(frozen=True)
class Selection:
    """The suite, preset and datasets that the options name."""

    suite: Suite
    preset_name: str
    preset: Preset
    sources: Sequence[Source]
    # The user's words for data other than the preset's; empty for the preset's own.
    chosen: str


def select(config: Config) -> Selection:
    """Look up the suite, preset and datasets. It reads no data and uses no network."""
    suite, columns = find_suite(config.suite), _column_choices(config)
    sources, words = _named(config, suite)
    if config.group or config.time:
        n_splits = config.splits or suite.preset(config.preset or "standard").n_splits
        columns = replace(columns, splits=(config.first_split or 0) + n_splits)
    for path in config.data:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        found = suite.open_path(path.absolute(), columns)
        words.add(found[0].name if len(found) == 1 else path.resolve().name)
        sources += found
    if columns != ColumnChoices() and not (config.data or (config.datasets and not config.catalog)):
        raise InputError("--target and the other options about columns need --data or --dataset.")

    preset_name = config.preset or ("standard" if sources else "quick")
    preset = suite.preset(preset_name)
    sources = list(dict.fromkeys(sources or suite.collection(preset.collection)))
    for name, count in Counter(source.name for source in sources).items():
        if count > 1:
            raise InputError(f"{count} different datasets are named {name!r}. Run them apart.")
    return Selection(suite, preset_name, preset, sources, "+".join(sorted(words)))


def _column_choices(config: Config) -> ColumnChoices:
    names = vars(ColumnChoices()).keys() - {"splits"}
    return ColumnChoices(**{name: getattr(config, name) for name in names})


def _named(config: Config, suite: Suite) -> tuple[list[Source], set[str]]:
    """What --dataset and --collection name: in the user's catalog first, and then in ours."""
    listed: Sequence[Source] = ()
    if config.catalog:
        if suite.read_catalog is None:
            raise InputError(f"--catalog lists tables, so it is not for --suite {suite.name}.")
        if not (listed := suite.read_catalog(config.catalog)):
            raise InputError(f"{config.catalog} lists no dataset.")
        if not (config.datasets or config.collections):
            return list(listed), {config.catalog.stem}

    def dataset(name: str) -> Source:
        by_name = {source.name: source for source in listed}
        # Beside a file, the options about columns are the file's.
        columns = ColumnChoices() if config.data else _column_choices(config)
        try:
            return by_name.get(name) or suite.find_dataset(name, columns)
        except InputError:
            if not listed:
                raise
            raise unknown("dataset", name, by_name) from None

    sources = [dataset(name) for name in config.datasets]
    words = {*(source.name for source in sources), *config.collections}
    for name in config.collections:
        members = [source for source in listed if name in getattr(source, "collections", ())]
        if listed and not members:
            known = {one for source in listed for one in getattr(source, "collections", ())}
            raise unknown(f"collection of {config.catalog}", name, sorted(known))
        sources += members or suite.collection(name)
    return sources, words
