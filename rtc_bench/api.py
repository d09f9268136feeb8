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
    source: Path | str | None = None,
    criteria: Sequence[Any] = (),
    calibrators: Sequence[Any] = (),
    held_back: bool = False,
) -> Results:
    """Judge criteria and calibrators on stored logits, and add their scores to `results`.

    Args:
        source: the folder with the logits, such as "results/published", which is only read.
            Without it, they are those that `run(keep_logits=True)` stored in `results`.
        held_back: also judge the datasets that an experiment holds back, and return them apart.
    """
    from rtc_bench.experiment.replay import replay as replay_folder

    origin = None if source is None else Path(source)
    criteria, calibrators = (
        [given] if isinstance(given, str) or callable(given) else given
        for given in (criteria, calibrators)
    )
    outcome = replay_folder(
        Path(results), criteria, calibrators, Console(), source=origin, held_back=held_back
    )
    if failures := outcome.failures():
        warnings.warn(failures, stacklevel=2)
    return outcome.results


def load(
    results: Path | str = "results/latest",
    experiments: Sequence[str] = (),
    *,
    held_back: bool = False,
) -> Results:
    """The tables of a results folder or an export; or only those of the named experiments.

    With `held_back`, the datasets that an experiment holds back come as `NAME-held-back`.
    """
    names = [experiments] if isinstance(experiments, str) else experiments
    return open_results(Path(results), names, Console().say, held_back=held_back)
