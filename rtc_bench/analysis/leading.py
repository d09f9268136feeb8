"""Which experiments the answer to the paper's claim rests on."""

from collections.abc import Iterable, Iterator

from rtc_bench.analysis.evidence import Evidence, below_filter, copies
from rtc_bench.analysis.pairs import is_by_seed


def by_weight(experiments: Iterable[Evidence]) -> list[Evidence]:
    """Tables before images, and then the one with the most datasets first, whatever it found.

    One that has not reached all its datasets comes later: a sweep begins with the largest.
    """

    def weight(evidence: Evidence) -> tuple[bool, bool, int, int]:
        scores, notes = evidence.scores, evidence.notes
        names = set(scores["dataset"])
        reached_all = notes["data"].keys() <= names.union(copies(notes), below_filter(notes))
        return not is_by_seed(scores), reached_all, len(names), len(scores)

    return sorted(experiments, key=weight, reverse=True)


def main_setting(evidence: Evidence) -> str:
    """The one that most datasets have. Of equals it is the tuned one, as in the paper."""
    n_datasets = evidence.scores.groupby("setting")["dataset"].nunique()
    return str(n_datasets.reindex(["tuned", "default"]).idxmax())


def leading(experiments: Iterable[Evidence]) -> Iterator[tuple[Evidence, str]]:
    """For each suite, and for default and tuned models, the weightiest experiment."""
    seen = set()
    for one in by_weight(experiments):
        settings = set(one.scores["setting"].unique()) & {"default", "tuned"}
        for setting in sorted(settings, key=main_setting(one).__ne__):
            if (kind := (one.notes["suite"], setting)) not in seen:
                seen.add(kind)
                yield one, setting
