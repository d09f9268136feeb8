"""An experiment's verdict, decided once for the terminal and the report."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from rtc_bench.analysis.comparison import on_same_runs
from rtc_bench.analysis.effects import LEVEL, Finding
from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.noise import differences
from rtc_bench.analysis.procedures import REFINE_THEN_CALIBRATE, Procedure, added_by_user
from rtc_bench.analysis.summary import findings


@dataclass(frozen=True)
class Verdict:
    """How procedures fare against the baseline. Models that are at chance have no row."""

    procedures: Sequence[Procedure]
    # Rows of the summary.
    table: pd.DataFrame
    # The same, but with a row for each dataset where there are too few to test across them.
    deciding: pd.DataFrame


def decide(evidence: Evidence, procedures: Sequence[Procedure] = ()) -> Verdict:
    """By default on the question's procedures, or else on the paper's and the user's own."""
    question = evidence.question
    usual = [REFINE_THEN_CALIBRATE, *added_by_user(evidence.scores)]
    procedures = [p for p in procedures or question.procedures or usual if p != question.baseline]
    table = findings(evidence.scores, question._replace(procedures=procedures))
    table = table[table["finding"] != Finding.CHANCE]
    keys = ["setting", *Procedure._fields]
    models = table.groupby(keys)["n"]
    # Wilcoxon's p for a clean sweep of wins, after the correction over the models.
    smallest_p = models.transform("size") * 2 * 0.5 ** models.transform("max")
    too_few = (table["unit"] == "dataset") & (smallest_p >= LEVEL)
    if not too_few.any():
        return Verdict(procedures, table, table)
    apart = differences(evidence.above_chance().scores, question).assign(unit="split")
    apart = apart[on_same_runs(apart, table[too_few], [*keys, "model"])]
    return Verdict(procedures, table, pd.concat([table[~too_few], apart], ignore_index=True))
