"""An experiment's notes, which the metadata of the scores holds, and how they are added to."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from rtc_bench.store.provenance import Provenance


class ExperimentNotes(TypedDict, total=False):
    """What is known of an experiment beside its rows. Users read it as `Results.about`."""

    # The name that was asked for. The experiment's own has a number if that one was taken.
    name: str
    suite: str
    preset: str
    # The flags that changed the preset's protocol, as figures mention them.
    changes: str
    # The settings that all its runs share.
    protocol: dict[str, Any]
    # Each dataset's fingerprint, and each model's version.
    data: dict[str, str]
    models: dict[str, str]
    # The numbers of random configurations that it was asked to tune over.
    searches: list[int]
    # Datasets whose download failed, and whose runs could therefore not be planned.
    unavailable: list[str]
    planned: int
    # The criteria, procedures and studies that it was asked for, the most recent last.
    required: list[str]
    # The most recent version of each plug-in criterion and calibrator.
    versions: dict[str, str]
    # By NAME @ VERSION: a hash of its code, which the members of a sweep share until it is edited.
    code: dict[str, str]
    # By dataset: why a verdict on it may mislead.
    warnings: dict[str, list[str]]
    # By the column that holds a plug-in's name, and by that name: its label in figures.
    labels: dict[str, dict[str, str]]
    provenance: list[Provenance]
    # The datasets that are judged and shown only when asked for, and then apart.
    held_back: list[str]
    # By dataset: one name for all that are related to it, if that is known.
    families: dict[str, str]
    # The datasets that the paper's own filter would drop, and that no verdict counts.
    below_filter: list[str]
    # The rest is worked out when the results are read. `failures` has each failed run's cause.
    done: int
    failures: dict[str, str]
    # By the size of a search: the criteria and calibrators that larger ones lack scores of.
    smaller_searches: dict[int, list[str]]


def joined_notes(versions: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Join earlier and later notes, by experiment. Each may have only some of the fields."""
    joined: dict[str, Any] = {}
    for by_name in versions:
        joined |= {name: _joined(joined.get(name, {}), new) for name, new in by_name.items()}
    return dict(sorted(joined.items()))


def _joined(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    joined = {**old, **{field: new[field] for field in new if field not in old}}
    for field in old.keys() & new.keys():
        earlier, later = old[field], new[field]
        if field in ("data", "models", "versions", "code", "warnings", "families"):
            joined[field] = earlier | later
        elif field == "labels":
            joined[field] = earlier | {k: earlier.get(k, {}) | later[k] for k in later}
        elif field in ("searches", "provenance", "below_filter"):
            joined[field] = earlier + [item for item in later if item not in earlier]
        elif field == "required":
            joined[field] = [item for item in earlier if item not in later] + later
        elif field in ("planned", "changes", "unavailable") and new["planned"] >= old["planned"]:
            joined[field] = later  # The largest plan describes the experiment.
    return joined
