"""Storing a plan, in place of an earlier one of its name."""

from dataclasses import replace

from rtc_bench.experiment.plan import Plan, Say
from rtc_bench.plugins.plugin import labels_of
from rtc_bench.store.folder import Store, lock
from rtc_bench.store.keys import run_key
from rtc_bench.store.manifest import Manifest


def save_plan(plan: Plan, store: Store, say: Say) -> None:
    manifest = _manifest(plan)
    with lock(store.folder):
        if earlier := store.manifest(manifest.name):
            manifest = _with_earlier_rows(manifest, earlier)
            in_plan = {*manifest.runs, *(run.planned for run in plan.runs)}
            before = {run._replace(key=run_key(run.key)) for run in earlier.runs}
            if n_dropped := len(before - in_plan):
                say(
                    f"This replaces an earlier plan of that name, and {n_dropped:,} of its runs "
                    "leave the tables. They stay stored: its command with another --experiment "
                    "shows both."
                )
            for name, version in earlier.versions.items():
                if manifest.versions[name] != version:
                    say(f"{name} has changed, so its earlier results are not used.")
        store.save_manifest(manifest)


def _with_earlier_rows(manifest: Manifest, earlier: Manifest) -> Manifest:
    """Neither a failed download nor a plug-in that is left unnamed takes rows out of the tables."""
    labels = earlier.with_labels(manifest.labels).labels
    manifest = replace(manifest, versions=earlier.versions | manifest.versions, labels=labels)
    if earlier.protocol != manifest.protocol:
        return manifest
    kept = {name: earlier.data[name] for name in manifest.unavailable if name in earlier.data}
    return replace(
        manifest,
        data=manifest.data | kept,
        warnings=manifest.warnings | {k: v for k, v in earlier.warnings.items() if k in kept},
        unavailable=[name for name in manifest.unavailable if name not in kept],
        runs=manifest.runs + [run for run in earlier.runs if run.dataset in kept],
    )


def _manifest(plan: Plan) -> Manifest:
    experiment = plan.experiment
    plugins = [*experiment.criteria, *experiment.calibrators]
    labels = labels_of(
        model=experiment.models, criterion=experiment.criteria, calibration=experiment.calibrators
    )
    return Manifest(
        experiment.name,
        experiment.suite.name,
        experiment.preset,
        experiment.changes,
        experiment.protocol,
        {run.data.source.name: run.data.fingerprint for run in plan.runs},
        [source.name for source in plan.unavailable],
        list(experiment.default_recording.required),
        list(experiment.search_recording.required),
        [run.planned._replace(key=plan.stored_keys.get(run.key, run.key)) for run in plan.runs],
        {plugin.name: plugin.version for plugin in plugins if plugin.version},
        {r.data.source.name: list(r.data.warnings) for r in plan.runs if r.data.warnings},
    ).with_labels(labels)
