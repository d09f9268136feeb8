"""What is stored of a finished run."""

from dataclasses import dataclass, field, replace
from typing import Any, NotRequired, TypedDict

from rtc_bench.store.keys import CURVE, LOGITS, Identity, procedure_key
from rtc_bench.store.provenance import Provenance


class Choice(TypedDict):
    """The checkpoint that a criterion chose."""

    step: int
    # The criterion's value there, and the inverse temperature fitted there.
    val: float
    beta: float
    # By calibrator, and then by metric.
    test: dict[str, dict[str, float]]
    # In the record of a whole search: the configuration that won, and its run's key.
    config: NotRequired[int]
    run: NotRequired[str]


@dataclass(frozen=True)
class RunRecord:
    identity: Identity
    n_rows: int
    n_val: int
    # By criterion.
    choices: dict[str, Choice]
    # A list of every step's values for each column. Empty if it was not kept.
    curve: dict[str, list[float]] = field(default_factory=dict)
    # Each study's rows.
    studies: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    seconds: float | None = None
    provenance: Provenance | None = None
    # The test logloss of predicting the training rows' class shares.
    chance_logloss: float | None = None
    # The model's rule for equally good steps. None in format 1, whose models are all built in.
    ties: str | None = None
    has_logits: bool = False
    # With groups, times or weights: how many equal, independent units the table is worth.
    n_effective: float | None = None

    def contents(self) -> list[str]:
        """The names of all that it has recorded, which is what planning asks of a run."""
        procedures = [
            procedure_key(criterion, calibrator)
            for criterion, choice in self.choices.items()
            for calibrator in choice["test"]
            if calibrator not in ("none", "ts")  # Every criterion has these two.
        ]
        kept = [CURVE] * bool(self.curve) + [LOGITS] * self.has_logits
        return [*self.choices, *procedures, *self.studies, *kept]

    def training(self) -> tuple[int, float]:
        """Other hardware gives another trajectory, and choices from two would not be paired."""
        return int(self.choices["logloss"]["step"]), float(self.choices["logloss"]["val"])

    def same_training(self, other: "RunRecord") -> bool:
        return self.training() == other.training()

    def combined(self, newer: "RunRecord") -> "RunRecord":
        """All that either has recorded of the same training."""
        choices = self.choices | newer.choices
        for name in self.choices.keys() & newer.choices.keys():
            old, new = self.choices[name], newer.choices[name]
            if old["step"] == new["step"]:
                choices[name] = {**new, "test": old["test"] | new["test"]}
        fuller = {
            n: rows for n, rows in self.studies.items() if len(rows) > len(newer.studies.get(n, ()))
        }
        return replace(
            self,
            choices=choices,
            curve=self.curve | newer.curve,
            studies=self.studies | newer.studies | fuller,
            chance_logloss=self.chance_logloss or newer.chance_logloss,
            has_logits=self.has_logits or newer.has_logits,
        )
