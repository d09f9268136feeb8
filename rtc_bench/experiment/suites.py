"""The suites, and the presets that set their scale."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from rtc_bench.calibration.calibrators.base import Calibrator
from rtc_bench.calibration.calibrators.temperature import Temperature
from rtc_bench.calibration.calibrators.uncalibrated import Uncalibrated
from rtc_bench.calibration.criteria import CRITERIA, UNSMOOTHED_CRITERIA, Criterion
from rtc_bench.data import catalog
from rtc_bench.data.dataset import ColumnChoices, Source
from rtc_bench.data.sources.images.named import find_images, image_collection, open_images
from rtc_bench.data.sources.paths import open_tables
from rtc_bench.errors import unknown
from rtc_bench.models.base import Hyperparameters

PRECISIONS = ("float32", "bfloat16")


@dataclass(frozen=True)
class Preset:
    """The datasets, models and scale of an experiment, where no option says otherwise."""

    collection: str
    models: tuple[str, ...]
    n_splits: int
    n_configs: int = 0
    # By model; one that is not named trains for as long as in the paper.
    steps: Mapping[str, int] = field(default_factory=dict)
    max_rows: int | None = None
    # Whether the first model is also trained once, on the first dataset, as for Figure 1.
    has_cosine_run: bool = False


@dataclass(frozen=True)
class Suite:
    """A kind of data, tables or images, with its presets and its way of scoring."""

    name: str
    presets: Mapping[str, Preset]
    criteria: Mapping[str, Criterion]
    # Whether test scores after temperature scaling include Laplace smoothing.
    smoothing: bool
    collection: Callable[[str], Sequence[Source]]
    find_dataset: Callable[[str, ColumnChoices], Source]
    open_path: Callable[[Path, ColumnChoices], Sequence[Source]]
    # The size of one downloaded value, and how many runs share a GPU.
    cell_bytes: int
    runs_per_gpu: int
    read_catalog: Callable[[Path], Sequence[Source]] | None = None
    # The criteria that cost several fits a step, and judge default configurations alone.
    default_only: tuple[str, ...] = ()
    # What each recipe changes in a model's defaults. With none, there is one precision too.
    recipes: Mapping[str, Hyperparameters] = field(default_factory=dict)
    # The model, and the criterion that stops it, on whose logits `calibrators` compares fits.
    calibrators_input: tuple[str, str] | None = None
    # Raise it when a change to splitting or scoring changes results, so that runs are made anew.
    version: int = 1

    @property
    def calibrators(self) -> dict[str, Callable[[], Calibrator]]:
        """The calibrators that follow every criterion."""
        return {"none": Uncalibrated, "ts": partial(Temperature, smoothing=self.smoothing)}

    def preset(self, name: str) -> Preset:
        if name not in self.presets:
            raise unknown("preset", name, self.presets)
        return self.presets[name]


_TABULAR_MODELS = ("xgboost", "mlp", "realmlp")
_CHEAP_CRITERIA = ("logloss", "brier", "error", "auroc", "ts-refinement", "brier-refinement")
_COSTLY_CRITERIA = ("ts-refinement-cv5", "isotonic-refinement")

TABULAR = Suite(
    "tabular",
    {
        "quick": Preset(
            "quick", _TABULAR_MODELS, n_splits=2, steps={"mlp": 64, "realmlp": 64}, max_rows=10_000
        ),
        "standard": Preset("bundled", _TABULAR_MODELS, n_splits=5, max_rows=100_000),
        "paper": Preset("talent", _TABULAR_MODELS, n_splits=5, n_configs=30, max_rows=100_000),
    },
    {name: CRITERIA[name] for name in (*_CHEAP_CRITERIA, *_COSTLY_CRITERIA)},
    smoothing=True,
    collection=catalog.collection,
    find_dataset=catalog.find,
    open_path=open_tables,
    cell_bytes=8,
    runs_per_gpu=4,
    read_catalog=catalog.read_catalog,
    default_only=_COSTLY_CRITERIA,
    calibrators_input=("xgboost", "error"),
)

_NARROW_MODELS = ("narrow-resnet", "narrow-wrn")

VISION = Suite(
    "vision",
    {
        "quick": Preset(
            "bundled", _NARROW_MODELS, n_splits=2, steps=dict.fromkeys(_NARROW_MODELS, 15)
        ),
        "standard": Preset(
            "bundled",
            _NARROW_MODELS,
            n_splits=5,
            steps=dict.fromkeys(_NARROW_MODELS, 90),
            has_cosine_run=True,
        ),
        "paper": Preset("paper", ("resnet18", "wrn28-10"), n_splits=10, has_cosine_run=True),
    },
    {name: UNSMOOTHED_CRITERIA[name] for name in ("logloss", "brier", "error", "ts-refinement")},
    smoothing=False,
    collection=image_collection,
    find_dataset=find_images,
    open_path=open_images,
    cell_bytes=1,
    runs_per_gpu=1,
    recipes={"step": {}, "cosine": {"schedule": "cosine", "weight_decay": 0.0}},
)

SUITES = {suite.name: suite for suite in (TABULAR, VISION)}


def find_suite(name: str) -> Suite:
    if name not in SUITES:
        raise unknown("suite", name, SUITES)
    return SUITES[name]
