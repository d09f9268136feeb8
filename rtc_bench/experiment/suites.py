"""The suites, and the presets that set their scale."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rtc_bench.calibration.criteria import CRITERIA, Criterion
from rtc_bench.data import catalog
from rtc_bench.data.dataset import ColumnChoices, Source
from rtc_bench.data.paths import open_tables
from rtc_bench.errors import unknown


@dataclass(frozen=True)
class Preset:
    collection: str
    models: tuple[str, ...]
    splits: int
    configs: int = 0
    # By model; one that is not named trains for as long as in the paper.
    steps: Mapping[str, int] | None = None
    max_rows: int | None = None


@dataclass(frozen=True)
class Suite:
    name: str
    presets: Mapping[str, Preset]
    criteria: Mapping[str, Criterion]
    # Whether test scores after temperature scaling include Laplace smoothing.
    smoothing: bool
    collection: Callable[[str], Sequence[Source]]
    find_dataset: Callable[[str, ColumnChoices], Source]
    open_path: Callable[[Path, ColumnChoices], Sequence[Source]]

    def preset(self, name: str) -> Preset:
        if name not in self.presets:
            raise unknown("preset", name, self.presets)
        return self.presets[name]


_TABULAR_MODELS = ("xgboost", "mlp", "realmlp")

TABULAR = Suite(
    "tabular",
    {
        "quick": Preset(
            "quick", _TABULAR_MODELS, splits=2, steps={"mlp": 64, "realmlp": 64}, max_rows=10_000
        ),
        "standard": Preset("bundled", _TABULAR_MODELS, splits=5, max_rows=100_000),
        "paper": Preset("talent", _TABULAR_MODELS, splits=5, configs=30, max_rows=100_000),
    },
    CRITERIA,
    smoothing=True,
    collection=catalog.collection,
    find_dataset=catalog.find,
    open_path=open_tables,
)

SUITES = {suite.name: suite for suite in (TABULAR,)}


def find_suite(name: str) -> Suite:
    if name not in SUITES:
        raise unknown("suite", name, SUITES)
    return SUITES[name]
