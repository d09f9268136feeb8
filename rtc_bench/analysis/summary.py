"""The comparisons of every experiment in one table."""

import pandas as pd

from rtc_bench.analysis.comparisons import COLUMNS, comparisons
from rtc_bench.analysis.evidence import Evidence, Results
from rtc_bench.analysis.names import procedure_label, short_labels
from rtc_bench.analysis.procedures import Procedure
from rtc_bench.analysis.question import USUAL_QUESTION, Question


def summarise(results: Results, question: Question = USUAL_QUESTION) -> pd.DataFrame:
    """`comparisons`, with each row's `experiment` and the label of its `procedure`."""
    tables = []
    for one in (Evidence.of(one) for one in results if len(one.scores)):
        table, labels = comparisons(one.scores, question), short_labels(one.scores, one.notes)
        procedures = map(Procedure, table["criterion"], table["calibration"])
        names = [procedure_label(procedure.renamed(labels)) for procedure in procedures]
        tables += [table.assign(experiment=one.name, procedure=names)] if names else []
    found = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    return found.reindex(columns=["experiment", *COLUMNS, "procedure"])
