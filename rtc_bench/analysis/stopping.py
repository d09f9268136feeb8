"""Other ways to stop, worked out from the curves: the oracle, and stopping with patience."""

import numpy as np
import pandas as pd

from rtc_bench.analysis.comparisons import comparisons
from rtc_bench.analysis.pairs import RUN, case_columns, on_same_runs
from rtc_bench.analysis.procedures import (
    BASELINE,
    REFINE_THEN_CALIBRATE,
    Procedure,
    rows_of,
    stopping_rules,
)

# The step with the lowest calibrated test loss. No real procedure can know it.
ORACLE = Procedure("oracle")
PATIENCES = (5, 10, 20, 40)


def with_oracle(scores: pd.DataFrame, curves: pd.DataFrame) -> tuple[pd.DataFrame, list[Procedure]]:
    """The scores of the runs with curves and of the oracle, and the procedures that it bounds."""
    best = curves.sort_values("test_logloss_ts", kind="stable").drop_duplicates(RUN)
    scores = scores[on_same_runs(scores, best) & (scores["setting"] == "default")]
    bounded = [rule for rule in stopping_rules(scores) if rule.calibration == "ts"]
    return pd.concat([scores, _as_scores(scores, best, ORACLE)], ignore_index=True), bounded


def patient_choice(values: np.ndarray, patience: int) -> tuple[int, int]:
    """The step that `Stopper` would keep and the one at which it would stop, both from 1."""
    steps = np.arange(1, len(values) + 1)
    improved = np.append(True, values[1:] < np.minimum.accumulate(values)[:-1])
    best = np.maximum.accumulate(np.where(improved, steps, 0))
    last = min(steps[steps - best >= patience].tolist(), default=len(values))
    return int(best[last - 1]), last


def patience_comparisons(
    scores: pd.DataFrame, curves: pd.DataFrame, *, against_itself: bool = False
) -> pd.DataFrame:
    """Each criterion and patience (0 for none) against Logloss+TS, or itself, without patience.

    `trained` is the mean share of the steps that were needed.
    """
    curves, tables = curves.reset_index(drop=True), []
    scores = rows_of(scores, [BASELINE, REFINE_THEN_CALIBRATE]).query("setting == 'default'")
    scores, case = scores[on_same_runs(scores, curves)], case_columns(scores)
    runs = list(curves.groupby(RUN, sort=False).indices.values())
    for rule in (BASELINE, REFINE_THEN_CALIBRATE):
        values = curves[f"val_{rule.criterion.replace('-', '_')}"].to_numpy()
        # The two sides get the names of the main comparison, and so its correction.
        baseline = rows_of(scores, [rule if against_itself else BASELINE])
        baseline = baseline.assign(**BASELINE._asdict())
        for patience in (*PATIENCES, 0):
            stopped = rows_of(scores, [rule]).assign(**REFINE_THEN_CALIBRATE._asdict(), trained=1.0)
            if patience:
                best, last = np.array([patient_choice(values[run], patience) for run in runs]).T
                chosen = curves.iloc[[run[step - 1] for run, step in zip(runs, best, strict=True)]]
                shares = chosen[RUN].assign(trained=last / [len(run) for run in runs])
                stopped = _as_scores(scores, chosen, REFINE_THEN_CALIBRATE).merge(shares)
            table = comparisons(pd.concat([baseline, stopped], ignore_index=True))
            table = table.join(stopped.groupby(case)["trained"].mean(), on=case)
            tables.append(table.assign(criterion=rule.criterion, patience=patience))
    return pd.concat(tables, ignore_index=True)


def _as_scores(scores: pd.DataFrame, steps: pd.DataFrame, procedure: Procedure) -> pd.DataFrame:
    """The chosen step of each run as a procedure's row of scores."""
    about_run = ["experiment", "suite", "setting", "family", *RUN, "n_rows", "n_val", "n_effective"]
    chosen = steps[RUN].assign(logloss=steps["test_logloss_ts"], **procedure._asdict())
    return chosen.merge(scores.filter(about_run).drop_duplicates(RUN))
