"""Copying one results folder, or an export, into another."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from rtc_bench.errors import InputError, unknown
from rtc_bench.files import copy_file
from rtc_bench.store.collect import update_tables
from rtc_bench.store.folder import Store, lock
from rtc_bench.store.keys import run_key
from rtc_bench.store.manifest import Manifest
from rtc_bench.store.records import RunRecord
from rtc_bench.store.restore import read_exported, unpack
from rtc_bench.store.tables import CALIBRATORS, STANDALONE, StoredTable, read_table, write_table

Say = Callable[[str], None]


def merge(source: Store, target: Store, say: Say, only: Sequence[str] = ()) -> int:
    """Add what `target` lacks, and return how many runs that was. `source` is only read."""
    manifests, keys = read_exported(source).manifests(), source.run_keys()
    standalone = [table for s in STANDALONE if (table := read_table(source.folder, s)).about]
    if only:
        for name in set(only).difference(source.experiment_names()):
            raise unknown(f"experiment in {source.folder}", name, source.experiment_names())
        manifests, standalone = [manifest for manifest in manifests if manifest.name in only], []
        keys = {run.key for manifest in manifests for run in manifest.runs}
    if not (manifests or standalone):
        raise InputError(f"{source.folder} has no experiments or tables to merge.")
    with lock(target.folder):
        joined = [_joined_table(t, read_table(target.folder, t.schema), say) for t in standalone]
        unpack(read_exported(target))
        n_copied = _merge_experiments(source, target, manifests, keys, say)
        for table in joined:
            write_table(target.folder, table)
    return n_copied


def _merge_experiments(
    source: Store, target: Store, manifests: list[Manifest], keys: set[str], say: Say
) -> int:
    """A second training of one of the target's runs is copied only for a plan that shows it."""
    n_copied, new_keys, second_trainings, names = 0, {}, {}, []
    for key in sorted(keys):  # A run's first training comes before its second.
        if record := source.run(key):
            new_keys[key] = new_key = target.key_for(key, record)
            if new_key == run_key(key):
                n_copied += _copy_run(source, key, record, target, new_key)
            else:
                second_trainings[new_key] = key, record
    for key in source.failures().keys() - target.run_keys():
        copy_file(source.failure_path(key), target.failure_path(key))
    for manifest in manifests:
        runs = [run._replace(key=new_keys.get(run.key, run.key)) for run in manifest.runs]
        merged = _joined_plan(replace(manifest, runs=runs), target)
        for new_key in second_trainings.keys() & {run.key for run in merged.runs}:
            n_copied += _copy_run(source, *second_trainings.pop(new_key), target, new_key)
        if merged.name != manifest.name:
            where = f"{manifest.name} in {source.folder}"
            say(f"{where} has other settings or data: it is now {merged.name}.")
        target.save_manifest(merged)
        names.append(merged.name)
    for key, record in second_trainings.values():
        if not target.has_run(run_key(key), record.contents()):
            say(f"Run {key} trained differently in {source.folder}: the one already here is kept.")
    if names:
        update_tables(target, names)
    return n_copied


def _copy_run(source: Store, key: str, record: RunRecord, target: Store, new_key: str) -> bool:
    logits = source.logits_folder(key).glob("*.npz")
    copies = {path: target.logits_folder(new_key) / path.name for path in logits}
    copies[source.predictions_path(key)] = target.predictions_path(new_key)
    for path, copy in copies.items():
        if path.exists() and not copy.exists():
            copy_file(path, copy)
    if is_new := not target.has_run(new_key, record.contents()):
        target.add_run(new_key, record)
    return is_new


def _joined_plan(manifest: Manifest, target: Store) -> Manifest:
    """Plans of one name are parts of one experiment, unless they would mix two protocols."""
    name, number = manifest.name, 1
    while (present := target.manifest(name)) and not _agree(present, manifest):
        number += 1
        name = f"{manifest.name}-{number}"
    if present is None:
        return replace(manifest, name=name)
    data = present.data | manifest.data
    unavailable = _union(present.unavailable, manifest.unavailable)
    runs = {run[1:]: run for run in [*present.runs, *manifest.runs]}
    # Of two keys for one search or run, keep one that is stored.
    runs |= {run[1:]: run for run in present.runs if target.contents(run.key)}
    return replace(
        max(present, manifest, key=lambda plan: len(plan.runs)),
        name=name,
        data=data,
        unavailable=[dataset for dataset in unavailable if dataset not in data],
        # What only one side asked for is shown for the runs that have it.
        default_records=[one for one in present.default_records if one in manifest.default_records],
        search_records=[one for one in present.search_records if one in manifest.search_records],
        runs=list(runs.values()),
        versions=present.versions | manifest.versions,
        warnings=present.warnings | manifest.warnings,
        labels=present.with_labels(manifest.labels).labels,
    )


def _agree(one: Manifest, other: Manifest) -> bool:
    # A search's keys follow from its default run's and the protocol, but differ in old exports.
    ours, theirs = (
        {run[1:]: run_key(run.key) for run in m.runs if not run.config} for m in (one, other)
    )
    pairs: list[tuple[dict[Any, str], dict[Any, str]]] = [
        (ours, theirs),
        (one.data, other.data),
        (one.versions, other.versions),
    ]
    return one.protocol == other.protocol and all(
        left[name] == right[name] for left, right in pairs for name in left.keys() & right.keys()
    )


def _joined_table(theirs: StoredTable, ours: StoredTable, say: Say) -> StoredTable:
    """The calibrators' splits add up. A variant of the theory is a whole, and ours stays."""
    if theirs.schema == CALIBRATORS:
        joined = ours.extending(theirs)
        for preset in ours.about.keys() & theirs.about.keys():
            own, other = (side.about[preset]["provenance"] for side in (ours, theirs))
            origins = own + [origin for origin in other if origin not in own]
            joined.about[preset] = ours.about[preset] | {"provenance": origins}
        return joined
    for name in sorted(ours.about.keys() & theirs.about.keys()):
        if (preset := ours.about[name]["preset"]) != theirs.about[name]["preset"]:
            say(f"{ours.schema.file} keeps the {name} variant of its own {preset} preset.")
    return ours.replacing(theirs)


def _union(first: Iterable[str], second: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*first, *second]))
