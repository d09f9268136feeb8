"""The benchmark from Python. These do what the commands of the same names do."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rtc_bench.errors import InputError
from rtc_bench.progress import Console
from rtc_bench.store.opening import open_results
from rtc_bench.store.results import Results


def run(suite: str | None = None, *, spec: Path | str | None = None, **settings: Any) -> Results:
    """Train what an experiment still lacks, and return its results.

    The settings are the flags of `rtc-bench run`, with `_` for `-`, and they override `spec`.
    Repeatable flags take lists, as `datasets`, `collections`, `models`, `criteria`, `calibrators`
    and `studies`. A model, criterion or calibrator may be the class or function itself. `--set` is
    `hyperparameters={"mlp.dropout": 0.1}`.

    Bad input raises a `ValueError` before anything is trained. Failed runs give a warning.
    """
    from rtc_bench.experiment.config import Config
    from rtc_bench.experiment.sweep import Sweep

    config = Config.of(spec, suite=suite, **settings)
    if config.dry_run:
        raise InputError("A dry run has no results. Use `rtc-bench run --dry-run`.")
    outcome = Sweep(config, Console()).run()
    if failures := outcome.failures():
        warnings.warn(failures, stacklevel=2)
    return outcome.results


def replay(
    results: Path | str = "results/latest",
    *,
    criteria: Sequence[Any] = (),
    calibrators: Sequence[Any] = (),
) -> Results:
    """Judge criteria and calibrators on the logits that `run(keep_logits=True)` stored."""
    from rtc_bench.experiment.replay import replay as replay_folder

    outcome = replay_folder(Path(results), criteria, calibrators, Console())
    if failures := outcome.failures():
        warnings.warn(failures, stacklevel=2)
    return outcome.results


def load(results: Path | str = "results/latest", experiments: Sequence[str] = ()) -> Results:
    """The tables of a results folder or an export; or only those of the named experiments."""
    names = [experiments] if isinstance(experiments, str) else experiments
    return open_results(Path(results), names, Console().say)
