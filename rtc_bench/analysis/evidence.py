"""One experiment's results, and which of them can bear a verdict."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import pandas as pd

from rtc_bench.analysis.names import short_labels
from rtc_bench.analysis.pairs import CASE, on_same_runs
from rtc_bench.analysis.procedures import Procedure
from rtc_bench.analysis.question import USUAL_QUESTION, Question

# The lead over the class shares, in nats summed over `n_val` rows, that luck seldom gives.
_LUCKY_LEAD = 1.0


class Results(Protocol):
    """What `rtc_bench.load` returns, as far as the analysis uses it."""

    @property
    def scores(self) -> pd.DataFrame: ...
    @property
    def curves(self) -> pd.DataFrame: ...
    @property
    def studies(self) -> Mapping[str, pd.DataFrame]: ...
    @property
    def about(self) -> Mapping[str, Mapping[str, Any]]: ...
    def __iter__(self) -> Iterator["Results"]: ...


@dataclass(frozen=True)
class Evidence:
    """`curves` and `sizes` are of default configurations, and may be empty."""

    scores: pd.DataFrame
    curves: pd.DataFrame = field(default_factory=pd.DataFrame)
    sizes: pd.DataFrame = field(default_factory=pd.DataFrame)
    name: str = ""
    notes: Mapping[str, Any] = field(default_factory=dict)
    question: Question = USUAL_QUESTION

    @classmethod
    def of(cls, results: Results, question: Question = USUAL_QUESTION) -> "Evidence":
        """From one experiment: the datasets that count, each with its `family`."""
        ((name, notes),) = results.about.items()
        if set(results.scores.get("dataset", ())) <= set(notes.get("below_filter", ())):
            notes = {**notes, "below_filter": []}  # There is nothing else to judge.
        whole = cls(results.scores, results.curves, _sizes(results, notes), name, notes, question)
        left_out = [*copies(notes), *below_filter(notes)]
        counted = whole._where(lambda table: ~table["dataset"].isin(left_out))
        return counted._changed(lambda table: with_families(table, notes))

    def labelled(self) -> "Evidence":
        """With the plug-ins' short labels in place of their names, as readers see them."""
        labels, (baseline, metric, procedures) = (
            short_labels(self.scores, self.notes),
            self.question,
        )
        procedures = tuple(one.renamed(labels) for one in procedures)
        question = Question(baseline.renamed(labels), metric, procedures)
        renamed = {column: names for column, names in labels.items() if names}
        return replace(self._changed(lambda table: table.replace(renamed)), question=question)

    def above_chance(self) -> "Evidence":
        """Without the models that learnt nothing from a dataset."""
        failed = self.scores[at_chance(self.scores)]
        return self._where(
            lambda t: ~on_same_runs(t.assign(setting=t.get("setting", "default")), failed, CASE)
        )

    def only(self, datasets: Collection[str]) -> "Evidence":
        return self._where(lambda table: table["dataset"].isin(datasets))

    def _where(self, keep: Callable[[pd.DataFrame], Any]) -> "Evidence":
        return self._changed(lambda table: table[keep(table)])

    def _changed(self, change: Callable[[pd.DataFrame], pd.DataFrame]) -> "Evidence":
        tables = {name: getattr(self, name) for name in ("scores", "curves", "sizes")}
        return replace(self, **{name: change(t) for name, t in tables.items() if len(t)})


def _sizes(results: Results, notes: Mapping[str, Any]) -> pd.DataFrame:
    """The study of validation sizes. Empty if it was not asked for, and only some runs have it."""
    table = results.studies["validation_size"]
    if len(table) and "n_effective" in results.scores:
        table = table.join(results.scores.groupby("dataset")["n_effective"].first(), on="dataset")
    if table.empty or "validation_size" in notes.get("required", ["validation_size"]):
        return table
    return table if on_same_runs(results.scores, table).all() else pd.DataFrame()


def with_families(table: pd.DataFrame, notes: Mapping[str, Any]) -> pd.DataFrame:
    """A dataset that is related to no other is a family of its own."""
    return table.assign(family=table["dataset"].replace(notes.get("families", {})))


def copies(notes: Mapping[str, Any]) -> dict[str, str]:
    """For each dataset that has the fingerprint of an earlier one, the name of that one."""
    data = sorted(notes.get("data", {}).items())
    first = {fingerprint: name for name, fingerprint in reversed(data)}
    return {name: first[digest] for name, digest in data if digest and first[digest] != name}


def below_filter(notes: Mapping[str, Any]) -> list[str]:
    """The datasets that the paper's filter would drop."""
    return sorted(notes.get("data", {}).keys() & notes.get("below_filter", ()))


def at_chance(scores: pd.DataFrame) -> pd.Series:
    """For each row, whether no procedure of its case beats predicting the class shares."""
    rows = scores.reindex(columns=[*CASE, *Procedure._fields, "chance_logloss", "error"])
    rows["lead"] = (rows["chance_logloss"] - scores["logloss"]) * scores["n_val"]
    means = rows.groupby([*CASE, *Procedure._fields])[["lead", "error"]].transform("mean")
    # Where the test classes are absent from training, the shares lose even to being always wrong.
    failed = (means["lead"] <= _LUCKY_LEAD) | (means["error"] == 1) | scores["logloss"].isna()
    return failed.groupby([rows[key] for key in CASE]).transform("all")
