"""Judging new criteria and calibrators on stored trajectories, without training."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rtc_bench.calibration.calibrators import built_in
from rtc_bench.errors import InputError
from rtc_bench.experiment import procedures
from rtc_bench.experiment.kept_runs import (
    PLAIN_CRITERION,
    KeptRun,
    kept_runs,
    replay_sets,
    with_logits,
)
from rtc_bench.experiment.procedures import stored_name
from rtc_bench.experiment.replay_run import Replayed, Unusable, replay_run
from rtc_bench.experiment.suites import SUITES
from rtc_bench.plugins.plugin import Plugin, labels_of
from rtc_bench.progress import Listener
from rtc_bench.store.folder import Say, Store
from rtc_bench.store.keys import procedure_key, split_version
from rtc_bench.store.merge import merge
from rtc_bench.store.notes import ExperimentNotes
from rtc_bench.store.opening import open_to_read, open_to_write
from rtc_bench.store.reading import read_results
from rtc_bench.store.results import Results
from rtc_bench.wording import counted


class ReplayOutcome(NamedTuple):
    results: Results
    # Runs whose logits are not whole, and how to get them back.
    n_lost: int
    remedy: str

    def failures(self) -> str:
        """A sentence on what failed, or nothing."""
        return f"Runs without whole logits: {self.n_lost:,}. {self.remedy}" if self.n_lost else ""


def replay(
    folder: Path,
    criteria: Sequence[Any],
    calibrators: Sequence[Any],
    listener: Listener,
    *,
    source: Path | None = None,
    held_back: bool = False,
) -> ReplayOutcome:
    """Judge criteria and calibrators on every run whose logits were kept, and store the rows.

    The calibrators follow the criteria, and also those that each run already has. With a `source`,
    which is only read, its experiments that have logits are first copied without them.
    """
    if not (criteria or calibrators):
        raise InputError("Name what to replay, with --criterion or --calibrator.")
    store, logits = _open(folder, source, listener.say)
    notes, runs = store.notes(), list(kept_runs(store, logits))
    if not runs:
        raise _no_logits(folder)
    is_hidden = [r.row["dataset"] in notes[r.row["experiment"]].get("held_back", ()) for r in runs]
    if held_back and not any(is_hidden):
        raise InputError(f"No experiment of {source or folder} holds any dataset back.")
    runs = [run for run, hidden in zip(runs, is_hidden, strict=True) if held_back or not hidden]
    plugins = _find_plugins(runs, criteria, calibrators, listener.say)

    # Unusable logits are removed where `run` can make them again, so that it does.
    thinned = replay_sets(store)
    n_lost, remedy, repeats, undefined = 0, "", Counter[bool | None](), Counter[str]()
    try:
        with listener.track([1.0] * len(runs)) as advance:
            for run in runs:
                name, found = run.row["experiment"], _judge(run, *plugins[run.suite.name])
                if isinstance(found, Unusable):
                    n_lost += 1
                    remedy = _report(found, not source and name not in thinned, listener.say)
                else:
                    store.add_pending([found.rows], {name: _notes(*plugins[run.suite.name])})
                    repeats[found.repeats] += 1
                    undefined.update(found.undefined)
                advance(1)
    finally:
        store.fold_pending()
    for name, n_runs in undefined.items():
        listener.say(f"{name} returned NaN in {counted(n_runs, 'run')}, and chose no such step.")
    if n_known := repeats[True] + repeats[False]:
        listener.say(
            f"Some of these procedures had scores already, which stay. They came out the same in "
            f"{repeats[True]:,} of {counted(n_known, 'run')}."
        )
    names = sorted({run.row["experiment"] for run in runs})
    return ReplayOutcome(read_results(store, names, held_back=held_back), n_lost, remedy)


def _judge(
    run: KeptRun, criteria: Sequence[Plugin], calibrators: Sequence[Plugin]
) -> Replayed | Unusable:
    try:
        return replay_run(run, criteria, calibrators)
    except InputError as error:
        where = "{model} on {dataset}, split {split}".format_map(run.row)
        raise InputError(
            f"{error} That was in the run of {where}, and --debug shows the line. The scores of "
            "the runs before it are stored."
        ) from error


def _open(folder: Path, source: Path | None, say: Say) -> tuple[Store, Store]:
    """The store that gets the rows, and the one that has the logits."""
    if source is None:
        store = open_to_write(folder, say)
        return store, store
    if folder.resolve().is_relative_to(source.resolve()):
        raise InputError(f"--from never writes to {source}. Name a --results folder outside it.")
    if not source.is_dir():
        raise _no_logits(source)
    logits = open_to_read(source, say)
    if (runs := with_logits(logits, logits)).empty:
        raise _no_logits(source)
    store = open_to_write(folder, say)
    merge(logits, store, say, sorted(set(runs["experiment"])), logits=False, predictions=False)
    return store, logits


def _no_logits(folder: Path) -> InputError:
    cause = "" if folder.is_dir() else ", as there is no such folder"
    return InputError(
        f"{folder} has no logits{cause}. Make some with `rtc-bench run --keep-logits`, or replay "
        "those that come with a clone of rtc-bench: --from results/published."
    )


def _find_plugins(
    runs: Sequence[KeptRun], criteria: Sequence[Any], calibrators: Sequence[Any], say: Say
) -> dict[str, tuple[list[Plugin], list[Plugin]]]:
    """The criteria and the calibrators, by suite."""
    plugins = {
        suite: (
            procedures.find_criteria(criteria, SUITES[suite], [Path()]),
            procedures.find_calibrators(calibrators, SUITES[suite], [Path()]),
        )
        for suite in {run.suite.name for run in runs}
    }
    named = {plugin.name for _, found in plugins.values() for plugin in found}
    earlier = {split_version(name)[0] for run in runs for name in run.calibrators}
    if criteria and (unnamed := sorted(earlier - named - built_in().keys())):
        say(f"To have {', '.join(unnamed)} follow the new criteria, add --calibrator.")
    return plugins


def _report(logits: Unusable, can_be_remade: bool, say: Say) -> str:
    """Name the cause, and return the remedy."""
    if not can_be_remade:
        say(f"{logits.cause}, so its run is left out.")
        return "Delete their folders, and copy them again from where they came."
    for path in logits.files:
        path.unlink(missing_ok=True)
    say(f"{logits.cause}{', and is removed' if logits.files else ''}.")
    return "Their `run --keep-logits` makes them again."


def _notes(criteria: Sequence[Plugin], calibrators: Sequence[Plugin]) -> ExperimentNotes:
    pairs = [procedure_key(PLAIN_CRITERION, stored_name(plugin)) for plugin in calibrators]
    return procedures.version_notes([*criteria, *calibrators]) | ExperimentNotes(
        required=[*map(stored_name, criteria), *pairs],
        labels=labels_of(criterion=criteria, calibration=calibrators),
    )
