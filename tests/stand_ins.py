"""The stand-ins and lowered limits that have to touch the package's inside.

Tests ask for them by what they do, so a change to the inside is met here, and not in each test.
As a script, this is `rtc-bench` with its workers in its own process.
"""

from concurrent.futures import Future
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from PIL import Image

from rtc_bench import models
from rtc_bench.data import catalog

# Limits that a test would need minutes or gigabytes to reach.
LIMITS = {
    "bytes in a file of logits": "rtc_bench.store.trajectory.CHUNK_BYTES",
    "rows in a row group": "rtc_bench.store.parquet.ROWS_PER_GROUP",
    "rows converted at once": "rtc_bench.store.migration.converting.ROWS_PER_FRAME",
    "converted rows written at once": "rtc_bench.store.migration.converting.ROWS_PER_BATCH",
    "unscored steps of subsamples": "rtc_bench.experiment.subsamples.MAX_WAITING_STEPS",
    "seconds until a step has hung": "rtc_bench.experiment.executors.local.GRACE_SECONDS",
    "seconds to reach a scheduler": "rtc_bench.experiment.executors.dask.CONNECT_SECONDS",
    "seconds between worker counts": "rtc_bench.experiment.executors.dask.COUNT_WORKERS_SECONDS",
    "seconds to try a plug-in": "rtc_bench.plugins.trying.TRIAL_SECONDS",
    "seconds for an OpenML dataset": "rtc_bench.data.sources.openml.download.DEADLINE_SECONDS",
    "seconds between download reports": "rtc_bench.data.downloading.PROGRESS_SECONDS",
    "bytes in a download's chunk": "rtc_bench.data.downloading.CHUNK_BYTES",
    "calls before a CUDA graph": "rtc_bench.models.graphs.EAGER_CALLS",
}


@pytest.fixture
def set_limit(monkeypatch):
    return lambda name, value: monkeypatch.setattr(LIMITS[name], value)


@pytest.fixture
def download_patience(monkeypatch):
    """Changes `n_tries` or `stall_seconds`."""
    from rtc_bench.data import downloading

    def change(**changes):
        monkeypatch.setattr(downloading, "PATIENCE", downloading.PATIENCE._replace(**changes))

    return change


@pytest.fixture
def set_cifar_mirror(monkeypatch):
    name = "rtc_bench.data.sources.images.download.CIFAR_MIRROR"
    return lambda address: monkeypatch.setattr(name, address)


class InlineWorker:
    """Does a worker's task in this process, which saves seconds of start-up in each test."""

    # The one whose task is under way.
    working = None

    def __init__(self, device="cpu"):
        self.device = device

    def submit(self, task, *arguments):
        InlineWorker.working, future = self, Future()
        try:
            future.set_result(task(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future

    def kill(self):
        pass


@pytest.fixture
def use_worker(monkeypatch):
    """Sets the class of a sweep's workers."""
    return lambda kind: monkeypatch.setattr("rtc_bench.experiment.executors.local.Worker", kind)


@pytest.fixture
def other_provenance(monkeypatch):
    """Sets what runs record of the machine that trained them."""
    name = "rtc_bench.experiment.train.provenance"
    return lambda origin: monkeypatch.setattr(name, lambda device: origin)


@pytest.fixture
def more_models(monkeypatch, tmp_path):
    """A folder whose files count as those under `rtc_bench/models`."""
    monkeypatch.setattr(models, "__path__", [*models.__path__, str(tmp_path)])
    monkeypatch.setattr(models, "registered", cache(models.registered.__wrapped__))
    return tmp_path


@pytest.fixture
def no_verdict(monkeypatch):
    """For tests that do not read it: the verdict is half of a tiny run's time."""
    monkeypatch.setattr("rtc_bench.cli.verdict.print_verdict", lambda *_, **__: None)


@pytest.fixture
def unrendered(monkeypatch):
    """`plot` and `report` build their figures, but skip the slow rendering.

    It gives the figures that `plot` has built, by name.
    """
    blank, built = Image.new("P", (1, 1)), {}

    def save(figure, folder, name, formats):
        built[name] = figure
        return [folder / name]

    monkeypatch.setattr("rtc_bench.report.html.pictures.in_256_colours", lambda *_: blank)
    monkeypatch.setattr("rtc_bench.report.figures.files.save", save)
    return built


@pytest.fixture
def no_boxes(monkeypatch):
    """Box plots get their axes and captions, but not the boxes, which take most of the time."""
    monkeypatch.setattr("rtc_bench.report.figures.boxes.draw_box", lambda *_: None)


@pytest.fixture
def no_pictures(monkeypatch):
    """The report is made without any figure."""
    monkeypatch.setattr("rtc_bench.report.html.page.embed", lambda *_: [])


@pytest.fixture
def only_the_verdict(monkeypatch, no_pictures):
    """The report also lacks the tables of all procedures."""
    monkeypatch.setattr("rtc_bench.report.html.experiment_tables.procedure_tables", lambda _: [])


@pytest.fixture
def tiny_theory(monkeypatch):
    """Each preset has one cell of each spectrum, and three fits on 40 rows."""
    from rtc_bench.theory import presets

    for name in presets.PRESETS:
        tiny = presets.Resolution(name, (0.0,), bayes_errors=(0.1,), n_seeds=3, n_rows=40)
        monkeypatch.setitem(presets.PRESETS, name, tiny)


@pytest.fixture
def unsolvable_below_a_hundredth(monkeypatch):
    """The theory's equations have no solution for such a penalty."""
    from rtc_bench.theory import fixed_point

    solvable = fixed_point.residual

    def residual(unknowns, penalty, *rest):
        return solvable(unknowns, penalty, *rest) if penalty > 0.01 else np.ones(3)

    monkeypatch.setattr(fixed_point, "residual", residual)


@pytest.fixture
def two_small_tables(monkeypatch):
    """Each preset has one split of 150 rows of magic and of cmc."""
    from rtc_bench.experiment.selection import select

    def select_less(config):
        chosen = select(config)
        preset = replace(chosen.preset, max_rows=150, n_splits=1)
        return replace(chosen, sources=[catalog.find("magic"), catalog.find("cmc")], preset=preset)

    monkeypatch.setattr("rtc_bench.experiment.definition.select", select_less)


@pytest.fixture
def time_only(monkeypatch):
    """Sets the methods that `calibrators` has, and the errors that its next splits meet."""
    from rtc_bench.experiment.timing import measure, methods, study

    def offer(*names, errors=()):
        coming = iter(errors)

        def offered(say):
            every = methods.available_methods(say)
            return {name: every[name] for name in names}

        def measure_or_fail(*arguments):
            if error := next(coming, None):
                raise error
            return measure.measure_methods(*arguments)

        monkeypatch.setattr(study, "available_methods", offered)
        monkeypatch.setattr(study, "measure_methods", measure_or_fail)

    return offer


if __name__ == "__main__":
    from rtc_bench.cli.app import app
    from rtc_bench.experiment.executors import local

    local.Worker = InlineWorker
    app()
