"""The paper's claims, each marked by a fixed rule on one experiment's results."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from rtc_bench.analysis.comparisons import Finding, comparisons
from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.pairs import LARGE_ROWS, RUN, case_columns
from rtc_bench.analysis.procedures import BASELINE, REFINE_THEN_CALIBRATE, UNCALIBRATED, Procedure
from rtc_bench.analysis.question import Question
from rtc_bench.analysis.sizes import growth, size_scores


class Mark(StrEnum):
    SUPPORTED = "supported"
    CONTRADICTED = "contradicted"
    NEGLIGIBLE = "negligible"
    UNDECIDED = "undecided"


# For a claim that the change is below 0.
_MARKS = {
    Finding.BETTER: Mark.SUPPORTED,
    Finding.WORSE: Mark.CONTRADICTED,
    Finding.NEGLIGIBLE: Mark.NEGLIGIBLE,
    Finding.SAME: Mark.NEGLIGIBLE,
}


@dataclass(frozen=True)
class Claim:
    statement: str
    rule: str
    suites: tuple[str, ...]
    # From one setting, a row of `comparisons` for each case, with its `mark`. May be empty.
    judge: Callable[[Evidence], pd.DataFrame]


def marked(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(mark=[_MARKS.get(one, Mark.UNDECIDED) for one in table["finding"]])


def _beats(
    winner: Procedure, loser: Procedure, least_rows: int = 0, metric: str = "logloss"
) -> Callable[[Evidence], pd.DataFrame]:
    def judge(evidence: Evidence) -> pd.DataFrame:
        scores = evidence.scores[evidence.scores["n_rows"] >= least_rows]
        return marked(comparisons(scores, Question(loser, metric, [winner])))

    return judge


def _gain_grows(evidence: Evidence) -> pd.DataFrame:
    scores = size_scores(evidence.sizes)
    return marked(growth(scores)) if len(scores) else scores


def _minima_differ(evidence: Evidence) -> pd.DataFrame:
    """The steps of the two minima are compared as if they were losses."""
    if evidence.curves.empty:
        return pd.DataFrame()
    curves = evidence.curves.set_index("step")
    steps = curves.groupby(RUN, sort=False)[["val_logloss", "val_refinement"]].idxmin()
    about_run = evidence.scores.filter(
        ["experiment", "suite", "setting", "family", "n_val", "n_effective", *RUN]
    )
    runs = about_run.drop_duplicates(RUN).merge(steps.reset_index())
    as_scores = pd.concat(
        [
            runs.assign(**BASELINE._asdict(), logloss=runs["val_logloss"]),
            runs.assign(**REFINE_THEN_CALIBRATE._asdict(), logloss=runs["val_refinement"]),
        ],
        ignore_index=True,
    )
    case = case_columns(runs)
    shares = runs.eval("same = val_logloss == val_refinement").groupby(case)["same"].mean()
    table = comparisons(as_scores).join(shares, on=case).assign(mark=Mark.UNDECIDED)
    table.loc[table["finding"].isin([Finding.BETTER, Finding.WORSE]), "mark"] = Mark.SUPPORTED
    # The test leaves out ties, so it would speak of the few other runs.
    coincide = (table["same"] > 0.5) & (table["finding"] != Finding.TOO_FEW)
    table.loc[coincide, ["typical", "low", "high", "p"]] = [0, *[float("nan")] * 3]
    return table.assign(mark=table["mark"].mask(coincide, Mark.CONTRADICTED))


_TABULAR, _BOTH = ("tabular",), ("tabular", "vision")
_REFINES = "TS-Ref.+TS has a lower test logloss than Logloss+TS"
CLAIMS = (
    Claim(
        "Temperature scaling helps",
        "Logloss+TS has a lower test logloss than Logloss alone.",
        _BOTH,
        _beats(BASELINE, UNCALIBRATED),
    ),
    Claim(
        "Stopping on TS-refinement beats stopping on logloss",
        f"{_REFINES}, over all tables, or over the seeds of an image dataset.",
        _BOTH,
        _beats(REFINE_THEN_CALIBRATE, BASELINE),
    ),
    Claim(
        "The paper's method also wins on large tables",
        f"{_REFINES}, on tables of at least {LARGE_ROWS:,} rows, as in the paper's main figure.",
        _TABULAR,
        _beats(REFINE_THEN_CALIBRATE, BASELINE, LARGE_ROWS),
    ),
    Claim(
        "Accuracy is a worse criterion than TS-refinement",
        "TS-Ref.+TS has a lower test logloss than Accuracy+TS.",
        _BOTH,
        _beats(REFINE_THEN_CALIBRATE, Procedure("error")),
    ),
    Claim(
        "The gain carries over to accuracy",
        "TS-Ref.+TS has a lower test error than Logloss+TS.",
        _BOTH,
        _beats(REFINE_THEN_CALIBRATE, BASELINE, metric="error"),
    ),
    Claim(
        "The gain carries over to AUROC",
        "TS-Ref.+TS has a lower 1 − AUROC on the test rows than Logloss+TS.",
        _TABULAR,
        _beats(REFINE_THEN_CALIBRATE, BASELINE, metric="auroc"),
    ),
    Claim(
        "The gain needs a large enough validation set",
        "On the same runs, TS-Ref.+TS's change against Logloss+TS is lower with the whole "
        "validation set than with the smallest subsample.",
        _BOTH,
        _gain_grows,
    ),
    Claim(
        "Loss and refinement error have their minima at different steps",
        "The step of least validation refinement error is consistently later, or earlier, than "
        "that of least validation logloss, by the percentage shown. A model contradicts this "
        "if they are the same step in more than half of its runs.",
        _BOTH,
        _minima_differ,
    ),
)
