"""The procedures that have a part in the analysis, and which ones a table of scores holds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd


class Procedure(NamedTuple):
    criterion: str
    calibration: str = "ts"

    def __str__(self) -> str:
        return f"{self.criterion}+{self.calibration}"

    def renamed(self, names: Mapping[str, Mapping[str, str]]) -> "Procedure":
        """`names` has the new name by field and old name."""
        return Procedure(*(names.get(k, {}).get(v, v) for k, v in self._asdict().items()))


BASELINE = Procedure("logloss")
REFINE_THEN_CALIBRATE = Procedure("ts-refinement")
UNCALIBRATED = Procedure("logloss", "none")
PRIOR = Procedure("ts-refinement-prior", "ts-prior")
# What `Stopper` does by default, and its control.
AUTO = Procedure("auto-refinement", "auto")
AUTO_CONTROL = Procedure("logloss", "auto")
# These average ten checkpoints, so they are no rules for where to stop.
TOP_TEN = (
    Procedure("logloss-top10"),
    Procedure("ts-refinement-prior-top10", "ts-prior"),
    Procedure("ts-refinement-prior-top10-weights", "ts-prior"),
)
PAPER_CRITERIA = (
    *("logloss", "brier", "auroc", "ts-refinement", "ts-refinement-cv5"),
    *("brier-refinement", "isotonic-refinement", "error"),
)
# Those that a user can have by changing one line, in the order in which we would suggest them.
MAIN = (AUTO, AUTO_CONTROL, REFINE_THEN_CALIBRATE, BASELINE, TOP_TEN[2], UNCALIBRATED)

_SINGLE_STEP_CRITERIA = [*PAPER_CRITERIA, PRIOR.criterion, AUTO.criterion]
_AVERAGES = [p.criterion for p in TOP_TEN]
_CRITERIA = [*_SINGLE_STEP_CRITERIA, *_AVERAGES]
_MAIN_CRITERIA = (BASELINE.criterion, REFINE_THEN_CALIBRATE.criterion)
_DEFAULT_CALIBRATIONS = ("none", "ts", "ts-prior", "affine", "svs", "sms", "auto")


def recorded(scores: pd.DataFrame) -> list[Procedure]:
    """Every procedure that has a row: built-in names first, and then the others by name."""

    def rank(name: str, known: Sequence[str]) -> tuple[int, str]:
        return known.index(name) if name in known else len(known), name

    pairs = scores[list(Procedure._fields)].drop_duplicates().to_numpy()
    return sorted(
        (Procedure(*pair) for pair in pairs),
        key=lambda p: (rank(p.criterion, _CRITERIA), rank(p.calibration, _DEFAULT_CALIBRATIONS)),
    )


def rows_of(scores: pd.DataFrame, procedures: Sequence[Procedure]) -> pd.DataFrame:
    return scores[pd.MultiIndex.from_frame(scores[list(Procedure._fields)]).isin(procedures)]


def stopping_rules(scores: pd.DataFrame) -> list[Procedure]:
    """One procedure for each criterion: with temperature scaling, or else with what it has."""
    rules: dict[str, Procedure] = {}
    for p in recorded(scores):
        if p.criterion not in _AVERAGES and (
            p.criterion not in rules or rules[p.criterion].calibration == "none"
        ):
            rules[p.criterion] = p
    return list(rules.values())


def other_calibrators(scores: pd.DataFrame) -> list[Procedure]:
    """Each calibrator but TS, after the two main criteria if it has them, and after plug-ins."""
    found = [p for p in recorded(scores) if p.calibration not in ("none", "ts")]
    main = {p.calibration for p in found if p.criterion in _MAIN_CRITERIA}
    return [
        p
        for p in found
        if p not in (PRIOR, *TOP_TEN)
        and (
            p.criterion in _MAIN_CRITERIA
            or p.criterion not in _CRITERIA
            or p.calibration not in main
        )
    ]


def rivals(
    named: Sequence[Procedure], baseline: Procedure, scores: pd.DataFrame
) -> list[Procedure]:
    """The built-in procedures that differ from the baseline as the named ones do."""
    found = [AUTO]
    if any(one.criterion != baseline.criterion or one == baseline for one in named):
        found += [Procedure(rule, baseline.calibration) for rule in _SINGLE_STEP_CRITERIA]
    if any(one.calibration != baseline.calibration for one in named):
        found += [one for one in recorded(scores) if one.criterion == baseline.criterion]
    if "keep" in scores and rows_of(scores, named)["keep"].gt(1).any():
        found += TOP_TEN
    return found


def is_built_in(procedure: Procedure) -> bool:
    calibrators = (*_DEFAULT_CALIBRATIONS, "isotonic")
    return procedure.criterion in _CRITERIA and procedure.calibration in calibrators


def added_by_user(scores: pd.DataFrame) -> list[Procedure]:
    """The criteria and calibrators that a run has only if it is asked for them."""
    criteria = [p for p in stopping_rules(scores) if p.criterion not in _CRITERIA]
    calibrators = [
        p for p in other_calibrators(scores) if p.calibration not in _DEFAULT_CALIBRATIONS
    ]
    return list(dict.fromkeys([*criteria, *calibrators]))
