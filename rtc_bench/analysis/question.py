"""Which procedures are to be compared with which, and in which test metric."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import pandas as pd

from rtc_bench.analysis.names import procedure_label, short_labels
from rtc_bench.analysis.pairs import paired_losses
from rtc_bench.analysis.procedures import BASELINE, Procedure, recorded
from rtc_bench.calibration.metric_names import METRICS
from rtc_bench.errors import unknown


class Question(NamedTuple):
    baseline: Procedure = BASELINE
    metric: str = "logloss"
    # With none, whatever asks takes its usual ones.
    procedures: Sequence[Procedure] = ()

    @classmethod
    def of(
        cls,
        scores: pd.DataFrame,
        about: Mapping[str, Mapping[str, Any]],
        baseline: str | None = None,
        metric: str = "logloss",
        procedures: Sequence[str] = (),
    ) -> Self:
        """From names that are written CRITERION+CALIBRATOR, or as the tables show them."""
        check_metric(metric)
        if scores.empty:
            return cls()
        written = {str(procedure): procedure for procedure in recorded(scores)}
        shown = {
            procedure_label(procedure.renamed(labels)): procedure
            for labels in (short_labels(scores, notes) for notes in about.values())
            for procedure in written.values()
        }

        def find(name: str) -> Procedure:
            if found := written.get(name) or shown.get(name):
                return found
            raise unknown("procedure", name, written)

        names = [procedures] if isinstance(procedures, str) else procedures
        return cls(find(baseline) if baseline else BASELINE, metric, tuple(map(find, names)))

    def has_answer_in(self, scores: pd.DataFrame) -> bool:
        """Whether any run of one experiment has the metric for the baseline and for another."""
        others = [one for one in self.procedures or recorded(scores) if one != self.baseline]
        return len(paired_losses(scores, others, self.metric, baseline=self.baseline)) > 0


USUAL_QUESTION = Question()


def check_metric(name: str) -> None:
    if name not in METRICS:
        raise unknown("metric", name, METRICS)
