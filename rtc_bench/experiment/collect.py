"""From an experiment's stored runs to its rows of the top-level tables."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd
from filelock import FileLock

from rtc_bench.calibration.temperature import at_bound
from rtc_bench.experiment.manifest import Listed, Manifest
from rtc_bench.experiment.store import Store
from rtc_bench.experiment.tables import DamagedTableError, Results, read_results, write_results

Stored = tuple[Listed, dict[str, Any]]


def update_tables(store: Store, names: Collection[str]) -> Results:
    """Rewrite the rows of the named experiments. Other experiments keep theirs.

    They are kept rather than rebuilt, because a folder may hold tables without their runs.
    """
    with FileLock(store.folder / ".tables.lock"):
        try:
            earlier = read_results(store.folder)
        except DamagedTableError as error:
            if error.path.exists():
                store.damaged.add(error.path)
            earlier = Results.join([])
        fresh = [
            collect(store, manifest)
            for manifest in store.manifests()
            if manifest.name in names or manifest.name not in earlier.about
        ]
        results = Results.join([earlier, *fresh])
        write_results(store.folder, results)
    return results


def collect(store: Store, manifest: Manifest) -> Results:
    groups: dict[tuple[str, str, int, str], list[Listed]] = defaultdict(list)
    for run in manifest.runs:
        groups[run.dataset, run.model, run.split, "tuned" if run.config else "default"].append(run)

    scores: list[dict[str, Any]] = []
    curves: list[pd.DataFrame] = []
    provenance: list[dict[str, Any]] = []
    n_done = 0
    for (dataset, model, split, setting), runs in groups.items():
        wanted = manifest.records(runs[0])
        stored = [(run, record) for run in runs if (record := store.run(run.key, wanted))]
        n_done += len(stored)
        # The best of an unfinished search would pass for the best of the whole.
        if len(stored) < len(runs):
            continue
        where = {"experiment": manifest.name, "suite": manifest.suite, "preset": manifest.preset}
        labels = {**where, "dataset": dataset, "model": model, "split": split}
        scores += ({**labels, "setting": setting, **row} for row in _score_rows(stored, wanted))
        for _, record in stored:
            if record["provenance"] not in provenance:
                provenance.append(record["provenance"])
        if setting == "default":
            record = stored[0][1]
            steps = range(1, record["identity"]["n_steps"] + 1)
            curves.append(pd.DataFrame({**labels, "step": steps, **record["curve"]}))

    about = {
        "suite": manifest.suite,
        "preset": manifest.preset,
        "changes": manifest.changes,
        "planned": len(manifest.runs),
        "done": n_done,
        "data": manifest.data,
        "provenance": provenance,
    }
    all_curves = pd.concat(curves, ignore_index=True) if curves else pd.DataFrame()
    return Results(pd.DataFrame(scores), all_curves, {manifest.name: about})


def _score_rows(stored: list[Stored], wanted: list[str]) -> Iterator[dict[str, Any]]:
    for criterion in filter(stored[0][1]["choices"].__contains__, wanted):
        run, record = _best_on_validation(stored, criterion)
        choice = record["choices"][criterion]
        for calibration, metrics in choice["test"].items():
            yield {
                "criterion": criterion,
                "calibration": calibration,
                "config": run.config,
                "step": choice["step"],
                "n_steps": record["identity"]["n_steps"],
                "n_rows": record["n_rows"],
                "n_val": record["n_val"],
                **metrics,
                "val": choice["val"],
                "beta": choice["beta"],
                "beta_at_bound": at_bound(choice["beta"]),
                "run": run.key,
            }


def _best_on_validation(stored: list[Stored], criterion: str) -> Stored:
    """A criterion picks its configuration by its own value. Ties go to the first."""
    values = [record["choices"][criterion]["val"] for _, record in stored]
    return stored[min(range(len(values)), key=lambda i: (math.isnan(values[i]), values[i]))]
