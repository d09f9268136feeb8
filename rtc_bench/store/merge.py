"""Copying one results folder, or an export, into another."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from rtc_bench.errors import InputError, unknown
from rtc_bench.files import copy_file
from rtc_bench.store.collect import update_tables
from rtc_bench.store.folder import Store, lock
from rtc_bench.store.manifest import Manifest
from rtc_bench.store.restore import read_exported, unpack
from rtc_bench.store.tables import CALIBRATORS, STANDALONE, StoredTable, read_table, write_table

Say = Callable[[str], None]


def merge(source: Store, target: Store, say: Say, only: Sequence[str] = ()) -> int:
    """Add what `target` lacks, and return how many runs that was. `source` is only read."""
    manifests, keys = read_exported(source, only).manifests(), source.run_keys()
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
        n_copied = sum(_copy_run(source, target, key, say) for key in keys)
        for key in source.failures().keys() - target.run_keys():
            copy_file(source.failure_path(key), target.failure_path(key))
        names = []
        for manifest in manifests:
            merged = _joined_plan(manifest, target)
            if merged.name != manifest.name:
                where = f"{manifest.name} in {source.folder}"
                say(f"{where} has other settings or data: it is now {merged.name}.")
            target.save_manifest(merged)
            names.append(merged.name)
        if names:
            update_tables(target, names)
        for table in joined:
            write_table(target.folder, table)
    return n_copied


def _copy_run(source: Store, target: Store, key: str, say: Say) -> bool:
    theirs, ours = source.run(key), target.run(key)
    if theirs is None:
        return False
    is_new = not target.has_run(key, theirs.contents())
    if ours and not ours.same_training(theirs):
        if is_new:
            say(f"Run {key} trained differently in {source.folder}: the one already here is kept.")
        return False
    for path in [*source.logits_folder(key).glob("*.npz"), source.predictions_path(key)]:
        if path.exists() and not (copy := target.folder / path.relative_to(source.folder)).exists():
            copy_file(path, copy)
    if is_new:
        target.add_run(key, theirs)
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
    # Of two keys for one search, keep one that is stored.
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
    ours, theirs = ({run[1:]: run.key for run in m.runs if not run.config} for m in (one, other))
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
